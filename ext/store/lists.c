#include "store/lists.h"

#include "store/access.h"
#include "store/holders.h"
#include "store/items.h"
#include "store/links.h"

static int list_check(Store *store, const Object *holder, const Field *field) {
  if (!field->list) return fail(store->connection, "%s is not a list; use pool_set", field->label);
  return access_check_field(store, holder, field, INTENT_MODIFY);
}

int list_append(Store *store, const Object *holder, const Field *field, Ref ref) {
  Item item = {.ref = ref};
  TRY(list_check(store, holder, field));
  TRY(link_attach(store, field, ref, 1, false));
  TRY(items_end(field, holder->ref, &item.position));
  return items_put(field, holder->ref, &item);
}

int list_insert(Store *store, const Object *holder, const Field *field, Ref ref, i64 index) {
  Item next;
  bool found;
  TRY(list_check(store, holder, field));
  TRY(items_at(field, holder->ref, index, &next, &found));
  if (!found) {
    i64 count;
    TRY(items_count(field, holder->ref, &count));
    if (index == count) return list_append(store, holder, field, ref);
    return fail(store->connection, "index %lld is outside %s of %lld, which has %lld items", index,
                field->label, holder->ref, count);
  }
  TRY(link_attach(store, field, ref, 1, false));
  Item item = {.ref = ref};
  TRY(items_make_room(field, holder->ref, next.position, &item.position));
  return items_put(field, holder->ref, &item);
}

int list_take(Store *store, const Object *holder, const Field *field, Ref ref, bool *found) {
  Item item;
  TRY(list_check(store, holder, field));
  TRY(items_find(field, holder->ref, ref, &item, found));
  if (!*found) return SQLITE_OK;
  TRY(items_delete(field, holder->ref, item.position));
  TRY(link_detach(store, field, ref));
  return field->kind == FIELD_STRONG ? holders_spare(store, ref) : SQLITE_OK;
}
