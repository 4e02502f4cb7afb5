/*
** Phase 2 of a step: gives each marked object a slot, and writes its copy. Most go to the store in
** bulk, as clones (store/clone.h). The rest are written singly, as Records: roots that take the
** option "set", and types that need a suffix counter or have too many fields to clone.
*/
#include "base/memory.h"
#include "pool/copy/copy.h"
#include "pool/copy/markers.h"
#include "pool/store/batch.h"
#include "pool/store/clone.h"
#include "pool/store/read.h"

/* Enough clones for one call of clone_objects to spread the cost of starting its statements. */
enum { CLONES_AT_ONCE = 4096 };

typedef struct Writer {
  CloneRules rules; /* its callbacks find the Writer with CONTAINER_OF */
  CopyStep *step;
  Copy *copy;
  Store *store;
  int end;              /* one past the last entry that the step marked */
  SlotOrder *by_family; /* by the root's Pool.index: the originals that have yet to get slots */
  SlotOrder *by_type;   /* by Pool.index: the originals of each type, except `with_set` */
  SlotOrder with_set;   /* the roots, if the option "set" is given */
} Writer;

/* Whether a copy of TYPE may need a number after a suffix to be UNIQUE: 'plan copy 2'. */
static bool needs_counter(const CopyOptions *options, const Pool *type) {
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    if (copy_rule(options, type, field) == ON_COPY_SUFFIX && field_is_unique(field)) return true;
  }
  return false;
}

static bool has_set(const Writer *writer, const CopyEntry *entry) {
  return writer->step->sets && entry < copy_entry(writer->copy, writer->step->roots_end);
}

/* Moves the originals of FAMILY, whose root pool is ROOT, to `by_type` and `with_set`. */
static int split_family_by_type(Writer *writer, const Pool *root, SlotOrder *family) {
  if (!root->has_subtypes && !writer->step->sets) {
    writer->by_type[root->index] = *family;
    *family = (SlotOrder){0};
  }
  for (int i = 0; i < family->count; i++) {
    const CopyEntry *entry = copy_entry(writer->copy, family->at[i]);
    SlotOrder *of_type = &writer->by_type[entry_type(writer->copy, entry)->index];
    TRY(index_list_add(has_set(writer, entry) ? &writer->with_set : of_type, family->at[i]));
  }
  index_list_clear(family);
  return SQLITE_OK;
}

/* Gives each marked object the ref of its copy, and each shared one its new holders. */
static int assign_copy_refs(Writer *writer) {
  const Catalog *catalog = writer->store->catalog;
  for (int i = writer->step->first; i < writer->end; i++) {
    CopyEntry *entry = copy_entry(writer->copy, i);
    if (entry->state == STATE_MARKED) {
      TRY(index_list_add(&writer->by_family[entry_type(writer->copy, entry)->root->index], i));
    } else if (entry->state == STATE_TO_SHARE) {
      entry_set_copy(entry, entry_type(writer->copy, entry), STATE_SHARED, entry->ref);
      TRY(batch_hold(writer->store, entry->ref, entry->holders));
    }
  }
  for (int i = 0; i < catalog->count; i++) {
    if (writer->by_family[i].count == 0) continue;
    TRY(copy_take_slots(writer->copy, catalog->at[i], &writer->by_family[i]));
    TRY(split_family_by_type(writer, catalog->at[i], &writer->by_family[i]));
  }
  return SQLITE_OK;
}

/*
** Adds KEPT's holders to whatever the refs will point at: its copy if it has one, or else itself.
*/
static int hold_kept(Writer *writer, const KeptTarget *kept) {
  Copy *copy = writer->copy;
  CopyEntry *entry = copy_find(writer->copy, kept->ref);
  if (entry && entry->state == STATE_WRITTEN && step_has(writer->step, entry)) {
    entry->holders += kept->holders;
    return SQLITE_OK;
  }
  if (entry && entry_has_copy(entry)) return batch_hold(writer->store, entry->made, kept->holders);
  Object object;
  TRY(object_find(writer->store, kept->ref, &object));
  if (!object.type) return SQLITE_OK;
  if (pool_is_shared(object.type)) {
    /* Make it its own copy, so that weak refs to it stay, as the strong ones do. */
    TRY(WALK_MEET(&copy->walk, object.ref, &entry, NULL));
    entry_set_copy(entry, object.type, STATE_SHARED, object.ref);
  } else if (copy->open_hooks > 0) {
    return SQLITE_OK; /* it is written as a placeholder, and counted when that is relinked */
  }
  return batch_hold(writer->store, object.ref, kept->holders);
}

static int resolve_cell(CopyStep *step, Ref holder, const Field *field, OnCopy rule, Cell *cell) {
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Ref ref = cell_ref_at(cell, field, i);
    if (ref) TRY(copy_resolve(step, holder, copy_fallback(rule, field), ref, &ref));
    cell_set_ref_at(cell, field, i, ref);
  }
  return SQLITE_OK;
}

