#include "pool/store/batch.h"

#include "pool/store/changes.h"
#include "pool/store/internal/counts.h"
#include "pool/store/internal/item_rows.h"
#include "pool/store/internal/levels.h"
#include "pool/store/internal/links.h"
#include "pool/store/internal/row_feed.h"
#include "pool/store/internal/slots.h"
#include "pool/store/internal/suffixes.h"
#include "pool/store/upkeep.h"

int batch_reserve(Store *store, const Pool *root, Ref *refs, int count) {
  assert(store->write_depth > 0 && !root->parent);
  return slots_take(store, root, refs, count);
}

/* All that is left to do for a new object once it has its rows. */
static int finish_added_object(Store *store, Ref ref, const Record *record, i64 holders) {
  const Pool *type = record->type;
  for (int i = 0; i < type->field_count; i++)
    TRY(items_put_all(type->fields[i], ref, &record->cells[i].items));
  TRY(counts_init(store, type->root, ref, holders));
  if (store->catalog->inverses.count > 0) TRY(upkeep_note_record(store, ref, record));
  return CHANGES_REPORT(store, (&(Object){ref, type}), CHANGE_ADD);
}

int batch_add(Store *store, Ref ref, const Record *record, i64 holders) {
  const Pool *type = record->type;
  assert(store->write_depth > 0 && ref_family(ref) == type->family);
  TRY(object_check_addable(store, type));
  for (int i = 0; i < type->level_count; i++)
    TRY(suffixes_insert_row(type->levels[i], ref, record, holders > 0));
  return finish_added_object(store, ref, record, holders);
}

/* Adds a run of COUNT objects, as row_feed_run measures it. */
static int add_run_of_objects(Store *store, const Clone *objects, const Record *records, int count,
                              int *current) {
  const Pool *type = records->type;
  assert(store->write_depth > 0 && ref_family(objects->ref) == type->family);
  TRY(object_check_addable(store, type));
  for (int i = 0; i < type->level_count; i++)
    TRY(row_feed_insert(type->levels[i], objects, records, count, current));
  for (*current = 0; *current < count; ++*current)
    TRY(finish_added_object(store, objects[*current].ref, &records[*current],
                            objects[*current].holders));
  return SQLITE_OK;
}

int batch_add_all(Store *store, const Clone *objects, const Record *records, int count,
                  int *failed) {
  for (int i = 0; i < count;) {
    int current = 0, run = row_feed_run(&records[i], count - i);
    int rc = run > 1 ? add_run_of_objects(store, &objects[i], &records[i], run, &current)
                     : batch_add(store, objects[i].ref, &records[i], objects[i].holders);
    *failed = i + current;
    TRY(rc);
    i += run;
  }
  return SQLITE_OK;
}

int batch_add_item(Store *store, Ref holder, const Field *field, const Item *item) {
  assert(store->write_depth > 0 && field->list);
  assert(!field->owner->has_subtypes);
  TRY(CHANGES_REPORT(store, (&(Object){holder, field->owner}), CHANGE_INSERT, .field = field,
                     .item = item));
  return items_put(field, holder, item);
}

int batch_link(Store *store, Ref ref, const Field *field, const Cell *cell) {
  assert(store->write_depth > 0 && field->kind != FIELD_VALUE);
  if (cell && cell_is_given(cell)) return links_replace(store, field, NULL, cell, false, false);
  return field->has_default ? object_link_default(store, ref, field) : SQLITE_OK;
}

int batch_hold(Store *store, Ref target, i64 count) {
  assert(store->write_depth > 0 && count >= 0);
  return counts_add(store, target, count);
}
