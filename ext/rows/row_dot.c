/*
** An arrow is a key, and points as the key does: from the referring table to the one it refers to.
*/
#include "rows/row_dot.h"

#include "base/dot_text.h"
#include "base/index_list.h"
#include "rows/rules/embedding.h"
#include "rows/rules/ownership.h"
#include "rows/select/link_counts.h"

#define DOT_ALARM_INK "#b91c1c"
#define DOT_INKED(color) "color=\"" color "\", fontcolor=\"" color "\""

/* What becomes of a key, as a word in its arrow's label and as that arrow's attributes. */
typedef struct ArrowStyle {
  const char *word, *attributes;
} ArrowStyle;

static const ArrowStyle arrow_followed = {"follow", "penwidth=1.8, weight=4"},
                        arrow_followed_in_vain = {"follow", DOT_INKED(DOT_FAINT)},
                        arrow_of_part = {"part", "penwidth=1.8, arrowhead=diamond"},
                        arrow_of_parent = {"parent", "arrowhead=odiamond"},
                        arrow_remapped = {"remap", "weight=0, " DOT_INKED(DOT_FAINT)},
                        arrow_kept = {"keep", "style=dotted, weight=0, " DOT_INKED(DOT_SHARED_INK)},
                        arrow_skipped = {"skip", "style=dashed, " DOT_INKED(DOT_FAINT)},
                        arrow_ambiguous = {"ambiguous", "style=dashed, " DOT_INKED(DOT_ALARM_INK)};

typedef struct RowDrawing {
  RowJob job;
  sqlite3_str *dot;
  IndexList tables; /* the Table.number of each that has been drawn */
  IndexList ends;   /* that of the child and then of the parent, for each arrow */
} RowDrawing;

static bool table_is_drawn(const RowDrawing *drawing, const Table *table) {
  for (int i = 0; i < drawing->tables.count; i++) {
    if (drawing->tables.at[i] == table->number) return true;
  }
  return false;
}

/* COUNT is -1 for a table whose rows are not taken. */
static int draw_table(RowDrawing *drawing, const Table *table, i64 count, const char *attributes) {
  if (table_is_drawn(drawing, table)) return SQLITE_OK;
  sqlite3_str_appendf(drawing->dot, "  t%d [%s, label=<<b>", table->number, attributes);
  dot_write_name(drawing->dot, value_text(table->name));
  sqlite3_str_appendall(drawing->dot, "</b>");
  if (count >= 0)
    sqlite3_str_appendf(drawing->dot, "<br/>%,lld row%s", count, count == 1 ? "" : "s");
  sqlite3_str_appendall(drawing->dot, ">]\n");
  return index_list_add(&drawing->tables, table->number);
}

static int draw_key(RowDrawing *drawing, const TableLink *link, const ArrowStyle *style,
                    i64 count) {
  sqlite3_str *dot = drawing->dot;
  int child = link->child->table->number, parent = link->parent->table->number;
  TRY(index_list_add(&drawing->ends, child));
  TRY(index_list_add(&drawing->ends, parent));
  /* Whichever way a key points, the table that brings in the other stands to the left of it. */
  bool is_upward = style == &arrow_of_part || style == &arrow_of_parent || style == &arrow_kept;
  sqlite3_str_appendf(dot, "  t%d -> t%d [%s%s, label=< ", is_upward ? child : parent,
                      is_upward ? parent : child, is_upward ? "" : "dir=back, ", style->attributes);
  for (int i = 0; i < link->width; i++) {
    if (i > 0) sqlite3_str_appendall(dot, ", ");
    dot_write_name(dot, value_text(link->from_names[i]));
  }
  if (link->embedding) {
    sqlite3_str_appendchar(dot, 1, ' ');
    dot_write_name(dot, value_text(embedding_text(link->embedding)));
  }
  sqlite3_str_appendf(dot, " <br/> %s %,lld >]\n", style->word, count);
  return SQLITE_OK;
}

static bool link_has_rows(const RowSelection *selection, const TableLink *link) {
  return link->child->is_read && selected_table(selection, link->child)->order.count > 0;
}

/* Draws LINK for the rows of its child that are taken. */
static int draw_key_of_taken(RowDrawing *drawing, const TableLink *link) {
  RowSelection *selection = &drawing->job.selection;
  i64 inside = link->child->is_read ? count_pointing_inside(selection, link) : 0, holding = 0;
  if (link->is_followed)
    return draw_key(drawing, link, inside ? &arrow_followed : &arrow_followed_in_vain, inside);
  if (link->takes_parent && link->child->is_taken)
    return draw_key(drawing, link, link->takes_part ? &arrow_of_part : &arrow_of_parent, inside);
  if (!link_has_rows(selection, link)) return SQLITE_OK;
  if (inside > 0) {
    return draw_key(drawing, link, link->parent->is_taken ? &arrow_remapped : &arrow_of_parent,
                    inside);
  }
  if (drawing->job.rules.is_removal) return SQLITE_OK;
  TRY(count_holding_key(selection, link, &holding));
  return holding > 0 ? draw_key(drawing, link, &arrow_kept, holding) : SQLITE_OK;
}

