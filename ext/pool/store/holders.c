#include "pool/store/holders.h"

#include "base/callback.h"
#include "pool/store/hooks.h"
#include "pool/store/namespaces.h"
#include "pool/store/objects.h"

int holders_read(const Object *object, Holders *holders) {
  const Pool *root = object->type->root;
  *holders = (Holders){0};
  if (!object->held) return SQLITE_OK;
  Ints row;
  TRY(statement_run(root->statements,
                    SQL("SELECT holders & 0xffffffffffff, retains & 0xffffffffffff FROM %s"
                        " WHERE ref = ?1",
                        root->shadow[SHADOW_HOLDERS]),
                    INTS(object->ref), &row));
  *holders = (Holders){row.at[0] ? row.at[0] : 1, row.at[1]};
  return SQLITE_OK;
}

static bool needs_own_row(Holders holders) {
  return holders.count > 1 || holders.retains > 0;
}

static int note_unique_to_check(Store *store, const Pool *root, Ref ref, i64 count) {
  return count > 1 && root->lifetime == LIFE_UNIQUE ? ref_list_add(&store->unique_to_check, ref)
                                                    : SQLITE_OK;
}

static int holders_write(Store *store, const Pool *root, Ref ref, Holders holders) {
  TRY(note_unique_to_check(store, root, ref, holders.count));
  return statement_run(root->statements,
                       SQL("REPLACE INTO %s VALUES(?1, ?2, ?3)", root->shadow[SHADOW_HOLDERS]),
                       INTS(ref, holders.count, holders.retains), NULL);
}

typedef struct CountFeed {
  Feed feed;
  const RefMap *map;
  const SlotOrder *order;
  int next;
} CountFeed;

static bool feed_next_count(Feed *feed) {
  CountFeed *counts = (CountFeed *)feed;
  while (counts->next < counts->order->count) {
    const RefEntry *entry = slot_order_entry(counts->order, counts->map, counts->next++);
    feed->cells[0] = entry->value;
    feed->cells[1] = entry->count;
    if (needs_own_row((Holders){entry->count})) return true;
  }
  return false;
}

int holders_init(Store *store, const Pool *root, const RefMap *map, const SlotOrder *order) {
  CountFeed counts = {{feed_next_count}, map, order};
  bool has_any = false;
  for (; feed_next_count(&counts.feed); has_any = true)
    TRY(note_unique_to_check(store, root, counts.feed.cells[0], counts.feed.cells[1]));
  if (!has_any) return SQLITE_OK;
  sqlite3_stmt *stmt;
  TRY(statement_open(root->statements,
                     SQL("REPLACE INTO %s SELECT a, b, 0 FROM " FEED_TABLE,
                         root->shadow[SHADOW_HOLDERS], builtin_suffix(store->connection)),
                     &stmt));
  counts.next = 0;
  feed_bind(stmt, 1, &counts.feed);
  return statement_close(stmt, statement_step(store->connection, stmt, NULL));
}

static int delete_own_row(const Pool *root, Ref ref) {
  return statement_run(root->statements,
                       SQL("DELETE FROM %s WHERE ref = ?1", root->shadow[SHADOW_HOLDERS]),
                       INTS(ref), NULL);
}

int holders_delete(Store *store, const Object *object) {
  const Pool *root = object->type->root;
  Holders holders = {0};
  if (!object->held) return SQLITE_OK;
  if (root->dynamic) TRY(holders_read(object, &holders));
  TRY(delete_own_row(root, object->ref));
  return holders.retains > 0 ? namespaces_end(store, root, object->ref) : SQLITE_OK;
}

int holders_change(Store *store, Object *object, Holders change) {
  const Pool *root = object->type->root;
  Holders before;
  TRY(holders_read(object, &before));
  Holders after = {before.count + change.count, before.retains + change.retains};
  if (needs_own_row(after)) {
    TRY(holders_write(store, root, object->ref, after));
  } else if (needs_own_row(before)) {
    TRY(delete_own_row(root, object->ref));
  }
  if (root->dynamic && before.retains > 0 && after.retains == 0) {
    TRY(namespaces_end(store, root, object->ref));
  }
  if (object->held == (after.count > 0)) return SQLITE_OK;

  object->held = after.count > 0;
  TRY(statement_run(root->statements,
                    SQL("UPDATE %s SET \"$held\" = ?2 WHERE ref = ?1", root->shadow[SHADOW_ROWS]),
                    INTS(object->ref, object->held), NULL));
  if (object->held || (root->lifetime != LIFE_COUNTED && root->lifetime != LIFE_UNIQUE)) {
    return SQLITE_OK;
  }
  RefEntry *spared = ref_map_find(&store->spared, object->ref);
  if (spared) spared->state = false;
  return ref_list_add(&store->orphans, object->ref);
}

int holders_add(Store *store, Ref ref, i64 change) {
  if (change == 0) return SQLITE_OK;
  Object object;
  TRY(object_find(store, ref, &object));
  return object.type ? holders_change(store, &object, (Holders){change, 0}) : SQLITE_OK;
}

int holders_spare(Store *store, Ref ref) {
  RefEntry *entry;
  TRY(ref_map_add(&store->spared, ref, &entry, NULL));
  entry->state = true;
  return SQLITE_OK;
}

static int free_if_orphaned(Store *store, Ref ref) {
  const RefEntry *spared = ref_map_find(&store->spared, ref);
  if (spared && spared->state) return SQLITE_OK;
  Object object;
  TRY(object_find(store, ref, &object));
  if (!object.type || object.held) return SQLITE_OK;
  TRY(object_remove(store, &object));
  return hooks_run_finalizers(store);
}

static int refuse_second_holder(Store *store, Ref ref) {
  Object object;
  TRY(object_find(store, ref, &object));
  if (!object.type) return SQLITE_OK;
  Holders holders;
  TRY(holders_read(&object, &holders));
  if (holders.count <= 1) return SQLITE_OK;
  return fail_with(store->connection, SQLITE_CONSTRAINT,
                   "%s %lld is unique and would have %lld holders; first take it from its holder "
                   "with pool_move or pool_take",
                   object.type->name, ref, holders.count);
}

int holders_settle(Store *store) {
  for (int i = 0; i < store->orphans.count; i++)
    TRY(free_if_orphaned(store, store->orphans.at[i]));
  store->orphans.count = 0;
  for (int i = 0; i < store->unique_to_check.count; i++)
    TRY(refuse_second_holder(store, store->unique_to_check.at[i]));
  store->unique_to_check.count = 0;
  return SQLITE_OK;
}

void holders_forget_pending(Store *store) {
  ref_list_clear(&store->orphans);
  ref_list_clear(&store->unique_to_check);
  ref_map_clear(&store->spared);
}
