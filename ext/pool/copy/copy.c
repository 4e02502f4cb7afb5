/* Makes and frees a Copy, shows its pairs as a CopyMap, and has what all its phases share. */
#include "pool/copy/copy.h"

#include "base/memory.h"
#include "base/name.h"
#include "pool/store/batch.h"

/* A shared object is its own copy, and copy_map does not list it. */
static bool entry_is_pair(const CopyEntry *entry) {
  return entry->state > STATE_SHARED;
}

static int pairs_count(const CopyMap *map) {
  return ((const Copy *)map)->walk.met.count;
}

static int pairs_read(const CopyMap *map, int index, CopyPair *pair) {
  const Copy *copy = (const Copy *)map;
  const CopyEntry *entry = copy_entry(copy, index);
  *pair = (CopyPair){.original = value_integer(entry->ref)};
  if (entry_is_pair(entry)) {
    pair->source = entry_type(copy, entry)->name;
    pair->made = value_integer(entry->made);
  }
  return SQLITE_OK;
}

/* The pool that SOURCE names, or NULL. It may be written as in SQL: npc, "npc" or main.npc. */
static const Pool *pairs_pool(const CopyMap *map, const char *source) {
  const Catalog *catalog = ((const Copy *)map)->catalog;
  const Pool *found = catalog_find(catalog, source);
  int size = (int)strlen(source);
  for (int i = 0; !found && i < catalog->count; i++) {
    const Pool *pool = catalog->at[i];
    if (name_matches(pool->name, source, size) ||
        name_matches_qualified(pool->schema, pool->name, source, size)) {
      found = pool;
    }
  }
  return found;
}

static bool pairs_know_source(const CopyMap *map, const char *source) {
  return pairs_pool(map, source) != NULL;
}

static int pairs_find(CopyMap *map, const char *source, const Value *original, int from,
                      int *index) {
  const Copy *copy = (const Copy *)map;
  Ref ref;
  const CopyEntry *entry = value_whole_number(original, &ref) ? copy_find(copy, ref) : NULL;
  *index = -1;
  if (!entry || !entry_is_pair(entry) || entry < copy_entry(copy, from)) return SQLITE_OK;
  const Pool *pool = source ? pairs_pool(map, source) : NULL;
  if (!source || (pool && pool_is_a(entry_type(copy, entry), pool))) {
    *index = (int)(entry - copy_entry(copy, 0));
  }
  return SQLITE_OK;
}

static void pairs_free(CopyMap *map) {
  Copy *copy = (Copy *)map;
  walk_clear(&copy->walk);
  ref_map_clear(&copy->placeholder_targets);
  ref_list_clear(&copy->with_placeholders);
  ref_list_clear(&copy->registered);
  catalog_release(copy->catalog);
  sqlite3_free(copy);
}

int copy_new(Store *store, Copy **copy) {
  static const CopyMapMethods methods = {pairs_count,       pairs_read, pairs_find,
                                         pairs_know_source, pairs_free, false};
  *copy = memory_zeroed(1, sizeof **copy);
  if (!*copy) return SQLITE_NOMEM;
  **copy =
      (Copy){{&methods, 1}, store, catalog_retain(store->catalog), WALK_OVER(store, CopyEntry)};
  return SQLITE_OK;
}

void copy_step_clear(CopyStep *step) {
  for (int i = 0; step->sets && i < step->copy->catalog->count; i++)
    record_clear(&step->sets[i]);
  sqlite3_free(step->sets);
  ref_map_clear(&step->kept);
}

int copy_take_slots(Copy *copy, const Pool *root, SlotOrder *originals) {
  RefMap *met = &copy->walk.met;
  assert(!root->parent);
  TRY(slot_order_sort(originals, met));
  Ref *made = memory_zeroed(originals->count, sizeof *made);
  if (!made) return SQLITE_NOMEM;
  int rc = batch_reserve(copy->store, root, made, originals->count);
  for (int i = 0; i < originals->count && rc == SQLITE_OK; i++) {
    CopyEntry *entry = copy_entry(copy, originals->at[i]);
    assert(entry->state == STATE_MARKED);
    entry->state = STATE_WRITTEN;
    entry->made = made[i];
  }
  sqlite3_free(made);
  return rc;
}

int copy_refuse_unregistered_cycle(const Copy *copy, const CopyEntry *entry) {
  return fail(copy->store->connection,
              "the copy comes back to %s %lld before its hook has registered a copy of it; call "
              "register_copy before copying anything that may lead back",
              entry_type(copy, entry)->name, entry->ref);
}
