#include "pool/store/on_change.h"

#include "pool/store/changes.h"
#include "pool/store/find.h"
#include "pool/store/hooks.h"

/* An entry of Store.on_change.touched. */
typedef struct Touched {
  Ref ref;
  const Pool *type; /* as the hooks last heard of it; NULL if it is new to them */
  Record former;    /* of that type, or zeroed: the fields that have been saved */
  bool is_queued;   /* if not, the other members mean nothing */
  bool differs;     /* a list or the type has changed, which `former` need not show */
} Touched;

static int on_change_subscribe(Store *store) {
  for (int i = 0; i < store->catalog->count; i++) {
    const Pool *pool = store->catalog->at[i];
    if (pool_option(pool, OPTION_ON_CHANGE)) changes_listen(store, pool, LISTENER_ON_CHANGE);
  }
  return SQLITE_OK;
}

static int touch(Store *store, const StoreChange *change, Touched **touched) {
  Ref ref = change->object->ref;
  TRY(REF_MAP_ADD(&store->on_change.touched, ref, touched, NULL));
  if ((*touched)->is_queued) return SQLITE_OK;
  TRY(ref_list_add(&store->on_change.queue, ref));
  **touched = (Touched){ref, change->object->type, .is_queued = true};
  return SQLITE_OK;
}

/* Saves FIELD as it is stored, unless an earlier value is saved or the former type lacks it. */
static int save_former(Touched *touched, const Field *field) {
  if (!pool_is_a(touched->type, field->owner)) return SQLITE_OK;
  if (!touched->former.cells) TRY(record_init(&touched->former, touched->type));
  Cell *cell = &touched->former.cells[field->index];
  if (cell_is_given(cell)) return SQLITE_OK;
  int rc = object_peek_cell(touched->ref, field, cell);
  if (rc != SQLITE_OK) cell_clear(cell);
  return rc;
}

/* As save_former, if a hook has a column for one of USES. */
static int save_if_used(Store *store, Touched *touched, const Field *field, FieldUse uses) {
  if (!pool_is_a(touched->type, field->owner)) return SQLITE_OK;
  FieldUse used;
  TRY(hooks_use_of_field(store, touched->type, field, &used));
  return used & uses ? save_former(touched, field) : SQLITE_OK;
}

static int note_list_written(Store *store, Touched *touched, const Field *field, const Cell *cell) {
  TRY(save_if_used(store, touched, field, USE_FORMER));
  if (touched->differs) return SQLITE_OK;
  Cell stored = {0};
  int rc = object_peek_cell(touched->ref, field, &stored);
  touched->differs = !cells_stored_alike(&stored, cell, field);
  cell_clear(&stored);
  return rc;
}

static int note_write(Store *store, Touched *touched, const StoreChange *change) {
  const Declaration *own = &change->level->declaration;
  for (int i = 0; i < own->fields.count; i++) {
    const Field *field = &own->fields.at[i];
    if (!change_writes(change, field)) continue;
    TRY(field->list ? note_list_written(store, touched, field, &change->record->cells[field->index])
                    : save_former(touched, field));
  }
  return SQLITE_OK;
}

/* OBJECT is about to be removed, or to lose some of its levels. */
static int note_loss(Store *store, Touched *touched, const Object *object) {
  for (int i = 0; i < object->type->field_count; i++)
    TRY(save_if_used(store, touched, object->type->fields[i], USE_VALUE | USE_FORMER));
  return SQLITE_OK;
}

static int on_change_hear(Store *store, const StoreChange *change) {
  if (!change_is_visible(change)) return SQLITE_OK;
  Touched *touched;
  TRY(touch(store, change, &touched));
  if (change->kind == CHANGE_ADD) {
    record_clear(&touched->former);
    touched->type = NULL;
  }
  if (!touched->type) return SQLITE_OK;
  if (change->kind == CHANGE_WRITE) return note_write(store, touched, change);
  if (change->kind == CHANGE_REMOVE) return note_loss(store, touched, change->object);
  if (change->kind == CHANGE_REBIND && change->former == change->item->ref) return SQLITE_OK;
  touched->differs = true;
  return change->kind == CHANGE_MORPH ? note_loss(store, touched, change->object)
                                      : save_if_used(store, touched, change->field, USE_FORMER);
}

