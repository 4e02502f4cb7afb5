/*
** Like a deep copy, an import marks what the roots reach and counts its holders, takes all its
** slots, and then writes each row once with its final refs, so that NOT NULL and UNIQUE hold even
** round a cycle. A "stand-in" is an existing object that "map" or "match" supplies.
**
** The originals are refs of another database. So the Copy that pairs them is never made the store's
** running one: a hook's deep_copy would mistake them for objects of this database.
*/
#include "pool/copy/import.h"

#include "base/memory.h"
#include "pool/copy/import_links.h"
#include "pool/copy/markers.h"
#include "pool/copy/match.h"
#include "pool/dynamic/invariants.h"
#include "pool/graph/document_read.h"
#include "pool/graph/format.h"
#include "pool/store/batch.h"
#include "pool/store/find.h"

/* A live object of this database that the option "keep" refers to. */
typedef struct LocalTarget {
  Ref ref;
  bool is_shared; /* a copy holds it as a shared object, so weak refs to it stay too */
} LocalTarget;

/* Refs of a new object that marking did not check and count, which waits until all are written. */
typedef struct LateLink {
  int holder; /* the index of its entry */
  const Field *field;
  Ref target; /* or 0 for all that the field got from "set" or from its DEFAULT */
} LateLink;

/* An entry that gets a new object, with its values as the document gives them. */
typedef struct Imported {
  int index;
  Record record;
  const Record *set; /* the option "set" if the entry is a root and the option was given */
} Imported;

enum { IMPORTED_AT_ONCE = 64 };

/* New objects that are ready to be written together. The records are kept for reuse. */
typedef struct ImportBuffer {
  Clone objects[IMPORTED_AT_ONCE];
  Record records[IMPORTED_AT_ONCE];
  int count;
} ImportBuffer;

/* One import. Its entries are the mapped originals, the other roots, and then the rest. */
typedef struct Import {
  Store *store;
  Document document;
  CopyOptions options;
  CopyStep step; /* the only one */
  Copy *copy;    /* pairs the document's refs with the new objects and the stand-ins */
  Matcher matcher;
  ImportBuffer *buffer;
  Imported current;    /* the one that import_visit is at */
  RefMap local;        /* of LocalTarget */
  SlotOrder *families; /* by the root's Pool.index: the entries that get new objects */
  struct {
    LateLink *at;
    int count, capacity;
  } late_links;
} Import;

/* Why OBJECT cannot become a new object, worded to follow "which"; or NULL. */
static const char *import_obstacle(const Import *import, const DocumentObject *object) {
  const char *obstacle = format_obstacle(document_type(&import->document, object));
  if (!object->is_outside) return obstacle;
  return obstacle ? "could not be exported" : "is outside the document";
}

/*
** Finds the entry of the document's object REF, marking it for import unless it has a stand-in.
** HOLDER names what refers to it, for an error.
*/
static int import_meet(Import *import, Ref ref, const char *holder, CopyEntry **entry) {
  Connection *connection = import->store->connection;
  TRY(matcher_find(&import->matcher, ref));
  bool added;
  TRY(WALK_MEET(&import->copy->walk, ref, entry, &added));
  if (!added) return SQLITE_OK;
  const DocumentObject *object = document_find(&import->document, ref);
  if (!object) return fail(connection, "%s refers to %lld, which the document lacks", holder, ref);
  const char *obstacle = import_obstacle(import, object);
  if (obstacle) {
    return fail(connection,
                "%s refers to %s %lld, which %s; %sname an object to stand for it, as in "
                "{\"map\": {\"%lld\": ref}}",
                holder, document_type(&import->document, object)->name, ref, obstacle,
                import->document.version > 1 ? "find it here with \"match\", or " : "", ref);
  }
  (*entry)->type = object->type;
  (*entry)->state = STATE_MARKED;
  return SQLITE_OK;
}

/* *SET is the option "set" if entry INDEX is a root and the option was given, or else NULL. */
static int import_set(Import *import, int index, const Record **set) {
  *set = NULL;
  if (index >= import->step.roots_end) return SQLITE_OK;
  return copy_step_set(&import->step, entry_type(import->copy, copy_entry(import->copy, index)),
                       set);
}

typedef int ImportedVisitor(Import *import, Imported *imported);

static int import_visit(Import *import, int index, ImportedVisitor *visitor) {
  Imported *current = &import->current;
  const Document *document = &import->document;
  current->index = index;
  TRY(document_load(document, document_find(document, copy_entry(import->copy, index)->ref),
                    &current->record));
  TRY(import_set(import, index, &current->set));
  return visitor(import, current);
}

