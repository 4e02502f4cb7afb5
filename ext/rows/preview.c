#include "rows/preview.h"

#include "rows/discover.h"
#include "rows/gather.h"
#include "rows/labels.h"
#include "rows/ownership.h"
#include "rows/query.h"
#include "rows/referrers.h"

typedef struct Previewer {
  RowJob *job;
  RowStepVisitor *visitor;
  void *context;
  Value *identity; /* of a row that is left behind */
  i64 left_behind;
} Previewer;

static int preview_step(Previewer *previewer, const Table *source, const char *via,
                        const char *action, i64 count) {
  TRY(arena_status(&previewer->job->arena));
  return previewer->visitor(previewer->context, &(RowStep){source->name, via, action, count});
}

static int preview_link(Previewer *previewer, const TableLink *link, const char *action,
                        i64 count) {
  return preview_step(previewer, link->child, label_of_link(previewer->job, link), action, count);
}

static i64 count_brought_by(const Table *table, const TableLink *link) {
  i64 count = 0;
  for (int i = 0; i < table->order.count; i++)
    count += table->notes.at[table->order.at[i]].via == link;
  return count;
}

static i64 count_pointing_inside(const TableLink *link) {
  i64 count = 0;
  for (int i = 0; i < link->child->order.count; i++)
    count += link_target(link, link->child->order.at[i]) >= 0;
  return count;
}

static i64 count_filled(const Table *table, const ColumnSet *columns) {
  i64 count = 0;
  for (int i = 0; i < table->order.count; i++) {
    bool filled = true;
    for (int j = 0; j < columns->count; j++)
      filled &= !value_is_null(original_value(table, table->order.at[i], columns->at[j]));
    count += filled;
  }
  return count;
}

static int count_left_behind(void *context, TableLink *link, sqlite3_stmt *stmt) {
  Previewer *previewer = context;
  Table *child = link->child;
  int row;
  TRY(query_view(previewer->job, stmt, QUERY_ROW_TUPLE, child->identity.count,
                 previewer->identity));
  TRY(tuples_find(&child->rows, previewer->identity, &row));
  previewer->left_behind += row < 0 || child->notes.at[row].standing == ROW_LEFT_OUT;
  return SQLITE_OK;
}

/* Shows the rows that refer to owned ones through LINK and are not copied; even none, if ALWAYS. */
static int preview_left_behind(Previewer *previewer, TableLink *link, bool always) {
  RowJob *job = previewer->job;
  const Table *parent = link->parent;
  if (!parent) return SQLITE_OK;
  TRY(discover_table(job, link->child));
  TRY(discover_link_end(job, link));
  previewer->identity = arena_zeroed(&job->arena, link->child->identity.count, sizeof(Value));
  previewer->left_behind = 0;
  IndexList owners = {0};
  int rc = arena_status(&job->arena);
  for (int i = 0; i < parent->order.count && link->to.count > 0 && rc == SQLITE_OK; i++) {
    int row = parent->order.at[i];
    if (link->past_parents || parent->notes.at[row].standing == ROW_OWNED)
      rc = index_list_add(&owners, row);
  }
  if (rc == SQLITE_OK)
    rc = link_referrers_visit(job, link, &owners, true, count_left_behind, previewer);
  link_referrers_forget(link);
  index_list_clear(&owners);
  if (rc != SQLITE_OK || (!always && previewer->left_behind == 0)) return rc;
  return preview_link(previewer, link, "skip", previewer->left_behind);
}

static int preview_links_of(Previewer *previewer, const Table *table) {
  for (TableLink *link = table->links; link; link = link->sibling) {
    i64 inside = count_pointing_inside(link), outside = count_filled(table, &link->from) - inside;
    bool between_copies = link->parent && link->parent->copied;
    if (link->follows) TRY(preview_link(previewer, link, "copy", count_brought_by(table, link)));
    if (between_copies && !link->follows && !link->copies_parent) {
      TRY(preview_link(previewer, link, "remap", inside));
    }
    if (link->declared && (outside > 0 || !between_copies)) {
      TRY(preview_link(previewer, link, "keep", outside));
    }
    if (link->follows ? table->filter || table->within : ownership_leaves(previewer->job, link)) {
      TRY(preview_left_behind(previewer, link, false));
    }
  }
  return SQLITE_OK;
}

static bool is_named_like_a_link(const char *name) {
  return sqlite3_strglob("*_[Ii][Dd]", name) == 0 || sqlite3_strglob("*[a-z0-9]I[Dd]", name) == 0;
}

static int preview_table(Previewer *previewer, const Table *table) {
  RowJob *job = previewer->job;
  for (const TableLink *link = job->links; link; link = link->next) {
    if (!link->copies_parent || link->parent != table || !link->child->copied) continue;
    if (link->follows && link->child == table) continue; /* its rows are counted as followed */
    TRY(preview_step(previewer, table, label_of_link(job, link), "copy",
                     count_brought_by(table, link)));
  }
  TRY(preview_links_of(previewer, table));
  for (TableColumn *column = table->columns; column < table->columns + table->column_count;
       column++) {
    if (column->linked || (table->key.count == 1 && column->in_key)) continue;
    if (!is_named_like_a_link(column->name)) continue;
    TRY(preview_step(previewer, table, label_of_column(job, table, column), "unlinked",
                     count_filled(table, &(ColumnSet){1, &column})));
  }
  return SQLITE_OK;
}

int preview_rows(RowJob *job, const Value *key, RowStepVisitor *visitor, void *context) {
  Previewer previewer = {job, visitor, context};
  TRY(gather_rows(job, key));
  TRY(preview_step(&previewer, job->root, NULL, "copy", 1));
  for (const Table *table = job->root; table; table = table->next_copied)
    TRY(preview_table(&previewer, table));
  for (TableLink *link = job->links; link; link = link->next) {
    if (!link->child->copied && ownership_leaves(job, link))
      TRY(preview_left_behind(&previewer, link, true));
  }

  /* The ambiguous links are counted as they would be if all of them were followed. */
  bool ambiguous;
  gather_clear(job);
  TRY(ownership_widen(job, &ambiguous));
  if (!ambiguous) return SQLITE_OK;
  TRY(gather_rows(job, key));
  for (const Table *table = job->root; table; table = table->next_copied) {
    for (const TableLink *link = table->links; link; link = link->sibling) {
      if (link->ambiguous)
        TRY(preview_link(&previewer, link, "ambiguous", count_pointing_inside(link)));
    }
  }
  return SQLITE_OK;
}
