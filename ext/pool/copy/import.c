/*
** Like a deep copy, an import marks what the roots reach, takes all its slots, and then writes each
** row once with its final refs, so that NOT NULL and UNIQUE hold even round a cycle.
**
** The originals are refs of another database. So the Copy that pairs them is never made the store's
** running one: a hook's deep_copy would mistake them for objects of this database.
*/
#include "pool/copy/import.h"

#include "base/memory.h"
#include "pool/copy/copy.h"
#include "pool/copy/markers.h"
#include "pool/dynamic/invariants.h"
#include "pool/graph/format.h"
#include "pool/store/batch.h"
#include "pool/store/find.h"

/* A live object of this database that the option "keep" refers to. */
typedef struct LocalTarget {
  Ref ref;
  bool is_shared; /* a copy holds it as a shared object, so weak refs to it stay too */
} LocalTarget;

/* One import. Its entries are the mapped originals, then the other roots, then the rest. */
typedef struct Import {
  Store *store;
  Document document;
  CopyOptions options;
  CopyStep step; /* the only one */
  Copy *copy;    /* pairs the document's refs with the new objects */
  RefMap local;  /* of LocalTarget */
} Import;

/* Marks the document's object REF for import. HOLDER names what refers to it, for an error. */
static int import_meet(Import *import, Ref ref, const char *holder) {
  Connection *connection = import->store->connection;
  if (!ref || copy_find(import->copy, ref)) return SQLITE_OK;
  const Record *record = document_find(&import->document, ref);
  if (!record) return fail(connection, "%s refers to %lld, which the document lacks", holder, ref);
  const char *obstacle = record->cells ? format_obstacle(record->type) : "could not be exported";
  if (obstacle) {
    return fail(connection,
                "%s refers to %s %lld, which %s; name an object to stand for it, as in "
                "{\"map\": {\"%lld\": ref}}",
                holder, record->type->name, ref, obstacle, ref);
  }
  CopyEntry *entry;
  TRY(WALK_MEET(&import->copy->walk, ref, &entry, NULL));
  entry->type = pool_number(record->type);
  entry->state = STATE_MARKED;
  return SQLITE_OK;
}

static Record *import_record(const Import *import, int index) {
  return document_find(&import->document, copy_entry(import->copy, index)->ref);
}

/* *SET is the option "set" if entry INDEX is a root and the option was given, or else NULL. */
static int import_set(Import *import, int index, const Record **set) {
  const Pool *type = import_record(import, index)->type;
  *set = NULL;
  if (index >= import->step.roots_end) return SQLITE_OK;
  return copy_step_set(&import->step, type, set);
}

/* Whether the copy gets the document's refs for FIELD, and not ones from "set" or a marker. */
static bool takes_document_refs(const Field *field, OnCopy rule, const Record *set) {
  return edge_in_document(field, rule) != EDGE_NONE &&
         !(set && cell_is_given(&set->cells[field->index]));
}

/*
** Whether FIELD's refs mean objects of this database, which only the option "keep" says. Under the
** marker ON COPY KEEP they are the document's, and their targets are imported too.
*/
static bool keeps_local_refs(const Import *import, const Pool *type, const Field *field) {
  const RuleOverride *override = copy_override(&import->options, type, field);
  return override && override->rule == ON_COPY_KEEP;
}

static int import_mark_object(Import *import, int index) {
  const Record *record = import_record(import, index), *set;
  TRY(import_set(import, index, &set));
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    OnCopy rule = copy_rule(&import->options, record->type, field);
    if (!takes_document_refs(field, rule, set)) continue;
    if (keeps_local_refs(import, record->type, field)) continue;
    if (edge_in_document(field, rule) == EDGE_WEAK) continue;
    for (int j = 0; j < cell_ref_count(&record->cells[i], field); j++) {
      Ref ref = cell_ref_at(&record->cells[i], field, j);
      if (field->kind == FIELD_WEAK && !document_find(&import->document, ref)) continue;
      TRY(import_meet(import, ref, field->label));
    }
  }
  return SQLITE_OK;
}

