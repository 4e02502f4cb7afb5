#include "pool/store/changes.h"

int changes_report(Store *store, StoreChange *change) {
  assert(store->write_depth > 0);
  change->cause = store->changes.cause;
  for (ListenerId id = 0; id < LISTENER_COUNT; id++) {
    if (!changes_are_heard_by(store, change->object->type, id)) continue;
    const Listener *listener = store->stores->listeners[id];
    if (listener->settle) store->changes.unsettled |= 1U << id;
    store->changes.told |= 1U << id;
    TRY(listener->hear(store, change));
  }
  return SQLITE_OK;
}

int changes_report_field(Store *store, const Object *object, const Field *field, Value value) {
  assert(!field->list);
  if (!changes_are_heard(store, object->type)) return SQLITE_OK;
  Record record;
  TRY(record_init(&record, object->type));
  record.cells[field->index].value = value_borrow(&value);
  int rc = CHANGES_REPORT(store, object, CHANGE_WRITE, .record = &record, .level = field->owner);
  record_clear(&record);
  return rc;
}

int changes_report_side_rows(Store *store, const SideRows *rows) {
  assert(rows->key_count > 0 && rows->table->keys[rows->key_count - 1]);
  assert(rows->keys[0].type == SQLITE_INTEGER);
  Ref ref = rows->keys[0].integer;
  Object object = {ref, catalog_family(store->catalog, ref)};
  return object.type ? CHANGES_REPORT(store, &object, CHANGE_SIDE_ROWS, .rows = rows) : SQLITE_OK;
}

void changes_begin_replay(Store *store) {
  assert(store->stores->write_depth == 1);
  store->stores->is_replaying = true;
  store->changes.cause = CAUSE_REPLAY;
  store->changes.told |= 1U << LISTENER_HISTORY; /* so that changes_forget is called */
}

void changes_stop_listening(Store *store, ListenerId listener) {
  assert(store->catalog_is_stale);
  for (int family = 0; family <= REF_LAST_FAMILY; family++)
    store->changes.audience[family] &= (uint8_t) ~(1 << listener);
}

int changes_before_redeclaring(Store *store) {
  store->catalog_is_stale = true;
  for (ListenerId id = 0; id < LISTENER_COUNT; id++) {
    const Listener *listener = store->stores->listeners[id];
    if (listener && listener->before_redeclaring) TRY(listener->before_redeclaring(store));
  }
  return SQLITE_OK;
}

/* One listener at a time, so that the later ones find the earlier ones' work done and freed. */
int changes_settle(Store *store) {
  assert(store->write_depth == 1 && store->changes.unsettled);
  ListenerId id = 0;
  while (!(store->changes.unsettled >> id & 1))
    id++;
  store->changes.unsettled &= ~(1U << id);
  return store->stores->listeners[id]->settle(store);
}

void changes_forget(Store *store) {
  for (ListenerId id = 0; id < LISTENER_COUNT; id++) {
    const Listener *listener = store->stores->listeners[id];
    if (store->changes.told >> id & 1 && listener->forget) listener->forget(store);
  }
  store->changes.told = store->changes.unsettled = 0;
  store->stores->is_replaying = false;
}
