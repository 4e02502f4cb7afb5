#include "pool/store/restore.h"

#include "pool/store/changes.h"
#include "pool/store/find.h"
#include "pool/store/internal/counts.h"
#include "pool/store/internal/item_rows.h"
#include "pool/store/internal/links.h"
#include "pool/store/internal/rows.h"
#include "pool/store/internal/slots.h"
#include "pool/store/items.h"
#include "pool/store/namespaces.h"
#include "pool/store/referrers.h"
#include "pool/store/scans.h"
#include "pool/store/upkeep.h"

void image_clear(Image *image) {
  record_clear(&image->record);
  value_clear(&image->name);
}

int image_read(Store *store, const Object *object, Image *image) {
  const Pool *type = object->type;
  TRY(record_init(&image->record, type));
  TRY(object_peek(object->ref, &image->record));
  TRY(counts_read(object, &image->holders));
  if (!type->root->shadow[SHADOW_NAMES] || image->holders.retains == 0) return SQLITE_OK;
  return namespaces_name_of(store, type, object->ref, &image->name);
}

/* FIELD gains or loses the refs in CELL. Only those to unrecorded pools need any attention. */
static int relink_unrecorded(Store *store, const Field *field, const Cell *cell, bool gains) {
  if (field->kind != FIELD_WEAK || field->inverse_name) return SQLITE_OK;
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Ref ref = cell_ref_at(cell, field, i);
    if (!ref_is_unrecorded(store->catalog, ref)) continue;
    TRY(gains ? link_attach(store, field, ref, 1, true) : link_detach(store, field, ref));
  }
  return SQLITE_OK;
}

static int delete_levels(Store *store, Ref ref, const Record *record) {
  const Pool *type = record->type;
  for (int i = 0; i < type->field_count; i++) {
    if (items_have_rows(type->fields[i], &record->cells[i].items))
      TRY(items_delete_all(type->fields[i], ref));
    TRY(relink_unrecorded(store, type->fields[i], &record->cells[i], false));
  }
  for (int i = 0; i < type->level_count; i++)
    TRY(rows_delete(type->levels[i], ref));
  return SQLITE_OK;
}

static int insert_levels(Store *store, Ref ref, const Record *record, bool held) {
  const Pool *type = record->type;
  for (int i = 0; i < type->level_count; i++)
    TRY(rows_insert(type->levels[i], ref, record, held));
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    TRY(items_put_all(field, ref, &record->cells[i].items));
    TRY(relink_unrecorded(store, field, &record->cells[i], true));
    if (field->inverse_of && field->target->is_unrecorded) TRY(upkeep_note_moved(store, ref));
  }
  return SQLITE_OK;
}

static int restore_presence(Store *store, Ref ref, const Image *image) {
  const Pool *type = image->record.type;
  TRY(scans_note_reused(store, ref));
  TRY(insert_levels(store, ref, &image->record, image->holders.count > 0));
  TRY(counts_restore(store, type->root, ref, image->holders));
  if (type->shadow[SHADOW_NAMES] && image->name.type == SQLITE_TEXT) {
    TRY(namespaces_put(store, type, &image->name, ref));
  }
  return CHANGES_REPORT(store, (&(Object){ref, type}), CHANGE_ADD);
}

static int restore_absence(Store *store, const Object *object, const Record *present) {
  TRY(CHANGES_REPORT(store, object, CHANGE_REMOVE));
  TRY(delete_levels(store, object->ref, present));
  TRY(counts_delete(store, object));
  TRY(upkeep_note_removed(store, object));
  return slots_keep(object->type->root, object->ref);
}

int restore_object(Store *store, Ref ref, const Image *present, const Image *saved) {
  assert(store->write_depth > 0 && (present->record.type || saved->record.type));
  Object object = {ref, present->record.type, present->holders.count > 0};
  if (!object.type) return restore_presence(store, ref, saved);
  if (!saved->record.type) return restore_absence(store, &object, &present->record);
  TRY(CHANGES_REPORT(store, &object, CHANGE_MORPH, .record = &saved->record));
  TRY(delete_levels(store, ref, &present->record));
  return insert_levels(store, ref, &saved->record, object.held);
}

