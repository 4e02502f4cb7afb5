/*
** Works out where an instance has put its members: which sources it has moved or deleted, and which
** members it is to go on having. It writes nothing.
**
** A source is "present" if the instance, once refreshed, will reach its copy: by an override, or by
** a field that follows. A member that no other member holds is present as long as the template has
** its origin, since the application may have kept its ref.
*/
#ifndef COPYEXT_POOL_INSTANCE_PLACEMENT_H
#define COPYEXT_POOL_INSTANCE_PLACEMENT_H

#include "pool/instance/instance.h"

typedef enum HoldKind {
  HOLD_FOLLOWS, /* by a field or an item that follows */
  HOLD_OWN,     /* by an override */
  HOLD_ADDED,   /* by objects that are no members, which an override holds */
  HOLD_ALONE,   /* by a member that is left alone */
  HOLD_KEPT     /* by an ON COPY KEEP field that follows */
} HoldKind;

/* A strong edge from one member to another. Those of local fields are left out. */
typedef struct Hold {
  HoldKind kind;
  int holder, target; /* indexes into Instance.members */
  const Field *field; /* the holder's */
  int index;          /* in that field, if it is a list */
  Override *cover;    /* the override behind HOLD_OWN or HOLD_ADDED; it may be NULL */
  int next_in;        /* the next hold of the same target, or NO_HOLD */
  int next_out;       /* the next of the same holder */
} Hold;

enum { NO_HOLD = -1 };

/* What is known of one member. */
typedef struct Placed {
  int first_in, first_out; /* of its holds, as target and as holder */
  int holders;             /* how many holds it is the target of */
  bool is_followed;        /* one of them is HOLD_FOLLOWS */
  bool is_present;
  bool is_held_outside; /* set only if it is not present: it has a holder besides those holds */
} Placed;

typedef struct Placement {
  Instance *instance;
  Placed *members; /* by index in Instance.members */
  Hold *at;
  int count, capacity;
} Placement;

/*
** Sets the flags of the sources, and Instance.withheld. The caller clears PLACEMENT, which starts
** out zeroed, whatever the result. It is valid until the next instance_read.
*/
int placement_find(Instance *instance, Placement *placement);
void placement_clear(Placement *placement);

/* Whether that would find every member present and nothing withheld, as it usually does. */
bool placement_is_plain(const Instance *instance);

#endif