static int import_mark(Import *import) {
  const RefList *roots = &import->document.roots;
  import->step.first = import->copy->walk.met.count;
  for (int i = 0; i < roots->count; i++)
    TRY(import_meet(import, roots->at[i], "\"root\""));
  import->step.roots_end = import->copy->walk.met.count;
  for (int i = import->step.first; i < import->copy->walk.met.count; i++)
    TRY(import_mark_object(import, i));
  return SQLITE_OK;
}

/* Looks up REF, from a field in "keep", in this database, and adds it to `local` if alive. */
static int import_keep_ref(Import *import, const Field *field, Ref ref) {
  if (!ref || copy_find(import->copy, ref)) return SQLITE_OK;
  Object found;
  TRY(object_find(import->store, ref, &found));
  if (!found.type && !field->not_null) return SQLITE_OK;
  const Record *listed = document_find(&import->document, ref);
  if (!found.type || (listed && !pool_is_a(found.type, listed->type))) {
    return fail(import->store->connection,
                "%s keeps %lld, which is no %s here; name an object to stand for it, as in "
                "{\"map\": {\"%lld\": ref}}",
                field->label, ref, listed ? listed->type->name : "object", ref);
  }
  LocalTarget *local;
  TRY(REF_MAP_ADD(&import->local, ref, &local, NULL));
  local->is_shared |= field->kind == FIELD_STRONG && pool_is_shared(found.type);
  return SQLITE_OK;
}

/* Looks up the kept refs before any write, since a new object might be given one of them. */
static int import_find_kept(Import *import, int index) {
  const Record *record = import_record(import, index), *set;
  TRY(import_set(import, index, &set));
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    if (!keeps_local_refs(import, record->type, field)) continue;
    if (!takes_document_refs(field, ON_COPY_KEEP, set)) continue;
    for (int j = 0; j < cell_ref_count(&record->cells[i], field); j++)
      TRY(import_keep_ref(import, field, cell_ref_at(&record->cells[i], field, j)));
  }
  return SQLITE_OK;
}

static int import_take_slots(Import *import) {
  const Catalog *catalog = import->store->catalog;
  SlotOrder *families = memory_zeroed(catalog->count, sizeof *families);
  if (!families) return SQLITE_NOMEM;
  int rc = SQLITE_OK;
  for (int i = import->step.first; i < import->copy->walk.met.count && rc == SQLITE_OK; i++) {
    rc = index_list_add(
        &families[entry_type(import->copy, copy_entry(import->copy, i))->root->index], i);
  }
  for (int i = 0; i < catalog->count; i++) {
    if (rc == SQLITE_OK && families[i].count > 0) {
      rc = copy_take_slots(import->copy, catalog->at[i], &families[i]);
    }
    index_list_clear(&families[i]);
  }
  sqlite3_free(families);
  return rc;
}

static Ref import_copy_of(const Import *import, Ref original) {
  const CopyEntry *entry = original ? copy_find(import->copy, original) : NULL;
  return entry ? entry->made : 0;
}

/* What a field of a copy gets for the document's REF. KEEPS says that the field is in "keep". */
static Ref import_target(const Import *import, Ref ref, bool keeps) {
  const LocalTarget *local = ref ? ref_map_find(&import->local, ref) : NULL;
  return local && (keeps || local->is_shared) ? ref : import_copy_of(import, ref);
}

