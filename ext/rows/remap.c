#include "rows/remap.h"

#include "rows/fresh.h"
#include "rows/labels.h"
#include "rows/rules.h"

/* The link that gives ROW's copy its COLUMN, or NULL. One whose target is written is best. */
static const TableLink *supplying_link(const Table *table, int row, const TableColumn *column) {
  const TableLink *best = NULL;
  for (const TableLink *link = table->links; link; link = link->sibling) {
    int target = link_target(link, row);
    int position = target < 0 ? -1 : column_position(&link->from, column);
    if (position < 0 || !link->to.at[position]->changes) continue;
    if (link->parent->notes.at[target].placed) return link;
    if (!best || best->parent == table) best = link;
  }
  return best;
}

/*
** The value that ROW's copy has, or will have, in COLUMN: a key that is itself a link leads on to
** the next row. Absent if only writing some row will tell.
*/
static int foresee_value(RowJob *job, Table *table, int row, TableColumn *column, Value *value) {
  enum { MOST_HOPS = 100 };
  *value = (Value){0};
  for (int hops = 0; hops < MOST_HOPS; hops++) {
    *value = *copied_value(table, row, column);
    if (value->type != VALUE_ABSENT || column->generated) return SQLITE_OK;
    if (column_is_given(job, table, row, column)) {
      if (rule_is_affix(column->rule) && !column_is_set(job, table, row, column)) return SQLITE_OK;
      TRY(fresh_value(job, table, row, column));
      *value = *made_value(table, row, column);
      return SQLITE_OK;
    }
    const TableLink *link = supplying_link(table, row, column);
    if (!link) {
      *value = *original_value(table, row, column);
      return SQLITE_OK;
    }
    column = link->to.at[column_position(&link->from, column)];
    row = link->targets[row];
    table = link->parent;
  }
  return SQLITE_OK;
}

/* A row may point at itself from the start, if its key is known before it is stored. */
static bool link_must_wait(const TableLink *link, int row) {
  int target = link_target(link, row);
  if (target < 0 || link->stand_in == STAND_IN_NONE) return false;
  if (link->parent == link->child && target == row) return link->child->read_back;
  return !link->parent->notes.at[target].placed;
}

static int put_stand_ins(RowJob *job, TableLink *link, int row) {
  Table *table = link->child;
  bool waiting = false;
  for (int i = 0; i < link->width; i++) {
    const TableColumn *column = link->from.at[i];
    if (!link->waits[i] || column_is_given(job, table, row, column)) continue;
    *made_value(table, row, column) =
        link->stand_in == STAND_IN_NULL ? value_null() : *original_value(table, row, column);
    waiting = true;
  }
  return waiting ? index_list_add(&link->to_repoint, row) : SQLITE_OK;
}

int remap_row(RowJob *job, Table *table, int row) {
  for (TableLink *link = table->links; link; link = link->sibling) {
    if (link_must_wait(link, row)) TRY(put_stand_ins(job, link, row));
  }
  for (TableColumn *column = table->columns; column < table->columns + table->column_count;
       column++) {
    if (column->slot < 0 || column->generated) continue;
    if (column_is_given(job, table, row, column)) {
      TRY(fresh_value(job, table, row, column));
      continue;
    }
    Value value;
    TRY(foresee_value(job, table, row, column, &value));
    if (value.type == VALUE_ABSENT) {
      return fail(job->connection,
                  "%s is in a cycle, and needs a key that is known only once its own row is stored;"
                  " give that key the rule \"uuid\" or \"next\" in \"columns\"",
                  label_of_column(job, table, column));
    }
    *made_value(table, row, column) = value;
  }
  table->notes.at[row].placed = true;
  return SQLITE_OK;
}

void remap_waiting(const RowJob *job, const TableLink *link, int row) {
  const Table *table = link->child;
  for (int i = 0; i < link->width; i++) {
    const TableColumn *from = link->from.at[i], *to = link->to.at[i];
    if (!link->waits[i] || column_is_given(job, table, row, from)) continue;
    *made_value(table, row, from) = to->changes ? *made_value(link->parent, link->targets[row], to)
                                                : *original_value(table, row, from);
  }
}