int restore_fields(Store *store, const Object *object, const Record *present, const Record *saved) {
  const Pool *level = saved->type;
  assert(store->write_depth > 0 && pool_is_a(object->type, level) && present->type == level);
  TRY(CHANGES_REPORT(store, object, CHANGE_WRITE, .record = saved, .level = level));
  for (int i = 0; i < level->field_count; i++) {
    TRY(relink_unrecorded(store, level->fields[i], &present->cells[i], false));
    TRY(relink_unrecorded(store, level->fields[i], &saved->cells[i], true));
  }
  return rows_update(level, object->ref, saved);
}

int item_range_read(Ref holder, ItemRange *range) {
  return items_load_between(range->field, holder, range->first, range->last, &range->list);
}

static int report_items(Store *store, const Object *holder, StoreChangeKind kind,
                        const ItemRange *range) {
  for (int i = 0; i < range->list.count; i++)
    TRY(CHANGES_REPORT(store, holder, kind, .field = range->field, .item = &range->list.at[i]));
  return SQLITE_OK;
}

int restore_items(Store *store, const Object *holder, const ItemRange *present,
                  const ItemRange *saved) {
  const Field *field = saved->field;
  assert(store->write_depth > 0 && pool_is_a(holder->type, field->owner));
  Cell before = {value_null(), present->list}, after = {value_null(), saved->list};
  if (!cells_stored_alike(&before, &after, field)) {
    TRY(report_items(store, holder, CHANGE_TAKE, present));
    TRY(report_items(store, holder, CHANGE_INSERT, saved));
  }
  TRY(relink_unrecorded(store, field, &before, false));
  TRY(relink_unrecorded(store, field, &after, true));
  if (present->list.count > 0)
    TRY(items_delete_between(field, holder->ref, saved->first, saved->last));
  return items_put_all(field, holder->ref, &saved->list);
}

int restore_shift(Store *store, const Object *array, i64 first, i64 distance) {
  assert(store->write_depth > 0 && array->type->has_keyed_items);
  return items_shift(array->type->fields[DYNAMIC_ELEMENTS], array->ref, first, distance);
}

int restore_holders(Store *store, Ref ref, i64 gained) {
  int unheld = store->unheld.count;
  int rc = counts_add(store, ref, gained);
  store->unheld.count = unheld;
  return rc;
}

static int refuse_unfit_edge(void *store, const Edge *edge) {
  return fail(((Store *)store)->connection,
              "%s of %lld, which has no history and takes refs of pool %s, refers to %lld",
              edge->field->label, edge->holder->ref, edge->field->target->name, edge->target);
}

int restore_check_referrers(Store *store, Ref ref) {
  Object object;
  TRY(object_find(store, ref, &object));
  for (int i = 0; object.type && i < store->catalog->count; i++) {
    const Pool *pool = store->catalog->at[i];
    for (int j = 0; pool->is_unrecorded && j < pool->declaration.fields.count; j++) {
      const Field *field = &pool->declaration.fields.at[j];
      if (!field->target || field->target->root != object.type->root) continue;
      if (field->inverse_name || field_accepts(field, object.type)) continue;
      TRY(referrers_in_field(store, field, ref, refuse_unfit_edge, store));
    }
  }
  return SQLITE_OK;
}

int restore_free_slot(Store *store, Ref ref) {
  const Pool *root = catalog_family(store->catalog, ref);
  bool is_kept = false;
  /* Only in a damaged history is it not kept, and pool_forget must cope with that. */
  if (root != store->dropping) TRY(restore_slot_is_kept(store, ref, &is_kept));
  slots_forget_peeked(store);
  return is_kept ? slots_free(root, ref) : SQLITE_OK;
}

int restore_slot_is_kept(Store *store, Ref ref, bool *is_kept) {
  const Pool *root = ref_is_valid(ref) ? catalog_family(store->catalog, ref) : NULL;
  *is_kept = false;
  return root ? slots_is_kept(root, ref, is_kept) : SQLITE_OK;
}
