#include "pool/store/origins.h"

#include "base/memory.h"
#include "pool/store/internal/run_feed.h"
#include "pool/store/overrides.h"
#include "pool/store/storage_format.h"

#define LINKS_TABLE "\"%w\".copyext_links"
#define SELECT_ORIGINS "SELECT l.ref, l.instance, l.origin, l.leads FROM "

/* The table has the refs of all families, so a range of one family's refs takes in others. */
#define OF_RUN_FAMILY " AND l.ref & 0x7fc00 = f.a & 0x7fc00"
_Static_assert(REF_LAST_FAMILY << REF_GENERATION_BITS == 0x7fc00,
               "OF_RUN_FAMILY has the wrong bits");

int origin_list_add(OriginList *list, Origin origin) {
  TRY(ARRAY_RESERVE(list));
  list->at[list->count++] = origin;
  return SQLITE_OK;
}

void origin_list_clear(OriginList *list) {
  sqlite3_free(list->at);
  *list = (OriginList){0};
}

const SideTable origins_table = {"copyext_links", {"ref"}};

static void listen_to_all_pools(Store *store) {
  store->instances.load = store->catalog_loads;
  for (int i = 0; i < store->catalog->count; i++)
    changes_listen(store, store->catalog->at[i], LISTENER_INSTANCES);
}

int origins_subscribe(Store *store) {
  int rc = sqlite3_table_column_metadata(store->connection->db, store->schema, origins_table.name,
                                         "leads", NULL, NULL, NULL, NULL, NULL);
  if (rc == SQLITE_OK) listen_to_all_pools(store);
  return rc == SQLITE_ERROR ? SQLITE_OK : rc;
}

int origins_create_tables(Store *store) {
  static const char *const statements[] = {
      "CREATE TABLE " LINKS_TABLE "(ref INTEGER PRIMARY KEY, instance INTEGER NOT NULL,"
      " origin INTEGER NOT NULL, leads INTEGER NOT NULL)",
      "CREATE INDEX \"%w\".copyext_links_by_instance ON copyext_links(instance, origin)",
      "CREATE INDEX \"%w\".copyext_links_by_origin ON copyext_links(origin) WHERE leads"};
  if (origins_are_stored(store)) return SQLITE_OK;
  /* If this call fails, the tables go again, and so must the listening. */
  store->catalog_is_stale = true;
  for (int i = 0; i < COUNT_OF(statements); i++)
    TRY(statement_execute(store->connection, statements[i], store->schema));
  TRY(overrides_create_table(store));
  TRY(storage_format_raise(store, STORAGE_FORMAT_2));
  listen_to_all_pools(store);
  return SQLITE_OK;
}

int origin_find(Store *store, Ref ref, Origin *origin) {
  Ints row = {{0}};
  if (ref && origins_are_stored(store)) {
    TRY(statement_run(
        store->statements,
        SQL("SELECT instance, origin, leads FROM " LINKS_TABLE " WHERE ref = ?1", store->schema),
        INTS(ref), &row));
  }
  *origin = (Origin){ref, row.at[0], row.at[1], row.at[2] != 0};
  return SQLITE_OK;
}

static Origin origin_in_row(sqlite3_stmt *row) {
  return (Origin){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                  sqlite3_column_int64(row, 2), sqlite3_column_int(row, 3) != 0};
}

int origins_find_all(Store *store, const RefMap *objects, int first, OriginList *found) {
  if (!origins_are_stored(store)) return SQLITE_OK;
  RunFeed runs;
  sqlite3_stmt *stmt = NULL;
  int rc = run_feed_init(&runs, objects, first);
  if (rc == SQLITE_OK) {
    rc = statement_open(store->statements,
                        SQL(SELECT_ORIGINS FEED_TABLE
                            " AS f CROSS JOIN " LINKS_TABLE " AS l NOT INDEXED"
                            " WHERE " FEED_RANGE("l.ref") OF_RUN_FAMILY " ORDER BY f.a",
                            builtin_suffix(store->connection), store->schema),
                        &stmt);
  }
  if (rc == SQLITE_OK) run_feed_bind(&runs, stmt, 0, runs.order.count);
  while (statement_next(store->connection, stmt, &rc)) {
    if (run_feed_entry(&runs, sqlite3_column_int64(stmt, 0)))
      rc = origin_list_add(found, origin_in_row(stmt));
  }
  index_list_clear(&runs.order);
  return statement_close(stmt, rc);
}

static int origins_select(Store *store, const char *format, Ref key, OriginList *found) {
  if (!origins_are_stored(store)) return SQLITE_OK;
  sqlite3_stmt *stmt;
  TRY(statement_open(store->statements, SQL(format, store->schema, store->schema), &stmt));
  int rc = sqlite3_bind_int64(stmt, 1, key);
  while (statement_next(store->connection, stmt, &rc))
    rc = origin_list_add(found, origin_in_row(stmt));
  return statement_close(stmt, rc);
}

