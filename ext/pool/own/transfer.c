#include "pool/own/transfer.h"

#include "pool/own/object_set.h"
#include "pool/schema/edge_role.h"
#include "pool/store/access.h"
#include "pool/store/holders.h"
#include "pool/store/objects.h"

/* The value in a place. An element of a dynamic container is given as a single REF field's cell. */
typedef struct PlaceValue {
  const Field *field;
  Cell cell;
} PlaceValue;

static int place_value_read(Store *store, const Place *place, PlaceValue *content) {
  if (place->kind == PLACE_FIELD) {
    *content = (PlaceValue){place->field};
    return object_read_cell(store, &place->holder, place->field, &content->cell);
  }
  Object element;
  *content = (PlaceValue){place->holder.type->fields[DYNAMIC_TARGET]};
  TRY(place_check(store, place, INTENT_READ));
  TRY(object_find(store, place->ref, &element));
  content->cell.value = ref_value(element.type ? element.ref : 0);
  return SQLITE_OK;
}

/* Keeps the targets of CONTENT from being freed for the holder that they have just lost. */
static int place_value_hand_over(Store *store, const PlaceValue *content) {
  for (int i = 0; i < cell_ref_count(&content->cell, content->field); i++) {
    Ref ref = cell_ref_at(&content->cell, content->field, i);
    if (ref) TRY(holders_hand_over(store, ref));
  }
  return SQLITE_OK;
}

/* Gives the caller CONTENT's value, and clears CONTENT. */
static int place_value_return(PlaceValue *content, Value *value, int rc) {
  if (rc == SQLITE_OK) rc = cell_get(&content->cell, content->field, value);
  if (rc == SQLITE_OK) rc = value_keep(value);
  cell_clear(&content->cell);
  return rc;
}

/* PLACE has just lost CONTENT. Fails if anything outside CONTENT's graph still holds a part. */
static int check_sole_holder(Store *store, ObjectSet *set, const Place *place,
                             const PlaceValue *content) {
  for (int i = 0; i < cell_ref_count(&content->cell, content->field); i++) {
    Object object;
    TRY(object_find(store, cell_ref_at(&content->cell, content->field, i), &object));
    if (object.type && !pool_is_shared(object.type)) TRY(object_set_add(set, object.ref));
  }
  TRY(object_set_count_holders(set));
  Object held = object_set_first_held(set);
  if (!held.type) return SQLITE_OK;
  return fail(store->connection,
              "%z is not the only way to %s %lld: something else holds it (see graph_referrers)",
              place_label(place), held.type->name, held.ref);
}

int transfer_move(Store *store, const Place *place, Value *moved) {
  if (!place_exists(place)) return SQLITE_OK;
  const Field *field = place->field;
  if (field->kind != FIELD_STRONG) {
    return fail(store->connection, "%s holds no object, since it is not a REF field", field->label);
  }
  if (field->not_null) {
    return fail(store->connection, "%s is NOT NULL; use pool_consume, and then write it again",
                field->label);
  }
  PlaceValue content;
  ObjectSet set = object_set_new(store, SET_REACHED);
  int rc = place_value_read(store, place, &content);
  if (rc == SQLITE_OK) rc = place_bind(store, place, 0);
  if (rc == SQLITE_OK) rc = place_value_hand_over(store, &content);
  if (rc == SQLITE_OK) rc = check_sole_holder(store, &set, place, &content);
  object_set_clear(&set);
  return place_value_return(&content, moved, rc);
}

int transfer_consume(Store *store, const Place *place, Value *consumed) {
  PlaceValue content;
  int rc = place_value_read(store, place, &content);
  if (rc == SQLITE_OK) {
    rc = object_consume(store, &place->holder, &place->name, content.field, &content.cell);
  }
  if (rc == SQLITE_OK && content.field->kind == FIELD_STRONG)
    rc = place_value_hand_over(store, &content);
  return place_value_return(&content, consumed, rc);
}