/* Passes RC on. An error gains the name of the document's object, that of entry INDEX. */
static int import_explain(const Import *import, int index, int rc) {
  if (rc != SQLITE_ERROR && (rc & 0xff) != SQLITE_CONSTRAINT) return rc;
  Connection *connection = import->store->connection;
  const CopyEntry *entry = copy_entry(import->copy, index);
  error_prefix(connection, rc, "the document's %s %lld", entry_type(import->copy, entry)->name,
               entry->ref);
  if (markers_explain(connection, rc) == SQLITE_CONSTRAINT_UNIQUE && connection->error) {
    error_set(connection, "%s, or name the object that is there in \"match\" or \"map\"",
              connection->error);
  }
  return rc;
}

/*
** What the import does with the document's refs in FIELD: none, if "set" or a marker replaces them.
*/
static EdgeRole import_role(const Import *import, const Imported *imported, const Field *field) {
  if (field->kind == FIELD_VALUE) return EDGE_NONE;
  if (imported->set && cell_is_given(&imported->set->cells[field->index])) return EDGE_NONE;
  const RuleOverride *override = copy_override(&import->options, imported->record.type, field);
  /* Only the option "keep" means objects of this database. ON COPY KEEP means the document's. */
  return override ? edge_in_copy(field, override->rule) : edge_in_document(field, field->on_copy);
}

/*
** Whether a weak ref brings its target REF into the import, as one that is ON COPY KEEP does. A
** target that could not be exported counts, so that format 1 still asks for its stand-in.
*/
static bool weak_ref_imports(const Import *import, EdgeRole role, Ref ref) {
  const DocumentObject *object =
      role == EDGE_FOLLOWED ? document_find(&import->document, ref) : NULL;
  if (!object || !object->is_outside) return object != NULL;
  return import->document.version == 1 && format_obstacle(document_type(&import->document, object));
}

/* Whether marking has checked and counted a ref in FIELD to the object of TARGET. */
static bool is_linked_by_marking(const Import *import, const Field *field, EdgeRole role,
                                 const CopyEntry *target) {
  return role != EDGE_KEPT && field_accepts(field, entry_type(import->copy, target));
}

static int import_mark_ref(Import *import, const Field *field, EdgeRole role, Ref ref) {
  if (role == EDGE_KEPT || (field->kind == FIELD_WEAK && !weak_ref_imports(import, role, ref))) {
    return matcher_find(&import->matcher, ref);
  }
  CopyEntry *target;
  TRY(import_meet(import, ref, field->label, &target));
  target->holders +=
      field->kind == FIELD_STRONG && is_linked_by_marking(import, field, role, target);
  return SQLITE_OK;
}

static int import_mark_object(Import *import, Imported *imported) {
  const Record *record = &imported->record;
  TRY(index_list_add(&import->families[record->type->root->index], imported->index));
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    EdgeRole role = import_role(import, imported, field);
    for (int j = 0; role != EDGE_NONE && j < cell_ref_count(&record->cells[i], field); j++) {
      Ref ref = cell_ref_at(&record->cells[i], field, j);
      if (ref) TRY(import_mark_ref(import, field, role, ref));
    }
  }
  return SQLITE_OK;
}

static int import_mark(Import *import) {
  const RefList *roots = &import->document.roots;
  Copy *copy = import->copy;
  CopyEntry *root;
  import->step.first = copy->walk.met.count;
  for (int i = 0; i < roots->count; i++) {
    if (roots->at[i]) TRY(import_meet(import, roots->at[i], "\"root\"", &root));
  }
  import->step.roots_end = copy->walk.met.count;
  for (int i = import->step.first; i < copy->walk.met.count; i++) {
    if (copy_entry(copy, i)->state == STATE_MARKED)
      TRY(import_visit(import, i, import_mark_object));
  }
  matcher_clear(&import->matcher);
  return SQLITE_OK;
}

/* Looks up REF, from a field in "keep", in this database, and adds it to `local` if alive. */
static int import_keep_ref(Import *import, const Field *field, Ref ref) {
  if (!ref || copy_find(import->copy, ref)) return SQLITE_OK;
  Object found;
  TRY(object_find(import->store, ref, &found));
  if (!found.type && !field->not_null) return SQLITE_OK;
  const Pool *listed = document_type(&import->document, document_find(&import->document, ref));
  if (!found.type || (listed && !pool_is_a(found.type, listed))) {
    return fail(import->store->connection,
                "%s keeps %lld, which is no %s here; name an object to stand for it, as in "
                "{\"map\": {\"%lld\": ref}}",
                field->label, ref, listed ? listed->name : "object", ref);
  }
  LocalTarget *local;
  TRY(REF_MAP_ADD(&import->local, ref, &local, NULL));
  local->is_shared |= field->kind == FIELD_STRONG && pool_is_shared(found.type);
  return SQLITE_OK;
}

