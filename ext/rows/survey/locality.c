#include "rows/survey/locality.h"

#include "base/memory.h"

enum { MOST_ANCESTORS = 16, LOCALITY_CHECKS = 400 };

/* A table, and then the tables that its keys lead to, nearest first. */
typedef struct Ancestors {
  struct {
    const Table *table;
    const KnownKey *key; /* that leads here; NULL for the first */
    int from;            /* the index of that key's table */
  } at[MOST_ANCESTORS];
  int count;
} Ancestors;

static int ancestor_index(const Ancestors *ancestors, const Table *table) {
  for (int i = 0; i < ancestors->count; i++) {
    if (ancestors->at[i].table == table) return i;
  }
  return -1;
}

static void list_ancestors(const Survey *survey, const Table *table, Ancestors *ancestors) {
  *ancestors = (Ancestors){{{table}}, 1};
  for (int i = 0; i < ancestors->count; i++) {
    const KnownKey *key = surveyed(survey, ancestors->at[i].table)->keys;
    for (; key && ancestors->count < MOST_ANCESTORS; key = key->next) {
      if (!key_is_certain(key) || !key->to || key->is_scoped || key->from.type_column) continue;
      if (place_is_embedded(&key->from) || ancestor_index(ancestors, key->parent) >= 0) continue;
      if (key->is_role) continue;
      ancestors->at[ancestors->count].table = key->parent;
      ancestors->at[ancestors->count].key = key;
      ancestors->at[ancestors->count++].from = i;
    }
  }
}

bool survey_leads_to(const Survey *survey, const Table *table, const Table *ancestor) {
  Ancestors ancestors;
  list_ancestors(survey, table, &ancestors);
  return ancestor_index(&ancestors, ancestor) > 0;
}

/* A subquery for the identity of ancestor number INDEX of the row that has ?PARAMETER in START. */
static void write_owner_query(sqlite3_str *sql, const char *schema, const Ancestors *ancestors,
                              int index, const TableColumn *start, int parameter) {
  const Table *owner = ancestors->at[index].table;
  sqlite3_str_appendf(sql, "(SELECT t%d.\"%w\" FROM \"%w\".\"%w\" t%d", index,
                      owner->identity.at[0]->name, schema, owner->name, index);
  for (; index > 0; index = ancestors->at[index].from) {
    const KnownKey *key = ancestors->at[index].key;
    int from = ancestors->at[index].from;
    sqlite3_str_appendf(sql, " JOIN \"%w\".\"%w\" t%d ON t%d.\"%w\" = +t%d.\"%w\"", schema,
                        key->from.table->name, from, index, key->to->name, from,
                        key->from.column->name);
  }
  sqlite3_str_appendf(sql, " WHERE t0.\"%w\" = +?%d)", start->name, parameter);
}

/* STMT gives the owner of the id in ?1, and that of the holder in ?2. */
static int collect_owners(Connection *connection, sqlite3_stmt *stmt, const Tuples *sample,
                          Tuples *owners) {
  for (int i = 0; i < sample->count; i += sample->count / LOCALITY_CHECKS + 1) {
    Value of_id, of_holder;
    int earlier;
    sqlite3_reset(stmt);
    TRY(value_bind(stmt, 1, sampled_value(sample, i)));
    TRY(value_bind(stmt, 2, sampled_holder(sample, i)));
    TRY(statement_step(connection, stmt, NULL));
    TRY(value_view_column(stmt, 0, &of_id));
    TRY(value_view_column(stmt, 1, &of_holder));
    if (value_is_null(&of_id) || value_is_null(&of_holder)) continue; /* it belongs to nobody */
    if (!value_identical(&of_id, &of_holder)) {
      tuples_clear(owners);
      break;
    }
    TRY(tuples_find(owners, &of_id, &earlier));
    if (earlier < 0) TRY(tuples_append(owners, &of_id));
  }
  return SQLITE_OK;
}

static int count_owners(Survey *survey, sqlite3_str *query, const Tuples *sample, int *count) {
  Tuples owners = {.key_width = 1, .width = 1};
  sqlite3_stmt *stmt;
  char *sql;
  TRY(memory_finish_text(query, &sql));
  int rc = statement_prepare(survey->connection, &stmt, "%s", sql);
  if (rc == SQLITE_OK) rc = collect_owners(survey->connection, stmt, sample, &owners);
  *count = owners.count;
  sqlite3_finalize(stmt);
  sqlite3_free(sql);
  tuples_clear(&owners);
  return rc;
}

int locality_measure(Survey *survey, const Tuples *sample, const KnownKey *key, int *owners) {
  const Table *holder = key->from.table;
  const char *schema = survey->schema->name;
  Ancestors of_holder, of_id;
  *owners = 0;
  if (holder->identity.count != 1 || key->is_scoped) return SQLITE_OK;
  list_ancestors(survey, holder, &of_holder);
  list_ancestors(survey, key->parent, &of_id);
  for (int i = 1; i < of_id.count; i++) {
    int common = ancestor_index(&of_holder, of_id.at[i].table), count;
    if (common < 0 || of_id.at[i].table->identity.count != 1) continue;
    sqlite3_str *sql = sqlite3_str_new(survey->connection->db);
    sqlite3_str_appendall(sql, "SELECT ");
    write_owner_query(sql, schema, &of_id, i, key->to, 1);
    sqlite3_str_appendall(sql, ", ");
    write_owner_query(sql, schema, &of_holder, common, holder->identity.at[0], 2);
    TRY(count_owners(survey, sql, sample, &count));
    if (count > *owners) *owners = count;
  }
  return SQLITE_OK;
}
