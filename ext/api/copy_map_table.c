/* copy_map: the pairs of the running copy, else of the last one. It finds an original by hash. */
#include "api/extension.h"
#include "base/copy_map.h"
#include "base/memory.h"

enum { COLUMN_SOURCE, COLUMN_ORIGINAL, COLUMN_MADE };

typedef struct CopyMapTable {
  sqlite3_vtab base;
  Connection *connection;
} CopyMapTable;

typedef struct CopyMapCursor {
  sqlite3_vtab_cursor base;
  CopyMap *map;   /* kept, since the statement may make another copy while it reads this one */
  Value original; /* the one wanted, or absent for all */
  int index, end;
  CopyPair pair;
} CopyMapCursor;

static int map_connect(sqlite3 *db, void *extension, int argc, const char *const *argv,
                       sqlite3_vtab **vtab, char **error) {
  TRY(sqlite3_declare_vtab(db, "CREATE TABLE x(source TEXT COLLATE NOCASE, original, made)"));
  sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
  CopyMapTable *table = memory_zeroed(1, sizeof *table);
  if (!table) return SQLITE_NOMEM;
  table->connection = &((Extension *)extension)->connection;
  *vtab = &table->base;
  return SQLITE_OK;
}

static int map_disconnect(sqlite3_vtab *vtab) {
  sqlite3_free(vtab);
  return SQLITE_OK;
}

static int map_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  info->estimatedCost = 1000;
  info->estimatedRows = 1000;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (!constraint->usable || constraint->iColumn != COLUMN_ORIGINAL) continue;
    if (constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    if (sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") != 0) continue;
    info->aConstraintUsage[i].argvIndex = 1;
    info->estimatedCost = 1;
    info->estimatedRows = 1;
    break;
  }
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
  value_clear(&cursor->original);
  copy_map_release(cursor->map);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int map_advance(CopyMapCursor *cursor) {
  CopyMap *map = cursor->map;
  do {
    pair_clear(&cursor->pair);
    if (!map || ++cursor->index >= cursor->end) return SQLITE_OK;
    if (cursor->original.type != VALUE_ABSENT) {
      TRY(map->methods->find(map, NULL, &cursor->original, cursor->index, &cursor->index));
      if (cursor->index < 0) return SQLITE_OK;
    }
    TRY(map->methods->read(map, cursor->index, &cursor->pair));
  } while (cursor->pair.made.type == VALUE_ABSENT);
  return SQLITE_OK;
}

static int map_next(sqlite3_vtab_cursor *base) {
  CopyMapTable *table = (CopyMapTable *)base->pVtab;
  return error_to_vtab(table->connection, map_advance((CopyMapCursor *)base), "copy_map",
                       &table->base);
}

static int map_filter(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int argc,
                      sqlite3_value **argv) {
  CopyMapCursor *cursor = (CopyMapCursor *)base;
  CopyMap *map = copy_map_retain(((CopyMapTable *)base->pVtab)->connection->copy_map);
  pair_clear(&cursor->pair);
  value_clear(&cursor->original);
  copy_map_release(cursor->map);
  cursor->map = map;
  cursor->index = -1;
  cursor->end = map ? map->methods->count(map) : 0;
  if (argc > 0) {
    TRY(value_view(argv[0], &cursor->original));
    TRY(value_keep(&cursor->original));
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

int copy_map_table_register(Extension *extension) {
  static const sqlite3_module module = {.xConnect = map_connect,
                                        .xDisconnect = map_disconnect,
                                        .xBestIndex = map_best_index,
                                        .xOpen = map_open,
                                        .xClose = map_close,
                                        .xFilter = map_filter,
                                        .xNext = map_next,
                                        .xEof = map_eof,
                                        .xColumn = map_column,
                                        .xRowid = map_rowid};
  return extension_add_module(extension, "copy_map", &module);
}
