#include "pool/store/internal/counts.h"

#include "base/callback.h"
#include "pool/store/changes.h"
#include "pool/store/find.h"
#include "pool/store/namespaces.h"

int counts_read(const Object *object, Holders *holders) {
  const Pool *root = object->type->root;
  *holders = (Holders){0};
  if (!object->held) return SQLITE_OK;
  /* The masks keep the numbers of a damaged file from overflowing when they are added to. */
  Ints row;
  TRY(statement_run(root->statements,
                    SQL("SELECT holders & 0xffffffffffff, retains & 0xffffffffffff FROM %s"
                        " WHERE ref = ?1",
                        root->shadow[SHADOW_HOLDERS]),
                    INTS(object->ref), &row));
  *holders = (Holders){row.at[0] ? row.at[0] : 1, row.at[1]};
  return SQLITE_OK;
}

/* Whether the count needs a row in P_poolholders. */
static bool needs_own_row(Holders holders) {
  return holders.count > 1 || holders.retains > 0;
}

static int note_unique_to_check(Store *store, const Pool *root, Ref ref, i64 count) {
  return count > 1 && root->lifetime == LIFE_UNIQUE ? ref_list_add(&store->unique_to_check, ref)
                                                    : SQLITE_OK;
}

static int counts_write(Store *store, const Pool *root, Ref ref, Holders holders) {
  TRY(note_unique_to_check(store, root, ref, holders.count));
  return statement_run(root->statements,
                       SQL("REPLACE INTO %s VALUES(?1, ?2, ?3)", root->shadow[SHADOW_HOLDERS]),
                       INTS(ref, holders.count, holders.retains), NULL);
}

int counts_restore(Store *store, const Pool *root, Ref ref, Holders holders) {
  return needs_own_row(holders) ? counts_write(store, root, ref, holders) : SQLITE_OK;
}

int counts_init(Store *store, const Pool *root, Ref ref, i64 holders) {
  return counts_restore(store, root, ref, (Holders){holders});
}

/* Feeds (ref, holders) for each clone that needs a row in P_poolholders. */
typedef struct CountFeed {
  Feed feed;
  const Clone *next, *end;
} CountFeed;

static bool feed_next_count(Feed *feed) {
  CountFeed *counts = (CountFeed *)feed;
  while (counts->next < counts->end) {
    const Clone *clone = counts->next++;
    if (!needs_own_row((Holders){clone->holders})) continue;
    feed->cells[0] = clone->ref;
    feed->cells[1] = clone->holders;
    return true;
  }
  return false;
}

int counts_init_clones(Store *store, const Pool *root, const Clone *clones, int count) {
  CountFeed counts = {{feed_next_count}, clones, clones + count};
  bool has_any = false;
  for (; feed_next_count(&counts.feed); has_any = true)
    TRY(note_unique_to_check(store, root, counts.feed.cells[0], counts.feed.cells[1]));
  if (!has_any) return SQLITE_OK;
  sqlite3_stmt *stmt;
  TRY(statement_open(root->statements,
                     SQL("REPLACE INTO %s SELECT a, b, 0 FROM " FEED_TABLE,
                         root->shadow[SHADOW_HOLDERS], builtin_suffix(store->connection)),
                     &stmt));
  counts.next = clones;
  feed_bind(stmt, 1, &counts.feed);
  return statement_close(stmt, statement_step(store->connection, stmt, NULL));
}

static int delete_own_row(const Pool *root, Ref ref) {
  return statement_run(root->statements,
                       SQL("DELETE FROM %s WHERE ref = ?1", root->shadow[SHADOW_HOLDERS]),
                       INTS(ref), NULL);
}

int counts_delete(Store *store, const Object *object) {
  const Pool *root = object->type->root;
  Holders holders = {0};
  if (!object->held) return SQLITE_OK;
  if (root->shadow[SHADOW_NAMES]) TRY(counts_read(object, &holders));
  TRY(delete_own_row(root, object->ref));
  return holders.retains > 0 ? namespaces_end(store, root, object->ref) : SQLITE_OK;
}

int counts_change(Store *store, Object *object, Holders change) {
  assert(store->write_depth > 0 && object->type);
  const Pool *root = object->type->root;
  i64 gained = change.count - change.retains;
  if (gained) TRY(CHANGES_REPORT(store, object, CHANGE_HOLDERS, .gained = gained));
  Holders before;
  TRY(counts_read(object, &before));
  Holders after = {before.count + change.count, before.retains + change.retains};
  if (needs_own_row(after)) {
    TRY(counts_write(store, root, object->ref, after));
  } else if (needs_own_row(before)) {
    TRY(delete_own_row(root, object->ref));
  }
  if (root->shadow[SHADOW_NAMES] && before.retains > 0 && after.retains == 0) {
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
  HandedOver *handed = ref_map_find(&store->handed_over, object->ref);
  if (handed) handed->stays = false;
  return ref_list_add(&store->unheld, object->ref);
}

int counts_add(Store *store, Ref ref, i64 change) {
  if (change == 0) return SQLITE_OK;
  Object object;
  TRY(object_find(store, ref, &object));
  return object.type ? counts_change(store, &object, (Holders){change, 0}) : SQLITE_OK;
}

int counts_add_shared(Store *store, Ref ref, i64 change) {
  const Pool *root = catalog_family(store->catalog, ref);
  if (!root || root->lifetime == LIFE_UNIQUE || changes_are_heard(store, root))
    return counts_add(store, ref, change);
  TRY(statement_run(root->statements,
                    SQL("UPDATE %s SET holders = holders + ?2 WHERE ref = ?1 AND holders + ?2 > 1",
                        root->shadow[SHADOW_HOLDERS]),
                    INTS(ref, change), NULL));
  return sqlite3_changes(store->connection->db) > 0 ? SQLITE_OK : counts_add(store, ref, change);
}
