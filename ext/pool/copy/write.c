/* Gives each marked object a slot, and writes its copy. */
#include "base/memory.h"
#include "pool/copy/bulk.h"
#include "pool/copy/markers.h"
#include "pool/store/counters.h"
#include "pool/store/holders.h"
#include "pool/store/items.h"
#include "pool/store/links.h"
#include "pool/store/objects.h"

typedef struct Writer {
  CopyStep *step;
  Store *store;
  RefMap *met;
  int end;           /* of the entries that the step marked */
  SlotOrder *bulk;   /* by Pool.index: the originals of each type that go in bulk */
  SlotOrder singles; /* those that need a look of their own */
} Writer;

static bool needs_counter(const CopyOptions *options, const Pool *type) {
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    if (copy_rule(options, type, field) == ON_COPY_SUFFIX && field_is_unique(field)) return true;
  }
  return false;
}

static bool has_set(const Writer *writer, const RefEntry *entry) {
  return writer->step->sets && entry - writer->met->at < writer->step->first_reached;
}

/* Moves the objects of subtypes, and roots that have a "set", out of the list of ROOT's family. */
static int sort_out_family(Writer *writer, const Pool *root) {
  if (!root->has_subtypes && !writer->step->sets) return SQLITE_OK;
  SlotOrder *family = &writer->bulk[root->index];
  int staying = 0;
  for (int i = 0; i < family->count; i++) {
    const RefEntry *entry = &writer->met->at[family->at[i]];
    const Pool *type = entry_type(writer->store->catalog, entry);
    if (has_set(writer, entry)) {
      TRY(index_list_add(&writer->singles, family->at[i]));
    } else if (type != root) {
      TRY(index_list_add(&writer->bulk[type->index], family->at[i]));
    } else {
      family->at[staying++] = family->at[i];
    }
  }
  family->count = staying;
  return SQLITE_OK;
}

static int place_objects(Writer *writer) {
  const Catalog *catalog = writer->store->catalog;
  for (int i = writer->step->first; i < writer->end; i++) {
    RefEntry *entry = &writer->met->at[i];
    if (entry->state == STATE_MARKED) {
      TRY(index_list_add(&writer->bulk[entry_type(catalog, entry)->root->index], i));
    } else if (entry->state == STATE_TO_SHARE) {
      entry->state = STATE_SHARED;
      entry->value = entry->ref;
      TRY(holders_add(writer->store, entry->ref, entry->count));
    }
  }
  for (int i = 0; i < catalog->count; i++) {
    if (catalog->at[i]->parent || writer->bulk[i].count == 0) continue;
    TRY(copy_take_slots(writer->step->copy, catalog->at[i], &writer->bulk[i]));
    TRY(sort_out_family(writer, catalog->at[i]));
  }
  return SQLITE_OK;
}

/* Counts the strong refs that the step's copies will have to KEPT, or to its copy. */
static int hold_kept(Writer *writer, const RefEntry *kept) {
  Copy *copy = writer->step->copy;
  RefEntry *entry = ref_map_find(writer->met, kept->ref);
  if (entry && entry->state == STATE_WRITTEN && entry - writer->met->at >= writer->step->first) {
    entry->count += kept->count;
    return SQLITE_OK;
  }
  if (entry && entry_has_copy(entry)) return holders_add(writer->store, entry->value, kept->count);
  Object object;
  TRY(object_find(writer->store, kept->ref, &object));
  if (!object.type) return SQLITE_OK;
  if (object.type->copy == COPY_SHARE) {
    /* The copy holds it, so weak refs to it stay. */
    TRY(walk_meet(&copy->walk, object.ref, &entry, NULL));
    entry_set_type(entry, object.type);
    entry->state = STATE_SHARED;
    entry->value = object.ref;
  } else if (copy->open_hooks > 0) {
    return SQLITE_OK; /* it is written as a placeholder, and counted when that is mended */
  }
  return holders_change(writer->store, &object, (Holders){kept->count, 0});
}

static int resolve_cell(CopyStep *step, const Field *field, OnCopy rule, Cell *cell) {
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Ref ref = cell_ref_at(cell, field, i);
    if (ref) TRY(copy_resolve(step, copy_fallback(rule, field), ref, &ref));
    cell_set_ref_at(cell, field, i, ref);
  }
  return SQLITE_OK;
}

