#include "pool/store/former_values.h"

#include "base/memory.h"
#include "pool/store/changes.h"
#include "pool/store/find.h"

typedef struct FormerObject {
  Ref ref;
  Cell *cells; /* by Field.index; NULL if there was no memory */
} FormerObject;

/* What one statement keeps. It outlasts the calls on the store, so it has no pointer to a pool. */
typedef struct FormerValues {
  struct FormerValues *outer; /* of a statement whose hook runs this one */
  int write_depth;            /* Store.write_depth between its rows */
  i64 pool_id;
  int field_count;
  Ref current;    /* the row that is being written, whose former values are of no more use */
  RefMap objects; /* of FormerObject */
} FormerValues;

static bool field_has_upkeep(const Field *field) {
  return field->clears_dead || field->inverse_name || field->has_inverse;
}

static int keep_former_object(FormerValues *values, const Object *object) {
  const Pool *pool = object->type;
  while (pool && pool->id != values->pool_id)
    pool = pool->parent;
  if (!pool || pool->field_count != values->field_count) return SQLITE_OK;
  FormerObject *former;
  bool added;
  TRY(REF_MAP_ADD(&values->objects, object->ref, &former, &added));
  if (!added) return SQLITE_OK;
  former->cells = memory_zeroed(pool->field_count, sizeof *former->cells);
  if (!former->cells) return SQLITE_NOMEM;
  for (int i = 0; i < pool->field_count; i++) {
    if (!field_has_upkeep(pool->fields[i])) continue;
    TRY(object_peek_cell(object->ref, pool->fields[i], &former->cells[i]));
  }
  return SQLITE_OK;
}

static int former_values_hear(Store *store, const StoreChange *change) {
  if (change->kind != CHANGE_WRITE && change->kind != CHANGE_INSERT &&
      change->kind != CHANGE_TAKE && change->kind != CHANGE_REBIND) {
    return SQLITE_OK;
  }
  for (FormerValues *values = store->former_values; values; values = values->outer) {
    if (change->object->ref != values->current) TRY(keep_former_object(values, change->object));
  }
  return SQLITE_OK;
}

/* It listens only from former_values_omit to the end of that write. */
static int former_values_subscribe(Store *store) {
  return SQLITE_OK;
}

static void former_values_stop_listening(Store *store) {
  for (int i = 0; i < store->catalog->count; i++)
    store->changes.audience[store->catalog->at[i]->family] &=
        (uint8_t) ~(1U << LISTENER_FORMER_VALUES);
}

const Listener former_values_listener = {former_values_subscribe, former_values_hear,
                                         .forget = former_values_stop_listening};

static int former_values_begin_row(Store *store, const Pool *pool, Ref ref) {
  FormerValues *values = store->former_values;
  if (!values || values->write_depth != store->write_depth - 1) {
    values = memory_zeroed(1, sizeof *values);
    if (!values) return SQLITE_NOMEM;
    *values =
        (FormerValues){store->former_values, store->write_depth - 1, pool->id, pool->field_count};
    store->former_values = values;
  }
  values->current = ref;
  changes_listen(store, pool, LISTENER_FORMER_VALUES);
  store->changes.told |= 1U << LISTENER_FORMER_VALUES;
  return SQLITE_OK;
}

int former_values_omit(Store *store, Ref ref, Record *record) {
  const Pool *pool = record->type;
  bool has_upkeep = false;
  for (int i = 0; i < pool->field_count; i++)
    has_upkeep |= field_has_upkeep(pool->fields[i]);
  if (!has_upkeep) return SQLITE_OK;
  former_values_end(store); /* the hooks of the last row may have run such statements too */
  TRY(former_values_begin_row(store, pool, ref));
  const FormerValues *values = store->former_values;
  const FormerObject *former = ref_map_find(&values->objects, ref);
  for (int i = 0; former && former->cells && i < values->field_count && i < pool->field_count;
       i++) {
    if (!field_has_upkeep(pool->fields[i])) continue;
    if (cells_identical(&former->cells[i], &record->cells[i])) cell_clear(&record->cells[i]);
  }
  return SQLITE_OK;
}

void former_values_end(Store *store) {
  while (store->former_values && store->former_values->write_depth >= store->write_depth) {
    FormerValues *values = store->former_values;
    store->former_values = values->outer;
    for (int i = 0; i < values->objects.count; i++) {
      const FormerObject *former = ref_map_at(&values->objects, i);
      for (int j = 0; former->cells && j < values->field_count; j++)
        cell_clear(&former->cells[j]);
      sqlite3_free(former->cells);
    }
    ref_map_clear(&values->objects);
    sqlite3_free(values);
  }
}
