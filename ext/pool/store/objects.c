#include "pool/store/objects.h"

#include "pool/store/access.h"
#include "pool/store/counters.h"
#include "pool/store/holders.h"
#include "pool/store/hooks.h"
#include "pool/store/items.h"
#include "pool/store/links.h"
#include "pool/store/rows.h"
#include "pool/store/slots.h"

int object_find(Store *store, Ref ref, Object *object) {
  const Pool *root = catalog_family(store->catalog, ref);
  *object = (Object){.ref = ref};
  if (!root) return SQLITE_OK;
  Ints row;
  TRY(statement_run(root->statements,
                    SQL("SELECT 1, r.\"$type\", r.\"$held\" FROM %s AS r WHERE ref = ?1",
                        root->shadow[SHADOW_ROWS]),
                    INTS(ref), &row));
  object->held = row.at[2] != 0;
  return row.at[0] ? catalog_type(store->catalog, root, row.at[1], &object->type) : SQLITE_OK;
}

int object_refuse_missing(Store *store, Ref ref) {
  Connection *connection = store->connection;
  if (!ref) return fail(connection, "the ref is NULL");
  const Pool *root = catalog_family(store->catalog, ref);
  if (!root) {
    return fail(connection, "ref %lld was removed with its pool, or is not of database %s", ref,
                store->schema);
  }
  /* It was removed if its slot has since moved on to a later generation, or retired. */
  Ints row;
  TRY(statement_run(root->statements,
                    SQL("SELECT EXISTS(SELECT 1 FROM %s WHERE ref > ?1 AND ref <= ?2)"
                        " OR EXISTS(SELECT 1 FROM %s WHERE ref > ?1 AND ref <= ?2)"
                        " OR ?3 <= watermark FROM \"%w\".copyext_families WHERE id = ?4",
                        root->shadow[SHADOW_ROWS], root->shadow[SHADOW_FREE], root->schema),
                    INTS(ref, ref | REF_LAST_GENERATION, ref_slot(ref), root->family), &row));
  return fail(connection, "%s %lld %s", root->name, ref,
              row.at[0] ? "was removed" : "does not exist: it was never added, or was rolled back");
}

int object_require(Store *store, Ref ref, Object *object) {
  TRY(object_find(store, ref, object));
  if (object->type) return SQLITE_OK;
  TRY(object_refuse_missing(store, ref));
  return SQLITE_INTERNAL;
}

int object_peek_cell(Ref ref, const Field *field, Cell *cell) {
  if (!field->list) return rows_read(field, ref, &cell->value);
  cell->value = value_null();
  return items_load(field, ref, &cell->items);
}

int object_read_cell(Store *store, const Object *object, const Field *field, Cell *cell) {
  TRY(access_check_field(store, object, field, INTENT_READ));
  return object_peek_cell(object->ref, field, cell);
}

int object_read(Store *store, const Object *object, const Field *field, Value *value) {
  Cell cell = {0};
  *value = (Value){0};
  int rc = object_read_cell(store, object, field, &cell);
  if (!field->list) {
    *value = cell.value;
    return rc;
  }
  if (rc == SQLITE_OK) rc = cell_get(&cell, field, value);
  cell_clear(&cell);
  return rc;
}

/* A misspelt name is an error even when the object is gone, and its own type with it. */
static int check_family_has_field(const Catalog *catalog, const Pool *root, const Value *name) {
  const Field *field = NULL;
  for (int i = root->index + 1; i < catalog->count && !field; i++) {
    if (catalog->at[i]->root == root) TRY(pool_find_field(catalog->at[i], name, &field));
  }
  return field ? SQLITE_OK : pool_field(root, name, &field);
}

int object_read_named(Store *store, Ref ref, const Value *name, Value *value) {
  const Pool *root = catalog_family(store->catalog, ref);
  const Field *field;
  *value = (Value){0};
  if (!root) return SQLITE_OK;
  /* Every member of the family has the root's columns, so one seek tells all. */
  TRY(pool_find_field(root, name, &field));
  if (field && !field->list && !store->guarded) return rows_read(field, ref, value);

  Object object;
  TRY(object_find(store, ref, &object));
  if (!object.type) return check_family_has_field(store->catalog, root, name);
  TRY(pool_field(object.type, name, &field));
  return object_read(store, &object, field, value);
}

