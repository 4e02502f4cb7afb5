#include "rows/row_walk.h"

typedef struct RowWalker {
  RowJob job;
  WalkedRowVisitor *visitor;
  void *context;
  const char **labels;  /* by TableLink.number; each is NULL until it is needed */
  int **first_children; /* likewise: for each row of the link's parent, a selected child + 1 */
} RowWalker;

static int list_first_children(RowWalker *walker, const SelectedLink *link) {
  int *first = arena_zeroed(&walker->job.selection.arena, link->parent->rows.count, sizeof *first);
  if (!first) return SQLITE_NOMEM;
  for (int edge = 0; edge < link->targets.count; edge++) {
    int target = link->targets.at[edge], child = row_of_edge(link, edge);
    if (target >= 0 && !first[target] && role_is_copied(link->child->rows.at[child].role))
      first[target] = child + 1;
  }
  walker->first_children[link->link->number] = first;
  return SQLITE_OK;
}

/* HOLDER is the row at the other end of the link that took ROW, or -1. */
static int find_holder(RowWalker *walker, const SelectedLink *link, int row, bool is_upward,
                       int *holder) {
  if (is_upward) {
    if (!walker->first_children[link->link->number]) TRY(list_first_children(walker, link));
    *holder = walker->first_children[link->link->number][row] - 1;
    return SQLITE_OK;
  }
  *holder = -1;
  for (EdgeRange edges = edges_of_row(link, row); *holder < 0 && edges.first < edges.end;
       edges.first++) {
    int target = link->targets.at[edges.first];
    if (target >= 0 && role_owns_through(link->parent->rows.at[target].role, link->link))
      *holder = target;
  }
  return SQLITE_OK;
}

static int describe_holder(RowWalker *walker, const SelectedRow *taken, int row,
                           WalkedRow *walked) {
  const RowSelection *selection = &walker->job.selection;
  const SelectedLink *link = selected_link(selection, selected_via(selection, taken));
  const char **label = &walker->labels[link->link->number];
  if (!*label) *label = label_of_link(&walker->job.labels, link->link);
  TRY(arena_status(&walker->job.labels.arena));
  const SelectedTable *table = taken->is_upward ? link->child : link->parent;
  walked->via = *label;
  walked->holder_source = table->rules->table->name;
  int holder;
  TRY(find_holder(walker, link, row, taken->is_upward, &holder));
  return holder < 0 ? SQLITE_OK : selection_key(selection, table, holder, &walked->holder_key);
}

static int walk_row(RowWalker *walker, const SelectedTable *table, int row) {
  static const char *const roles[] = {[ROW_NEEDED] = "parent",
                                      [ROW_PARENT] = "parent",
                                      [ROW_PART] = "part",
                                      [ROW_OWNED] = "owned",
                                      [ROW_ROOT] = "root"};
  const SelectedRow *taken = &table->rows.at[row];
  WalkedRow walked = {table->rules->table->name, .role = roles[taken->role]};
  int rc = selection_key(&walker->job.selection, table, row, &walked.key);
  if (rc == SQLITE_OK && taken->role != ROW_ROOT) rc = describe_holder(walker, taken, row, &walked);
  if (rc == SQLITE_OK) rc = walker->visitor(walker->context, &walked);
  value_clear(&walked.key);
  value_clear(&walked.holder_key);
  return rc;
}

static int walk_selection(RowWalker *walker) {
  RowSelection *selection = &walker->job.selection;
  walker->labels = arena_zeroed(&selection->arena, selection->link_count, sizeof(void *));
  walker->first_children = arena_zeroed(&selection->arena, selection->link_count, sizeof(void *));
  if (!walker->labels || !walker->first_children) return SQLITE_NOMEM;
  for (const TableRules *rules = walker->job.rules.root; rules; rules = rules->next_read) {
    const SelectedTable *table = selected_table(selection, rules);
    for (int i = 0; i < table->order.count; i++)
      TRY(walk_row(walker, table, table->order.at[i]));
  }
  return SQLITE_OK;
}

int row_walk(const RowRequest *request, WalkedRowVisitor *visitor, void *context) {
  if (value_is_null(request->roots)) return SQLITE_OK;
  RowWalker walker = {.visitor = visitor, .context = context};
  int rc = row_job_start(&walker.job, request);
  if (rc == SQLITE_OK) rc = row_job_select_certain(&walker.job, READ_LINKS);
  if (rc == SQLITE_OK) rc = walk_selection(&walker);
  return row_job_end(&walker.job, rc);
}
