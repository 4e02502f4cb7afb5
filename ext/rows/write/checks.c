#include "rows/write/checks.h"

#include "rows/rules/labels.h"
#include "rows/write/advice.h"
#include "rows/write/remap.h"

/*
** LINK and OTHER may share a column, as (tenant, a) and (tenant, b) do. If pointing OTHER at a copy
** changes that column, LINK no longer finds its row, unless that row is copied too.
*/
static int check_shared_columns(RowWriter *writer, const WrittenLink *link,
                                const WrittenLink *other) {
  const WrittenTable *table = link->child;
  bool is_changed_by_other = false;
  for (int i = 0; i < link->from.count; i++)
    is_changed_by_other |= link_source_of(other, link->from.at[i]) != NULL;
  for (int i = 0; is_changed_by_other && i < rows_to_copy(table)->count; i++) {
    int row = rows_to_copy(table)->at[i];
    bool breaks = link_target(link, row) == TARGET_OUTSIDE && link_target(other, row) >= 0;
    for (int j = 0; breaks && j < link->from.count; j++)
      breaks = !column_is_given(table, row, link->from.at[j]);
    if (!breaks) continue;
    return fail(writer->connection,
                "%s points at a row of %s that is not copied, yet shares a column with %s, which"
                " must point at a copy; give {\"parents\": [%s]}",
                label_of_link(writer->labels, link->link), link->link->parent->table->name,
                label_of_link(writer->labels, other->link), advise_link(writer, link));
  }
  return SQLITE_OK;
}

/* LINK may include its own row's key. Once that is new, it can find only a row that is copied. */
static int check_own_key_in_link(RowWriter *writer, const WrittenLink *link) {
  const WrittenTable *table = link->child;
  const WrittenColumn *key = table->key.at[0];
  if (key->is_inherited || written_position(&link->from, key) < 0) return SQLITE_OK;
  for (int i = 0; i < rows_to_copy(table)->count; i++) {
    int row = rows_to_copy(table)->at[i];
    bool breaks = link_target(link, row) == TARGET_OUTSIDE && column_is_given(table, row, key);
    for (int j = 0; breaks && j < link->from.count; j++)
      breaks = link->from.at[j] == key || !column_is_given(table, row, link->from.at[j]);
    if (!breaks) continue;
    return fail(writer->connection,
                "%s points at a row of %s that is not copied, yet includes %s, which will be new;"
                " give {\"parents\": [%s]}",
                label_of_link(writer->labels, link->link), link->link->parent->table->name,
                written_label(writer, table, key), advise_link(writer, link));
  }
  return SQLITE_OK;
}

static int check_generated_columns(RowWriter *writer, const WrittenLink *link) {
  if (!link->link->is_followed || rows_to_copy(link->child)->count == 0) return SQLITE_OK;
  for (int i = 0; i < link->to.count; i++) {
    const WrittenColumn *from = link->from.at[i], *to = link->to.at[i];
    if (!from->column->generated || !link_source_of(link, from) || to->column->generated) continue;
    return fail(writer->connection,
                "%s is generated, so it cannot be pointed at a copy; give {\"skip\": [%s]}",
                written_label(writer, link->child, from), advise_link(writer, link));
  }
  return SQLITE_OK;
}

static bool link_points_at_some_copy(const WrittenLink *link) {
  for (int i = 0; i < rows_to_copy(link->child)->count; i++) {
    if (link_target(link, rows_to_copy(link->child)->at[i]) >= 0) return true;
  }
  return false;
}

/* A mask on the referring end alone would point at nothing, and leave the other end to be read. */
static int check_masks_agree(RowWriter *writer, const WrittenLink *link) {
  for (int i = 0; i < link->to.count && !link->link->embedding; i++) {
    const WrittenColumn *from = link->from.at[i], *to = link->to.at[i];
    if (from->rule != COLUMN_RANDOM || column_is_masked(to)) continue;
    if (!from->is_inherited || !link_points_at_some_copy(link)) continue;
    const char *label = written_label(writer, link->parent, to);
    return fail(
        writer->connection,
        "\"random\" would keep %s from pointing at its row; give the rule to the key that it"
        " points at: {\"columns\": {%s: \"random\"}}",
        written_label(writer, link->child, from), label_as_json(writer->labels, label));
  }
  return SQLITE_OK;
}