static int write_record(Writer *writer, const RefEntry *entry, Record *record) {
  CopyStep *step = writer->step;
  const CopyOptions *options = step->copy->options;
  const Pool *type = entry_type(writer->store->catalog, entry);
  const Record *set = NULL;
  if (has_set(writer, entry)) TRY(copy_step_set(step, type, &set));
  TRY(object_check_addable(writer->store, type));
  TRY(object_load(writer->store, &(Object){entry->ref, type}, record));
  step->holder = entry->value;
  for (int i = 0; i < type->field_count; i++) {
    OnCopy rule = copy_rule(options, type, type->fields[i]);
    if (type->fields[i]->kind == FIELD_VALUE || (set && cell_is_given(&set->cells[i]))) continue;
    if (rule != ON_COPY_FOLLOW && rule != ON_COPY_KEEP) continue;
    TRY(resolve_cell(step, type->fields[i], rule, &record->cells[i]));
  }
  TRY(markers_apply(record, options, set));
  for (int i = 0; i < type->level_count; i++) {
    TRY(counters_insert_row(type->levels[i], entry->value, record, entry->count > 0));
  }
  for (int i = 0; i < type->field_count; i++) {
    TRY(items_put_all(type->fields[i], entry->value, &record->cells[i].items));
  }
  return SQLITE_OK;
}

static int write_singly(Writer *writer, const SlotOrder *originals) {
  for (int i = 0; i < originals->count; i++) {
    Record record = {0};
    int rc = write_record(writer, &writer->met->at[originals->at[i]], &record);
    record_clear(&record);
    TRY(rc);
  }
  return SQLITE_OK;
}

/* Checks and counts the refs that marking never saw: those from "set" and from a DEFAULT. */
static int adopt_new_refs(Writer *writer, const Pool *type, const SlotOrder *originals) {
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    if (field->kind == FIELD_VALUE) continue;
    bool by_default = field->has_default &&
                      copy_rule(writer->step->copy->options, type, field) == ON_COPY_DEFAULT;
    for (int j = 0; j < originals->count; j++) {
      const RefEntry *entry = &writer->met->at[originals->at[j]];
      const Cell *set = has_set(writer, entry) ? &writer->step->sets[type->index].cells[i] : NULL;
      if (set && cell_is_given(set)) {
        TRY(links_replace(writer->store, field, NULL, set, false, false));
      } else if (by_default) {
        TRY(object_adopt_default(writer->store, entry->value, field));
      } else {
        break; /* the list is all of one kind */
      }
    }
  }
  return SQLITE_OK;
}

static int write_objects(Writer *writer) {
  const Catalog *catalog = writer->store->catalog;
  /* Roots first, so that a counter steers clear of a value that "set" gives. */
  TRY(write_singly(writer, &writer->singles));
  for (int i = 0; i < catalog->count; i++) {
    const Pool *type = catalog->at[i];
    if (writer->bulk[i].count == 0) continue;
    TRY(object_check_addable(writer->store, type));
    TRY(needs_counter(writer->step->copy->options, type) || !bulk_takes(type)
            ? write_singly(writer, &writer->bulk[i])
            : bulk_write(writer->step, type, &writer->bulk[i]));
  }
  return SQLITE_OK;
}

static int count_holders(Writer *writer) {
  const Catalog *catalog = writer->store->catalog;
  for (int i = 0; i < catalog->count; i++)
    TRY(holders_init(writer->store, catalog->at[i]->root, writer->met, &writer->bulk[i]));
  for (int i = 0; i < writer->singles.count; i++) {
    int *single = &writer->singles.at[i];
    const Pool *type = entry_type(catalog, &writer->met->at[*single]);
    TRY(holders_init(writer->store, type->root, writer->met, &(SlotOrder){single, 1}));
  }
  for (int i = 0; i < catalog->count; i++) {
    if (writer->bulk[i].count > 0) TRY(adopt_new_refs(writer, catalog->at[i], &writer->bulk[i]));
  }
  for (int i = 0; i < writer->singles.count; i++) {
    int *single = &writer->singles.at[i];
    const Pool *type = entry_type(catalog, &writer->met->at[*single]);
    TRY(adopt_new_refs(writer, type, &(SlotOrder){single, 1}));
  }
  return SQLITE_OK;
}

static int write_step(Writer *writer) {
  CopyStep *step = writer->step;
  TRY(place_objects(writer));
  for (int i = 0; i < step->kept.count; i++)
    TRY(hold_kept(writer, &step->kept.at[i]));
  TRY(markers_explain(writer->store->connection, write_objects(writer)));
  return count_holders(writer);
}

int copy_write(CopyStep *step) {
  Copy *copy = step->copy;
  int pools = copy->catalog->count;
  Writer writer = {step, copy->store, &copy->walk.met, copy->walk.met.count,
                   memory_zeroed(pools, sizeof(SlotOrder))};
  if (!writer.bulk) return SQLITE_NOMEM;
  int rc = write_step(&writer);
  for (int i = 0; i < pools; i++)
    index_list_clear(&writer.bulk[i]);
  sqlite3_free(writer.bulk);
  index_list_clear(&writer.singles);
  return rc;
}