/* The cell that TOUCHED has saved for FIELD, or NULL. */
static const Cell *saved_cell(const Touched *touched, const Field *field) {
  if (!touched->former.cells || !pool_is_a(touched->type, field->owner)) return NULL;
  const Cell *cell = &touched->former.cells[field->index];
  return cell_is_given(cell) ? cell : NULL;
}

/* Reads the fields that a hook takes or that were written. Sets `differs` if one has changed. */
static int read_present(Store *store, Touched *touched, Record *present) {
  for (int i = 0; i < present->type->field_count; i++) {
    const Field *field = present->type->fields[i];
    const Cell *saved = saved_cell(touched, field);
    FieldUse used;
    TRY(hooks_use_of_field(store, present->type, field, &used));
    if (!used && (!saved || field->list)) continue;
    TRY(object_peek_cell(touched->ref, field, &present->cells[i]));
    touched->differs |= saved && !cells_identical(saved, &present->cells[i]);
  }
  return SQLITE_OK;
}

static bool has_level(const Pool *type, const Pool *level) {
  return type && pool_is_a(type, level);
}

/* A morph is a removal for the levels that it takes away, and an add for those that it gives. */
static int run_change_hooks(Store *store, Touched *touched, const Record *present) {
  if (touched->type && !touched->former.cells) TRY(record_init(&touched->former, touched->type));
  HookRow row = {touched->ref, .former = &touched->former,
                 .is_replay = store->stores->is_replaying};
  for (const Pool *level = touched->type; level; level = level->parent) {
    if (has_level(present->type, level) || !pool_option(level, OPTION_ON_CHANGE)) continue;
    row.record = &touched->former;
    row.change = "remove";
    TRY(hook_run(store, level, OPTION_ON_CHANGE, &row));
  }
  for (int i = 0; present->type && i < present->type->level_count; i++) {
    const Pool *level = present->type->levels[i];
    bool is_new = !has_level(touched->type, level);
    if (!pool_option(level, OPTION_ON_CHANGE) || (!is_new && !touched->differs)) continue;
    row.record = present;
    row.former = is_new ? NULL : &touched->former;
    row.change = is_new ? "add" : "update";
    TRY(hook_run(store, level, OPTION_ON_CHANGE, &row));
  }
  return SQLITE_OK;
}

static int report_touched(Store *store, Ref ref) {
  /* A hook may touch this object again, and the map may move, so work on a copy of the entry. */
  Touched *entry = ref_map_find(&store->on_change.touched, ref), touched = *entry;
  *entry = (Touched){ref};
  Object object;
  Record present = {0};
  int rc = object_find(store, ref, &object);
  if (rc == SQLITE_OK && object.type) rc = record_init(&present, object.type);
  if (rc == SQLITE_OK && object.type) rc = read_present(store, &touched, &present);
  if (rc == SQLITE_OK) rc = run_change_hooks(store, &touched, &present);
  record_clear(&present);
  record_clear(&touched.former);
  return rc;
}

static int on_change_settle(Store *store) {
  RefList round = store->on_change.queue;
  if (round.count == 0) return SQLITE_OK;
  if (store->on_change.rounds++ == ON_CHANGE_MOST_ROUNDS) {
    return fail(store->connection,
                "on_change hooks still change objects after %d rounds, among them %s %lld",
                ON_CHANGE_MOST_ROUNDS, catalog_family(store->catalog, round.at[0])->name,
                round.at[0]);
  }
  store->on_change.queue = (RefList){0};
  int rc = SQLITE_OK;
  for (int i = 0; i < round.count && rc == SQLITE_OK; i++)
    rc = report_touched(store, round.at[i]);
  ref_list_clear(&round);
  return rc;
}

static void on_change_forget(Store *store) {
  RefMap *touched = &store->on_change.touched;
  for (int i = 0; i < touched->count; i++)
    record_clear(&((Touched *)ref_map_at(touched, i))->former);
  ref_map_clear(touched);
  ref_list_clear(&store->on_change.queue);
  store->on_change.rounds = 0;
}

const Listener on_change_listener = {on_change_subscribe, on_change_hear, on_change_settle,
                                     on_change_forget};
