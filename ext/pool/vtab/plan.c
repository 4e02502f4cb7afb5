/* Plans a query on a pool: which comparisons, and what order, to leave to the store's indexes. */
#include "base/memory.h"
#include "pool/store/query.h"
#include "pool/vtab/table.h"

/* A guess, of the kind SQLite makes for a table that was never analyzed. */
enum { GUESSED_OBJECTS = 1000000 };

typedef struct Planner {
  const PoolTable *table;
  sqlite3_index_info *info;
  sqlite3_str *text; /* the plan, in the form that store/query.h describes */
  int terms;         /* the comparisons in `text` */
  double visited;    /* how many objects the best index so far would visit */
  int index_column;  /* the column of that index, or -1 */
  bool has_in;       /* `text` has a TERM_IN; it can have only one */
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
  char operation = plan_operation_of(op);
  if (!operation || !info->aConstraint[i].usable) return;
  int number = constraint_column(info, i);
  const PoolColumn *column = &planner->table->columns[number];
  if (!column->searchable) return;
  if (op != SQLITE_INDEX_CONSTRAINT_ISNULL &&
      sqlite3_stricmp(sqlite3_vtab_collation(info, i), column->collation) != 0) {
    return;
  }
  /* The cursor takes an IN whole. A new scan for each value could meet an object twice. */
  bool is_in = sqlite3_vtab_in(info, i, -1);
  if (is_in && (column->index == INDEX_NONE || planner->has_in)) return;
  if (is_in) planner->has_in = sqlite3_vtab_in(info, i, 1);
  add_term(planner, i, (char)(is_in ? TERM_IN : operation));
  if (column->index == INDEX_NONE) return;
  double visited = (number == planner->index_column ? planner->visited : GUESSED_OBJECTS) / 4;
  if (operation_is_equality(operation)) visited = column->index == INDEX_UNIQUE ? 2 : 10;
  if (visited < 2 || visited >= planner->visited) return;
  planner->visited = visited;
  planner->index_column = number;
}

/*
** Adds the order: that of the ORDER BY if an index gives it, else slot order. It adds none if that
** would keep the shadow table from using the index of a comparison.
*/
static void plan_order(Planner *planner) {
  sqlite3_index_info *info = planner->info;
  int column = 0;
  bool descending = false;
  if (info->nOrderBy == 1 && !planner->has_in) {
    int wanted = info->aOrderBy[0].iColumn < 0 ? 0 : info->aOrderBy[0].iColumn;
    if (planner->table->columns[wanted].index != INDEX_NONE &&
        (planner->index_column < 0 || planner->index_column == wanted)) {
      column = wanted;
      descending = info->aOrderBy[0].desc;
      info->orderByConsumed = 1;
    }
  }
  if (planner->index_column > 0 && !info->orderByConsumed) return;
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
