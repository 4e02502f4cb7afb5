#include "pool/dynamic/any_list.h"

#include "pool/dynamic/keyed.h"
#include "pool/store/holders.h"
#include "pool/store/lists.h"
#include "pool/store/read.h"

/* A list of either kind. */
typedef struct AnyList {
  Object holder;      /* of `field` */
  const Field *field; /* a typed object's list, or NULL */
  Dynamic array;      /* if `field` is NULL */
} AnyList;

static int any_list_at(Store *store, const Place *place, bool creates, AnyList *list) {
  if (place->kind == PLACE_NOWHERE) return SQLITE_OK;
  const Field *field = place->field;
  bool holds_value = field_is_single_ref(field) && field->target && field->target->dynamic;
  if (place->kind == PLACE_FIELD && !holds_value) {
    *list = (AnyList){place->holder, field};
    return SQLITE_OK;
  }
  TRY(place_check(store, place, INTENT_MODIFY));
  TRY(dynamic_peek(store, place->ref, &list->array, NULL));
  if (list->array.object.type || !creates) return SQLITE_OK;
  Ref made;
  TRY(path_fill(store, place, &(Content){KIND_ARRAY}, &made));
  return dynamic_peek(store, made, &list->array, NULL);
}

/* Finds the list at PATH. An undef passes for an empty array. */
static int any_list_find(Store *store, const Path *path, bool creates, AnyList *list) {
  Place place = {0};
  const Dynamic *array = &list->array;
  *list = (AnyList){0};
  int rc = path->count ? path_resolve(store, path, creates ? PATH_CREATE : 0, &place)
                       : dynamic_peek(store, path->root, &list->array, NULL);
  if (rc == SQLITE_OK) rc = any_list_at(store, &place, creates, list);
  place_clear(&place);
  if (rc != SQLITE_OK || array->kind == KIND_ARRAY || array->kind == KIND_UNDEF) return rc;
  return fail(store->connection, "%s %lld is not an array: its type is %s",
              array->object.type->name, array->object.ref, dynamic_kind_name(array->kind));
}

int any_list_insert(Store *store, const Path *path, Ref ref, const i64 *index) {
  AnyList list;
  Object item;
  TRY(any_list_find(store, path, true, &list));
  if (list.field) return list_insert(store, &list.holder, list.field, ref, index);
  if (ref) TRY(object_require(store, ref, &item));
  Value key = value_integer(index ? *index : list.array.length);
  Place place;
  int rc = path_resolve(store, &(Path){list.array.object.ref, &key, 1}, PATH_CREATE, &place);
  if (rc == SQLITE_OK) rc = place_open_gap(store, &place);
  if (rc == SQLITE_OK) rc = place_bind(store, &place, ref);
  place_clear(&place);
  return rc;
}

int any_list_take(Store *store, const Path *path, Ref ref, bool *found) {
  AnyList list;
  *found = false;
  TRY(any_list_find(store, path, false, &list));
  if (list.field) return list_take(store, &list.holder, list.field, ref, found);
  if (list.array.kind == KIND_UNDEF) return SQLITE_OK;
  const Object *array = &list.array.object;
  Item item;
  TRY(access_check(store, array, NULL, INTENT_MODIFY));
  TRY(list_find_item(store, array, dynamic_elements(array->type), ref, &item, found));
  if (!*found) return SQLITE_OK;
  Value key = value_integer(item.position);
  TRY(keyed_delete(store, &(Path){array->ref, &key, 1}, found));
  return holders_hand_over(store, ref);
}
