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

/* The operation by which the shadow table can make comparison I, or 0 if it cannot. */
static char usable_operation(const Planner *planner, int i) {
  sqlite3_index_info *info = planner->info;
  unsigned char op = info->aConstraint[i].op;
  char operation = plan_operation_of(op);
  if (!operation || !info->aConstraint[i].usable) return 0;
  const PoolColumn *column = &planner->table->columns[constraint_column(info, i)];
  if (!column->searchable) return 0;
  if (op == SQLITE_INDEX_CONSTRAINT_ISNULL) return operation;
  return (char)(sqlite3_stricmp(sqlite3_vtab_collation(info, i), column->collation) ? 0
                                                                                    : operation);
}

/* How many usable comparisons of COLUMN are equalities, or if not IS_EQUALITY, are bounds. */
static int count_comparisons(const Planner *planner, int column, bool is_equality) {
  int count = 0;
  for (int i = 0; i < planner->info->nConstraint; i++) {
    char operation = usable_operation(planner, i);
    if (!operation || constraint_column(planner->info, i) != column) continue;
    count += operation_is_equality(operation) == is_equality;
  }
  return count;
}

/* How many of INDEX's first columns the query gives a value. */
static int count_fixed_parts(const Planner *planner, const PoolIndex *index) {
  int fixed = 0;
  while (fixed < index->count && count_comparisons(planner, index->parts[fixed].column, true))
    fixed++;
  return fixed;
}

/* Whether some index can seek a value of COLUMN. */
static bool column_is_sought(const Planner *planner, int column) {
  const PoolTable *table = planner->table;
  for (int number = 0; number < table->index_count; number++) {
    const PoolIndex *index = &table->indexes[number];
    for (int i = count_fixed_parts(planner, index) - 1; i >= 0; i--) {
      if (index->parts[i].column == column) return true;
    }
  }
  return table->columns[column].index != INDEX_NONE;
}

static void plan_comparison(Planner *planner, int i) {
  sqlite3_index_info *info = planner->info;
  char operation = usable_operation(planner, i);
  if (!operation) return;
  int number = constraint_column(info, i);
  const PoolColumn *column = &planner->table->columns[number];
  /* The cursor takes an IN whole. A new scan for each value could meet an object twice. */
  bool is_in = sqlite3_vtab_in(info, i, -1);
  if (is_in && (planner->has_in || !column_is_sought(planner, number))) return;
  if (is_in) planner->has_in = sqlite3_vtab_in(info, i, 1);
  add_term(planner, i, (char)(is_in ? TERM_IN : operation));
  if (column->index == INDEX_NONE) return;
  double visited = (number == planner->index_column ? planner->visited : GUESSED_OBJECTS) / 4;
  if (operation_is_equality(operation)) visited = column->index == INDEX_UNIQUE ? 2 : 10;
  if (visited < 2 || visited >= planner->visited) return;
  planner->visited = visited;
  planner->index_column = number;
}

/* How many objects INDEX would visit. One equality gives 10, as it does for an INDEXED field. */
static double index_visits(const Planner *planner, const PoolIndex *index) {
  int fixed = count_fixed_parts(planner, index);
  int bounds =
      fixed < index->count ? count_comparisons(planner, index->parts[fixed].column, false) : 0;
  if (fixed == 0)
    return bounds == 0 ? GUESSED_OBJECTS : GUESSED_OBJECTS / (bounds == 1 ? 4.0 : 16.0);
  return 2 + 8 / (fixed + (bounds > 0 ? 0.5 : 0));
}

static void plan_indexes(Planner *planner) {
  for (int i = 0; i < planner->table->index_count; i++) {
    const PoolIndex *index = &planner->table->indexes[i];
    double visited = index_visits(planner, index);
    if (visited >= planner->visited) continue;
    planner->visited = visited;
    planner->index_column = index->parts[0].column;
  }
}

static int order_column(const sqlite3_index_info *info, int i) {
  return info->aOrderBy[i].iColumn < 0 ? 0 : info->aOrderBy[i].iColumn;
}

/* Whether INDEX, read in one direction or the other, gives the order of the ORDER BY. */
static bool index_gives_order(const Planner *planner, const PoolIndex *index) {
  const sqlite3_index_info *info = planner->info;
  int part = count_fixed_parts(planner, index), first = part;
  bool backwards = false;
  for (int i = 0; i < info->nOrderBy; i++) {
    int column = order_column(info, i);
    if (!planner->table->columns[column].searchable) return false;
    if (count_comparisons(planner, column, true)) continue; /* it has only one value */
    /* After an index's own columns comes `ref`. */
    if (part > index->count || column != (part < index->count ? index->parts[part].column : 0)) {
      return false;
    }
    bool differs = info->aOrderBy[i].desc != (part < index->count && index->parts[part].descending);
    if (part++ == first) backwards = differs;
    if (differs != backwards) return false;
  }
  return true;
}

/* Whether an INDEX(...) gives the order, and serves the comparisons as well as any other. */
static bool some_index_gives_order(const Planner *planner) {
  for (int i = 0; i < planner->table->index_count; i++) {
    const PoolIndex *index = &planner->table->indexes[i];
    if (index_visits(planner, index) > planner->visited) continue;
    if (index_gives_order(planner, index)) return true;
  }
  return false;
}

static void add_order(Planner *planner, int column, bool descending) {
  sqlite3_str_appendf(planner->text, " %c%c%d", descending ? TERM_DESCENDING : TERM_ASCENDING,
                      MODE_EXACT, column);
}

/*
** Adds the order: that of the ORDER BY if an index gives it, else slot order. It adds none if that
** would keep the shadow table from using the index of a comparison.
*/
static void plan_order(Planner *planner) {
  sqlite3_index_info *info = planner->info;
  if (info->nOrderBy > 0 && info->nOrderBy <= PLAN_MOST_ORDERS && !planner->has_in) {
    int first = order_column(info, 0);
    bool by_one_column = info->nOrderBy == 1 &&
                         planner->table->columns[first].index != INDEX_NONE &&
                         (planner->index_column < 0 || planner->index_column == first);
    info->orderByConsumed = by_one_column || some_index_gives_order(planner);
  }
  for (int i = 0; info->orderByConsumed && i < info->nOrderBy; i++)
    add_order(planner, order_column(info, i), info->aOrderBy[i].desc);
  if (!info->orderByConsumed && planner->index_column <= 0) add_order(planner, 0, false);
}

int pool_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  Planner planner = {(PoolTable *)vtab, info, sqlite3_str_new(NULL), 0, GUESSED_OBJECTS, -1};
  sqlite3_str_appendf(planner.text, "%llx", info->colUsed);
  if (!plan_lookup(&planner)) {
    for (int i = 0; i < info->nConstraint && planner.terms < PLAN_MOST_TERMS; i++) {
      plan_comparison(&planner, i);
    }
    plan_indexes(&planner);
    plan_order(&planner);
  }
  info->estimatedRows = (i64)planner.visited;
  info->estimatedCost = 10 + planner.visited;
  info->needToFreeIdxStr = 1;
  return memory_finish_text(planner.text, &info->idxStr);
}
