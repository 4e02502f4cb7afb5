#include "copy/copy.h"

#include "base/json_read.h"
#include "base/memory.h"
#include "store/objects.h"

static bool entry_is_pair(const RefEntry *entry) {
  return entry->state > STATE_SHARED;
}

static int pairs_count(const CopyMap *map) {
  return ((const Copy *)map)->walk.met.count;
}

static int pairs_read(const CopyMap *map, int index, CopyPair *pair) {
  const Copy *copy = (const Copy *)map;
  const RefEntry *entry = &copy->walk.met.at[index];
  *pair = (CopyPair){.original = value_integer(entry->ref)};
  if (entry_is_pair(entry)) {
    pair->source = entry_type(copy->catalog, entry)->name;
    pair->made = value_integer(entry->value);
  }
  return SQLITE_OK;
}

static int pairs_find(CopyMap *map, const char *source, const Value *original, int from,
                      int *index) {
  const Copy *copy = (const Copy *)map;
  const RefMap *met = &copy->walk.met;
  Ref ref;
  const RefEntry *entry = value_whole_number(original, &ref) ? ref_map_find(met, ref) : NULL;
  *index = -1;
  if (!entry || !entry_is_pair(entry) || entry - met->at < from) return SQLITE_OK;
  const Pool *pool = source ? catalog_find(copy->catalog, source) : NULL;
  if (!source || (pool && pool_is_a(entry_type(copy->catalog, entry), pool))) {
    *index = (int)(entry - met->at);
  }
  return SQLITE_OK;
}

static void pairs_free(CopyMap *map) {
  Copy *copy = (Copy *)map;
  walk_clear(&copy->walk);
  ref_map_clear(&copy->awaited);
  ref_list_clear(&copy->unfinished);
  ref_list_clear(&copy->registered);
  catalog_release(copy->catalog);
  sqlite3_free(copy);
}

int copy_new(Store *store, Copy **copy) {
  static const CopyMapMethods methods = {pairs_count, pairs_read, pairs_find, pairs_free, false};
  *copy = memory_zeroed(1, sizeof **copy);
  if (!*copy) return SQLITE_NOMEM;
  **copy = (Copy){{&methods, 1}, store, catalog_retain(store->catalog), walk_over(store)};
  return SQLITE_OK;
}

static int add_mapped_pair(void *context, const JsonMember *member) {
  Copy *copy = context;
  Store *store = copy->store;
  Ref original_ref, made_ref;
  Object original, made;
  TRY(ref_from_value(store->connection, &member->key, &original_ref));
  TRY(ref_from_value(store->connection, &member->value, &made_ref));
  TRY(object_find(store, original_ref, &original));
  TRY(object_require(store, made_ref, &made));
  if (original.type ? !pool_is_a(made.type, original.type)
                    : ref_family(original_ref) != ref_family(made_ref)) {
    return fail(store->connection, "%s %lld cannot stand for %lld, which is of another pool",
                made.type->name, made_ref, original_ref);
  }
  RefEntry *entry;
  bool added;
  TRY(walk_meet(&copy->walk, original_ref, &entry, &added));
  if (!added) {
    if (entry_has_copy(entry) && entry->value == made_ref) return SQLITE_OK;
    return fail(store->connection, "%lld has another copy already", original_ref);
  }
  entry_set_type(entry, original.type ? original.type : made.type);
  entry->state = STATE_MAPPED;
  entry->value = made_ref;
  return SQLITE_OK;
}

int copy_add_mapped(Copy *copy, const Value *map) {
  if (value_is_null(map)) return SQLITE_OK;
  Connection *connection = copy->store->connection;
  int rc = json_visit(connection, map, JSON_OBJECT, "it", add_mapped_pair, copy);
  if (rc == SQLITE_ERROR) error_prefix(connection, rc, "\"map\"");
  return rc;
}

void copy_step_clear(CopyStep *step) {
  for (int i = 0; step->sets && i < step->copy->catalog->count; i++)
    record_clear(&step->sets[i]);
  sqlite3_free(step->sets);
  ref_map_clear(&step->kept);
}

int copy_step_set(CopyStep *step, const Pool *type, const Record **set) {
  const Copy *copy = step->copy;
  *set = NULL;
  if (value_is_null(&copy->options->set)) return SQLITE_OK;
  if (!step->sets) step->sets = memory_zeroed(copy->catalog->count, sizeof *step->sets);
  if (!step->sets) return SQLITE_NOMEM;
  Record *record = &step->sets[type->index];
  *set = record;
  if (record->cells) return SQLITE_OK;
  TRY(record_init(record, type));
  if (type->dynamic) return SQLITE_OK; /* its keys are set once the copy is there */
  return record_set_json(record, &copy->options->set, "\"set\"");
}

int copy_refuse_early_return(const Copy *copy, const RefEntry *entry) {
  return fail(copy->store->connection,
              "the copy comes back to %s %lld before its hook has registered a copy of it; call "
              "register_copy before copying anything that may lead back",
              entry_type(copy->catalog, entry)->name, entry->ref);
}
