#include "pool/own/move.h"

#include "base/json_keys.h"
#include "base/name.h"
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

static int refuse_weak_way(void *place, const Edge *edge) {
  return fail(pool_connection(edge->field->owner),
              "%z is not the only way to %lld: the weak ref %s of %lld leads there",
              place_label(place), edge->target, edge->field->label, edge->holder->ref);
}

static int read_move_options(Connection *connection, const Value *json, bool *refuses_weak) {
  static const JsonKey keys[] = {{"weak", KEY_TAKES_TEXT}, {0}};
  static const char *const choices[] = {"allow", "refuse", NULL};
  *refuses_weak = false;
  if (value_is_null(json)) return SQLITE_OK;
  JsonMember object = json_object_argument(json);
  JsonKeyValues given = {keys};
  const Value *weak = &given.at[0].value;
  int rc = json_keys_read(connection, &object, "options", &given);
  if (rc == SQLITE_OK && !value_is_null(weak)) {
    int choice = name_index(choices, weak->bytes, weak->size);
    ValueLabel label;
    *refuses_weak = choice == 1;
    if (choice < 0) {
      rc = fail(connection, "\"weak\" must be allow or refuse, not %s", value_label(weak, &label));
    }
  }
  json_keys_clear(&given);
  return rc;
}

int move_out(Store *store, const Place *place, const Value *options, Value *moved) {
  bool refuses_weak;
  TRY(read_move_options(store->connection, options, &refuses_weak));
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
  if (rc == SQLITE_OK && refuses_weak) {
    rc = object_set_visit_weak_outsiders(&set, refuse_weak_way, (void *)place);
  }
  object_set_clear(&set);
  return place_value_return(&content, moved, rc);
}

int move_consume(Store *store, const Place *place, Value *consumed) {
  PlaceValue content;
  int rc = place_value_read(store, place, &content);
  if (rc == SQLITE_OK) {
    rc = object_consume(store, &place->holder, &place->name, content.field, &content.cell);
  }
  if (rc == SQLITE_OK && content.field->kind == FIELD_STRONG)
    rc = place_value_hand_over(store, &content);
  return place_value_return(&content, consumed, rc);
}