static int import_keep_refs(Import *import, Imported *imported) {
  const Record *record = &imported->record;
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    if (import_role(import, imported, field) != EDGE_KEPT) continue;
    for (int j = 0; j < cell_ref_count(&record->cells[i], field); j++)
      TRY(import_keep_ref(import, field, cell_ref_at(&record->cells[i], field, j)));
  }
  return SQLITE_OK;
}

/* Looks up the kept refs before any write, since a new object might be given one of them. */
static int import_find_kept(Import *import) {
  for (int i = import->step.first; i < import->copy->walk.met.count; i++) {
    if (copy_entry(import->copy, i)->state != STATE_MARKED) continue;
    TRY(import_explain(import, i, import_visit(import, i, import_keep_refs)));
  }
  return SQLITE_OK;
}

static int import_link_later(Import *import, const Imported *imported, const Field *field,
                             Ref target) {
  TRY(ARRAY_RESERVE(&import->late_links));
  import->late_links.at[import->late_links.count++] = (LateLink){imported->index, field, target};
  return SQLITE_OK;
}

/* Replaces each of the document's refs in FIELD with the one that the new object gets. */
static int import_resolve_cell(Import *import, Imported *imported, const Field *field) {
  Cell *cell = &imported->record.cells[field->index];
  EdgeRole role = import_role(import, imported, field);
  if (role == EDGE_NONE || !cell_is_given(cell)) {
    bool is_set = imported->set && cell_is_given(&imported->set->cells[field->index]);
    bool is_null = copy_rule(&import->options, imported->record.type, field) == ON_COPY_NULL;
    return is_set || (field->has_default && !is_null)
               ? import_link_later(import, imported, field, 0)
               : SQLITE_OK;
  }
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Ref ref = cell_ref_at(cell, field, i);
    if (!ref) continue;
    const CopyEntry *target = copy_find(import->copy, ref);
    const LocalTarget *local = target ? NULL : ref_map_find(&import->local, ref);
    if (target || !local || (role != EDGE_KEPT && !local->is_shared))
      ref = target ? target->made : 0;
    cell_set_ref_at(cell, field, i, ref);
    if (!ref || (target && is_linked_by_marking(import, field, role, target))) continue;
    TRY(import_link_later(import, imported, field, ref));
  }
  return SQLITE_OK;
}

/* Turns the document's record into that of its copy, and moves it to the buffer. */
static int import_buffer_object(Import *import, Imported *imported) {
  ImportBuffer *buffer = import->buffer;
  Record *record = &imported->record;
  const Pool *type = record->type;
  const CopyEntry *entry = copy_entry(import->copy, imported->index);
  assert(entry->state == STATE_WRITTEN && buffer->count < IMPORTED_AT_ONCE);
  for (int i = 0; i < type->field_count; i++) {
    if (type->fields[i]->kind != FIELD_VALUE)
      TRY(import_resolve_cell(import, imported, type->fields[i]));
  }
  TRY(markers_apply(record, &import->options, imported->set));
  const char *fault = invariants_of_target(import->store->catalog, record);
  if (fault) return fail(import->store->connection, "it %s", fault);
  Record spare = buffer->records[buffer->count];
  buffer->records[buffer->count] = *record;
  buffer->objects[buffer->count++] = (Clone){entry->ref, entry->made, entry->holders};
  *record = spare;
  return SQLITE_OK;
}

static int import_write_buffer(Import *import) {
  ImportBuffer *buffer = import->buffer;
  int failed;
  int rc = batch_add_all(import->store, buffer->objects, buffer->records, buffer->count, &failed);
  buffer->count = 0;
  if (rc == SQLITE_OK) return rc;
  if (rc == SQLITE_CONSTRAINT_UNIQUE && buffer->records[failed].type->has_keyed_items) {
    rc = fail(import->store->connection, "it has a key twice");
  }
  return import_explain(
      import, ref_map_index(&import->copy->walk.met, buffer->objects[failed].original), rc);
}

/* Writes in slot order either the roots that take "set", or all the other objects. */
static int import_write_objects(Import *import, bool with_set) {
  int set_end = value_is_null(&import->options.set) ? 0 : import->step.roots_end;
  for (int i = 0; i < import->copy->catalog->count; i++) {
    for (int j = 0; j < import->families[i].count; j++) {
      int index = import->families[i].at[j];
      if ((index < set_end) != with_set) continue;
      TRY(import_explain(import, index, import_visit(import, index, import_buffer_object)));
      if (import->buffer->count == IMPORTED_AT_ONCE) TRY(import_write_buffer(import));
    }
  }
  return import_write_buffer(import);
}

