#include "pool/dynamic/splice.h"

#include "pool/dynamic/keyed.h"
#include "pool/store/holders.h"
#include "pool/store/items.h"
#include "pool/store/lists.h"
#include "pool/store/objects.h"

/* What pool_insert and pool_take work on: a typed object's list FIELD, or else a dynamic ARRAY. */
typedef struct Sequence {
  Object holder;
  const Field *field;
  Dynamic array;
} Sequence;

static int sequence_at(Store *store, const Place *place, bool creates, Sequence *sequence) {
  if (place->kind == PLACE_NOWHERE) return SQLITE_OK;
  const Field *field = place->field;
  bool holds_value = field_is_single_ref(field) && field->target && field->target->dynamic;
  if (place->kind == PLACE_FIELD && !holds_value) {
    *sequence = (Sequence){place->holder, field};
    return SQLITE_OK;
  }
  TRY(place_check(store, place, INTENT_MODIFY));
  TRY(dynamic_peek(store, place->ref, &sequence->array, NULL));
  if (sequence->array.object.type || !creates) return SQLITE_OK;
  Ref made;
  TRY(path_fill(store, place, &(Content){KIND_ARRAY}, &made));
  return dynamic_peek(store, made, &sequence->array, NULL);
}

/* The array may turn out to be undef. */
static int find_sequence(Store *store, const Path *path, bool creates, Sequence *sequence) {
  Place place = {0};
  const Dynamic *array = &sequence->array;
  *sequence = (Sequence){0};
  int rc = path->count ? path_resolve(store, path, creates ? PATH_CREATE : 0, &place)
                       : dynamic_peek(store, path->root, &sequence->array, NULL);
  if (rc == SQLITE_OK) rc = sequence_at(store, &place, creates, sequence);
  place_clear(&place);
  if (rc != SQLITE_OK || array->kind == KIND_ARRAY || array->kind == KIND_UNDEF) return rc;
  return fail(store->connection, "%s %lld is not an array: its type is %s",
              array->object.type->name, array->object.ref, dynamic_kind_name(array->kind));
}

int splice_insert(Store *store, const Path *path, Ref ref, const i64 *index) {
  Sequence sequence;
  Object item;
  TRY(find_sequence(store, path, true, &sequence));
  if (sequence.field) return list_insert(store, &sequence.holder, sequence.field, ref, index);
  if (ref) TRY(object_require(store, ref, &item));
  Value key = value_integer(index ? *index : sequence.array.length);
  Place place;
  int rc = path_resolve(store, &(Path){sequence.array.object.ref, &key, 1}, PATH_CREATE, &place);
  if (rc == SQLITE_OK) rc = place_open_gap(store, &place);
  if (rc == SQLITE_OK) rc = place_bind(store, &place, ref);
  place_clear(&place);
  return rc;
}

int splice_take(Store *store, const Path *path, Ref ref, bool *found) {
  Sequence sequence;
  *found = false;
  TRY(find_sequence(store, path, false, &sequence));
  if (sequence.field) return list_take(store, &sequence.holder, sequence.field, ref, found);
  if (sequence.array.kind == KIND_UNDEF) return SQLITE_OK;
  const Object *array = &sequence.array.object;
  Item item;
  TRY(access_check(store, array, NULL, INTENT_MODIFY));
  TRY(items_find(dynamic_elements(array->type), array->ref, ref, &item, found));
  if (!*found) return SQLITE_OK;
  Value key = value_integer(item.position);
  TRY(keyed_delete(store, &(Path){array->ref, &key, 1}, found));
  return holders_hand_over(store, ref);
}
