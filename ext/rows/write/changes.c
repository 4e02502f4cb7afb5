#include "rows/write/changes.h"

#include "rows/rules/labels.h"
#include "rows/write/advice.h"
#include "rows/write/new_values.h"

/*
** Gives KEY a rule if the options gave it none. A key of several columns is left alone, since we
** cannot tell which of them to change.
** Returns false if KEY needs a rule and none suits it.
*/
static bool choose_key_rule(const WrittenTable *table, const WrittenColumns *key) {
  WrittenColumn *column = key->at[0];
  const IndexList *rows = rows_to_copy(table);
  if (key->count > 1 || column->rules->is_linked || column->rule != COLUMN_KEPT) return true;
  if (rows->count == 1 && column_is_set(table, rows->at[0], column)) return true;
  if (column->column->has_default) column->rule = COLUMN_DEFAULT;
  if (originals_have_type(table, column, SQLITE_INTEGER)) column->rule = COLUMN_NEXT;
  return column->rule != COLUMN_KEPT;
}

/* An application that makes its own keys does so in every table, so one error lists them all. */
static int choose_key_rules(RowWriter *writer) {
  Arena *texts = &writer->labels->arena;
  const WrittenTable *first = NULL;
  const char *rules = NULL;
  int lacking = 0;
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    if (rows_to_copy(table)->count == 0) continue;
    choose_key_rule(table, &table->identity);
    if (choose_key_rule(table, &table->key)) continue;
    const char *rule = advise_rule(writer, table, table->key.at[0]);
    rules = first ? arena_format(texts, "%s, %s", rules, rule) : rule;
    if (lacking++ == 0) first = table;
  }
  if (!first) return SQLITE_OK;
  const char *advice = lacking == 1 ? advise_options(writer, first, first->key.at[0])
                                    : arena_format(texts, "{\"columns\": {%s}}", rules);
  return fail(writer->connection,
              "cannot make a new %s, which is no integer and has no DEFAULT%s; give %s",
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

int changes_decide(RowWriter *writer) {
  TRY(choose_key_rules(writer));
  mark_changing_columns(writer);
  return SQLITE_OK;
}

/* Whether a UNIQUE index would refuse the copy while LINK's COLUMN holds the original's value. */
static bool original_would_collide(const WrittenLink *link, const WrittenColumn *column) {
  const WrittenTable *table = link->child;
  for (const UniqueIndex *unique = table->table->uniques; unique; unique = unique->next) {
    bool collides = column_position(&unique->columns, column->column) >= 0;
    for (int i = 0; i < unique->columns.count; i++) {
      const WrittenColumn *other = indexed_column(table, unique, i);
      if (other->changes && written_position(&link->from, other) < 0) collides = false;
    }
    if (collides) return true;
  }
  return false;
}

/* Whether COLUMN can be updated after its row is inserted, with no effect on any other key. */
static bool column_can_be_repointed(const WrittenColumn *column) {
  return !column_is_needed(column) && !column->column->generated &&
         column->rules->foreign_keys <= 1 && column->rule == COLUMN_KEPT;
}

static bool column_can_be_null_meanwhile(const WrittenColumn *column) {
  return column_can_be_repointed(column) && !column->column->not_null;
}

/*
** In a cycle, some copy is written before the one that it points at. Pointing it at the original
** meanwhile suits NOT NULL and CHECK. NULL suits UNIQUE, and triggers, which might touch the
** original.
*/
static StandIn best_stand_in(const RowWriter *writer, const WrittenLink *link, bool enforces_keys) {
  bool null_serves = false, original_serves = true, key_is_foreseen = true;
  for (int i = 0; i < link->from.count; i++) {
    const WrittenColumn *from = link->from.at[i], *to = link->to.at[i];
    null_serves |= column_can_be_null_meanwhile(from);
    if (from->changes)
      original_serves &= column_can_be_repointed(from) && !original_would_collide(link, from);
    if (to->changes)
      key_is_foreseen &= to->rule == COLUMN_NEXT && to->rules->set.type == VALUE_ABSENT;
  }
  if (key_is_foreseen && !writer->fires_triggers && !(link->link->foreign_key && enforces_keys))
    return STAND_IN_NEW_KEY;
  if (null_serves && (!original_serves || link->child->table->has_triggers)) return STAND_IN_NULL;
  return original_serves ? STAND_IN_ORIGINAL : STAND_IN_NONE;
}

static int choose_stand_in(RowWriter *writer, WrittenLink *link, bool enforces_keys) {
  link->stand_in = best_stand_in(writer, link, enforces_keys);
  if (link->stand_in == STAND_IN_NONE || link->stand_in == STAND_IN_NEW_KEY) return SQLITE_OK;
  link->takes_stand_in = arena_zeroed(&writer->arena, link->from.count, sizeof(bool));
  if (!link->takes_stand_in) return SQLITE_NOMEM;
  for (int i = 0; i < link->from.count; i++) {
    WrittenColumn *from = link->from.at[i];
    link->takes_stand_in[i] =
        link->stand_in == STAND_IN_NULL ? column_can_be_null_meanwhile(from) : from->changes;
    from->changes |= link->takes_stand_in[i];
  }
  return SQLITE_OK;
}

/* Whether the table may store something other than the value that we work out for COLUMN. */
static bool stored_value_may_differ(const WrittenTable *table, const WrittenColumn *column) {
  if (column->rule == COLUMN_NEXT) return column->column->affinity == PREFERS_REAL;
  if (column->rule != COLUMN_KEPT) return column->rule != COLUMN_UUID;
  for (const WrittenLink *link = table->links; link; link = link->sibling) {
    const WrittenColumn *source = link_source_of(link, column);
    if (source && source->column->affinity != column->column->affinity) return true;
  }
  return column->column->generated;
}

static int make_room_for_new_values(RowWriter *writer, WrittenTable *table) {
  for (WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (column->changes) column->slot = table->slot_count++;
    table->is_read_back |= column_is_needed(column) && stored_value_may_differ(table, column);
  }
  i64 count = (i64)table->originals->rows.count * table->slot_count;
  table->new_values = arena_zeroed(&writer->arena, count, sizeof(Value));
  return arena_status(&writer->arena);
}

int changes_prepare(RowWriter *writer) {
  int enforces_keys = 0;
  TRY(sqlite3_db_config(writer->connection->db, SQLITE_DBCONFIG_ENABLE_FKEY, -1, &enforces_keys));
  for (WrittenLink *link = writer->links; link < writer->links_end; link++) {
    if (link->to.count > 0) TRY(choose_stand_in(writer, link, enforces_keys));
  }
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++)
    TRY(make_room_for_new_values(writer, table));
  return SQLITE_OK;
}
