#include "own/transfer.h"

#include "graph/census.h"
#include "store/access.h"
#include "store/holders.h"
#include "store/links.h"
#include "store/objects.h"

static int spare_all(Store *store, const Field *field, const Cell *cell) {
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    if (cell_ref_at(cell, field, i)) TRY(holders_spare(store, cell_ref_at(cell, field, i)));
  }
  return SQLITE_OK;
}

/* CELL has the value that FIELD has just lost. */
static int check_sole_holder(Store *store, Census *census, const Field *field, const Cell *cell) {
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Object object;
    TRY(object_find(store, cell_ref_at(cell, field, i), &object));
    if (object.type && object.type->copy != COPY_SHARE) TRY(census_add(census, object.ref));
  }
  TRY(census_take(census));
  const RefEntry *held = census_first_held(census);
  if (!held) return SQLITE_OK;
  return fail(store->connection,
              "%s is not the only way to %s %lld: something else holds it (see graph_referrers)",
              field->label, entry_type(store->catalog, held)->name, held->ref);
}

static int empty_field(Store *store, const Object *holder, const Field *field) {
  Record record;
  Value null = value_null();
  int rc = record_init(&record, holder->type);
  if (rc == SQLITE_OK) rc = record_set(&record, field, &null);
  if (rc == SQLITE_OK) rc = object_update(store, holder, &record);
  record_clear(&record);
  return rc;
}

/* Gives the caller CELL's value, and clears CELL. */
static int hand_over(const Field *field, Cell *cell, Value *value, int rc) {
  if (rc == SQLITE_OK) rc = cell_get(cell, field, value);
  if (rc == SQLITE_OK) rc = value_keep(value);
  cell_clear(cell);
  return rc;
}

int transfer_move(Store *store, const Object *holder, const Field *field, Value *moved) {
  if (field->kind != FIELD_STRONG) {
    return fail(store->connection, "%s holds no object, since it is not a REF field", field->label);
  }
  if (field->not_null) {
    return fail(store->connection, "%s is NOT NULL; use pool_consume, and then write it again",
                field->label);
  }
  Cell cell = {0};
  Census census = {walk_over(store), CENSUS_REACHED};
  int rc = object_read_cell(store, holder, field, &cell);
  if (rc == SQLITE_OK) rc = empty_field(store, holder, field);
  if (rc == SQLITE_OK) rc = spare_all(store, field, &cell);
  if (rc == SQLITE_OK) rc = check_sole_holder(store, &census, field, &cell);
  census_clear(&census);
  return hand_over(field, &cell, moved, rc);
}

int transfer_consume(Store *store, const Object *holder, const Field *field, Value *consumed) {
  Value place = access_place(field);
  Cell cell = {0};
  i64 id;
  int rc = object_read_cell(store, holder, field, &cell);
  if (rc == SQLITE_OK) rc = access_open(store, holder, &place, ACCESS_CONSUMED, &id);
  if (rc == SQLITE_OK && field->kind == FIELD_STRONG) {
    rc = links_replace(store, field, &cell, NULL, false, true);
    if (rc == SQLITE_OK) rc = spare_all(store, field, &cell);
  }
  return hand_over(field, &cell, consumed, rc);
}
