#include "rows/write/match.h"

#include "rows/rules/labels.h"
#include "rows/write/counterparts.h"
#include "rows/write/expressions.h"
#include "rows/write/matched_parts.h"
#include "rows/write/new_values.h"
#include "rows/write/remap.h"
#include "rows/write/unneeded.h"

/* Some columns by which the rows of a table are matched. */
typedef struct RowMatchKey {
  struct RowMatchKey *next;
  CounterpartSearch search;
  Tuples unmatched; /* during the first look: a hash of each such row's values, and then the row */
  Value values[];   /* room for those of one row */
} RowMatchKey;

static int add_row_match_key(RowWriter *writer, WrittenTable *table, WrittenColumns columns,
                             const char **collations) {
  RowMatchKey *key =
      arena_zeroed(&writer->arena, 1, sizeof *key + (size_t)columns.count * sizeof(Value));
  if (!key) return SQLITE_NOMEM;
  *key = (RowMatchKey){table->match_keys, {writer, table, columns, collations}, {1, 2}};
  table->match_keys = key;
  return SQLITE_OK;
}

/* Whether a rule gives COLUMN a value that has nothing to do with the original's. */
static bool column_is_made_anew(const WrittenColumn *column) {
  return column->rule == COLUMN_DEFAULT || column->rule == COLUMN_UUID ||
         column->rule == COLUMN_NEXT || column->rule == COLUMN_RANDOM;
}

/* A number that is a table's whole key may have been reused for a stranger. */
static bool column_is_serial(const WrittenTable *table, const WrittenColumn *column) {
  if (column->is_inherited) return false;
  if (column_is_rowid(table->table, column->column)) return true;
  return table->key.count == 1 && table->key.at[0] == column &&
         originals_have_type(table, column, SQLITE_INTEGER);
}

/* Rows outside the WHERE of a partial index may be alike in its columns, and yet differ. */
static bool index_can_match(const WrittenTable *table, const UniqueIndex *unique) {
  for (int i = 0; i < unique->columns.count; i++) {
    const WrittenColumn *column = indexed_column(table, unique, i);
    if (column->position < 0 || column_is_serial(table, column)) return false;
    if (column_is_made_anew(column) && !column->column->in_key) return false;
  }
  return !unique->partial && !unique_hides_columns(unique);
}

static int add_row_keys_of_indexes(RowWriter *writer, WrittenTable *table) {
  for (const UniqueIndex *unique = table->table->uniques; unique; unique = unique->next) {
    if (!index_can_match(table, unique)) continue;
    int count = unique->columns.count;
    WrittenColumns columns = {count, arena_zeroed(&writer->arena, count, sizeof(void *))};
    if (!columns.at) return SQLITE_NOMEM;
    for (int i = 0; i < count; i++)
      columns.at[i] = &table->columns[unique->columns.at[i]->number];
    TRY(add_row_match_key(writer, table, columns, unique->columns.collations));
  }
  if (table->match_keys || table->originals->rules->match == MATCH_UNSAID) return SQLITE_OK;
  return fail(writer->connection,
              "\"match\": %s has no UNIQUE columns to match by, and an integer id alone may be a"
              " stranger's; list the columns, as in {\"match\": {%s: [\"name\"]}}",
              table->table->name,
              label_as_json(writer->labels, label_part(writer->labels, table->table->name)));
}

static void mark_rows_undecided(WrittenTable *table) {
  const IndexList *rows = rows_to_copy(table);
  for (int i = 0; table->match_keys && i < rows->count; i++) {
    if (!row_is_there(table, rows->at[i])) table->states[rows->at[i]] = ROW_UNDECIDED;
  }
}

int match_choose_keys(RowWriter *writer, bool *any) {
  *any = false;
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    const TableRules *rules = table->originals->rules;
    if (rows_to_copy(table)->count == 0 || !table_is_matched(writer->rules, rules)) continue;
    if (rules->match == MATCH_BY_COLUMNS) {
      WrittenColumns columns;
      TRY(written_columns(writer, table, &rules->match_columns, &columns));
      TRY(add_row_match_key(writer, table, columns, NULL));
    } else {
      TRY(add_row_keys_of_indexes(writer, table));
    }
    *any |= table->match_keys != NULL;
  }
  return SQLITE_OK;
}

bool match_uses_column(const WrittenTable *table, const WrittenColumn *column) {
  for (const RowMatchKey *key = table->match_keys; key; key = key->next) {
    if (written_position(&key->search.columns, column) >= 0) return true;
  }
  return false;
}

/* What can be said of a value that a copy would have. A later member outweighs an earlier. */
typedef enum Foresight {
  SOUGHT_IS_KNOWN,
  SOUGHT_IS_NEW,    /* it is a key that another copy will be given, so no row has it yet */
  SOUGHT_IS_UNSURE, /* it depends on a row that may yet get a counterpart */
  SOUGHT_IS_NULL
} Foresight;

/* Follows SOURCE without making any key. A new *VALUE is a number that stands for its row. */
static Foresight foresee_through_link(const ColumnSource *source, int row, Value *value) {
  for (int depth = 0; depth < MOST_LINKS_IN_A_CHAIN; depth++) {
    const WrittenTable *parent = source->link->parent;
    const WrittenColumn *column = source->column;
    row = link_target(source->link, row);
    *value = stored_value(parent, row, column);
    if (row_is_there(parent, row) && value->type != VALUE_ABSENT) return SOUGHT_IS_KNOWN;
    if (parent->states[row] != ROW_WAITS) break;
    *value = value_integer(row);
    if (column_is_given(parent, row, column)) return SOUGHT_IS_NEW;
    source = remap_source(parent, row, column);
    *value = held_original(parent, row, column);
    if (!source) return SOUGHT_IS_KNOWN;
  }
  return SOUGHT_IS_UNSURE;
}

