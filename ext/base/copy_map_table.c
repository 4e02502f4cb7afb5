/*
** The table copy_map: the pairs of the running copy, else of the last one. An equality on
** `original` or on `made` is answered from a hash table.
*/
#include "base/builtin_table.h"
#include "base/copy_map.h"
#include "base/memory.h"

enum { COLUMN_SOURCE, COLUMN_ORIGINAL, COLUMN_MADE };

/* How a cursor finds its pairs. */
typedef enum MapLookup { MAP_SCAN, MAP_BY_ORIGINAL, MAP_BY_MADE } MapLookup;

typedef struct CopyMapCursor {
  sqlite3_vtab_cursor base;
  CopyMap *map; /* retained, since the statement may make another copy while it reads this one */
  MapLookup lookup;
  Value wanted; /* the original or the copy, unless the cursor scans */
  int index;    /* of `pair`; -1 before the first */
  int end;      /* pairs from here on were added after the cursor started */
  CopyPair pair;
} CopyMapCursor;

static int map_connect(sqlite3 *db, void *table, int argc, const char *const *argv,
                       sqlite3_vtab **vtab, char **error) {
  return builtin_connect(table, "CREATE TABLE x(source TEXT COLLATE NOCASE, original, made)",
                         SQLITE_VTAB_INNOCUOUS, vtab);
}

static MapLookup map_lookup_for(sqlite3_index_info *info, int i) {
  const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
  if (!constraint->usable || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) return MAP_SCAN;
  if (sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") != 0) return MAP_SCAN;
  if (constraint->iColumn == COLUMN_ORIGINAL) return MAP_BY_ORIGINAL;
  /* IN calls xFilter for each value, and by then the statement may have published another map. */
  return constraint->iColumn == COLUMN_MADE && !sqlite3_vtab_in(info, i, -1) ? MAP_BY_MADE
                                                                             : MAP_SCAN;
}

static int map_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  int chosen = -1;
  info->idxNum = MAP_SCAN;
  for (int i = 0; i < info->nConstraint && info->idxNum != MAP_BY_ORIGINAL; i++) {
    MapLookup lookup = map_lookup_for(info, i);
    if (lookup == MAP_SCAN) continue;
    info->idxNum = lookup;
    chosen = i;
  }
  if (chosen >= 0) info->aConstraintUsage[chosen].argvIndex = 1;
  info->estimatedRows = chosen >= 0 ? 1 : 1000;
  info->estimatedCost = (double)info->estimatedRows;
  return SQLITE_OK;
}

static int map_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor) {
  *cursor = memory_zeroed(1, sizeof(CopyMapCursor));
  return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static void pair_clear(CopyPair *pair) {
  value_clear(&pair->original);
  value_clear(&pair->made);
}

static int map_close(sqlite3_vtab_cursor *base) {
  CopyMapCursor *cursor = (CopyMapCursor *)base;
  pair_clear(&cursor->pair);
  value_clear(&cursor->wanted);
  copy_map_release(cursor->map);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

/* Moves to the next index that may hold a wanted pair, or to -1. */
static int map_seek(Connection *connection, CopyMapCursor *cursor) {
  CopyMap *map = cursor->map;
  int *index = &cursor->index;
  if (cursor->lookup == MAP_BY_MADE) {
    if (*index < 0) return copy_map_first_made(connection, map, &cursor->wanted, index);
    *index = copy_map_next_made(map, *index);
  } else if (++*index >= cursor->end) {
    *index = -1;
  } else if (cursor->lookup == MAP_BY_ORIGINAL) {
    return map->methods->find(map, NULL, &cursor->wanted, *index, index);
  }
  return SQLITE_OK;
}

static int map_advance(Connection *connection, CopyMapCursor *cursor) {
  do {
    pair_clear(&cursor->pair);
    TRY(map_seek(connection, cursor));
    if (cursor->index < 0) return SQLITE_OK;
    TRY(cursor->map->methods->read(cursor->map, cursor->index, &cursor->pair));
  } while (cursor->pair.made.type == VALUE_ABSENT);
  return SQLITE_OK;
}

static int map_next(sqlite3_vtab_cursor *base) {
  Connection *connection = builtin_connection(base->pVtab);
  int rc = connection_enter(connection);
  if (rc != SQLITE_OK) return rc;
  rc = map_advance(connection, (CopyMapCursor *)base);
  connection_leave(connection);
  return error_to_vtab(connection, rc, "copy_map", base->pVtab);
}

static int map_filter(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int argc,
                      sqlite3_value **argv) {
  CopyMapCursor *cursor = (CopyMapCursor *)base;
  CopyMap *map = copy_map_retain(builtin_connection(base->pVtab)->copy_map);
  pair_clear(&cursor->pair);
  value_clear(&cursor->wanted);
  copy_map_release(cursor->map);
  cursor->map = map;
  cursor->index = -1;
  cursor->end = map ? map->methods->count(map) : 0;
  cursor->lookup = !map || (plan == MAP_BY_MADE && map->running) ? MAP_SCAN : plan;
  if (cursor->lookup != MAP_SCAN) {
    TRY(value_view(argv[0], &cursor->wanted));
    TRY(value_keep(&cursor->wanted));
  }
  return map_next(base);
}

static int map_eof(sqlite3_vtab_cursor *base) {
  return ((CopyMapCursor *)base)->pair.made.type == VALUE_ABSENT;
}

static int map_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const CopyPair *pair = &((CopyMapCursor *)base)->pair;
  Value value = column == COLUMN_SOURCE
                    ? value_text(pair->source)
                    : value_borrow(column == COLUMN_MADE ? &pair->made : &pair->original);
  value_result(context, &value);
  return SQLITE_OK;
}

static int map_rowid(sqlite3_vtab_cursor *base, i64 *rowid) {
  *rowid = ((CopyMapCursor *)base)->index + 1;
  return SQLITE_OK;
}

int copy_map_table_register(Connection *connection) {
  static const sqlite3_module module = {.xConnect = map_connect,
                                        .xDisconnect = builtin_disconnect,
                                        .xBestIndex = map_best_index,
                                        .xOpen = map_open,
                                        .xClose = map_close,
                                        .xFilter = map_filter,
                                        .xNext = map_next,
                                        .xEof = map_eof,
                                        .xColumn = map_column,
                                        .xRowid = map_rowid};
  return builtin_register(connection, "copy_map", &module, NULL);
}