/* Turns the document's record into that of its copy, and writes it. No holder is counted yet. */
static int import_write_object(Import *import, int index) {
  Connection *connection = import->store->connection;
  Record *record = import_record(import, index);
  const Pool *type = record->type;
  Ref made = copy_entry(import->copy, index)->made;
  assert(copy_entry(import->copy, index)->state == STATE_WRITTEN);
  const Record *set;
  TRY(import_set(import, index, &set));
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    Cell *cell = &record->cells[i];
    if (field->kind == FIELD_VALUE || !cell_is_given(cell)) continue;
    bool keeps = keeps_local_refs(import, type, field);
    for (int j = 0; j < cell_ref_count(cell, field); j++)
      cell_set_ref_at(cell, field, j, import_target(import, cell_ref_at(cell, field, j), keeps));
  }
  TRY(markers_apply(record, &import->options, set));
  int rc = batch_add(import->store, made, record, 0);
  if (rc == SQLITE_CONSTRAINT_UNIQUE && type->has_keyed_items)
    return fail(connection, "it has a key twice");
  TRY(rc);
  const char *fault = invariants_of_target(import->store->catalog, record);
  return fault ? fail(connection, "it %s", fault) : SQLITE_OK;
}

/* Checks and counts the refs of entry INDEX's copy, once every target has been written. */
static int import_link_object(Import *import, int index) {
  const Record *record = import_record(import, index);
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    if (field->kind == FIELD_VALUE) continue;
    TRY(batch_link(import->store, copy_entry(import->copy, index)->made, field, &record->cells[i]));
  }
  return SQLITE_OK;
}

/* Runs WORK for each imported entry. An error gains the name of the document's object. */
static int import_each(Import *import, int (*work)(Import *import, int index)) {
  Connection *connection = import->store->connection;
  for (int i = import->step.first; i < import->copy->walk.met.count; i++) {
    int rc = work(import, i);
    if (rc == SQLITE_OK) continue;
    if (rc != SQLITE_ERROR && (rc & 0xff) != SQLITE_CONSTRAINT) return rc;
    error_prefix(connection, rc, "the document's %s %lld", import_record(import, i)->type->name,
                 copy_entry(import->copy, i)->ref);
    if (markers_explain(connection, rc) == SQLITE_CONSTRAINT_UNIQUE && connection->error) {
      error_set(connection, "%s, or name the object that is there in \"map\"", connection->error);
    }
    return rc;
  }
  return SQLITE_OK;
}

static int import_finish(Import *import, RefList *roots) {
  Copy *copy = import->copy;
  for (int i = 0; i < import->document.roots.count; i++) {
    Ref original = import->document.roots.at[i];
    TRY(ref_list_add(roots, import_copy_of(import, original)));
    if (original) TRY(copy_set_afterwards(&import->step, copy_find(import->copy, original)));
  }
  for (int i = import->step.first; i < import->copy->walk.met.count; i++) {
    const CopyEntry *entry = copy_entry(import->copy, i);
    if (!entry_type(copy, entry)->has_after_copy) continue;
    /* Published before each hook, since a deep_copy in the last one published its own map. */
    copy_map_publish(import->store->connection, &copy->map);
    TRY(copy_run_after_hooks(copy, entry->ref, entry->made));
  }
  copy_map_publish(import->store->connection, &copy->map);
  return SQLITE_OK;
}

static int import_run(Import *import, const Value *json, const Value *options, RefList *roots) {
  const Catalog *catalog = import->store->catalog;
  TRY(copy_options_parse(catalog, options, &import->options));
  TRY(document_read(catalog, json, &import->document));
  TRY(copy_add_mapped(import->copy, &import->document));
  TRY(import_mark(import));
  if (import->options.count > 0) TRY(import_each(import, import_find_kept));
  TRY(import_take_slots(import));
  TRY(import_each(import, import_write_object));
  TRY(import_each(import, import_link_object));
  return import_finish(import, roots);
}

int import_graph(Store *store, const Value *json, const Value *options, RefList *roots,
                 bool *is_array) {
  Copy *copy;
  TRY(copy_new(store, &copy));
  Import import = {store, .step = {copy}, .copy = copy};
  copy->options = &import.options;
  int rc = import_run(&import, json, options, roots);
  *is_array = import.document.is_array;
  copy->options = NULL;
  document_clear(&import.document);
  ref_map_clear(&import.local);
  copy_step_clear(&import.step);
  copy_options_clear(&import.options);
  copy_map_release(&copy->map);
  return rc;
}
