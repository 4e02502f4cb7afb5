#include "pool/store/query.h"

#include <stdlib.h>

typedef struct PlanOperator {
  unsigned char constraint; /* SQLite's code, or 0 for an operation of our own */
  char letter;              /* PlanTerm.operation */
  const char *sql;
} PlanOperator;

static const PlanOperator plan_operators[] = {{SQLITE_INDEX_CONSTRAINT_EQ, '=', "="},
                                              {SQLITE_INDEX_CONSTRAINT_IS, 'i', "IS"},
                                              {SQLITE_INDEX_CONSTRAINT_ISNULL, 'n', "IS"},
                                              {SQLITE_INDEX_CONSTRAINT_GT, '>', ">"},
                                              {SQLITE_INDEX_CONSTRAINT_GE, 'g', ">="},
                                              {SQLITE_INDEX_CONSTRAINT_LT, '<', "<"},
                                              {SQLITE_INDEX_CONSTRAINT_LE, 'l', "<="},
                                              {0, TERM_LOOKUP, "="},
                                              {0, TERM_IN, "="}};

bool plan_next_term(char **text, PlanTerm *term) {
  if (**text == 0) return false;
  *term = (PlanTerm){(*text)[1], *text + 2};
  term->column = (int)strtol(*text + 3, text, 10);
  return true;
}

char *plan_used_columns(const char *plan, sqlite3_uint64 *used) {
  char *terms;
  *used = strtoull(plan, &terms, 16);
  return terms;
}

char plan_operation_of(unsigned char constraint) {
  const PlanOperator *known = plan_operators;
  while (known->constraint && known->constraint != constraint)
    known++;
  return (char)(known->constraint ? known->letter : 0);
}

/* Level N's table is called tN. `ref` comes from the pool's own level, the last. */
static void write_column(sqlite3_str *sql, const Pool *pool, int column) {
  const Field *field = column ? pool->fields[column - 1] : NULL;
  if (pool->dynamic && column == 1 + DYNAMIC_VALUE) {
    sqlite3_str_appendall(sql, "iif(t1.type = 'ref', t1.target, t1.value)");
    return;
  }
  sqlite3_str_appendf(sql, "t%d.%s", (field ? field->owner : pool)->level_count,
                      field ? field->column : "ref");
}

static void write_term(sqlite3_str *sql, const Pool *pool, const PlanTerm *term, int parameter) {
  if (*term->mode == MODE_DROPPED) return;
  sqlite3_str_appendall(sql, " AND (");
  write_column(sql, pool, term->column);
  const PlanOperator *known = plan_operators;
  while (known->letter != term->operation)
    known++;
  sqlite3_str_appendf(sql, " %s +?%d", known->sql, parameter);
  if (*term->mode == MODE_OR_TEXT) {
    sqlite3_str_appendall(sql, " OR ");
    write_column(sql, pool, term->column);
    sqlite3_str_appendall(sql, " >= ''");
  }
  sqlite3_str_appendall(sql, ")");
}

static void plan_write_select(sqlite3_str *sql, const void *owner, const char *plan) {
  const Pool *pool = owner;
  sqlite3_uint64 used;
  char *terms = plan_used_columns(plan, &used);
  sqlite3_str_appendall(sql, "SELECT ");
  write_column(sql, pool, 0);
  for (int column = 1; column <= pool->field_count; column++) {
    if (!plan_uses(used, column) || pool->fields[column - 1]->list) continue;
    sqlite3_str_appendall(sql, ", ");
    write_column(sql, pool, column);
  }
  sqlite3_str_appendf(sql, " FROM %s AS t%d", pool->shadow[SHADOW_ROWS], pool->level_count);
  for (const Pool *level = pool->parent; level; level = level->parent) {
    sqlite3_str_appendf(sql, " JOIN %s AS t%d ON t%d.ref = t%d.ref", level->shadow[SHADOW_ROWS],
                        level->level_count, level->level_count, pool->level_count);
  }
  sqlite3_str_appendall(sql, " WHERE 1");
  PlanTerm term;
  for (int parameter = 1, orders = 0; plan_next_term(&terms, &term); parameter++) {
    if (!term_is_order(&term)) {
      write_term(sql, pool, &term, parameter);
      continue;
    }
    sqlite3_str_appendall(sql, orders++ ? ", " : " ORDER BY ");
    write_column(sql, pool, term.column);
    if (term.operation == TERM_DESCENDING) sqlite3_str_appendall(sql, " DESC");
  }
}

int plan_open(const Pool *pool, const char *plan, sqlite3_stmt **stmt) {
  return statement_open_shaped(pool->statements, plan_write_select, pool, plan, stmt);
}