/* It reads the index alone, and so does not give `leads`. */
int origins_of_instance(Store *store, Ref instance, OriginList *found) {
  if (!origins_are_stored(store)) return SQLITE_OK;
  sqlite3_stmt *stmt;
  TRY(statement_open(store->statements,
                     SQL("SELECT ref, origin FROM " LINKS_TABLE
                         " INDEXED BY copyext_links_by_instance"
                         " WHERE instance = +?1 ORDER BY origin",
                         store->schema),
                     &stmt));
  int rc = sqlite3_bind_int64(stmt, 1, instance);
  while (statement_next(store->connection, stmt, &rc)) {
    Origin row = {sqlite3_column_int64(stmt, 0), instance, sqlite3_column_int64(stmt, 1)};
    rc = origin_list_add(found, row);
  }
  return statement_close(stmt, rc);
}

int origins_led_by(Store *store, Ref origin, OriginList *found) {
  return origins_select(store,
                        SELECT_ORIGINS LINKS_TABLE " AS l INDEXED BY copyext_links_by_origin"
                                                   " WHERE leads AND origin = +?1 ORDER BY ref",
                        origin, found);
}

int origins_led_by_members(Store *store, Ref instance, OriginList *found) {
  return origins_select(store,
                        SELECT_ORIGINS LINKS_TABLE
                        " AS m INDEXED BY copyext_links_by_instance CROSS JOIN " LINKS_TABLE
                        " AS l INDEXED BY copyext_links_by_origin"
                        " WHERE m.instance = +?1 AND l.leads AND l.origin = m.ref",
                        instance, found);
}

static int report_origin_row(Store *store, Ref ref) {
  Value key = value_integer(ref);
  return changes_report_side_rows(store, &(SideRows){&origins_table, &key, 1});
}

/* Feeds (ref, instance, origin), with the origin negated in a row that leads. */
typedef struct OriginFeed {
  Feed feed;
  const Origin *next, *end;
} OriginFeed;

static bool feed_next_origin(Feed *feed) {
  OriginFeed *origins = (OriginFeed *)feed;
  if (origins->next == origins->end) return false;
  const Origin *row = origins->next++;
  assert(row->leads || row->ref != row->instance);
  feed->cells[0] = row->ref;
  feed->cells[1] = row->instance;
  feed->cells[2] = row->leads ? -row->origin : row->origin;
  return true;
}

int origins_add(Store *store, const OriginList *origins) {
  assert(store->write_depth > 0);
  if (origins->count == 0) return SQLITE_OK;
  assert(origins_are_stored(store));
  for (int i = 0; i < origins->count; i++) {
    const Pool *root = catalog_family(store->catalog, origins->at[i].ref);
    if (changes_are_heard_by(store, root, LISTENER_HISTORY))
      TRY(report_origin_row(store, origins->at[i].ref));
  }
  OriginFeed feed = {{feed_next_origin}, origins->at, ARRAY_END(origins)};
  sqlite3_stmt *stmt;
  TRY(statement_open(store->statements,
                     SQL("INSERT OR FAIL INTO " LINKS_TABLE
                         " SELECT a, b, max(c, -c), c < 0 FROM " FEED_TABLE,
                         store->schema, builtin_suffix(store->connection)),
                     &stmt));
  feed_bind(stmt, 1, &feed.feed);
  return statement_close(stmt, statement_finish(store->connection, stmt));
}

int origins_unlink(Store *store, Ref ref) {
  assert(store->write_depth > 0 && origins_are_stored(store));
  TRY(overrides_delete_all(store, ref));
  TRY(report_origin_row(store, ref));
  return statement_run(store->statements,
                       SQL("DELETE FROM " LINKS_TABLE " WHERE ref = ?1", store->schema), INTS(ref),
                       NULL);
}

int origins_unlink_instance(Store *store, Ref instance, i64 *count) {
  OriginList members = {0};
  int rc = origins_of_instance(store, instance, &members);
  for (int i = 0; i < members.count && rc == SQLITE_OK; i++)
    rc = origins_unlink(store, members.at[i].ref);
  if (count) *count = members.count;
  origin_list_clear(&members);
  return rc;
}

/* A subtype's objects have been removed one by one, and each removal was heard. */
int origins_forget_pool(Store *store, const Pool *pool) {
  if (!origins_are_stored(store)) return SQLITE_OK;
  const char *schema = store->schema;
  enum { SHIFT = REF_GENERATION_BITS, MASK = REF_LAST_FAMILY };
  if (!pool->parent) {
    TRY(statement_execute(store->connection,
                          "DELETE FROM " LINKS_TABLE
                          " WHERE %d IN (ref >> %d & %d, instance >> %d & %d)",
                          schema, pool->family, SHIFT, MASK, SHIFT, MASK));
  }
  return overrides_forget_pool(store, pool);
}
