#include "rows/write/remap.h"

#include "rows/write/new_values.h"

/*
** The link through which ROW's copy gets a new value in COLUMN, or NULL. Of several, one whose
** target is placed is best, and then one to another table.
*/
static const WrittenLink *supplying_link(const WrittenTable *table, int row,
                                         const WrittenColumn *column) {
  const WrittenLink *best = NULL;
  for (const WrittenLink *link = table->links; link; link = link->sibling) {
    int target = link->targets[row];
    if (target < 0 || !link_source_of(link, column)) continue;
    if (link->parent->is_placed[target]) return link;
    if (!best || best->parent == table) best = link;
  }
  return best;
}

/*
** The value that ROW's copy has, or will have, in COLUMN. If the column that it refers to is itself
** in a link, the search goes on to the next row. Absent if only inserting some row will tell.
*/
static int foresee_value(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column,
                         Value *value) {
  enum { MOST_LINKS_IN_A_CHAIN = 100 };
  for (int links = 0; links < MOST_LINKS_IN_A_CHAIN; links++) {
    *value = *copied_value(table, row, column);
    if (value->type != VALUE_ABSENT || column->column->generated) return SQLITE_OK;
    if (column_is_given(table, row, column)) {
      /* A prefix or a suffix may yet get a counter. */
      if (column_has_affix(column) && !column_is_set(table, row, column)) return SQLITE_OK;
      TRY(new_value_make(writer, table, row, column));
      *value = *new_value(table, row, column);
      return SQLITE_OK;
    }
    const WrittenLink *link = supplying_link(table, row, column);
    if (!link) {
      *value = *original_value(table, row, column);
      return SQLITE_OK;
    }
    column = link_source_of(link, column);
    row = link->targets[row];
    table = link->parent;
  }
  return SQLITE_OK;
}

/* A row may point at itself from the start, if its key is known before it is stored. */
static bool link_needs_stand_in(const WrittenLink *link, int row) {
  int target = link->targets[row];
  if (target < 0 || !link->takes_stand_in) return false;
  if (link->parent == link->child && target == row) return link->child->is_read_back;
  return !link->parent->is_placed[target];
}

static int put_stand_ins(WrittenLink *link, int row) {
  const WrittenTable *table = link->child;
  bool any = false;
  for (int i = 0; i < link->from.count; i++) {
    const WrittenColumn *column = link->from.at[i];
    if (!link->takes_stand_in[i] || column_is_given(table, row, column)) continue;
    *new_value(table, row, column) =
        link->stand_in == STAND_IN_NULL ? value_null() : *original_value(table, row, column);
    any = true;
  }
  return any ? index_list_add(&link->to_repoint, row) : SQLITE_OK;
}

int remap_row(RowWriter *writer, WrittenTable *table, int row) {
  assert(!table->is_placed[row]);
  for (WrittenLink *link = table->links; link; link = link->sibling) {
    if (link_needs_stand_in(link, row)) TRY(put_stand_ins(link, row));
  }
  for (WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (!column->changes || column->column->generated) continue;
    if (column_is_given(table, row, column)) {
      TRY(new_value_make(writer, table, row, column));
      continue;
    }
    Value value;
    TRY(foresee_value(writer, table, row, column, &value));
    if (value.type == VALUE_ABSENT) {
      return fail(writer->connection,
                  "%s is in a cycle, and needs a key that is known only once its own row is stored;"
                  " give that key the rule \"uuid\" or \"next\" in \"columns\"",
                  written_label(writer, table, column));
    }
    *new_value(table, row, column) = value;
  }
  table->is_placed[row] = true;
  return SQLITE_OK;
}
