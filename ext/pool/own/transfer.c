#include "pool/own/transfer.h"

#include "pool/dynamic/any_list.h"
#include "pool/store/find.h"
#include "pool/store/holders.h"

/* One end of a transfer. */
typedef struct TransferEnd {
  Place place;    /* PLACE_NOWHERE if the path is a dynamic array itself */
  bool is_single; /* the place takes one ref. Otherwise the end is a list or an array */
  bool is_taken;  /* the place refers to a live object */
} TransferEnd;

/* A place that refers to a dynamic array stands for that array, unless the array is the ITEM. */
static int find_transfer_end(Store *store, Ref item, const Path *path, int mode, TransferEnd *end) {
  const Place *place = &end->place;
  if (path->count == 0) return SQLITE_OK;
  TRY(path_resolve(store, path, mode, &end->place));
  if (place->kind == PLACE_NOWHERE) return SQLITE_OK;
  if (place->field->kind == FIELD_VALUE) {
    return fail(store->connection, "%s holds no object, since it is neither a REF nor a WEAK field",
                place->field->label);
  }
  if (place->field->inverse_name) {
    return fail(store->connection, "%s is an INVERSE and holds nothing; name the holder's field %s",
                place->field->label, place->field->inverse_name);
  }
  if (!place_holds_one_ref(place)) return SQLITE_OK;
  /* A consumed place waits for a new value, and its old one is no longer there. */
  Dynamic there;
  bool is_consumed;
  TRY(place_is_consumed(store, place, &is_consumed));
  TRY(dynamic_peek(store, is_consumed ? 0 : place->ref, &there, NULL));
  end->is_taken = there.object.type != NULL;
  end->is_single = there.kind != KIND_ARRAY || place->ref == item;
  return SQLITE_OK;
}

/* The path to END's list or array, which any_list.h takes. */
static int list_path_of_end(Store *store, const TransferEnd *end, const Path *path, Path *list) {
  *list = end->is_taken ? (Path){end->place.ref} : *path;
  return end->is_taken ? place_check(store, &end->place, INTENT_MODIFY) : SQLITE_OK;
}

static int take_from_end(Store *store, Ref item, const Path *path, TransferEnd *end) {
  const Place *place = &end->place;
  bool found = false;
  TRY(find_transfer_end(store, item, path, PATH_LOCAL, end));
  if (!end->is_single) {
    Path list;
    TRY(list_path_of_end(store, end, path, &list));
    TRY(any_list_take(store, &list, item, &found));
  } else if (place->ref == item) {
    TRY(place_delete(store, place, &found));
    if (place->field->kind == FIELD_STRONG) TRY(holders_hand_over(store, item));
  }
  if (found) return SQLITE_OK;
  if (place->kind == PLACE_NOWHERE) {
    return fail(store->connection, "%lld is not in %lld", item, path->root);
  }
  bool is_field = place->kind == PLACE_FIELD;
  return fail(store->connection, is_field ? "%lld is not in %z of %lld" : "%lld is not in %z", item,
              place_label(place), place->holder.ref);
}

static int put_at_end(Store *store, Ref item, const Path *path, const i64 *index,
                      TransferEnd *end) {
  const Place *place = &end->place;
  TRY(find_transfer_end(store, item, path, PATH_CREATE | PATH_LOCAL, end));
  if (!end->is_single) {
    Path list;
    TRY(list_path_of_end(store, end, path, &list));
    return any_list_insert(store, &list, item, index);
  }
  if (index) {
    return fail(store->connection, "%z is not a list, so it takes no index", place_label(place));
  }
  if (!end->is_taken) return place_bind(store, place, item);
  return fail(store->connection, "%z is taken: it refers to %lld; empty it first",
              place_label(place), place->ref);
}

int transfer_item(Store *store, Ref item, const Path *from, const Path *to, const i64 *index) {
  assert(store->write_depth > 0 && item);
  TransferEnd source = {0}, target = {0};
  int rc = take_from_end(store, item, from, &source);
  if (rc == SQLITE_OK) rc = put_at_end(store, item, to, index, &target);
  place_clear(&source.place);
  place_clear(&target.place);
  return rc;
}
