#include "pool/store/internal/levels.h"

#include "pool/store/access.h"
#include "pool/store/changes.h"
#include "pool/store/finalizers.h"
#include "pool/store/find.h"
#include "pool/store/internal/counts.h"
#include "pool/store/internal/item_rows.h"
#include "pool/store/internal/links.h"
#include "pool/store/internal/rows.h"
#include "pool/store/internal/slots.h"
#include "pool/store/internal/suffixes.h"
#include "pool/store/upkeep.h"

int object_check_addable(Store *store, const Pool *type) {
  if (store->dropping && pool_is_a(type, store->dropping)) {
    return fail(store->connection, "pool %s is being dropped, and takes no new objects",
                type->name);
  }
  return access_check_family(store, type->root);
}

int ref_from_default(Store *store, const Field *field, const Value *value, Ref *ref) {
  int rc = ref_from_value(store->connection, value, ref);
  if (rc != SQLITE_OK) error_prefix(store->connection, rc, "the DEFAULT of %s", field->label);
  return field_explain_target(field, rc);
}

int object_link_default(Store *store, Ref ref, const Field *field) {
  Value value;
  Ref target;
  TRY(rows_read(field, ref, &value));
  int rc = ref_from_default(store, field, &value, &target);
  value_clear(&value);
  return rc == SQLITE_OK ? link_attach(store, field, target, 1, false) : rc;
}

static int remove_list(Store *store, const Field *field, Ref ref) {
  if (field->kind == FIELD_WEAK && !field->has_inverse) return items_delete_all(field, ref);
  Cell cell = {0};
  int rc = object_peek_cell(ref, field, &cell);
  if (rc == SQLITE_OK) rc = links_replace(store, field, &cell, NULL, false, true);
  if (rc == SQLITE_OK && items_have_rows(field, &cell.items)) rc = items_delete_all(field, ref);
  cell_clear(&cell);
  return rc;
}

static int detach_weak_ref(Store *store, const Field *field, Ref ref) {
  Cell cell = {0};
  int rc = object_peek_cell(ref, field, &cell);
  if (rc == SQLITE_OK) rc = link_detach(store, field, cell_ref(&cell));
  cell_clear(&cell);
  return rc;
}

int object_remove_level(Store *store, const Pool *level, Ref ref) {
  assert(store->write_depth > 0);
  sqlite3_stmt *targets;
  int rc = rows_open_strong_refs(level, ref, &targets);
  for (int i = 0, column = 0; i < level->declaration.fields.count && rc == SQLITE_OK; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (field->list) {
      rc = remove_list(store, field, ref);
    } else if (field->kind == FIELD_STRONG) {
      rc = link_detach(store, field, sqlite3_column_int64(targets, column++));
    } else if (field->has_inverse) {
      rc = detach_weak_ref(store, field, ref);
    }
  }
  TRY(statement_close(targets, rc));
  return rows_delete(level, ref);
}

int object_discard(Store *store, const Object *object) {
  const Pool *type = object->type;
  TRY(CHANGES_REPORT(store, object, CHANGE_REMOVE));
  for (const Pool *level = type; level; level = level->parent) {
    TRY(object_remove_level(store, level, object->ref));
  }
  TRY(counts_delete(store, object));
  TRY(upkeep_note_removed(store, object));
  bool may_come_back = changes_are_heard_by(store, type, LISTENER_HISTORY);
  return (may_come_back ? slots_keep : slots_free)(type->root, object->ref);
}

int object_delete(Store *store, const Object *object) {
  TRY(access_check(store, object, NULL, INTENT_REMOVE));
  TRY(access_check_family(store, object->type->root));
  if (object->type->has_finalizer) TRY(finalizers_queue(store, object, NULL));
  return object_discard(store, object);
}

int object_delete_duplicate(Store *store, Ref ref) {
  Object duplicate;
  TRY(object_require(store, ref, &duplicate));
  return object_delete(store, &duplicate);
}

/* Under OR REPLACE, removes one duplicate after another until the row goes in. */
static int insert_row(Store *store, const Pool *level, Ref ref, const Record *record) {
  if (!record->replaces || level->declaration.keys.count == 0) {
    return suffixes_insert_row(level, ref, record, false);
  }
  for (;;) {
    Ref duplicate;
    TRY(rows_insert_unless_duplicate(level, ref, record, &duplicate));
    if (!duplicate) return SQLITE_OK;
    TRY(object_delete_duplicate(store, duplicate));
  }
}

int object_add_level(Store *store, const Pool *level, Ref ref, const Record *record) {
  assert(store->write_depth > 0 && pool_is_a(record->type, level));
  /* Check the refs before inserting the row, so that a guess at the new ref finds nothing. */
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
    if (!cell_is_given(&record->cells[field->index])) TRY(object_link_default(store, ref, field));
  }
  return level->has_inverse_fields ? upkeep_note_moved(store, ref) : SQLITE_OK;
}
