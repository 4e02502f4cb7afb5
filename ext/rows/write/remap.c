#include "rows/write/remap.h"

#include "rows/write/embedded.h"
#include "rows/write/new_values.h"

/* Of several, one whose target is there is best, and then one to another table. */
const ColumnSource *remap_source(const WrittenTable *table, int row, const WrittenColumn *column) {
  const ColumnSource *best = NULL;
  for (const ColumnSource *source = column->sources; source; source = source->next) {
    int target = link_target(source->link, row);
    if (target < 0) continue;
    if (row_is_there(source->link->parent, target)) return source;
    if (!best || best->link->parent == table) best = source;
  }
  return best;
}

bool column_is_masked(const WrittenColumn *column) {
  for (int depth = 0; depth < MOST_LINKS_IN_A_CHAIN; depth++) {
    if (column->rule != COLUMN_KEPT || !column->sources) break;
    column = column->sources->column;
  }
  return column->rule == COLUMN_RANDOM;
}

/*
** "random" on both ends of a link must keep them together. The rule alone would not, if the two are
** spelt differently, as 'ab' and 'AB' or 7 and '7', or if the parent has a counterpart.
*/
static int take_mask_of_parent(RowWriter *writer, const WrittenTable *table, int row,
                               const WrittenColumn *column, int depth, Value *value) {
  if (column->rule != COLUMN_RANDOM || column_is_set(table, row, column)) return SQLITE_OK;
  const ColumnSource *source = remap_source(table, row, column);
  if (!source || !column_is_masked(source->column)) return SQLITE_OK;
  return remap_foresee(writer, source->link->parent, link_target(source->link, row), source->column,
                       depth + 1, value);
}

/* If the column that COLUMN refers to is itself in a link, the search goes on to the next row. */
static int work_out_value(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column,
                          const Value *original, int depth, Value *value) {
  *value = column->changes ? stored_value(table, row, column) : *original;
  if (value->type != VALUE_ABSENT || column->column->generated) return SQLITE_OK;
  if (column_is_given(table, row, column)) {
    /* A prefix or a suffix may yet get a counter. */
    if (depth > 0 && column_has_affix(column) && !column_is_set(table, row, column))
      return SQLITE_OK;
    TRY(take_mask_of_parent(writer, table, row, column, depth, value));
    return value->type == VALUE_ABSENT ? new_value_make(writer, table, row, column, original, value)
                                       : store_value(table, row, column, value);
  }
  const ColumnSource *source = remap_source(table, row, column);
  if (source) {
    TRY(remap_foresee(writer, source->link->parent, link_target(source->link, row), source->column,
                      depth + 1, value));
  } else if (column->embedded_sources) {
    TRY(embedded_remap(writer, table, row, column, original, depth, value));
  } else {
    *value = *original;
  }
  return store_value(table, row, column, value);
}

int remap_value(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column,
                Value original, Value *value) {
  return work_out_value(writer, table, row, column, &original, 0, value);
}

int remap_foresee(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column, int depth,
                  Value *value) {
  assert(depth > 0 && column_is_needed(column));
  uint8_t *state = &table->states[row];
  *value = (Value){0};
  if (*state == ROW_UNDECIDED || *state == ROW_DROPPED || depth >= MOST_LINKS_IN_A_CHAIN)
    return SQLITE_OK;
  *value = stored_value(table, row, column);
  if (value->type == VALUE_ABSENT) {
    Value original = held_original(table, row, column);
    TRY(work_out_value(writer, table, row, column, &original, depth, value));
  }
  if (value->type != VALUE_ABSENT && *state < ROW_DROPPED) *state = ROW_WAITS;
  return SQLITE_OK;
}

/* A row may point at itself from the start, if its key is known before it is stored. */
static bool link_needs_stand_in(const WrittenLink *link, int row) {
  if (!link->takes_stand_in || link->link->embedding) return false;
  int target = link_target(link, row);
  if (target < 0) return false;
  if (link->parent == link->child && target == row) return link->child->is_read_back;
  return !row_is_there(link->parent, target);
}

static int put_stand_ins(const RowWriter *writer, WrittenLink *link, int row) {
  const WrittenTable *table = link->child;
  bool any = false;
  for (int i = 0; i < link->from.count; i++) {
    const WrittenColumn *column = link->from.at[i];
    if (!link->takes_stand_in[i] || column_is_given(table, row, column)) continue;
    table->copy[column->column->number] =
        link->stand_in == STAND_IN_NULL ? value_null() : original_in(&writer->original, column);
    any = true;
  }
  return any ? index_list_add(&link->to_repoint, row) : SQLITE_OK;
}

static int remap_column(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column) {
  Value *value = &table->copy[column->column->number];
  TRY(remap_value(writer, table, row, column, original_in(&writer->original, column), value));
  if (value->type != VALUE_ABSENT || column->rule == COLUMN_DEFAULT) return SQLITE_OK;
  WrittenLink *embedded = column->embedded_sources ? column->embedded_sources->link : NULL;
  for (const ColumnSource *source = column->embedded_sources; source; source = source->next) {
    if (source->link->takes_stand_in) embedded = source->link;
  }
  if (embedded && embedded->takes_stand_in) return put_stand_ins(writer, embedded, row);
  return fail(writer->connection,
              "%s is in a cycle, and needs a key that is known only once its own row is stored,"
              " or that is more than %d links away; give that key a rule in \"columns\", such as"
              " \"uuid\", \"next\" or a value",
              written_label(writer, table, column), MOST_LINKS_IN_A_CHAIN);
}

int remap_row(RowWriter *writer, WrittenTable *table, int row) {
  assert(table->states[row] == ROW_WAITS);
  Value *value = table->copy;
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++)
    *value++ = column->changes ? (Value){0} : original_in(&writer->original, column);
  for (WrittenLink *link = table->links; link; link = link->sibling) {
    if (link_needs_stand_in(link, row)) TRY(put_stand_ins(writer, link, row));
  }
  value = table->copy;
  for (WrittenColumn *column = table->columns; column < table->columns_end; column++, value++) {
    if (value->type == VALUE_ABSENT && !column->column->generated)
      TRY(remap_column(writer, table, row, column));
  }
  table->states[row] = ROW_PLACED;
  return SQLITE_OK;
}
