#include "pool/instance/updates.h"

#include "base/memory.h"
#include "base/ref_map.h"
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

/* Writes UPDATE and clears its record, unless a *BLOCKER has a UNIQUE value that it needs. */
static int update_try(Store *store, Update *update, Ref *blocker) {
  *blocker = 0;
  if (update->record.type == update->object.type) {
    TRY(object_find_duplicate(&update->object, &update->record, blocker));
  }
  return *blocker ? SQLITE_OK : update_write(store, update);
}

int updates_add(Updates *updates, const Object *object, Record *record) {
  Update update = {*object, *record};
  *record = (Record){0};
  Ref blocker;
  int rc = update_try(updates->store, &update, &blocker);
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

/* An entry for each update that waits. */
typedef struct WaitingUpdate {
  Ref ref;
  Update *update;
  bool is_met;
} WaitingUpdate;

/* Tries the entry FIRST of WAITING. An update that is in its way is tried before it, and so on. */
static int updates_try_chain(Store *store, const RefMap *waiting, int first, IndexList *stack) {
  TRY(index_list_add(stack, first));
  while (stack->count > 0) {
    WaitingUpdate *top = ref_map_at(waiting, stack->at[stack->count - 1]);
    Ref blocker = 0;
    top->is_met = true;
    if (top->update->record.type) TRY(update_try(store, top->update, &blocker));
    int next = ref_map_index(waiting, blocker);
    if (next >= 0 && !((const WaitingUpdate *)ref_map_at(waiting, next))->is_met) {
      TRY(index_list_add(stack, next));
    } else {
      stack->count--;
    }
  }
  return SQLITE_OK;
}

static int updates_try_all(Updates *updates) {
  RefMap waiting = {0};
  IndexList stack = {0};
  int rc = SQLITE_OK;
  for (int i = 0; i < updates->count && rc == SQLITE_OK; i++) {
    WaitingUpdate *entry;
    rc = REF_MAP_ADD(&waiting, updates->at[i].object.ref, &entry, NULL);
    if (rc == SQLITE_OK) entry->update = &updates->at[i];
  }
  for (int i = 0; i < waiting.count && rc == SQLITE_OK; i++)
    rc = updates_try_chain(updates->store, &waiting, i, &stack);
  ref_map_clear(&waiting);
  index_list_clear(&stack);
  return rc;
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
