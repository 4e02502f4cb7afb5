#include "pool/dynamic/place.h"

#include "pool/store/items.h"
#include "pool/store/lists.h"
#include "pool/store/objects.h"

void place_clear(Place *place) {
  value_clear(&place->name);
  *place = (Place){0};
}

/* Text is a hash's key even if it is all digits. */
static bool key_is_index(const Value *key, i64 *index) {
  return key->type != SQLITE_TEXT && value_whole_number(key, index);
}

int place_container_for(Connection *connection, const Value *key, DynamicKind *kind) {
  i64 index;
  *kind = key->type == SQLITE_TEXT ? KIND_HASH : KIND_ARRAY;
  if (*kind == KIND_HASH || key_is_index(key, &index)) return SQLITE_OK;
  ValueLabel label;
  return fail(connection, "%s is not a key; use an integer for an array, or text for a hash",
              value_label(key, &label));
}

static void place_note_item(Place *place, const Item *item) {
  if (!place->stored) return;
  place->position = item->position;
  place->ref = item->ref;
}

static int place_of_index(Store *store, i64 index, bool required, Place *place) {
  const Object *array = &place->holder;
  place->position = index < 0 ? index + place->length : index;
  if (place->position < 0) {
    if (!required) return SQLITE_OK;
    return fail(store->connection,
                "index %lld is before the start of %s %lld, whose length is %lld", index,
                array->type->name, array->ref, place->length);
  }
  if (required && index >= DYNAMIC_MOST_ELEMENTS) {
    int rc = dynamic_check_length(store->connection, DYNAMIC_MOST_ELEMENTS + 1);
    error_prefix(store->connection, rc, "index %lld is too large", index);
    return rc;
  }
  Item item;
  place->kind = PLACE_INDEX;
  place->name = value_integer(place->position);
  TRY(items_at_position(place->field, array->ref, place->position, &item, &place->stored));
  place_note_item(place, &item);
  return SQLITE_OK;
}

static int place_of_key(Store *store, const Value *key, Place *place) {
  Item item;
  place->kind = PLACE_KEY;
  place->spelling = value_borrow(key);
  TRY(items_normalize_key(store->connection, key, &place->name));
  TRY(items_at_key(place->field, place->holder.ref, &place->name, &item, &place->stored));
  place_note_item(place, &item);
  return SQLITE_OK;
}

static int refuse_key(Store *store, const Dynamic *value, const Value *key) {
  const char *reason = value->kind == KIND_ARRAY  ? "takes integer keys"
                       : value->kind == KIND_HASH ? "takes text keys"
                                                  : "has no elements";
  ValueLabel label;
  return fail(store->connection, "key %s does not fit %s %lld: its type is %s, which %s",
              value_label(key, &label), value->object.type->name, value->object.ref,
              dynamic_kind_name(value->kind), reason);
}

int place_of_element(Store *store, const Dynamic *container, const Value *key, bool required,
                     Place *place) {
  DynamicKind kind;
  i64 index;
  *place = (Place){.holder = container->object,
                   .field = dynamic_elements(container->object.type),
                   .length = container->length};
  TRY(place_container_for(store->connection, key, &kind));
  if (kind != container->kind) return refuse_key(store, container, key);
  return key_is_index(key, &index) ? place_of_index(store, index, required, place)
                                   : place_of_key(store, key, place);
}

Place place_of_field(const Object *holder, const Field *field) {
  return (Place){PLACE_FIELD, *holder, field, access_place(field), .stored = true};
}

int place_read_ref(Place *field) {
  if (!field_is_single_ref(field->field)) return SQLITE_OK;
  Cell cell = {0};
  int rc = object_peek_cell(field->holder.ref, field->field, &cell);
  field->ref = cell_ref(&cell);
  cell_clear(&cell);
  return rc;
}

int place_narrow_to_item(Store *store, Place *place, const Value *key, bool required) {
  assert(place->kind == PLACE_FIELD && place->field->list);
  const Field *field = place->field;
  i64 index;
  if (!key_is_index(key, &index)) {
    ValueLabel label;
    return fail(store->connection, "key %s does not fit %s, which is a list and takes integer keys",
                value_label(key, &label), field->label);
  }
  Item item;
  place->kind = PLACE_ITEM;
  TRY(required ? list_find_index(store, &place->holder, field, index, &item, &place->stored)
               : items_at(field, place->holder.ref, index, &item, &place->stored));
  place_note_item(place, &item);
  return SQLITE_OK;
}

