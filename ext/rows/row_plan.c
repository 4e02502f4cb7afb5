#include "rows/row_plan.h"

#include "rows/rules/ownership.h"
#include "rows/select/link_counts.h"

typedef struct RowPlanner {
  RowJob job;
  RowStepVisitor *visitor;
  void *context;
} RowPlanner;

static int plan_step(RowPlanner *planner, const TableRules *source, const char *via,
                     const char *action, i64 count) {
  TRY(arena_status(&planner->job.labels.arena));
  return planner->visitor(planner->context, &(RowStep){source->table->name, via, action, count});
}

static int plan_link_step(RowPlanner *planner, const TableLink *link, const char *action,
                          i64 count) {
  return plan_step(planner, link->child, label_of_link(&planner->job.labels, link), action, count);
}

static int plan_left_behind(RowPlanner *planner, TableLink *link, bool even_if_none) {
  i64 count;
  TRY(count_left_behind(&planner->job.selection, &planner->job.rules, link, &count));
  return count > 0 || even_if_none ? plan_link_step(planner, link, "skip", count) : SQLITE_OK;
}

/* The steps for a link whose child is taken. */
static int plan_link(RowPlanner *planner, TableLink *link) {
  RowSelection *selection = &planner->job.selection;
  const TableRules *child = link->child;
  i64 filled, inside = count_pointing_inside(selection, link);
  TRY(count_filled(selection, child, &link->from, NULL, &filled));
  i64 outside = filled - inside;
  bool parent_is_taken = link->parent && (link->parent->is_taken || link->parent->map.count > 0);
  if (link->is_followed) {
    TRY(plan_link_step(planner, link, "copy", count_taken_by(selection, child, link)));
  } else if (parent_is_taken && !link->takes_parent) {
    TRY(plan_link_step(planner, link, "remap", inside));
  }
  if (link->foreign_key && (outside > 0 || !parent_is_taken))
    TRY(plan_link_step(planner, link, "keep", outside));
  return link_may_leave_rows(&planner->job.rules, link) ? plan_left_behind(planner, link, false)
                                                        : SQLITE_OK;
}

static bool is_named_like_a_link(const char *name) {
  return sqlite3_strglob("*_[Ii][Dd]", name) == 0 || sqlite3_strglob("*[a-z0-9]I[Dd]", name) == 0;
}

static void mark_unlinked_columns(const TableRules *table) {
  for (int i = 0; i < table->table->column_count; i++) {
    const TableColumn *column = &table->table->columns[i];
    if (table->columns[i].is_linked || (table->table->key.count == 1 && column->in_key)) continue;
    table->columns[i].is_examined = is_named_like_a_link(column->name);
  }
}

static int plan_taken_table(RowPlanner *planner, const TableRules *table) {
  RowJob *job = &planner->job;
  for (const TableLink *link = job->rules.links; link; link = link->next) {
    if (!link->takes_parent || link->parent != table || !link->child->is_taken) continue;
    if (link->is_followed && link->child == table) continue; /* plan_link counts its rows */
    TRY(plan_step(planner, table, label_of_link(&job->labels, link), "copy",
                  count_taken_by(&job->selection, table, link)));
  }
  for (TableLink *link = table->links; link; link = link->sibling)
    TRY(plan_link(planner, link));
  for (int i = 0; i < table->table->column_count; i++) {
    const TableColumn *column = &table->table->columns[i];
    if (!table->columns[i].is_examined) continue;
    i64 filled;
    TRY(count_filled(&job->selection, table, &(ColumnSet){1, &column}, NULL, &filled));
    TRY(plan_step(planner, table, label_of_column(&job->labels, table->table, column), "unlinked",
                  filled));
  }
  return SQLITE_OK;
}

static int plan_certain_links(RowPlanner *planner) {
  RowJob *job = &planner->job;
  for (const TableRules *table = job->rules.root; table; table = table->next_taken)
    mark_unlinked_columns(table);
  TRY(row_job_select(job, READ_LINKS));
  TRY(plan_step(planner, job->rules.root, NULL, "copy", 1));
  for (const TableRules *table = job->rules.root; table; table = table->next_taken)
    TRY(plan_taken_table(planner, table));
  for (TableLink *link = job->rules.links; link; link = link->next) {
    if (!link->child->is_taken && ownership_leaves_referrers(&job->rules, link))
      TRY(plan_left_behind(planner, link, true));
  }
  return SQLITE_OK;
}

/* Counts the rows behind the ambiguous links in a second selection, which follows all of them. */
static int plan_ambiguous_links(RowPlanner *planner) {
  RowJob *job = &planner->job;
  bool any_ambiguous;
  selection_clear(&job->selection);
  TRY(ownership_widen(&job->rules, &any_ambiguous));
  if (!any_ambiguous) return SQLITE_OK;
  TRY(row_job_select(job, READ_LINKS));
  for (const TableRules *table = job->rules.root; table; table = table->next_taken) {
    for (const TableLink *link = table->links; link; link = link->sibling) {
      if (link->is_ambiguous)
        TRY(plan_link_step(planner, link, "ambiguous",
                           count_pointing_inside(&job->selection, link)));
    }
  }
  return SQLITE_OK;
}

int row_copy_plan(const RowRequest *request, RowStepVisitor *visitor, void *context) {
  if (value_is_null(request->key)) return SQLITE_OK;
  RowPlanner planner = {.visitor = visitor, .context = context};
  int rc = row_job_start(&planner.job, request);
  if (rc == SQLITE_OK) rc = row_job_decide(&planner.job);
  if (rc == SQLITE_OK) rc = plan_certain_links(&planner);
  if (rc == SQLITE_OK) rc = plan_ambiguous_links(&planner);
  return row_job_end(&planner.job, rc);
}
