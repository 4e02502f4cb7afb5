#include "pool/store/morph.h"

#include "pool/store/access.h"
#include "pool/store/hooks.h"
#include "pool/store/objects.h"

static const Pool *common_ancestor(const Pool *a, const Pool *b) {
  while (!pool_is_a(b, a))
    a = a->parent;
  return a;
}

static int refuse_referrers_in(Store *store, const Field *field, const Object *morphed) {
  const Pool *owner = field->owner;
  sqlite3_stmt *stmt;
  TRY(statement_open(owner->statements,
                     field->list ? SQL("SELECT holder FROM %s WHERE item = ?1 AND field = ?2",
                                       owner->shadow[SHADOW_ITEMS])
                                 : SQL("SELECT ref FROM %s AS r WHERE r.%s = ?1",
                                       owner->shadow[SHADOW_ROWS], field->column),
                     &stmt));
  int rc = sqlite3_bind_int64(stmt, 1, morphed->ref);
  if (field->list) sqlite3_bind_int(stmt, 2, field->list_number);
  while (statement_next(store->connection, stmt, &rc)) {
    Object holder = {sqlite3_column_int64(stmt, 0), owner};
    bool consumed;
    rc = access_edge_is_consumed(store, &(Edge){&holder, field, morphed->ref}, &consumed);
    if (rc != SQLITE_OK || consumed) continue;
    rc = fail(store->connection,
              "%lld cannot become of type %s while %s of %lld, which takes refs of pool %s, refers "
              "to it",
              morphed->ref, morphed->type->name, field->label, holder.ref, field->target->name);
  }
  return statement_close(stmt, rc);
}

/* Only fields that take the old type and not the new one are searched. */
static int refuse_unfit_referrers(Store *store, Ref ref, const Pool *old_type) {
  Object morphed;
  TRY(object_require(store, ref, &morphed));
  for (int i = 0; i < store->catalog->count; i++) {
    const Declaration *declaration = &store->catalog->at[i]->declaration;
    for (int j = 0; j < declaration->fields.count; j++) {
      const Field *field = &declaration->fields.at[j];
      if (!field_accepts(field, old_type) || field_accepts(field, morphed.type)) continue;
      if (field->kind == FIELD_STRONG && !morphed.held) continue;
      TRY(refuse_referrers_in(store, field, &morphed));
    }
  }
  return SQLITE_OK;
}

static int queue_lost_levels(Store *store, const Object *object, const Pool *kept) {
  const Pool *finalized = pool_giving(object->type, OPTION_ON_REMOVE);
  if (!finalized || pool_is_a(kept, finalized)) return SQLITE_OK;
  Record record;
  int rc = object_load(store, object, &record);
  if (rc == SQLITE_OK) rc = hooks_queue_level_finalizers(store, object->ref, &record, kept);
  record_clear(&record);
  return rc;
}

static int replace_levels(Store *store, const Object *object, const Pool *kept,
                          const Record *record) {
  const Pool *type = record->type;
  TRY(access_check(store, object, NULL, INTENT_REMOVE));
  TRY(object_check_addable(store, type));
  TRY(queue_lost_levels(store, object, kept));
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
  return refuse_unfit_referrers(store, object->ref, object->type);
}
