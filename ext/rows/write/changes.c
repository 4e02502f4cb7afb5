#include "rows/write/changes.h"

#include "rows/rules/labels.h"
#include "rows/write/advice.h"
#include "rows/write/match.h"
#include "rows/write/matched_parts.h"
#include "rows/write/new_values.h"

/* A key of several columns is left alone, since we cannot tell which of them to change. */
static bool key_needs_rule(const WrittenTable *table, const WrittenColumns *key) {
  const WrittenColumn *column = key->at[0];
  const IndexList *rows = rows_to_copy(table);
  if (key->count > 1 || column->is_inherited || column->rule != COLUMN_KEPT) return false;
  return rows->count > 1 || (rows->count == 1 && !column_is_set(table, rows->at[0], column));
}

static void choose_key_rule(const WrittenTable *table, const WrittenColumns *key) {
  WrittenColumn *column = key->at[0];
  if (!key_needs_rule(table, key)) return;
  if (column->column->has_default) column->rule = COLUMN_DEFAULT;
  if (column_is_rowid(table->table, column->column) ||
      originals_have_type(table, column, SQLITE_INTEGER))
    column->rule = COLUMN_NEXT;
}

/* Under "keys": "same", a rowid that is no declared key is kept only where it cannot collide. */
static int renumber_hidden_rowid(RowWriter *writer, const WrittenTable *table) {
  const RowSchema *schema = writer->database->schema;
  const WrittenColumn *rowid = table->identity.at[0];
  if (!column_is_hidden(table->table, rowid->column)) return SQLITE_OK;
  Ints has_rows;
  TRY(statement_run(schema->statements,
                    SQL("SELECT 1 FROM \"%w\".\"%w\" LIMIT 1", schema->name, table->table->name),
                    NULL, &has_rows));
  if (has_rows.at[0]) choose_key_rule(table, &table->identity);
  return SQLITE_OK;
}

static int choose_key_rules(RowWriter *writer) {
  const RowRules *rules = writer->rules;
  if (rules->keeps_keys && !rules->leaves_database)
    return fail(writer->connection, "\"keys\": \"same\" needs another database in \"into\"");
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    if (rules->keeps_keys) {
      TRY(renumber_hidden_rowid(writer, table));
    } else {
      choose_key_rule(table, &table->identity);
      choose_key_rule(table, &table->key);
    }
  }
  return SQLITE_OK;
}

/* An application that makes its own keys does so in every table, so one error lists them all. */
int changes_refuse_unmade_keys(RowWriter *writer) {
  Arena *texts = &writer->labels->arena;
  const WrittenTable *first = NULL;
  const char *rules = NULL;
  int lacking = 0;
  if (writer->rules->leaves_database) return SQLITE_OK; /* where the original's key will do */
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    if (!key_needs_rule(table, &table->key)) continue;
    const char *rule = advise_for_column(writer, table, table->key.at[0]).rule;
    rules = first ? arena_format(texts, "%s, %s", rules, rule) : rule;
    if (lacking++ == 0) first = table;
  }
  if (!first) return SQLITE_OK;
  const char *advice = lacking == 1 ? advise_for_column(writer, first, first->key.at[0]).advice
                                    : arena_format(texts, "give {\"columns\": {%s}}", rules);
  return fail(writer->connection,
              "cannot make a new %s, which is no integer and has no DEFAULT%s; %s",
              written_label(writer, first, first->key.at[0]),
              lacking > 1 ? ", nor other such keys" : "", advice);
}

/* A column changes if the options say so, or if it refers to one that changes. */
static void mark_changing_columns(RowWriter *writer) {
  for (const WrittenLink *link = writer->links; link < writer->links_end; link++) {
    for (int i = 0; i < link->to.count; i++)
      link->to.at[i]->is_referenced = true;
  }
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    for (WrittenColumn *column = table->columns; column < table->columns_end; column++) {
      column->changes = column->rule != COLUMN_KEPT || column->rules->set.type != VALUE_ABSENT ||
                        (table->has_counterparts && column_is_needed(column)) ||
                        (column->column->generated && column->is_referenced);
    }
  }
  for (bool marked_more = true; marked_more;) {
    marked_more = false;
    for (const WrittenLink *link = writer->links; link < writer->links_end; link++) {
      for (int i = 0; i < link->to.count; i++) {
        WrittenColumn *from = link->from.at[i];
        if (from->changes || from->column->generated || !link->to.at[i]->changes) continue;
        from->changes = marked_more = true;
      }
    }
  }
}

static int list_column_sources(RowWriter *writer, WrittenLink *link) {
  for (int i = 0; i < link->to.count; i++) {
    if (!link->to.at[i]->changes) continue;
    WrittenColumn *from = link->from.at[i];
    ColumnSource **end = link->link->embedding ? &from->embedded_sources : &from->sources;
    while (*end)
      end = &(*end)->next;
    *end = arena_zeroed(&writer->arena, 1, sizeof **end);
    if (!*end) return SQLITE_NOMEM;
    **end = (ColumnSource){NULL, link, link->to.at[i]};
  }
  return SQLITE_OK;
}

/* Whether the table may store something other than the value that we work out for COLUMN. */
static bool stored_value_may_differ(const WrittenColumn *column) {
  if (column->rule == COLUMN_NEXT) return column->column->affinity == PREFERS_REAL;
  if (column->rule != COLUMN_KEPT)
    return column->rule != COLUMN_UUID && column->rule != COLUMN_RANDOM;
  for (const ColumnSource *source = column->sources; source; source = source->next) {
    if (source->column->column->affinity != column->column->affinity) return true;
  }
  return column->column->generated;
}

int changes_decide(RowWriter *writer) {
  TRY(choose_key_rules(writer));
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    table->has_counterparts = table->match_keys || table->originals->rules->map.count > 0;
  }
  matched_parts_mark_tables(writer);
  mark_changing_columns(writer);
  for (WrittenLink *link = writer->links; link < writer->links_end; link++)
    TRY(list_column_sources(writer, link));
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
      table->is_read_back |= column_is_needed(column) && stored_value_may_differ(column);
      table->has_affix |= column_has_affix(column);
    }
  }
  return SQLITE_OK;
}

/* A value is worked out only once, so it is stored if it is used before its row's turn. */
static bool column_is_stored(const WrittenTable *table, const WrittenColumn *column) {
  if (column_is_needed(column) || column->rules->scope.count > 0) return true;
  if (column->rule == COLUMN_KEPT) return false;
  for (const WrittenColumn *other = table->columns; other < table->columns_end; other++) {
    const ColumnSet *scope = &other->rules->scope;
    for (int i = 0; i < scope->count; i++) {
      if (written_column(table, scope->at[i]) == column) return true;
    }
  }
  return column->rule == COLUMN_SQL && match_uses_column(table, column);
}

static int make_room_for_stored_values(WrittenTable *table) {
  for (WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (column->changes && column_is_stored(table, column)) column->slot = table->stored.width++;
  }
  return table->stored.width > 0 ? tuples_fill(&table->stored, table->originals->rows.count)
                                 : SQLITE_OK;
}

int changes_prepare(RowWriter *writer) {
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++)
    TRY(make_room_for_stored_values(table));
  return SQLITE_OK;
}
