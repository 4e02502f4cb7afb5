#include "pool/store/morph.h"

#include "pool/store/access.h"
#include "pool/store/changes.h"
#include "pool/store/finalizers.h"
#include "pool/store/internal/levels.h"
#include "pool/store/objects.h"
#include "pool/store/referrers.h"
#include "pool/store/reparent.h"

static const Pool *common_ancestor(const Pool *a, const Pool *b) {
  while (!pool_is_a(b, a))
    a = a->parent;
  return a;
}

typedef struct UnfitReferrers {
  Store *store;
  const Object *morphed;
} UnfitReferrers;

static int refuse_referrer(void *context, const Edge *edge) {
  const UnfitReferrers *search = context;
  const Field *field = edge->field;
  bool consumed;
  TRY(access_edge_is_consumed(search->store, edge, &consumed));
  if (consumed) return SQLITE_OK;
  return fail(search->store->connection,
              "%lld cannot become of type %s while %s of %lld, which takes refs of pool %s, refers "
              "to it",
              edge->target, search->morphed->type->name, field->label, edge->holder->ref,
              field->target->name);
}

/* Fails if a field that takes OLD_TYPE, but not REF's new type, still refers to REF. */
static int refuse_unfit_referrers(Store *store, Ref ref, const Pool *old_type) {
  Object morphed;
  TRY(object_require(store, ref, &morphed));
  for (int i = 0; i < store->catalog->count; i++) {
    const Declaration *declaration = &store->catalog->at[i]->declaration;
    for (int j = 0; j < declaration->fields.count; j++) {
      const Field *field = &declaration->fields.at[j];
      if (!field_accepts(field, old_type) || field_accepts(field, morphed.type)) continue;
      if (field->inverse_name) continue; /* the field that it names has gone with its level */
      if (field->kind == FIELD_STRONG && !morphed.held) continue;
      TRY(referrers_in_field(store, field, ref, refuse_referrer,
                             &(UnfitReferrers){store, &morphed}));
    }
  }
  return SQLITE_OK;
}

/* Queues the finalizers of the levels below KEPT, if any of them has one. */
static int queue_lost_levels(Store *store, const Object *object, const Pool *kept) {
  const Pool *finalized = pool_giving(object->type, OPTION_ON_REMOVE);
  if (!finalized || pool_is_a(kept, finalized)) return SQLITE_OK;
  return finalizers_queue(store, object, kept);
}

/* Replaces OBJECT's levels below KEPT with those of RECORD's type. */
static int replace_levels(Store *store, const Object *object, const Pool *kept,
                          const Record *record) {
  const Pool *type = record->type;
  TRY(access_check(store, object, NULL, INTENT_REMOVE));
  TRY(object_check_addable(store, type));
  TRY(queue_lost_levels(store, object, kept));
  TRY(CHANGES_REPORT(store, object, CHANGE_MORPH, .record = record));
  for (const Pool *level = object->type; level != kept; level = level->parent) {
    TRY(object_remove_level(store, level, object->ref));
  }
  TRY(statement_run(
      type->statements,
      SQL("UPDATE %s SET \"$type\" = ?2 WHERE ref = ?1", type->root->shadow[SHADOW_ROWS]),
      INTS(object->ref, pool_type_code(type)), NULL));
  for (int i = kept->level_count; i < type->level_count; i++) {
    TRY(object_add_level(store, type->levels[i], object->ref, record));
  }
  return SQLITE_OK;
}

int object_morph(Store *store, const Object *object, const Record *record) {
  assert(store->write_depth > 0);
  const Pool *type = record->type;
  if (type->root != object->type->root) {
    return fail(store->connection, "%s %lld cannot become of type %s, which does not extend %s",
                object->type->name, object->ref, type->name, object->type->root->name);
  }
  const Pool *kept = common_ancestor(object->type, type);
  if (type != object->type) TRY(replace_levels(store, object, kept, record));
  /* A type's fields begin with those of its ancestors, so the same cells serve. */
  Record kept_fields = *record;
  kept_fields.type = kept;
  TRY(object_update(store, &(Object){object->ref, type, object->held}, &kept_fields));
  if (type->has_inverse_fields) TRY(reparent(store, object->ref, record));
  return refuse_unfit_referrers(store, object->ref, object->type);
}
