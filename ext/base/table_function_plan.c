/*
** xBestIndex for a table-valued function. SQLite presents f(a, b) as equalities on the HIDDEN
** columns, among the other terms of the WHERE clause. This picks out the arguments, passes on a
** LIMIT where that is safe, and prices each plan so that SQLite takes one with all the arguments.
*/
#include "base/table_function.h"

/* The index of an equality on COLUMN among INFO's constraints, a usable one if any is; or -1. */
static int find_equality(const sqlite3_index_info *info, int column) {
  int found = -1;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->iColumn != column || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    if (constraint->usable) return i;
    found = i;
  }
  return found;
}

/*
** True if the WHERE clause has a term that INFO does not list, such as an OR or `depth = holder`.
** iTermOffset is a constraint's position among all terms, so this sees only an unlisted term that
** comes before some constraint.
*/
static bool has_unlisted_term(const sqlite3_index_info *info) {
  for (int i = 0; i < info->nConstraint; i++) {
    if (info->aConstraint[i].iTermOffset >= info->nConstraint) return true;
  }
  return false;
}

/*
** Asks for LIMIT and OFFSET after the GIVEN arguments, if SQLite will neither sort nor filter the
** rows. SQLite still applies both itself, which keeps compound selects right. SQLite 3.40 offers
** them even when an unlisted term filters the rows; they come last, so has_unlisted_term sees
** that.
*/
static void ask_for_limit(sqlite3_index_info *info, int given) {
  int limit = -1, offset = -1;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (!constraint->usable) return;
    if (constraint->op == SQLITE_INDEX_CONSTRAINT_LIMIT) {
      limit = i;
    } else if (constraint->op == SQLITE_INDEX_CONSTRAINT_OFFSET) {
      offset = i;
    } else if (!info->aConstraintUsage[i].omit) {
      return;
    }
  }
  if (limit < 0 || info->nOrderBy > 0 || has_unlisted_term(info)) return;
  info->aConstraintUsage[limit].argvIndex = given + 1;
  if (offset >= 0) info->aConstraintUsage[offset].argvIndex = given + 2;
}

/*
** The cost of a plan that passes the first GIVEN arguments. Each run of the function starts from
** nothing, so the cost is high, to make SQLite run it seldom.
**
** The statement may name an argument that is not among those given, as `along` here:
**
**     graph_walk(r) WHERE along = 'node.left' OR along = 'node.right'
**
** Then a run for each side of the OR must look cheaper than one run without the argument, even if
** some side leaves it out. A side has more constraints than the whole, so each constraint lowers
** the cost. In SQLite 3.40 a side is known by having no unlisted term, which lowers it too.
*/
static double table_function_cost(const TableFunction *function, const sqlite3_index_info *info,
                                  int given) {
  if (given < function->least) return 1e30;
  for (int column = result_column_count(function) + given;
       column < result_column_count(function) + function->most; column++) {
    if (!(info->colUsed >> column & 1)) continue;
    int constraints = info->nConstraint < 8 ? info->nConstraint : 8;
    return (has_unlisted_term(info) ? 1e28 : 1e20) / (1 << 3 * constraints);
  }
  return 1e5 - given;
}

/*
** In `f(a) WHERE (second = 1 AND ...) OR (second = 2 AND ...)`, SQLite 3.40 prices each side
** without the first argument, and accepts only a plan that uses a constraint. So this claims one.
** That plan never runs: SQLite plans each side again with the first argument added.
*/
static void offer_side_of_or(const TableFunction *function, sqlite3_index_info *info) {
  for (int i = 1; i < function->most; i++) {
    int found = find_equality(info, result_column_count(function) + i);
    if (found < 0 || !info->aConstraint[found].usable) continue;
    info->aConstraintUsage[found].argvIndex = 1;
    info->estimatedCost = 1e12;
    return;
  }
}

/* The arguments are the leading HIDDEN columns that have an equality. idxNum counts them. */
int table_function_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  const TableFunction *function = function_of_table(vtab);
  if (find_equality(info, result_column_count(function) + function->most) >= 0) {
    sqlite3_free(vtab->zErrMsg);
    vtab->zErrMsg =
        sqlite3_mprintf("too many arguments on %s() - max %d", function->name, function->most);
    return SQLITE_ERROR;
  }
  int given = 0;
  while (given < function->most) {
    int found = find_equality(info, result_column_count(function) + given);
    if (found < 0) break;
    if (!info->aConstraint[found].usable) return SQLITE_CONSTRAINT;
    info->aConstraintUsage[found].argvIndex = ++given;
    info->aConstraintUsage[found].omit = 1;
  }
  if (given >= function->least) ask_for_limit(info, given);
  info->idxNum = given;
  info->estimatedCost = table_function_cost(function, info, given);
  info->estimatedRows = 100;
  if (given == 0) offer_side_of_or(function, info);
  return SQLITE_OK;
}
