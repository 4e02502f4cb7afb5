/*
** Chooses the overrides that a revert or an apply acts on, and sets Override.is_chosen for them.
**
** To move a member is to override both the field that it left and the one that it went to. One
** without the other would leave it in two places, or in none. So whatever chooses a part of a move
** chooses all of it, and sets Source.is_chosen for the source that was moved or deleted.
*/
#ifndef COPYEXT_POOL_INSTANCE_CHOICE_H
#define COPYEXT_POOL_INSTANCE_CHOICE_H

#include "pool/instance/placement.h"

/* How users name a member's type, where they would name a field. */
#define TYPE_AS_FIELD "$type"

/* Zero it, and set the first four members. */
typedef struct OverrideChoice {
  Instance *instance;
  Ref ref;           /* a member */
  const Value *name; /* one field or key of it; absent for all of it and of what it holds */
  bool is_apply;

  Placement placement;
  const Field *field; /* the field that `name` means, if the member is typed */
  bool is_local;      /* a marker, "keep" or "null" makes that field local, and nothing is chosen */
  bool has_structure; /* the choice concerns a ref, a list or a type */
} OverrideChoice;

/* Reads the instance, and chooses. The caller clears CHOICE whatever the result. */
int choice_make(OverrideChoice *choice);
void choice_clear(OverrideChoice *choice);

/* Deletes the chosen overrides. */
int choice_drop(const OverrideChoice *choice);

/*
** For `is_local`: writes the field of the origin to the member or, in an apply, the other way.
** PAIRS says what the receiving side has for objects of the other. The rest that the field holds is
** copied, and not linked, since no refresh will look at it.
*/
int choice_write_local(const OverrideChoice *choice, RefMap *pairs);

#endif
