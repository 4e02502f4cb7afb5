#include "pool/store/simple.h"

#include "pool/store/changes.h"
#include "pool/store/find.h"
#include "pool/store/internal/counts.h"
#include "pool/store/internal/rows.h"
#include "pool/store/internal/slots.h"
#include "pool/store/items.h"
#include "pool/store/lists.h"
#include "pool/store/objects.h"
#include "pool/store/upkeep.h"
#include "pool/store/write.h"

typedef struct SimpleWrite {
  Store *store;
  SimpleCaller caller;
  const Pool *root;
  const Record *record; /* of an add */
  Ref ref;
  bool removed;
} SimpleWrite;

/*
** A calling statement that fails must undo this write too. But its journal covers a file that it
** does not itself write only once a nested statement has opened a journal there. The statement that
** joins the transaction opens one, so it runs again after each new savepoint.
*/
static int join_transaction(Store *store, const Pool *root) {
  SlotBuffer *buffer = &store->slots;
  if (buffer->is_watched && buffer->covered >= buffer->savepoints) return SQLITE_OK;
  TRY(store_join_transaction(root));
  buffer->is_watched = true;
  buffer->covered = buffer->savepoints;
  return SQLITE_OK;
}

/* Goes on with the streak of FAMILY, or begins one. With no FAMILY, it may be any. */
static int begin_in_streak(const SimpleWrite *write, const Pool *family) {
  SlotBuffer *buffer = &write->store->slots;
  TRY(join_transaction(write->store, write->root));
  if (write->caller.may_owe) return SQLITE_OK;
  assert(!buffer->owed_taken && buffer->owed_count == 0);
  if (!family) family = buffer->root;
  if (!slot_buffer_continues(buffer, write->store->connection->db, family))
    slot_buffer_forget(buffer);
  buffer->root = family;
  return SQLITE_OK;
}

static int run_in_streak(SimpleWrite *write, Work *work) {
  Store *store = write->store;
  TRY(write->caller.undoes ? store_write_in_place(store, work, write)
                           : store_write_unjournaled(store, work, write));
  store->slots.changes = sqlite3_total_changes64(store->connection->db);
  return SQLITE_OK;
}

static int add_simply(void *argument) {
  SimpleWrite *write = argument;
  Store *store = write->store;
  const Pool *root = write->root;
  TRY(rows_insert(root, write->ref, write->record, false));
  TRY(slots_take_peeked(store, root, write->caller.may_owe));
  for (int i = 0; root->has_strong_refs && i < root->field_count; i++) {
    Ref target = root->fields[i]->kind == FIELD_STRONG ? cell_ref(&write->record->cells[i]) : 0;
    if (target) TRY(counts_add_shared(store, target, 1));
  }
  return CHANGES_REPORT(store, (&(Object){write->ref, root}), CHANGE_ADD);
}

static int add_as_usual(void *argument) {
  SimpleWrite *write = argument;
  return object_add(write->store, write->record, &write->ref);
}

int simple_add(Store *store, SimpleCaller caller, const Record *record, Ref *ref) {
  SimpleWrite write = {store, caller, record->type, record};
  bool is_simple;
  TRY(simple_record(store, record, &is_simple));
  if (is_simple) {
    TRY(begin_in_streak(&write, write.root));
    TRY(slots_peek(store, write.root, &write.ref));
    TRY(run_in_streak(&write, add_simply));
  } else {
    TRY(slot_buffer_pay(&store->slots));
    TRY((caller.undoes ? store_write_in_place : store_write)(store, add_as_usual, &write));
  }
  *ref = write.ref;
  return SQLITE_OK;
}

typedef struct SimpleInsert {
  SimpleWrite write; /* its `ref` is the item */
  const Object *holder;
  const Field *list;
  const i64 *index;
} SimpleInsert;

int simple_find_holder(Store *store, Ref ref, Object *holder) {
  const SlotBuffer *buffer = &store->slots;
  if (!buffer->appended.list || buffer->appended.holder != ref ||
      !slot_buffer_continues(buffer, store->connection->db, buffer->root)) {
    return object_require(store, ref, holder);
  }
  *holder = (Object){ref, buffer->appended.holder_type};
  return SQLITE_OK;
}

/* list_insert and list_append check the index and the item before they write. */
static int insert_simply_in_list(void *argument) {
  const SimpleInsert *insert = argument;
  Store *store = insert->write.store;
  const Object *holder = insert->holder;
  ListEnd known = store->slots.appended;
  store->slots.appended.list = NULL;
  if (insert->index)
    return list_insert(store, holder, insert->list, insert->write.ref, insert->index);
  if (known.list != insert->list || known.holder != holder->ref) {
    known = (ListEnd){insert->list, holder->ref, holder->type};
    TRY(items_end(known.list, known.holder, &known.end));
  }
  TRY(list_append(store, holder, known.list, insert->write.ref, &known.end));
  store->slots.appended = known;
  return SQLITE_OK;
}

/* No slot changes, so a streak of adds goes on through this. */
int simple_insert(Store *store, SimpleCaller caller, const Object *holder, const Field *list,
                  Ref item, const i64 *index) {
  SimpleInsert insert = {{store, caller, list->owner->root, .ref = item}, holder, list, index};
  TRY(begin_in_streak(&insert.write, NULL));
  return run_in_streak(&insert.write, insert_simply_in_list);
}

static int remove_simply(void *argument) {
  SimpleWrite *write = argument;
  Store *store = write->store;
  DeletedRow row;
  if (changes_are_heard(store, write->root))
    return object_remove_ref(store, write->ref, &write->removed);
  TRY(rows_delete_lone(write->root, write->ref, &row, &write->removed));
  if (!write->removed) return object_remove_ref(store, write->ref, &write->removed);
  for (int i = 0; i < row.target_count; i++)
    TRY(counts_add_shared(store, row.targets[i], -1));
  Object object = {write->ref, write->root, row.held};
  TRY(counts_delete(store, &object));
  TRY(upkeep_note_removed(store, &object));
  return write->caller.may_owe ? slots_free_later(store, write->root, write->ref)
                               : slots_free(write->root, write->ref);
}

int simple_remove(Store *store, SimpleCaller caller, const Pool *root, Ref ref, bool *removed) {
  SimpleWrite write = {store, caller, root, .ref = ref};
  TRY(begin_in_streak(&write, write.root));
  slots_forget_peeked(store);
  store->slots.appended.list = NULL; /* the holder or its last item may go */
  TRY(run_in_streak(&write, remove_simply));
  *removed = write.removed;
  return SQLITE_OK;
}