int object_load(Store *store, const Object *object, Record *record) {
  const Pool *type = object->type;
  TRY(record_init(record, type));
  TRY(access_check(store, object, NULL, INTENT_READ));
  for (int i = 0; i < type->level_count; i++)
    TRY(rows_load(type->levels[i], object->ref, record));
  for (int i = 0; i < type->field_count; i++) {
    if (type->fields[i]->list)
      TRY(object_peek_cell(object->ref, type->fields[i], &record->cells[i]));
  }
  return SQLITE_OK;
}

int object_check_addable(Store *store, const Pool *type) {
  if (store->dropping && pool_is_a(type, store->dropping)) {
    return fail(store->connection, "pool %s is being dropped, and takes no new objects",
                type->name);
  }
  return access_check_family(store, type->root);
}

/* The ref in VALUE, which is the DEFAULT of FIELD. */
static int ref_from_default(Store *store, const Field *field, const Value *value, Ref *ref) {
  int rc = ref_from_value(store->connection, value, ref);
  if (rc != SQLITE_OK) error_prefix(store->connection, rc, "the DEFAULT of %s", field->label);
  return field_explain_target(field, rc);
}

int object_adopt_default(Store *store, Ref ref, const Field *field) {
  Value value;
  Ref target;
  TRY(rows_read(field, ref, &value));
  int rc = ref_from_default(store, field, &value, &target);
  value_clear(&value);
  return rc == SQLITE_OK ? link_attach(store, field, target, 1, false) : rc;
}

int object_default_nulls(Store *store, const Object *object, Record *record) {
  const Pool *type = record->type;
  for (int i = 0; i < type->level_count; i++)
    TRY(rows_default_nulls(type->levels[i], object->ref, record));
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    if (!field_is_single_ref(field) || value_is_null(&record->cells[i].value)) continue;
    Ref target;
    TRY(ref_from_default(store, field, &record->cells[i].value, &target));
    cell_set_ref_at(&record->cells[i], field, 0, target);
  }
  return SQLITE_OK;
}

static int remove_duplicate(Store *store, Ref ref) {
  Object duplicate;
  TRY(object_require(store, ref, &duplicate));
  return object_remove(store, &duplicate);
}

static int insert_row(Store *store, const Pool *level, Ref ref, const Record *record) {
  if (!record->replaces || level->declaration.keys.count == 0) {
    return counters_insert_row(level, ref, record, false);
  }
  for (;;) {
    Ref duplicate;
    TRY(rows_insert_unless_duplicate(level, ref, record, &duplicate));
    if (!duplicate) return SQLITE_OK;
    TRY(remove_duplicate(store, duplicate));
  }
}

int object_add_level(Store *store, const Pool *level, Ref ref, const Record *record) {
  /* The refs are checked first, while the new object is not yet there for a guess to find. */
  const Declaration *own = &level->declaration;
  for (int i = 0; i < own->fields.count; i++) {
    const Field *field = &own->fields.at[i];
    const Cell *cell = &record->cells[field->index];
    if (field->kind == FIELD_VALUE || !cell_is_given(cell)) continue;
    TRY(links_replace(store, field, NULL, cell, false, record->allows_dead));
    if (field->list) TRY(items_put_all(field, ref, &cell->items));
  }
  TRY(insert_row(store, level, ref, record));
  for (int i = 0; i < own->fields.count; i++) {
    const Field *field = &own->fields.at[i];
    if (field->kind == FIELD_VALUE || !field->has_default) continue;
    if (!cell_is_given(&record->cells[field->index])) TRY(object_adopt_default(store, ref, field));
  }
  return SQLITE_OK;
}

int object_add(Store *store, const Record *record, Ref *ref) {
  const Pool *type = record->type;
  TRY(object_check_addable(store, type));
  TRY(slots_take(store, type->root, ref, 1));
  for (int i = 0; i < type->level_count; i++) {
    TRY(object_add_level(store, type->levels[i], *ref, record));
  }
  return SQLITE_OK;
}