static int write_record(Writer *writer, const CopyEntry *entry, Record *record) {
  CopyStep *step = writer->step;
  const CopyOptions *options = step->copy->options;
  const Pool *type = entry_type(writer->copy, entry);
  const Record *set = NULL;
  assert(entry->state == STATE_WRITTEN);
  if (has_set(writer, entry)) TRY(copy_step_set(step, type, &set));
  TRY(object_load(writer->store, &(Object){entry->ref, type}, record));
  for (int i = 0; i < type->field_count; i++) {
    OnCopy rule = copy_rule(options, type, type->fields[i]);
    if (edge_in_copy(type->fields[i], rule) == EDGE_NONE) continue;
    if (set && cell_is_given(&set->cells[i])) continue;
    TRY(resolve_cell(step, entry->made, type->fields[i], rule, &record->cells[i]));
  }
  TRY(markers_apply(record, options, set));
  return batch_add(writer->store, entry->made, record, entry->holders);
}

static int write_singly(Writer *writer, const SlotOrder *originals) {
  for (int i = 0; i < originals->count; i++) {
    Record record = {0};
    int rc = write_record(writer, copy_entry(writer->copy, originals->at[i]), &record);
    record_clear(&record);
    TRY(rc);
  }
  return SQLITE_OK;
}

/* Checks and counts the refs that marking never saw: those from "set" and from a DEFAULT. */
static int link_unmarked_refs(Writer *writer, const Pool *type, const SlotOrder *originals) {
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    if (field->kind == FIELD_VALUE) continue;
    bool by_default =
        field->has_default && copy_rule(writer->copy->options, type, field) == ON_COPY_DEFAULT;
    for (int j = 0; j < originals->count; j++) {
      const CopyEntry *entry = copy_entry(writer->copy, originals->at[j]);
      const Cell *set = has_set(writer, entry) ? &writer->step->sets[type->index].cells[i] : NULL;
      /* Either all of ORIGINALS take "set" or none does, so the first answers for the rest. */
      if (!by_default && !(set && cell_is_given(set))) break;
      TRY(batch_link(writer->store, entry->made, field, set));
    }
  }
  return SQLITE_OK;
}

static OnCopy rule_for_clone(CloneRules *rules, const Pool *type, const Field *field) {
  return copy_rule(CONTAINER_OF(rules, Writer, rules)->copy->options, type, field);
}

static int map_ref_of_clone(CloneRules *rules, Ref holder, const Field *field, OnCopy rule,
                            Ref *ref) {
  CopyStep *step = CONTAINER_OF(rules, Writer, rules)->step;
  return copy_resolve(step, holder, copy_fallback(rule, field), *ref, ref);
}

static int write_clones(Writer *writer, const Pool *type, const SlotOrder *originals) {
  int room = originals->count < CLONES_AT_ONCE ? originals->count : CLONES_AT_ONCE;
  Clone *clones = sqlite3_malloc64(room * sizeof *clones);
  int rc = clones ? SQLITE_OK : SQLITE_NOMEM;
  for (int next = 0; next < originals->count && rc == SQLITE_OK;) {
    int count = 0;
    while (count < room && next < originals->count) {
      const CopyEntry *entry = copy_entry(writer->copy, originals->at[next++]);
      clones[count++] = (Clone){entry->ref, entry->made, entry->holders};
    }
    rc = clone_objects(writer->store, type, &writer->rules, clones, count);
  }
  sqlite3_free(clones);
  return rc;
}

static int write_objects(Writer *writer) {
  const Catalog *catalog = writer->store->catalog;
  /* Roots that take "set" go first, so that no suffix counter picks a value that "set" gives. */
  TRY(write_singly(writer, &writer->with_set));
  for (int i = 0; i < catalog->count; i++) {
    const Pool *type = catalog->at[i];
    if (writer->by_type[i].count == 0) continue;
    TRY(needs_counter(writer->copy->options, type) || !clone_supports(type)
            ? write_singly(writer, &writer->by_type[i])
            : write_clones(writer, type, &writer->by_type[i]));
  }
  return SQLITE_OK;
}

static int link_objects(Writer *writer) {
  const Catalog *catalog = writer->store->catalog;
  for (int i = 0; i < catalog->count; i++) {
    if (writer->by_type[i].count > 0)
      TRY(link_unmarked_refs(writer, catalog->at[i], &writer->by_type[i]));
  }
  for (int i = 0; i < writer->with_set.count; i++) {
    int *root = &writer->with_set.at[i];
    const Pool *type = entry_type(writer->copy, copy_entry(writer->copy, *root));
    TRY(link_unmarked_refs(writer, type, &(SlotOrder){root, 1}));
  }
  return SQLITE_OK;
}

static int write_step(Writer *writer) {
  CopyStep *step = writer->step;
  TRY(assign_copy_refs(writer));
  for (int i = 0; i < step->kept.count; i++)
    TRY(hold_kept(writer, ref_map_at(&step->kept, i)));
  TRY(markers_explain(writer->store->connection, write_objects(writer)));
  return link_objects(writer);
}

int copy_write(CopyStep *step) {
  Copy *copy = step->copy;
  int pools = copy->catalog->count;
  SlotOrder *lists = memory_zeroed(2 * (i64)pools, sizeof *lists);
  if (!lists) return SQLITE_NOMEM;
  Writer writer = {{rule_for_clone, map_ref_of_clone},
                   step,
                   copy,
                   copy->store,
                   .end = copy->walk.met.count,
                   .by_family = lists,
                   .by_type = lists + pools};
  int rc = write_step(&writer);
  for (int i = 0; i < 2 * pools; i++)
    index_list_clear(&lists[i]);
  sqlite3_free(lists);
  index_list_clear(&writer.with_set);
  return rc;
}
