#include "base/copy_map.h"

#include "base/index_list.h"
#include "base/memory.h"
#include "base/name.h"
#include "base/statements.h"
#include "base/tuples.h"

/* The pairs of a map, in a chain for each distinct copy. */
typedef struct MadeIndex {
  Tuples keys;     /* the distinct copies, as made_index_key gives them */
  IndexList first; /* for each key, the index of its first pair */
  int next[];      /* for each pair, the next with the same key, or -1 */
} MadeIndex;

static void made_index_free(MadeIndex *index) {
  if (!index) return;
  tuples_clear(&index->keys);
  index_list_clear(&index->first);
  sqlite3_free(index);
}

CopyMap *copy_map_retain(CopyMap *map) {
  if (map) map->references++;
  return map;
}

void copy_map_release(CopyMap *map) {
  assert(!map || map->references > 0);
  if (!map || --map->references > 0) return;
  made_index_free(map->by_made);
  map->methods->free(map);
}

void copy_map_publish(Connection *connection, CopyMap *map) {
  CopyMap *previous = connection->copy_map;
  connection->copy_map = copy_map_retain(map);
  copy_map_release(previous);
}

/* Gives one *KEY to all the values that SQLite might find equal: 7 for 7, 7.0 and '07'. */
static int made_index_key(Connection *connection, const Value *made, Value *key) {
  *key = value_borrow(made);
  if (made->type == SQLITE_TEXT) {
    sqlite3_stmt *stmt;
    TRY(statement_open(connection->statements,
                       SQL("SELECT CAST(?1 AS NUMERIC) WHERE CAST(?1 AS NUMERIC) = ?1"), &stmt));
    int rc = value_bind(stmt, 1, made);
    if (statement_next(connection, stmt, &rc)) rc = value_view_column(stmt, 0, key);
    TRY(statement_close(stmt, rc));
  }
  i64 whole;
  if (key->type == SQLITE_FLOAT && value_whole_number(key, &whole)) *key = value_integer(whole);
  return SQLITE_OK;
}

/* Puts pair number PAIR at the head of its chain. */
static int made_index_add(Connection *connection, MadeIndex *index, int pair, const Value *made) {
  Value key;
  int chain;
  TRY(made_index_key(connection, made, &key));
  TRY(tuples_find(&index->keys, &key, &chain));
  if (chain < 0) {
    chain = index->keys.count;
    TRY(tuples_append(&index->keys, &key));
    TRY(index_list_add(&index->first, -1));
  }
  index->next[pair] = index->first.at[chain];
  index->first.at[chain] = pair;
  return SQLITE_OK;
}

static int made_index_build(Connection *connection, CopyMap *map) {
  int count = map->methods->count(map), rc = SQLITE_OK;
  MadeIndex *index = memory_zeroed(1, sizeof *index + (size_t)count * sizeof *index->next);
  if (!index) return SQLITE_NOMEM;
  index->keys = (Tuples){.key_width = 1, .width = 1};
  for (int i = count - 1; i >= 0 && rc == SQLITE_OK; i--) {
    CopyPair pair;
    rc = map->methods->read(map, i, &pair);
    if (rc != SQLITE_OK) break;
    if (pair.made.type != VALUE_ABSENT) rc = made_index_add(connection, index, i, &pair.made);
    value_clear(&pair.original);
    value_clear(&pair.made);
  }
  if (rc == SQLITE_OK) {
    map->by_made = index;
  } else {
    made_index_free(index);
  }
  return rc;
}

int copy_map_first_made(Connection *connection, CopyMap *map, const Value *made, int *index) {
  assert(!map->running);
  if (!map->by_made) TRY(made_index_build(connection, map));
  Value key;
  int chain;
  TRY(made_index_key(connection, made, &key));
  TRY(tuples_find(&map->by_made->keys, &key, &chain));
  *index = chain < 0 ? -1 : map->by_made->first.at[chain];
  return SQLITE_OK;
}

int copy_map_next_made(const CopyMap *map, int index) {
  assert(map->by_made && index >= 0);
  return map->by_made->next[index];
}

/* Whether the row of PRAGMA table_list on which STMT stands is the table that TYPED names. */
static int listed_table_is(sqlite3_stmt *stmt, const Value *typed, bool *found) {
  Value schema, name, type;
  TRY(value_view_column(stmt, 0, &schema));
  TRY(value_view_column(stmt, 1, &name));
  TRY(value_view_column(stmt, 2, &type));
  *found = strcmp(type.bytes, "view") != 0 &&
           (name_matches(name.bytes, typed->bytes, typed->size) ||
            name_matches_qualified(schema.bytes, name.bytes, typed->bytes, typed->size));
  return SQLITE_OK;
}

int copy_map_check_source(Connection *connection, const CopyMap *map, const Value *source) {
  assert(source->type == SQLITE_TEXT);
  if (map && map->methods->knows(map, source->bytes)) return SQLITE_OK;
  /* This finds a bare name by hash. Only a quoted or qualified one needs the list of all tables. */
  int rc = sqlite3_table_column_metadata(connection->db, NULL, source->bytes, NULL, NULL, NULL,
                                         NULL, NULL, NULL);
  if (rc != SQLITE_ERROR) return rc;
  sqlite3_stmt *stmt;
  bool found = false;
  rc = statement_prepare(connection, &stmt, "PRAGMA table_list");
  while (!found && statement_next(connection, stmt, &rc))
    rc = listed_table_is(stmt, source, &found);
  sqlite3_finalize(stmt);
  if (rc != SQLITE_OK || found) return rc;
  ValueLabel label;
  return fail(connection, "no such table or pool: %s", value_label(source, &label));
}
