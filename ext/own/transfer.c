#include "own/transfer.h"

#include "graph/census.h"
#include "store/access.h"
#include "store/holders.h"
#include "store/links.h"
#include "store/objects.h"

/* What is in a place: a field's cell, or an element's ref as a REF field would have it. */
typedef struct Cargo {
  const Field *field;
  Cell cell;
} Cargo;

static int cargo_read(Store *store, const Place *place, Cargo *cargo) {
  if (place->kind == PLACE_FIELD) {
    *cargo = (Cargo){place->field};
    return object_read_cell(store, &place->holder, place->field, &cargo->cell);
  }
  Object element;
  *cargo = (Cargo){place->holder.type->fields[DYNAMIC_TARGET]};
  TRY(place_check(store, place, INTENT_READ));
  TRY(object_find(store, place->ref, &element));
  cargo->cell.value = ref_value(element.type ? element.ref : 0);
  return SQLITE_OK;
}

static int cargo_spare(Store *store, const Cargo *cargo) {
  for (int i = 0; i < cell_ref_count(&cargo->cell, cargo->field); i++) {
    Ref ref = cell_ref_at(&cargo->cell, cargo->field, i);
    if (ref) TRY(holders_spare(store, ref));
  }
  return SQLITE_OK;
}

/* Gives the caller CARGO's value, and clears CARGO. */
static int cargo_hand_over(Cargo *cargo, Value *value, int rc) {
  if (rc == SQLITE_OK) rc = cell_get(&cargo->cell, cargo->field, value);
  if (rc == SQLITE_OK) rc = value_keep(value);
  cell_clear(&cargo->cell);
  return rc;
}

/* PLACE has just lost CARGO. */
static int check_sole_holder(Store *store, Census *census, const Place *place, const Cargo *cargo) {
  for (int i = 0; i < cell_ref_count(&cargo->cell, cargo->field); i++) {
    Object object;
    TRY(object_find(store, cell_ref_at(&cargo->cell, cargo->field, i), &object));
    if (object.type && object.type->copy != COPY_SHARE) TRY(census_add(census, object.ref));
  }
  TRY(census_take(census));
  const RefEntry *held = census_first_held(census);
  if (!held) return SQLITE_OK;
  return fail(store->connection,
              "%z is not the only way to %s %lld: something else holds it (see graph_referrers)",
              place_label(place), entry_type(store->catalog, held)->name, held->ref);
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
  Cargo cargo;
  Census census = {walk_over(store), CENSUS_REACHED};
  int rc = cargo_read(store, place, &cargo);
  if (rc == SQLITE_OK) rc = place_bind(store, place, 0);
  if (rc == SQLITE_OK) rc = cargo_spare(store, &cargo);
  if (rc == SQLITE_OK) rc = check_sole_holder(store, &census, place, &cargo);
  census_clear(&census);
  return cargo_hand_over(&cargo, moved, rc);
}

int transfer_consume(Store *store, const Place *place, Value *consumed) {
  Cargo cargo;
  i64 id;
  int rc = cargo_read(store, place, &cargo);
  if (rc == SQLITE_OK) rc = access_open(store, &place->holder, &place->name, ACCESS_CONSUMED, &id);
  if (rc == SQLITE_OK && cargo.field->kind == FIELD_STRONG) {
    rc = links_replace(store, cargo.field, &cargo.cell, NULL, false, true);
    if (rc == SQLITE_OK) rc = cargo_spare(store, &cargo);
  }
  return cargo_hand_over(&cargo, consumed, rc);
}
