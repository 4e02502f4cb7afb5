#include "pool/instance/updates.h"

#include "base/memory.h"
#include "pool/copy/markers.h"
#include "pool/store/morph.h"
#include "pool/store/objects.h"
#include "pool/store/upkeep.h"

static int update_write(Store *store, Update *update) {
  update->record.allows_dead = true;
  int rc = update->record.type == update->object.type
               ? object_update(store, &update->object, &update->record)
               : object_morph(store, &update->object, &update->record);
  record_clear(&update->record);
  return rc;
}

/* Writes UPDATE and clears its record, unless another object has a UNIQUE value that it needs. */
static int update_try(Store *store, Update *update) {
  Ref duplicate = 0;
  if (update->record.type == update->object.type) {
    TRY(object_find_duplicate(&update->object, &update->record, &duplicate));
  }
  return duplicate ? SQLITE_OK : update_write(store, update);
}

int updates_add(Updates *updates, const Object *object, Record *record) {
  Update update = {*object, *record};
  *record = (Record){0};
  int rc = update_try(updates->store, &update);
  if (rc == SQLITE_OK && !update.record.type) return SQLITE_OK;
  if (rc == SQLITE_OK) rc = ARRAY_RESERVE(updates);
  if (rc == SQLITE_OK) {
    updates->at[updates->count++] = update;
  } else {
    record_clear(&update.record);
  }
  return rc;
}

/* Has UPDATE's object give up, for now, each UNIQUE value that it is going to replace. */
static int update_make_way(Store *store, const Update *update) {
  const Pool *type = update->record.type;
  Record nulls;
  int rc = record_init(&nulls, type);
  for (int i = 0; i < type->field_count && rc == SQLITE_OK; i++) {
    const Field *field = type->fields[i];
    if (cell_is_given(&update->record.cells[i]) && !field->not_null && field_is_unique(field))
      nulls.cells[i].value = value_null();
  }
  if (rc == SQLITE_OK) rc = object_update(store, &update->object, &nulls);
  record_clear(&nulls);
  return rc;
}

/* An INVERSE may be out of date until the call ends, so a UNIQUE that has one is judged then. */
static int update_suspend_inverses(Store *store, const Update *update) {
  const Pool *type = update->object.type;
  for (int i = 0; i < type->field_count; i++) {
    if (type->fields[i]->inverse_name && field_is_unique(type->fields[i]))
      TRY(upkeep_suspend_inverse(store, type->fields[i], update->object.ref));
  }
  return SQLITE_OK;
}

/* Passes go each way in turn, so that values which all move up, or all down, need only two. */
static int updates_try_all(Updates *updates) {
  for (int pass = 0, written = 1; written > 0; pass++) {
    written = 0;
    for (int i = 0; i < updates->count; i++) {
      Update *update = &updates->at[pass % 2 ? i : updates->count - 1 - i];
      if (!update->record.type) continue;
      TRY(update_try(updates->store, update));
      written += !update->record.type;
    }
  }
  return SQLITE_OK;
}

/* What is left at the end fails, with SQLite's own message. */
static int updates_write_waiting(Updates *updates) {
  TRY(updates_try_all(updates));
  for (int i = 0; i < updates->count; i++) {
    if (updates->at[i].record.type) TRY(update_make_way(updates->store, &updates->at[i]));
  }
  TRY(updates_try_all(updates));
  for (int i = 0; i < updates->count; i++) {
    if (!updates->at[i].record.type) continue;
    TRY(update_suspend_inverses(updates->store, &updates->at[i]));
    TRY(update_write(updates->store, &updates->at[i]));
  }
  return SQLITE_OK;
}

int updates_finish(Updates *updates, int rc) {
  if (rc == SQLITE_OK) rc = updates_write_waiting(updates);
  for (int i = 0; i < updates->count; i++)
    record_clear(&updates->at[i].record);
  sqlite3_free(updates->at);
  *updates = (Updates){updates->store};
  return rc;
}

int updates_apply_markers(Record *record, const Pool *old_type, const CopyOptions *rules) {
  const Pool *type = record->type;
  TRY(markers_apply(record, rules, NULL));
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    bool is_kept = pool_is_a(old_type, field->owner);
    if (field->inverse_name || (is_kept && copy_rule(rules, type, field) == ON_COPY_NULL))
      cell_clear(&record->cells[i]);
  }
  return SQLITE_OK;
}