static int update_refs(Store *store, Ref ref, const Field *field, const Record *record,
                       bool was_consumed) {
  const Cell *after = &record->cells[field->index];
  Cell before = {0};
  int rc = object_peek_cell(ref, field, &before);
  if (rc == SQLITE_OK) {
    rc = links_replace(store, field, &before, after, was_consumed, record->allows_dead);
  }
  if (rc == SQLITE_OK && before.items.count > 0) rc = items_delete_all(field, ref);
  if (rc == SQLITE_OK) rc = items_put_all(field, ref, &after->items);
  cell_clear(&before);
  return rc;
}

static int update_field(Store *store, const Object *object, const Field *field,
                        const Record *record) {
  bool was_consumed = false;
  if (store->guarded) {
    Value place = access_place(field);
    TRY(access_check_field(store, object, field, INTENT_WRITE));
    TRY(access_end_consumed(store, object->ref, &place, &was_consumed));
  }
  if (field->kind == FIELD_VALUE) return SQLITE_OK;
  return update_refs(store, object->ref, field, record, was_consumed);
}

static int remove_duplicates(Store *store, const Pool *level, Ref ref, const Record *record) {
  for (int i = 0; i < level->declaration.keys.count; i++) {
    Ref duplicate;
    TRY(rows_find_duplicate(&level->declaration.keys.at[i], record, ref, &duplicate));
    if (duplicate) TRY(remove_duplicate(store, duplicate));
  }
  return SQLITE_OK;
}

int object_update(Store *store, const Object *object, const Record *record) {
  const Pool *type = record->type;
  /* Each level's refs and row change together, so a removal in between finds the books right. */
  for (int i = 0; i < type->level_count; i++) {
    const Pool *level = type->levels[i];
    if (record->replaces) TRY(remove_duplicates(store, level, object->ref, record));
    for (int j = 0; j < level->declaration.fields.count; j++) {
      const Field *field = &level->declaration.fields.at[j];
      if (cell_is_given(&record->cells[field->index]))
        TRY(update_field(store, object, field, record));
    }
    TRY(rows_update(level, object->ref, record));
  }
  return SQLITE_OK;
}

static int remove_list(Store *store, const Field *field, Ref ref) {
  if (field->kind == FIELD_WEAK) return items_delete_all(field, ref);
  Cell cell = {0};
  int rc = object_peek_cell(ref, field, &cell);
  if (rc == SQLITE_OK) rc = links_replace(store, field, &cell, NULL, false, true);
  if (rc == SQLITE_OK && cell.items.count > 0) rc = items_delete_all(field, ref);
  cell_clear(&cell);
  return rc;
}

int object_remove_level(Store *store, const Pool *level, Ref ref) {
  sqlite3_stmt *targets;
  int rc = rows_open_strong_refs(level, ref, &targets);
  for (int i = 0, column = 0; i < level->declaration.fields.count && rc == SQLITE_OK; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (field->list) {
      rc = remove_list(store, field, ref);
    } else if (field->kind == FIELD_STRONG) {
      rc = link_detach(store, field, sqlite3_column_int64(targets, column++));
    }
  }
  TRY(statement_close(targets, rc));
  return rows_delete(level, ref);
}

static int queue_finalizers(Store *store, const Object *object) {
  Record record;
  int rc = object_load(store, object, &record);
  if (rc == SQLITE_OK) rc = hooks_queue_finalizers(store, object->ref, &record);
  record_clear(&record);
  return rc;
}

int object_discard(Store *store, const Object *object) {
  const Pool *type = object->type;
  for (const Pool *level = type; level; level = level->parent) {
    TRY(object_remove_level(store, level, object->ref));
  }
  TRY(holders_delete(store, object));
  return slots_free(store, type->root, object->ref);
}

int object_remove(Store *store, const Object *object) {
  TRY(access_check(store, object, NULL, INTENT_REMOVE));
  TRY(access_check_family(store, object->type->root));
  if (object->type->has_finalizer) TRY(queue_finalizers(store, object));
  return object_discard(store, object);
}

int object_remove_ref(Store *store, Ref ref, bool *removed) {
  Object object;
  TRY(object_find(store, ref, &object));
  if (removed) *removed = object.type != NULL;
  if (!object.type) return SQLITE_OK;
  TRY(object_remove(store, &object));
  return hooks_run_finalizers(store);
}
