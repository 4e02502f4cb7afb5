/*
** A full-text table that stores its own text, and that has the ids of another table in a column or
** as its rowids.
*/
#include "rows/survey/places.h"
#include "rows/survey/triggers.h"

enum { TEXTS_COMPARED = 20 };

typedef struct KeptIndex {
  const Table *index;
  bool is_kept; /* by a trigger */
} KeptIndex;

static int note_if_index_is_kept(void *context, const TriggerWrite *write) {
  KeptIndex *kept = context;
  kept->is_kept |= write->written == kept->index;
  return SQLITE_OK;
}

static int sample_rowids(Survey *survey, const Table *content, Tuples *sample) {
  sqlite3_stmt *stmt;
  i64 rows;
  TRY(survey_count_rows(survey, content, &rows));
  int rc = statement_prepare(survey->connection, &stmt, "SELECT rowid FROM \"%w\".\"%w\"",
                             survey->schema->name, content->name);
  for (i64 row = 0; statement_next(survey->connection, stmt, &rc); row++) {
    Value id = value_integer(sqlite3_column_int64(stmt, 0));
    if (row % (rows / SAMPLE_ROWS + 1) == 0) rc = sample_add(sample, &id, &id);
  }
  sqlite3_finalize(stmt);
  return rc;
}

/* Whether the first SPLIT columns of STMT's row and the others have a text in common. */
static int row_repeats_text(sqlite3_stmt *stmt, int split, bool *repeats) {
  for (int i = 0; i < split; i++) {
    for (int j = split; j < sqlite3_column_count(stmt); j++) {
      Value a, b;
      TRY(value_view_column(stmt, i, &a));
      TRY(value_view_column(stmt, j, &b));
      *repeats |= a.type == SQLITE_TEXT && a.size > 0 && value_identical(&a, &b);
    }
  }
  return SQLITE_OK;
}

/* Whether most of the first rows of CONTENT repeat a text of TABLE's row with that rowid. */
static int content_repeats_table(Survey *survey, const Table *content, const Table *table,
                                 bool *repeats) {
  const char *schema = survey->schema->name;
  sqlite3_stmt *stmt;
  int balance = 0;
  int rc = statement_prepare(survey->connection, &stmt,
                             "SELECT t.*, c.* FROM \"%w\".\"%w\" c CROSS JOIN \"%w\".\"%w\" t"
                             " ON t.\"%w\" = c.rowid LIMIT %d",
                             schema, content->name, schema, table->name,
                             table->identity.at[0]->name, TEXTS_COMPARED);
  while (statement_next(survey->connection, stmt, &rc)) {
    bool does = false;
    rc = row_repeats_text(stmt, table->column_count, &does);
    balance += does ? 1 : -1;
  }
  sqlite3_finalize(stmt);
  *repeats = balance > 0;
  return rc;
}

/* `card_search_index` is named after `cards`. */
static Words indexed_subject(const Words *name) {
  static const char *const fillers = "fts search index idx text full fulltext 3 4 5";
  int first = 0, end = name->count;
  while (end > 0 && word_is(name, end - 1, fillers))
    end--;
  while (first < end && word_is(name, first, fillers))
    first++;
  return words_between(name, first, end);
}

static int find_indexed_table(Survey *survey, const Table *index, const Table *content,
                              Tuples *sample) {
  Words subject = indexed_subject(&surveyed(survey, index)->name);
  KnownKey best = {0};
  int best_score = 0;
  TRY(sample_rowids(survey, content, sample));
  for (int i = 0; i < survey->schema->table_count && sample->count > 0; i++) {
    const Table *table = survey->tables[i].table;
    if (!survey->tables[i].is_usable || table->without_rowid) continue;
    KnownKey key = {NULL, KEY_FOUND, {index}, table, table->identity.at[0]};
    bool repeats;
    TRY(sample_look_up(survey, sample, &key));
    if (key.missing > 0) continue;
    TRY(content_repeats_table(survey, content, table, &repeats));
    const Words *name = &survey->tables[i].name;
    int score = 3 * repeats + words_same(name, &subject) + words_end_with(name, &subject);
    if (score == best_score) best.parent = NULL;
    if (score <= best_score) continue;
    best = key;
    best_score = score;
  }
  if (!best.parent) return SQLITE_OK;
  best.from.column = index->identity.at[0];
  return survey_add(survey, &best);
}

static int find_ids_in_columns(Survey *survey, const Table *index) {
  for (int i = 0; i < index->column_count; i++) {
    const TableColumn *column = &index->columns[i];
    if (column_is_hidden(index, column) || !id_name_of(column->name).says_id) continue;
    TRY(clearly_named_ids_find(survey, index, column));
    TRY(typed_ids_find(survey, index, column));
  }
  return SQLITE_OK;
}

int full_text_ids_find(Survey *survey, const Table *index) {
  const char *name = arena_format(&survey->arena, "%s_content", index->name);
  if (!name) return SQLITE_NOMEM;
  const Table *content = row_schema_table(survey->schema, name);
  KeptIndex kept = {index};
  if (!content || content->kind != TABLE_SHADOW) return SQLITE_OK;
  TRY(trigger_writes_visit(survey->connection, survey->schema->name, survey->schema,
                           note_if_index_is_kept, &kept));
  if (kept.is_kept) return SQLITE_OK;
  int rc = row_schema_read_columns(survey->schema, index);
  if (rc == SQLITE_ERROR) { /* it is of another module, or this connection lacks its tokenizer */
    error_clear(survey->connection);
    return SQLITE_OK;
  }
  if (rc == SQLITE_OK) rc = find_ids_in_columns(survey, index);
  if (rc != SQLITE_OK || surveyed(survey, index)->keys) return rc;
  Tuples sample = EMPTY_SAMPLE;
  rc = find_indexed_table(survey, index, content, &sample);
  tuples_clear(&sample);
  return rc;
}
