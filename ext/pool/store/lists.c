#include "pool/store/lists.h"

#include "pool/store/access.h"
#include "pool/store/changes.h"
#include "pool/store/find.h"
#include "pool/store/holders.h"
#include "pool/store/internal/item_rows.h"
#include "pool/store/internal/links.h"
#include "pool/store/internal/positions.h"
#include "pool/store/items.h"

static int list_check(Store *store, const Object *holder, const Field *field) {
  assert(store->write_depth > 0);
  if (!field->list) return fail(store->connection, "%s is not a list; use pool_set", field->label);
  return access_check_field(store, holder, field, INTENT_MODIFY);
}

int list_find_index(Store *store, const Object *holder, const Field *field, i64 index, Item *item,
                    bool *found) {
  i64 count;
  TRY(items_at(field, holder->ref, index, item, found));
  if (*found) return SQLITE_OK;
  TRY(items_count(field, holder->ref, &count));
  if (index == count) return SQLITE_OK;
  return fail(store->connection, "index %lld is outside %s of %lld, which has %lld items", index,
              field->label, holder->ref, count);
}

/* Whether the last item refers to REF, and the holder count shows that no earlier one does. */
static int find_only_at_end(Store *store, const Object *holder, const Field *field, Ref ref,
                            Item *item, bool *found) {
  Object target = {0};
  Holders holders = {0};
  TRY(items_at(field, holder->ref, -1, item, found));
  if (*found && item->ref == ref) TRY(object_find(store, ref, &target));
  if (target.type) TRY(holders_read(&target, &holders));
  *found = holders.count - holders.retains == 1;
  return SQLITE_OK;
}

int list_find_item(Store *store, const Object *holder, const Field *field, Ref ref, Item *item,
                   bool *found) {
  enum { NEAR_THE_START = 32 };
  *found = false;
  if (field->kind == FIELD_STRONG && !field->indexed) {
    TRY(items_find_among_first(field, holder->ref, ref, NEAR_THE_START, item, found));
    if (!*found) TRY(find_only_at_end(store, holder, field, ref, item, found));
  }
  return *found ? SQLITE_OK : items_find(field, holder->ref, ref, item, found);
}

static int put_new_item(Store *store, const Object *holder, const Field *field, const Item *item) {
  TRY(CHANGES_REPORT(store, holder, CHANGE_INSERT, .field = field, .item = item));
  return items_put(field, holder->ref, item);
}

static int append_checked(Store *store, const Object *holder, const Field *field, Ref ref,
                          i64 *end) {
  Item item = {.ref = ref};
  TRY(link_attach(store, field, ref, 1, false));
  TRY(positions_at_end(field, holder->ref, *end, &item.position));
  *end = item.position + 1;
  return put_new_item(store, holder, field, &item);
}

int list_append(Store *store, const Object *holder, const Field *field, Ref ref, i64 *end) {
  TRY(list_check(store, holder, field));
  return append_checked(store, holder, field, ref, end);
}

int list_insert(Store *store, const Object *holder, const Field *field, Ref ref, const i64 *index) {
  Item item = {.ref = ref}, next;
  bool has_next = false;
  TRY(list_check(store, holder, field));
  if (index) TRY(list_find_index(store, holder, field, *index, &next, &has_next));
  if (!has_next) {
    i64 end;
    TRY(items_end(field, holder->ref, &end));
    return append_checked(store, holder, field, ref, &end);
  }
  TRY(link_attach(store, field, ref, 1, false));
  TRY(positions_before(store, holder, field, next.position, &item.position));
  return put_new_item(store, holder, field, &item);
}

int list_take(Store *store, const Object *holder, const Field *field, Ref ref, bool *found) {
  Item item;
  TRY(list_check(store, holder, field));
  TRY(list_find_item(store, holder, field, ref, &item, found));
  if (!*found) return SQLITE_OK;
  TRY(link_detach(store, field, ref));
  TRY(CHANGES_REPORT(store, holder, CHANGE_TAKE, .field = field, .item = &item));
  TRY(items_delete(field, holder->ref, item.position));
  return field->kind == FIELD_STRONG ? holders_hand_over(store, ref) : SQLITE_OK;
}

/* Checks the accesses and updates the holder counts, for an item that is about to refer to REF. */
static int relink_item(Store *store, const ItemPlace *place, Ref ref) {
  bool was_consumed;
  assert(store->write_depth > 0 && place->field->list);
  TRY(access_check(store, place->holder, place->name,
                   list_item_intent(place->field, INTENT_WRITE)));
  TRY(access_end_consumed(store, place->holder->ref, place->name, &was_consumed));
  TRY(link_attach(store, place->field, ref, 1, false));
  return was_consumed ? SQLITE_OK : link_detach(store, place->field, place->item.ref);
}

int list_bind(Store *store, const ItemPlace *place, Ref ref) {
  TRY(relink_item(store, place, ref));
  Item item = place->item;
  item.ref = ref;
  TRY(CHANGES_REPORT(store, place->holder, place->stored ? CHANGE_REBIND : CHANGE_INSERT,
                     .field = place->field, .item = &item, .former = place->item.ref));
  return (place->stored ? items_replace : items_put)(place->field, place->holder->ref, &item);
}

int list_unbind(Store *store, const ItemPlace *place) {
  TRY(relink_item(store, place, 0));
  if (!place->stored) return SQLITE_OK;
  TRY(CHANGES_REPORT(store, place->holder, CHANGE_TAKE, .field = place->field,
                     .item = &place->item));
  return items_delete(place->field, place->holder->ref, place->item.position);
}

int list_shift(Store *store, const Object *holder, const Field *field, i64 first, i64 distance) {
  assert(store->write_depth > 0 && field->list);
  TRY(access_check(store, holder, NULL, INTENT_MODIFY));
  TRY(CHANGES_REPORT(store, holder, CHANGE_SHIFT, .field = field, .first = first,
                     .gained = distance));
  return items_shift(field, holder->ref, first, distance);
}