static int import_link(Import *import, const LateLink *link) {
  Item item = {.ref = link->target};
  const Cell target = {ref_value(link->target), {&item, 1}}, *cell = &target;
  if (!link->target) {
    const Record *set;
    TRY(import_set(import, link->holder, &set));
    cell = set ? &set->cells[link->field->index] : NULL;
  }
  return batch_link(import->store, copy_entry(import->copy, link->holder)->made, link->field, cell);
}

static int import_write(Import *import) {
  Copy *copy = import->copy;
  for (int i = 0; i < copy->catalog->count; i++) {
    if (import->families[i].count > 0)
      TRY(copy_take_slots(copy, copy->catalog->at[i], &import->families[i]));
  }
  /* Roots that take "set" go first, so that no suffix counter picks a value that "set" gives. */
  TRY(import_write_objects(import, true));
  TRY(import_write_objects(import, false));
  for (int i = 0; i < copy->walk.met.count; i++) {
    const CopyEntry *entry = copy_entry(copy, i);
    if (entry->state == STATE_MAPPED) TRY(batch_hold(import->store, entry->made, entry->holders));
  }
  for (int i = 0; i < import->late_links.count; i++) {
    const LateLink *link = &import->late_links.at[i];
    TRY(import_explain(import, link->holder, import_link(import, link)));
  }
  return SQLITE_OK;
}

static int import_finish(Import *import, RefList *roots) {
  Copy *copy = import->copy;
  for (int i = 0; i < import->document.roots.count; i++) {
    Ref original = import->document.roots.at[i];
    TRY(ref_list_add(roots, original ? copy_find(copy, original)->made : 0));
    if (original) TRY(copy_set_afterwards(&import->step, copy_find(copy, original)));
  }
  for (int i = import->step.first; i < copy->walk.met.count; i++) {
    const CopyEntry *entry = copy_entry(copy, i);
    if (entry->state != STATE_WRITTEN || !entry_type(copy, entry)->has_after_copy) continue;
    /* Published before each hook, since a deep_copy in the last one published its own map. */
    copy_map_publish(import->store->connection, &copy->map);
    TRY(copy_run_after_hooks(copy, entry->ref, entry->made));
  }
  copy_map_publish(import->store->connection, &copy->map);
  return SQLITE_OK;
}

static int import_run(Import *import, const Value *json, const Value *options, RefList *roots) {
  const Catalog *catalog = import->store->catalog;
  import->families = memory_zeroed(catalog->count, sizeof *import->families);
  import->buffer = memory_zeroed(1, sizeof *import->buffer);
  if (!import->families || !import->buffer) return SQLITE_NOMEM;
  TRY(copy_options_parse(catalog, options, &import->options));
  TRY(matcher_init(&import->matcher, import->copy, &import->document));
  TRY(document_read(catalog, json, &import->document));
  TRY(copy_add_mapped(import->copy, &import->document));
  TRY(copy_add_outside(import->copy, &import->document));
  TRY(import_links_match(&import->matcher));
  TRY(import_mark(import));
  if (import->options.count > 0) TRY(import_find_kept(import));
  TRY(import_write(import));
  TRY(import_links_write(import->copy, &import->document));
  return import_finish(import, roots);
}

int import_graph(Store *store, const Value *json, const Value *options, RefList *roots,
                 bool *is_array) {
  Copy *copy;
  TRY(copy_new(store, &copy));
  Import import = {store, .options = {.is_import = true}, .step = {copy}, .copy = copy};
  copy->options = &import.options;
  int rc = import_run(&import, json, options, roots);
  *is_array = import.document.is_array;
  copy->options = NULL;
  for (int i = 0; import.families && i < copy->catalog->count; i++)
    index_list_clear(&import.families[i]);
  for (int i = 0; import.buffer && i < IMPORTED_AT_ONCE; i++)
    record_clear(&import.buffer->records[i]);
  sqlite3_free(import.buffer);
  sqlite3_free(import.families);
  sqlite3_free(import.late_links.at);
  matcher_clear(&import.matcher);
  record_clear(&import.current.record);
  document_clear(&import.document);
  ref_map_clear(&import.local);
  copy_step_clear(&import.step);
  copy_options_clear(&import.options);
  copy_map_release(&copy->map);
  return rc;
}
