#include "pool/vtab/plan.h"

#include <stdlib.h>

#include "base/memory.h"

typedef struct PlanOperator {
  unsigned char constraint;
  char letter;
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

/* A guess, of the kind SQLite makes for a table that was never analyzed. */
enum { GUESSED_OBJECTS = 1000000 };

typedef struct Planner {
  const PoolTable *table;
  sqlite3_index_info *info;
  sqlite3_str *text;
  int terms;
  double visited; /* how many objects the best index leaves */
  int ranged;     /* the column of that index, or -1 */
  bool has_in;
} Planner;

static int constraint_column(const sqlite3_index_info *info, int i) {
  return info->aConstraint[i].iColumn < 0 ? 0 : info->aConstraint[i].iColumn;
}

static void add_term(Planner *planner, int constraint, char letter) {
  planner->info->aConstraintUsage[constraint].argvIndex = ++planner->terms;
  sqlite3_str_appendf(planner->text, " %c%c%d", letter, MODE_EXACT,
                      constraint_column(planner->info, constraint));
}

static bool plan_lookup(Planner *planner) {
  sqlite3_index_info *info = planner->info;
  for (int i = 0; i < info->nConstraint; i++) {
    if (!info->aConstraint[i].usable || constraint_column(info, i) != 0) continue;
    if (info->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    add_term(planner, i, TERM_LOOKUP);
    info->aConstraintUsage[i].omit = 1; /* the value may be a loan, which equals no ref */
    info->idxFlags = SQLITE_INDEX_SCAN_UNIQUE;
    planner->visited = 1;
    return true;
  }
  return false;
}

static void plan_comparison(Planner *planner, int i) {
  sqlite3_index_info *info = planner->info;
  unsigned char op = info->aConstraint[i].op;
  const PlanOperator *known = plan_operators;
  while (known->constraint && known->constraint != op)
    known++;
  if (!known->constraint || !info->aConstraint[i].usable) return;
  int number = constraint_column(info, i);
  const PoolColumn *column = &planner->table->columns[number];
  if (!column->searchable) return;
  if (op != SQLITE_INDEX_CONSTRAINT_ISNULL &&
      sqlite3_stricmp(sqlite3_vtab_collation(info, i), column->collation) != 0) {
    return;
  }
  /* Left to itself, SQLite begins a new scan for each value of IN, and could meet an object twice.
   */
  bool is_in = sqlite3_vtab_in(info, i, -1);
  if (is_in && (column->index == INDEX_NONE || planner->has_in)) return;
  if (is_in) planner->has_in = sqlite3_vtab_in(info, i, 1);
  add_term(planner, i, (char)(is_in ? TERM_IN : known->letter));
  if (column->index == INDEX_NONE) return;
  double visited = (number == planner->ranged ? planner->visited : GUESSED_OBJECTS) / 4;
  if (known->sql[0] == '=' || known->sql[0] == 'I')
    visited = column->index == INDEX_UNIQUE ? 2 : 10;
  if (visited < 2 || visited >= planner->visited) return;
  planner->visited = visited;
  planner->ranged = number;
}

/* Slot order, unless the query wants an index's or has a comparison that an index serves. */
static void plan_order(Planner *planner) {
  sqlite3_index_info *info = planner->info;
  int column = 0;
  bool descending = false;
  if (info->nOrderBy == 1 && !planner->has_in) {
    int wanted = info->aOrderBy[0].iColumn < 0 ? 0 : info->aOrderBy[0].iColumn;
    if (planner->table->columns[wanted].index != INDEX_NONE &&
        (planner->ranged < 0 || planner->ranged == wanted)) {
      column = wanted;
      descending = info->aOrderBy[0].desc;
      info->orderByConsumed = 1;
    }
  }
  if (planner->ranged > 0 && !info->orderByConsumed) return;
  sqlite3_str_appendf(planner->text, " %c%c%d", descending ? TERM_DESCENDING : TERM_ASCENDING,
                      MODE_EXACT, column);
}

int pool_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  Planner planner = {(PoolTable *)vtab, info, sqlite3_str_new(NULL), 0, GUESSED_OBJECTS, -1};
  sqlite3_str_appendf(planner.text, "%llx", info->colUsed);
  if (!plan_lookup(&planner)) {
    for (int i = 0; i < info->nConstraint && planner.terms < PLAN_MOST_TERMS; i++) {
      plan_comparison(&planner, i);
    }
    plan_order(&planner);
  }
  info->estimatedRows = (i64)planner.visited;
  info->estimatedCost = 10 + planner.visited;
  info->needToFreeIdxStr = 1;
  return memory_finish_text(planner.text, &info->idxStr);
}

/* Level N's table is called tN. `ref` is that of the pool's own level, which has only its objects.
 */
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
  sqlite3_str_appendall(sql, term_is_order(term) ? " ORDER BY " : " AND (");
  write_column(sql, pool, term->column);
  if (term_is_order(term)) {
    if (term->operation == TERM_DESCENDING) sqlite3_str_appendall(sql, " DESC");
    return;
  }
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

void plan_write_select(sqlite3_str *sql, const void *owner, const char *plan) {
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
  for (int parameter = 1; plan_next_term(&terms, &term); parameter++) {
    write_term(sql, pool, &term, parameter);
  }
}
