/*
** One instance and its template, in memory, for the files that refresh, revert, apply and list it.
** store/origins.h defines "instance", "template", "member" and "origin", and store/overrides.h has
** the kinds of override.
**
**   source    an object of the template, or a member's origin, as this instance sees it
**   copy      of a source: the member whose origin it is
**   follows   said of a field, or an item, that no override keeps from taking its origin's value
**   own       said of an item or a key that an override has put there
**   alone     said of a member that is never written, as it is made by an on_copy hook
**   withheld  said of a source that the instance has moved or deleted. No field that follows may
**             hold its copy, so the instance's placement wins wherever the template puts it
*/
#ifndef COPYEXT_POOL_INSTANCE_INSTANCE_H
#define COPYEXT_POOL_INSTANCE_INSTANCE_H

#include "pool/copy/options.h"
#include "pool/instance/template.h"
#include "pool/schema/edge_role.h"
#include "pool/store/overrides.h"

typedef struct Source {
  Ref ref;
  Record record;    /* a view; it has a type only if the template copies it field by field */
  const Pool *type; /* NULL unless it is in the template, or shared by it */
  Ref copy;         /* or 0 */
  Ref stand_in;     /* what the instance has in place of a copy: from "map", or itself if shared */
  int holders;      /* the edges by which the template holds it */
  bool in_template; /* a new linked copy would copy it */

  /* placement.h sets these. */
  bool is_deleted;   /* an override says that its copy was removed */
  bool is_unlisted;  /* an override says that a list no longer holds it */
  bool is_taken_out; /* the instance has deleted its copy, or has it in no field that follows */
  bool is_present;   /* the instance is to have a copy of it */

  bool is_chosen; /* choice.h: its move or deletion is being reverted or applied */
} Source;

/* The new value of an OVERRIDE_ADDED: see marks.h. */
typedef struct PlannedMarks {
  char *marks; /* NULL if none is planned */
  int size;
} PlannedMarks;

typedef struct Member {
  LoadedObject loaded;
  int source;             /* its origin's index in Instance.sources */
  OverrideList overrides; /* a part of Instance.overrides */
  PlannedMarks *planned;  /* for each of those, or NULL */
  bool is_alone;
  bool keeps_type;    /* it was morphed, or its origin's type lacks a field that it overrides */
  bool keeps_content; /* a dynamic value that is overridden as a whole */
} Member;

/* Zero it, and set `store`, `template` and `root`. */
typedef struct Instance {
  Store *store;
  Template *template;
  Ref root;

  /* instance_read replaces these. */
  RefMap members; /* of Member; empty if `root` is no instance */
  RefMap sources; /* of Source; the first is the template's root */
  OverrideList overrides;
  CopyOptions rules; /* the options "keep" and "null" with which it was made */
  Arena scratch;

  /* These sets last for the whole call. */
  RefMap withheld;  /* sources */
  RefMap returning; /* sources that must not be withheld, though no field that follows has them */
  RefMap changed;   /* the objects that the call has added, written or removed */
} Instance;

/* Reads the instance, or reads it again. The caller clears it whatever the result. */
int instance_read(Instance *instance);
void instance_clear(Instance *instance);

/* Names INSTANCE in the message for RC, if RC is an error that a user can mend. Passes RC on. */
int instance_explain(const Instance *instance, int rc);

/* Sets *ROOT to the instance that the live object REF is a member of, which must be one. */
int instance_require(Store *store, Ref ref, Ref *root);

static inline Member *instance_member(const Instance *instance, int index) {
  return ref_map_at(&instance->members, index);
}

static inline Source *instance_source(const Instance *instance, int index) {
  return ref_map_at(&instance->sources, index);
}

static inline Member *instance_find_member(const Instance *instance, Ref ref) {
  return ref ? ref_map_find(&instance->members, ref) : NULL;
}

static inline Source *instance_find_source(const Instance *instance, Ref ref) {
  return ref ? ref_map_find(&instance->sources, ref) : NULL;
}

static inline Source *member_source(const Instance *instance, const Member *member) {
  return instance_source(instance, member->source);
}

static inline const Pool *member_type(const Member *member) {
  return member->loaded.record.type;
}

static inline bool source_is_withheld(const Instance *instance, const Source *source) {
  return instance->withheld.count > 0 && ref_map_find(&instance->withheld, source->ref);
}

/* What a copy with the instance's options does with FIELD in an object of TYPE. */
static inline EdgeRole instance_edge_role(const Instance *instance, const Pool *type,
                                          const Field *field) {
  if (field->kind == FIELD_VALUE) return EDGE_NONE;
  bool has_rules = instance->rules.count > 0;
  return edge_in_copy(field, has_rules ? copy_rule(&instance->rules, type, field) : field->on_copy);
}

/* What decides the value of a field of a member. A list that follows may have own items. */
typedef enum FieldState { FIELD_FOLLOWS, FIELD_OVERRIDDEN, FIELD_LOCAL } FieldState;

/* FIELD may also be one that only the origin's type has. An INVERSE counts as local. */
FieldState member_field_state(const Instance *instance, const Member *member, const Field *field);

/* MEMBER's override of KIND about FIELD, or about no field if that is NULL; or NULL. */
Override *member_override(const Member *member, OverrideKind kind, const Field *field, i64 item);

/* Whether OVERRIDE, one of MEMBER's, is an edit: it is neither a rule nor about a local field. */
bool member_is_edited_by(const Instance *instance, const Member *member, const Override *override);

/*
** These give an array with the override that covers each item of the list FIELD, or NULL for an
** item that follows. The array itself is NULL if MEMBER has no overrides, and lasts until the next
** instance_read. member_own_items is for the member's list, and member_lost_items for its origin's.
*/
int member_own_items(Instance *instance, const Member *member, const Field *field,
                     Override ***covering);
int member_lost_items(Instance *instance, const Member *member, const Field *field,
                      Override ***covering);

/* The override that keeps ref number INDEX of FIELD from following, given one of those arrays. */
Override *member_cover(const Member *member, const Field *field, Override **covering, int index);

#endif