static int find_sought_value(RowWriter *writer, WrittenTable *table, int row, WrittenColumn *column,
                             Value *value, Foresight *foresight) {
  *value = original_in(&writer->original, column);
  *foresight = SOUGHT_IS_KNOWN;
  if (column_is_set(table, row, column)) {
    *value = column->rules->set;
  } else if (column_is_made_anew(column) || column->column->generated) {
    return SQLITE_OK;
  } else if (column->rule == COLUMN_SQL) {
    TRY(expression_store(writer, table, row, column));
    *value = stored_value(table, row, column);
  } else if (column->rule == COLUMN_KEPT && remap_source(table, row, column)) {
    *foresight = foresee_through_link(remap_source(table, row, column), row, value);
  } else if (column->embedded_sources && table->states[row] != ROW_LOOKS_AGAIN) {
    *foresight = SOUGHT_IS_UNSURE;
  } else {
    TRY(remap_value(writer, table, row, column, *value, value));
  }
  return SQLITE_OK;
}

/* Fills in KEY's `values` for ROW, which is loaded. */
static int find_sought_values(RowMatchKey *key, int row, Foresight *foresight) {
  const CounterpartSearch *search = &key->search;
  *foresight = SOUGHT_IS_KNOWN;
  for (int i = 0; i < search->columns.count; i++) {
    Foresight one;
    TRY(find_sought_value(search->writer, search->table, row, search->columns.at[i],
                          &key->values[i], &one));
    if (one == SOUGHT_IS_KNOWN && value_is_null(&key->values[i])) one = SOUGHT_IS_NULL;
    if (one > *foresight) *foresight = one;
  }
  return SQLITE_OK;
}

/* Hashes alike the values that SQLite's own collations and affinities may make equal. */
static Value hash_sought_values(const RowMatchKey *key) {
  uint64_t hash = 0;
  for (int i = 0; i < key->search.columns.count; i++) {
    Value value = key->values[i];
    i64 whole;
    if (value_whole_number(&value, &whole)) value = value_integer(whole);
    while (value.type == SQLITE_TEXT && value.size > 0 && value.bytes[value.size - 1] == ' ')
      value.size--;
    hash = value_hash(hash, &value, true);
  }
  return value_integer((i64)hash);
}

/* Of two unmatched rows that may be alike, whichever is written later must find the other. */
static int note_unmatched_row(RowMatchKey *key, int row, bool *has_twin) {
  Value entry[] = {hash_sought_values(key), value_integer(row)};
  int twin;
  TRY(tuples_find(&key->unmatched, entry, &twin));
  if (twin < 0) return tuples_append(&key->unmatched, entry);
  uint8_t *state = &key->search.table->states[tuples_value(&key->unmatched, twin, 1).integer];
  if (*state == ROW_WAITS) *state = ROW_LOOKS_AGAIN;
  *has_twin = true;
  return SQLITE_OK;
}

static int match_look_first(RowWriter *writer, WrittenTable *table, int row) {
  bool looks_again = false;
  TRY(row_writer_load(writer, table, row));
  for (RowMatchKey *key = table->match_keys; key; key = key->next) {
    Foresight foresight;
    TRY(find_sought_values(key, row, &foresight));
    if (foresight == SOUGHT_IS_NULL) continue;
    if (foresight == SOUGHT_IS_KNOWN)
      TRY(counterpart_seek_among_many(&key->search, row, key->values));
    if (table->states[row] == ROW_HAS_COUNTERPART) continue;
    looks_again |= foresight == SOUGHT_IS_UNSURE || triggers_may_fill(writer, table);
    if (!looks_again) TRY(note_unmatched_row(key, row, &looks_again));
  }
  if (table->states[row] == ROW_UNDECIDED)
    table->states[row] = looks_again ? ROW_LOOKS_AGAIN : ROW_WAITS;
  return SQLITE_OK;
}

int match_look_again(RowWriter *writer, WrittenTable *table, int row) {
  TRY(row_writer_load(writer, table, row));
  for (RowMatchKey *key = table->match_keys; key; key = key->next) {
    Foresight foresight;
    TRY(find_sought_values(key, row, &foresight));
    if (foresight == SOUGHT_IS_KNOWN) TRY(counterpart_seek(&key->search, row, key->values));
  }
  if (table->states[row] == ROW_LOOKS_AGAIN) table->states[row] = ROW_WAITS;
  return SQLITE_OK;
}

static int match_all_look_first(RowWriter *writer) {
  int rc = SQLITE_OK;
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++)
    mark_rows_undecided(table);
  for (int i = 0; i < writer->order_count && rc == SQLITE_OK; i++) {
    WrittenTable *table = &writer->tables[writer->order[i].table];
    int row = writer->order[i].index;
    if (table->match_keys && !row_is_there(table, row)) rc = match_look_first(writer, table, row);
  }
  for (const WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    for (RowMatchKey *key = table->match_keys; key; key = key->next) {
      counterpart_search_close(&key->search);
      tuples_clear(&key->unmatched);
    }
  }
  return rc;
}

/* Under a part that has got a counterpart, more rows may find theirs. */
int match_rows(RowWriter *writer) {
  for (bool found_parts = true; found_parts;) {
    TRY(match_all_look_first(writer));
    TRY(matched_parts_find(writer, &found_parts));
  }
  return unneeded_rows_drop(writer);
}
