#include "pool/store/namespaces.h"

#include "base/memory.h"

typedef struct NamedRef {
  Ref ref;
  int name; /* an index into NameIndex.names */
} NamedRef;

/*
** The names of one pool by ref. An ended namespace keeps its entry until after a commit, since a
** rollback may bring its row back. An entry that has no row does no harm.
*/
typedef struct NameIndex {
  struct NameIndex *next;
  const Pool *pool;
  RefMap refs; /* of NamedRef */
  struct {
    Value *at;
    int count, capacity;
  } names;
  int ended;        /* how many of `names` have probably lost their row */
  i64 data_version; /* PRAGMA data_version, which only others' commits change, when last read */
  unsigned file_version; /* connection_file_version, which ours change too, when last refreshed */
} NameIndex;

static void name_index_clear(NameIndex *index) {
  for (int i = 0; i < index->names.count; i++)
    value_clear(&index->names.at[i]);
  sqlite3_free(index->names.at);
  ref_map_clear(&index->refs);
  *index = (NameIndex){index->next, index->pool, .data_version = -1};
}

void namespaces_forget(Store *store) {
  while (store->name_indexes) {
    NameIndex *index = store->name_indexes;
    store->name_indexes = index->next;
    name_index_clear(index);
    sqlite3_free(index);
  }
}

static NameIndex *name_index_of(Store *store, const Pool *pool) {
  if (store->name_indexes_load != store->catalog_loads) namespaces_forget(store);
  store->name_indexes_load = store->catalog_loads;
  NameIndex *index = store->name_indexes;
  while (index && index->pool != pool)
    index = index->next;
  return index;
}

static int name_index_add(NameIndex *index, Value name, Ref ref) {
  NamedRef *entry;
  bool added;
  TRY(ARRAY_RESERVE(&index->names));
  TRY(value_keep(&name));
  index->names.at[index->names.count++] = name;
  TRY(REF_MAP_ADD(&index->refs, ref, &entry, &added));
  entry->name = index->names.count - 1;
  index->ended += !added; /* a rollback has let the ref be issued again */
  return SQLITE_OK;
}

static int name_index_read(NameIndex *index) {
  const Pool *pool = index->pool;
  sqlite3_stmt *stmt;
  int rc = statement_open(pool->statements,
                          SQL("SELECT name, ref FROM %s", pool->shadow[SHADOW_NAMES]), &stmt);
  while (statement_next(pool_connection(pool), stmt, &rc)) {
    Value name;
    rc = value_view_column(stmt, 0, &name);
    if (rc == SQLITE_OK) rc = name_index_add(index, name, sqlite3_column_int64(stmt, 1));
  }
  return statement_close(stmt, rc);
}

/* Deletes the rows of ended namespaces, which storage format 1 allows a file to have. */
static int delete_ended_names(const Pool *pool) {
  return statement_run(pool->statements,
                       SQL("DELETE FROM %s AS n WHERE NOT EXISTS"
                           "(SELECT 1 FROM %s AS h WHERE h.ref = n.ref AND retains > 0)",
                           pool->shadow[SHADOW_NAMES], pool->shadow[SHADOW_HOLDERS]),
                       NULL, NULL);
}

/*
** Reads the names again if another connection has committed, or to free memory if most of them have
** ended and a commit has made that final.
*/
static int name_index_refresh(Store *store, NameIndex *index) {
  Ints data_version;
  TRY(statement_run(store->statements, SQL("PRAGMA \"%w\".data_version", store->schema), NULL,
                    &data_version));
  unsigned file_version = connection_file_version(store->connection, store->schema);
  bool is_wasteful = file_version != index->file_version && index->ended > index->names.count / 2;
  if (data_version.at[0] != index->data_version || is_wasteful) {
    name_index_clear(index);
    TRY(name_index_read(index));
    TRY(delete_ended_names(index->pool));
    index->data_version = data_version.at[0];
  }
  index->file_version = file_version;
  return SQLITE_OK;
}

/* Runs FORMAT on POOL's names, with NAME as ?1 and *REF, unless 0, as ?2. A result sets *REF. */
static int names_run(const Pool *pool, const char *format, const Value *name, Ref *ref) {
  sqlite3_stmt *stmt;
  TRY(statement_open(pool->statements, SQL(format, pool->shadow[SHADOW_NAMES]), &stmt));
  int rc = value_bind(stmt, 1, name);
  if (rc == SQLITE_OK && *ref) rc = sqlite3_bind_int64(stmt, 2, *ref);
  if (statement_next(pool_connection(pool), stmt, &rc)) {
    *ref = sqlite3_column_int64(stmt, 0);
  }
  return statement_close(stmt, rc);
}

int namespaces_find(const Pool *pool, const Value *name, Ref *ref) {
  *ref = 0;
  return names_run(pool, "SELECT ref FROM %s WHERE name = ?1", name, ref);
}

int namespaces_put(Store *store, const Pool *pool, const Value *name, Ref ref) {
  NameIndex *index = name_index_of(store, pool);
  if (index) TRY(name_index_add(index, value_borrow(name), ref));
  return names_run(pool, "REPLACE INTO %s VALUES(?1, ?2)", name, &ref);
}

/* *NAME is the last that REF is known to have had, or NULL. */
static int name_index_find(Store *store, const Pool *pool, Ref ref, NameIndex **found,
                           const Value **name) {
  assert(pool->shadow[SHADOW_NAMES]);
  NameIndex *index = name_index_of(store, pool);
  if (!index) {
    index = memory_zeroed(1, sizeof *index);
    if (!index) return SQLITE_NOMEM;
    *index = (NameIndex){store->name_indexes, pool, .data_version = -1};
    store->name_indexes = index;
  }
  TRY(name_index_refresh(store, index));
  const NamedRef *entry = ref_map_find(&index->refs, ref);
  *found = index;
  *name = entry ? &index->names.at[entry->name] : NULL;
  return SQLITE_OK;
}

int namespaces_name_of(Store *store, const Pool *pool, Ref ref, Value *name) {
  NameIndex *index;
  const Value *known;
  Ref named = 0;
  TRY(name_index_find(store, pool, ref, &index, &known));
  if (known) TRY(namespaces_find(pool, known, &named));
  *name = known && named == ref ? value_borrow(known) : (Value){0};
  return value_keep(name);
}

int namespaces_end(Store *store, const Pool *pool, Ref ref) {
  NameIndex *index;
  const Value *name;
  TRY(name_index_find(store, pool, ref, &index, &name));
  if (!name) return SQLITE_OK;
  index->ended++;
  return names_run(pool, "DELETE FROM %s WHERE name = ?1 AND ref = ?2", name, &ref);
}
