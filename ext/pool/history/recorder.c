#include "pool/history/recorder.h"

#include "pool/history/check.h"
#include "pool/history/history.h"
#include "pool/history/log.h"
#include "pool/store/find.h"

static int recorder_subscribe(Store *store) {
  TRY(log_detect(store));
  for (int i = 0; store->has_history && i < store->catalog->count; i++) {
    const Pool *pool = store->catalog->at[i];
    if (!pool->is_unrecorded) changes_listen(store, pool, LISTENER_HISTORY);
  }
  return SQLITE_OK;
}

/* Appends ENTRY if RC is SQLITE_OK, and clears it. */
static int append_and_clear(Store *store, Entry *entry, int rc) {
  if (rc == SQLITE_OK) rc = log_append(store, entry);
  entry_clear(entry);
  return rc;
}

/*
** Whether CHANGE only keeps up with what has happened to TARGET, in a pool with `history = no`.
** That is no edit, and restore.h has the same upkeep done after a replay.
*/
static bool follows_unrecorded(const Store *store, const StoreChange *change, Ref target) {
  return (change->cause == CAUSE_ON_REMOVE || change->cause == CAUSE_INVERSE) &&
         ref_is_unrecorded(store->catalog, target);
}

static int record_object(Store *store, const Object *object, EntryKind kind) {
  Entry entry = {kind, object->ref};
  return append_and_clear(store, &entry, image_read(store, object, &entry.image));
}

static int record_items(Store *store, Ref holder, ItemRange range) {
  Entry entry = {ENTRY_ITEMS, holder, .items = range};
  return append_and_clear(store, &entry, item_range_read(holder, &entry.items));
}

static int record_item(Store *store, const StoreChange *change) {
  Item item = *change->item;
  ItemRange range = {change->field, item.position, item.position};
  if (follows_unrecorded(store, change, item.ref)) return SQLITE_OK;
  if (change->kind == CHANGE_REBIND && change->former == item.ref) return SQLITE_OK;
  if (change->kind == CHANGE_INSERT) {
    return log_append(store, &(Entry){ENTRY_ITEMS, change->object->ref, .items = range});
  }
  /* ITEM has the key as this call spells it, and not as it is stored. */
  if (change->field->keyed) return record_items(store, change->object->ref, range);
  if (change->kind == CHANGE_REBIND) item.ref = change->former;
  range.list = (ItemList){&item, 1};
  return log_append(store, &(Entry){ENTRY_ITEMS, change->object->ref, .items = range});
}

/* Reads the field that CHANGE writes into FORMER, which it leaves absent if nothing will change. */
static int read_former(Store *store, const StoreChange *change, const Field *field, Cell *former) {
  const Cell *written = &change->record->cells[field->index];
  TRY(object_peek_cell(change->object->ref, field, former));
  if (cells_stored_alike(former, written, field) ||
      follows_unrecorded(store, change, cell_ref(former)) ||
      follows_unrecorded(store, change, cell_ref(written))) {
    cell_clear(former);
  }
  return SQLITE_OK;
}

/* Gives each list an entry of its own, and the other fields to FORMER. */
static int read_formers(Store *store, const StoreChange *change, Record *former, bool *has_any) {
  const Declaration *own = &change->level->declaration;
  for (int i = 0; i < own->fields.count; i++) {
    const Field *field = &own->fields.at[i];
    Cell *cell = &former->cells[field->index];
    if (!change_writes(change, field)) continue;
    TRY(read_former(store, change, field, cell));
    if (field->list && cell_is_given(cell)) {
      Entry entry = {ENTRY_ITEMS, change->object->ref, .items = item_range_of_all(field)};
      entry.items.list = cell->items;
      *cell = (Cell){0};
      TRY(append_and_clear(store, &entry, SQLITE_OK));
    }
    *has_any |= cell_is_given(cell);
  }
  return SQLITE_OK;
}

/* One entry has all the fields, since a UNIQUE or a CHECK may hold only for all of them. */
static int record_write(Store *store, const StoreChange *change) {
  Entry entry = {ENTRY_FIELDS, change->object->ref};
  bool has_any = false;
  int rc = record_init(&entry.fields, change->level);
  if (rc == SQLITE_OK) rc = read_formers(store, change, &entry.fields, &has_any);
  if (rc == SQLITE_OK && has_any) rc = log_append(store, &entry);
  entry_clear(&entry);
  return rc;
}

static int record_side_rows(Store *store, const StoreChange *change) {
  Entry entry = {ENTRY_SIDE_ROWS, change->object->ref};
  return append_and_clear(store, &entry, side_content_read(store, change->rows, &entry.side));
}

static int recorder_hear(Store *store, const StoreChange *change) {
  const Object *object = change->object;
  if (store->stores->is_replaying) return SQLITE_OK;
  switch (change->kind) {
  case CHANGE_ADD: return log_append(store, &(Entry){ENTRY_ADD, object->ref});
  case CHANGE_REMOVE: return record_object(store, object, ENTRY_REMOVE);
  case CHANGE_MORPH: return record_object(store, object, ENTRY_MORPH);
  case CHANGE_WRITE: return record_write(store, change);
  case CHANGE_POSITIONS:
    return record_items(store, object->ref,
                        (ItemRange){change->field, change->first, change->last});
  case CHANGE_SHIFT:
    return log_append(store, &(Entry){ENTRY_SHIFT, object->ref, .first = change->first,
                                      .gained = change->gained});
  case CHANGE_HOLDERS:
    return log_append(store, &(Entry){ENTRY_HOLDERS, object->ref, .gained = change->gained});
  case CHANGE_SIDE_ROWS: return record_side_rows(store, change);
  default: return record_item(store, change);
  }
}

const Listener history_listener = {recorder_subscribe, recorder_hear,
                                   .before_redeclaring = history_restart, .check = history_check};