bool place_holds_one_ref(const Place *place) {
  return place->kind != PLACE_FIELD || field_is_single_ref(place->field);
}

bool place_exists(const Place *place) {
  return place->kind == PLACE_INDEX ? place->position < place->length : place->stored;
}

char *place_label(const Place *place) {
  if (!place->holder.type->dynamic) return sqlite3_mprintf("%s", place->field->label);
  ValueLabel label;
  return sqlite3_mprintf("key %s of %s %lld", value_label(&place->name, &label),
                         place->holder.type->name, place->holder.ref);
}

int place_check(Store *store, const Place *place, Intent intent) {
  if (place->kind == PLACE_ITEM) intent = list_item_intent(place->field, intent);
  return access_check(store, &place->holder, &place->name, intent);
}

int place_is_consumed(Store *store, const Place *place, bool *consumed) {
  Edge edge = {.holder = &place->holder,
               .field = place->field,
               .position = place->position,
               .key = place->spelling};
  return access_edge_is_consumed(store, &edge, consumed);
}

int place_set_field(Store *store, const Place *field, const Value *value) {
  assert(field->kind == PLACE_FIELD);
  Record record;
  int rc = record_init(&record, field->holder.type);
  if (rc == SQLITE_OK) rc = record_set(&record, field->field, value);
  if (rc == SQLITE_OK) rc = object_update(store, &field->holder, &record);
  record_clear(&record);
  return rc;
}

static ItemPlace item_place(const Place *place) {
  return (ItemPlace){&place->holder, place->field, &place->name,
                     (Item){place->position, place->ref, place->spelling}, place->stored};
}

int place_bind(Store *store, const Place *place, Ref ref) {
  assert(place->kind != PLACE_NOWHERE);
  Value value = ref_value(ref);
  if (place->kind == PLACE_FIELD) return place_set_field(store, place, &value);
  ItemPlace item = item_place(place);
  bool is_index = place->kind == PLACE_INDEX;
  if (!is_index && !place->stored)
    TRY(items_end(place->field, place->holder.ref, &item.item.position));
  /* An array has no row for an element that refers to nothing. */
  TRY(is_index && !ref ? list_unbind(store, &item) : list_bind(store, &item, ref));
  if (!is_index || place_exists(place)) return SQLITE_OK;
  return dynamic_set_length(store, &place->holder, place->position + 1);
}

static int shift_array(Store *store, const Place *index, i64 first, i64 distance) {
  assert(index->kind == PLACE_INDEX);
  TRY(dynamic_set_length(store, &index->holder, index->length + distance));
  return list_shift(store, &index->holder, index->field, first, distance);
}

static int delete_field(Store *store, const Place *field, bool *deleted) {
  Cell cell = {0};
  int rc = object_peek_cell(field->holder.ref, field->field, &cell);
  *deleted = !value_is_null(&cell.value) || cell.items.count > 0;
  cell_clear(&cell);
  return rc == SQLITE_OK ? place_bind(store, field, 0) : rc;
}

int place_delete(Store *store, const Place *place, bool *deleted) {
  *deleted = place_exists(place);
  if (place->kind == PLACE_NOWHERE) return SQLITE_OK;
  TRY(place_check(store, place, INTENT_MODIFY));
  if (place->kind == PLACE_FIELD) return delete_field(store, place, deleted);
  if (!*deleted) return SQLITE_OK;
  ItemPlace item = item_place(place);
  TRY(list_unbind(store, &item));
  return place->kind == PLACE_INDEX ? shift_array(store, place, place->position + 1, -1)
                                    : SQLITE_OK;
}

int place_open_gap(Store *store, Place *index) {
  if (!place_exists(index)) return SQLITE_OK;
  TRY(shift_array(store, index, index->position, 1));
  index->length++;
  index->stored = false;
  index->ref = 0;
  return SQLITE_OK;
}