int check_links_can_be_remapped(RowWriter *writer) {
  for (const WrittenLink *link = writer->links; link < writer->links_end; link++) {
    TRY(check_masks_agree(writer, link));
    TRY(check_generated_columns(writer, link));
    if (!link->link->foreign_key) continue;
    TRY(check_own_key_in_link(writer, link));
    for (const WrittenLink *other = link->child->links; other; other = other->sibling) {
      if (other != link && !other->link->embedding) TRY(check_shared_columns(writer, link, other));
    }
  }
  return SQLITE_OK;
}

/*
** Whether the options put NULL in COLUMN of ROW's copy. A rowid turns NULL into a new integer. That
** is a good key, unless the rowid is also a foreign key: it would then point at an unrelated row.
*/
static bool column_becomes_null(const WrittenTable *table, int row, const WrittenColumn *column) {
  bool is_rowid = column_is_rowid(table->table, column->column);
  if (is_rowid && !column->is_inherited) return false;
  if (column_is_set(table, row, column)) return value_is_null(&column->rules->set);
  if (column->rule == COLUMN_DEFAULT && (is_rowid || !column->column->has_default)) return true;
  if (column->rule == COLUMN_VALUE) return value_is_null(&column->rules->argument);
  return (column->rule == COLUMN_DEFAULT || column->rule == COLUMN_SQL) &&
         stored_value(table, row, column).type == SQLITE_NULL;
}

/* False if there is no need to ask that of each row. */
static bool key_may_become_null(const WrittenColumns *key) {
  for (int i = 0; i < key->count; i++) {
    ColumnRule rule = key->at[i]->rule;
    if (rule == COLUMN_DEFAULT || rule == COLUMN_VALUE || rule == COLUMN_SQL) return true;
    if (key->at[i]->rules->set.type == SQLITE_NULL) return true;
  }
  return false;
}

/* SQLite lets most keys be NULL, but nothing could then find the copy, or refer to it. */
static int check_key_is_not_null(RowWriter *writer, const WrittenTable *table, int row,
                                 const WrittenColumns *key) {
  for (int i = 0; table->states[row] != ROW_HAS_COUNTERPART && i < key->count; i++) {
    const WrittenColumn *column = key->at[i];
    if (!column_becomes_null(table, row, column)) continue;
    return fail(writer->connection, "%s is a key of the copy, and would be NULL; %s",
                written_label(writer, table, column),
                advise_for_column(writer, table, column).advice);
  }
  return SQLITE_OK;
}

static int check_targets_are_not_null(RowWriter *writer, const WrittenLink *link) {
  const IndexList *targets = &link->selected->targets;
  for (int edge = 0; edge < targets->count; edge++) {
    int row = row_of_edge(link->selected, edge);
    if (targets->at[edge] < 0 || !role_is_copied(link->child->originals->rows.at[row].role))
      continue;
    if (column_is_given(link->child, row, link->from.at[0])) continue;
    TRY(check_key_is_not_null(writer, link->parent, targets->at[edge], &link->to));
  }
  return SQLITE_OK;
}

int check_no_key_is_null(RowWriter *writer) {
  for (const WrittenLink *link = writer->links; link < writer->links_end; link++) {
    if (key_may_become_null(&link->to)) TRY(check_targets_are_not_null(writer, link));
  }
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    if (!key_may_become_null(&table->key)) continue;
    for (int i = 0; i < rows_to_copy(table)->count; i++)
      TRY(check_key_is_not_null(writer, table, rows_to_copy(table)->at[i], &table->key));
  }
  return SQLITE_OK;
}

int check_no_row_is_excluded(RowWriter *writer) {
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    for (int i = 0; writer->rules->leaves_database && i < rows_to_copy(table)->count; i++) {
      int row = rows_to_copy(table)->at[i];
      if (table->originals->rows.at[row].is_excluded)
        return selection_refuse_excluded(writer->selection, table->originals, row);
    }
  }
  return SQLITE_OK;
}