/* Draws LINK for the rows that refer to taken ones through it, and are left behind. */
static int draw_key_of_left(RowDrawing *drawing, TableLink *link) {
  RowRules *rules = &drawing->job.rules;
  i64 count = 0;
  if (link->takes_parent || !link_may_leave_rows(rules, link)) return SQLITE_OK;
  TRY(count_left_behind(&drawing->job.selection, rules, link, &count));
  bool is_news = count > 0 || !link->child->is_taken;
  return is_news ? draw_key(drawing, link, &arrow_skipped, count) : SQLITE_OK;
}

static int draw_certain_keys(RowDrawing *drawing) {
  RowJob *job = &drawing->job;
  TRY(row_job_select(job, READ_LINKS));
  for (const TableRules *table = job->rules.root; table; table = table->next_read) {
    int count = selected_table(&job->selection, table)->order.count;
    const char *attributes = table->has_roots  ? "fillcolor=\"" DOT_OWNED "\", penwidth=2.2"
                             : count == 0      ? "fillcolor=white, " DOT_INKED(DOT_FAINT)
                             : table->is_taken ? "fillcolor=\"" DOT_OWNED "\""
                                               : "fillcolor=\"" DOT_SHARED "\"";
    if (table->is_taken || count > 0) TRY(draw_table(drawing, table->table, count, attributes));
  }
  for (TableLink *link = job->rules.links; link; link = link->next) {
    if (!link->parent) continue;
    TRY(draw_key_of_taken(drawing, link));
    TRY(draw_key_of_left(drawing, link));
  }
  return SQLITE_OK;
}

/* Counts the rows behind the ambiguous keys in a second selection, which follows all of them. */
static int draw_ambiguous_keys(RowDrawing *drawing) {
  static const char *const undecided = "style=\"rounded,dashed\", " DOT_INKED(DOT_ALARM_INK);
  RowJob *job = &drawing->job;
  const TableRules *last_certain = job->rules.root;
  while (last_certain->next_taken)
    last_certain = last_certain->next_taken;
  bool any_ambiguous;
  selection_clear(&job->selection);
  TRY(ownership_widen(&job->rules, &any_ambiguous));
  if (!any_ambiguous) return SQLITE_OK;
  TRY(row_job_select(job, READ_LINKS));
  for (const TableRules *table = last_certain->next_taken; table; table = table->next_taken) {
    TRY(draw_table(drawing, table->table, selected_table(&job->selection, table)->order.count,
                   undecided));
    for (const TableLink *link = table->links; link; link = link->sibling) {
      if (link->is_followed && !link->is_ambiguous)
        TRY(draw_key(drawing, link, &arrow_followed, count_pointing_inside(&job->selection, link)));
    }
  }
  for (const TableLink *link = job->rules.links; link; link = link->next) {
    if (link->is_ambiguous)
      TRY(draw_key(drawing, link, &arrow_ambiguous, count_pointing_inside(&job->selection, link)));
  }
  return SQLITE_OK;
}

/* Draws the tables that only arrows have mentioned so far. */
static int draw_tables_not_taken(RowDrawing *drawing) {
  static const char *const styles[] = {"style=\"rounded,dashed\", " DOT_INKED(DOT_FAINT),
                                       "fillcolor=\"" DOT_SHARED "\""};
  const Table *tables = drawing->job.rules.schema->tables;
  for (int i = 0; i < drawing->ends.count; i++)
    TRY(draw_table(drawing, &tables[drawing->ends.at[i]], -1, styles[i % 2]));
  return SQLITE_OK;
}

static int draw_job(RowDrawing *drawing) {
  TRY(row_job_decide(&drawing->job));
  sqlite3_str_appendall(
      drawing->dot,
      "digraph copyext {\n"
      "  graph [rankdir=LR, nodesep=0.25, ranksep=0.3, pad=0.15]\n"
      "  node [" DOT_FONT ", fontsize=12, shape=box, style=\"rounded,filled\", " DOT_INKED(
          DOT_INK) "]\n"
                   "  edge [" DOT_FONT ", fontsize=10, arrowsize=0.7, " DOT_INKED(DOT_INK) "]\n");
  if (drawing->job.rules.root) {
    TRY(draw_certain_keys(drawing));
    TRY(draw_ambiguous_keys(drawing));
    TRY(draw_tables_not_taken(drawing));
  }
  sqlite3_str_appendchar(drawing->dot, 1, '}');
  return SQLITE_OK;
}

int row_dot(const RowRequest *request, Value *text) {
  RowDrawing drawing = {.dot = sqlite3_str_new(request->schemas->connection->db)};
  int rc = row_job_start(&drawing.job, request);
  if (rc == SQLITE_OK) rc = draw_job(&drawing);
  int finished = value_from_str(drawing.dot, text);
  index_list_clear(&drawing.tables);
  index_list_clear(&drawing.ends);
  return row_job_end(&drawing.job, rc == SQLITE_OK ? finished : rc);
}
