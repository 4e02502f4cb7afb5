#include "pool/history/replay.h"

#include "pool/store/find.h"

typedef struct Replay {
  Store *store;
  bool is_undo;
  RefList retyped; /* objects with subtypes that have come back or been morphed */
} Replay;

static int refuse_handle(Store *store, const Field *field, Ref ref) {
  return fail(store->connection, "it wrote the HANDLE %s of %lld", field->label, ref);
}

/*
** Fails if a level that TYPE has and OTHER lacks has a finalizer: copyext cannot take back what one
** did, nor repeat what it would undo. Either type may be NULL.
*/
static int refuse_finalizer(Store *store, Ref ref, const Pool *type, const Pool *other,
                            const char *verb) {
  const Pool *level = pool_giving(type, OPTION_ON_REMOVE);
  if (!level || (other && pool_is_a(other, level))) return SQLITE_OK;
  return fail(store->connection, "%s the finalizer %s for %s %lld", verb,
              pool_option(level, OPTION_ON_REMOVE), level->name, ref);
}

/* For the undoing of an add, a removal or a morph. A step that passes may be redone as well. */
static int check_reversible(Store *store, Ref ref, const Record *present, const Pool *former) {
  TRY(refuse_finalizer(store, ref, former, present->type, "it ran"));
  TRY(refuse_finalizer(store, ref, present->type, former, "that would need"));
  for (int i = 0; present->type && i < present->type->field_count; i++) {
    const Field *field = present->type->fields[i];
    if (!field->handle || value_is_null(&present->cells[i].value)) continue;
    if (!former || !pool_is_a(former, field->owner)) return refuse_handle(store, field, ref);
  }
  return SQLITE_OK;
}

static int swap_object(Replay *replay, const Object *object, const Entry *entry, Entry *present) {
  Store *store = replay->store;
  const Pool *type = entry->image.record.type;
  bool adds = entry->kind == (replay->is_undo ? ENTRY_REMOVE : ENTRY_ADD);
  bool removes = !adds && entry->kind != ENTRY_MORPH;
  if (adds != !object->type || removes != !type) {
    return fail_with(
        store->connection, SQLITE_CORRUPT_VTAB,
        "the history does not agree with the pools about %lld; pool_forget(0) drops it",
        entry->ref);
  }
  if (!adds) TRY(image_read(store, object, &present->image));
  if (replay->is_undo) TRY(check_reversible(store, entry->ref, &present->image.record, type));
  if (type && type->root->has_subtypes) TRY(ref_list_add(&replay->retyped, entry->ref));
  return restore_object(store, entry->ref, &present->image, &entry->image);
}

static int swap_fields(Store *store, const Object *object, const Record *saved, Record *present) {
  TRY(record_init(present, saved->type));
  for (int i = 0; i < saved->type->field_count; i++) {
    const Field *field = saved->type->fields[i];
    if (!cell_is_given(&saved->cells[i])) continue;
    if (field->handle) return refuse_handle(store, field, object->ref);
    TRY(object_peek_cell(object->ref, field, &present->cells[i]));
  }
  return restore_fields(store, object, present, saved);
}

static int swap_items(Store *store, const Object *holder, const ItemRange *saved,
                      ItemRange *present) {
  *present = (ItemRange){saved->field, saved->first, saved->last};
  TRY(item_range_read(holder->ref, present));
  return restore_items(store, holder, present, saved);
}

static int swap_side_rows(Store *store, const SideContent *saved, SideContent *present) {
  SideRows rows = side_content_rows(saved);
  TRY(side_content_read(store, &rows, present));
  return side_content_restore(store, saved);
}

/* Restores ENTRY, and fills PRESENT with what that replaces. */
static int swap_part(Replay *replay, const Object *object, const Entry *entry, Entry *present) {
  Store *store = replay->store;
  switch (entry->kind) {
  case ENTRY_FIELDS: return swap_fields(store, object, &entry->fields, &present->fields);
  case ENTRY_ITEMS: return swap_items(store, object, &entry->items, &present->items);
  case ENTRY_SIDE_ROWS: return swap_side_rows(store, &entry->side, &present->side);
  default: return swap_object(replay, object, entry, present);
  }
}

/*
** An object that is half added or half removed can be changed too, as when it holds itself. The
** entry for that comes where the object is absent, and the object's own entry has the result.
*/
static bool part_is_absent(const Object *object, const Entry *entry) {
  const Pool *level = entry->kind == ENTRY_FIELDS  ? entry->fields.type
                      : entry->kind == ENTRY_ITEMS ? entry->items.field->owner
                                                   : NULL;
  return level && (!object->type || !pool_is_a(object->type, level));
}

static int replay_entry(void *context, i64 id, const Entry *entry) {
  Replay *replay = context;
  Store *store = replay->store;
  i64 gained = replay->is_undo ? -entry->gained : entry->gained;
  if (entry->kind == ENTRY_HOLDERS) return restore_holders(store, entry->ref, gained);
  Object object;
  TRY(object_find(store, entry->ref, &object));
  if (part_is_absent(&object, entry)) return SQLITE_OK;
  if (entry->kind == ENTRY_SHIFT) {
    i64 first = replay->is_undo ? entry->first + entry->gained : entry->first;
    return object.type ? restore_shift(store, &object, first, gained) : SQLITE_OK;
  }
  Entry present = {entry->kind, entry->ref};
  int rc = swap_part(replay, &object, entry, &present);
  if (rc == SQLITE_OK) rc = log_replace(store, id, &present);
  entry_clear(&present);
  return rc;
}

int replay_step(Store *store, const Step *step, bool is_undo) {
  Replay replay = {store, is_undo};
  changes_begin_replay(store);
  int rc = log_visit(store, step, is_undo, replay_entry, &replay);
  for (int i = 0; i < replay.retyped.count && rc == SQLITE_OK; i++)
    rc = restore_check_referrers(store, replay.retyped.at[i]);
  ref_list_clear(&replay.retyped);
  return rc;
}
