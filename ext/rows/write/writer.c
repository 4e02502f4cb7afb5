#include "rows/write/writer.h"

#include "base/memory.h"
#include "rows/write/changes.h"
#include "rows/write/checks.h"
#include "rows/write/collision.h"
#include "rows/write/counter.h"
#include "rows/write/counterparts.h"
#include "rows/write/dangling.h"
#include "rows/write/expressions.h"
#include "rows/write/key_map.h"
#include "rows/write/match.h"
#include "rows/write/next.h"
#include "rows/write/order.h"
#include "rows/write/random.h"
#include "rows/write/remap.h"
#include "rows/write/repoint.h"
#include "rows/write/seeded.h"
#include "rows/write/stand_in.h"

/*
** An INSERT notes the AUTOINCREMENT counters of its table and its triggers as it starts, and adds
** a row to sqlite_sequence for each that had none, although a nested statement may have done so
** by then. So where there are such counters, the enclosing INSERT is aimed at sqlite_sequence.
*/
static int choose_atomic_target(const RowSchema *schema, const Table *table, const char **target) {
  for (int i = 0; !table || table->kind != TABLE_ORDINARY; i++) {
    if (i == schema->table_count) return SQLITE_OK;
    table = &schema->tables[i];
  }
  TRY(row_schema_read_columns(schema, table));
  char *text;
  TRY(memory_format(&text, "\"%w\".\"%w\"(\"%w\")", schema->name,
                    schema->has_sequences ? "sqlite_sequence" : table->name,
                    schema->has_sequences ? "rowid" : table->identity.at[0]->name));
  Value view = value_text(text);
  int rc = row_schema_keep_text(schema, &view, target);
  sqlite3_free(text);
  return rc;
}

int row_write_atomically(const RowSchema *schema, const Table *table, Work *work, void *argument) {
  const char *target = NULL; /* and stays so if there is no table that WORK could write */
  TRY(choose_atomic_target(schema, table, &target));
  return target ? atomic_run(schema->statements, target, work, argument) : work(argument);
}

/* How many of the COUNT ROWS, from the first on, one statement can insert. */
static int size_of_batch(const WrittenTable *table, const WrittenRow *rows, int count) {
  if (table_is_written_singly(table)) return 1;
  int size = 1;
  if (row_is_set(table, rows->index)) return size;
  while (size < count && rows[size].table == rows->table &&
         table->states[rows[size].index] == ROW_WAITS && !row_is_set(table, rows[size].index))
    size++;
  return size;
}

static int write_batch(InsertBatch *batch) {
  RowWriter *writer = batch->writer;
  WrittenTable *table = batch->table;
  int row = batch->rows->index;
  if (writer->fires_triggers || table->has_set) TRY(next_integers_skip_taken(writer, table));
  TRY(row_writer_load(writer, table, row));
  TRY(remap_row(writer, table, row));
  TRY(seeded_before_insert(writer, table));
  TRY(collision_explain(writer, table,
                        table->has_affix ? insert_with_counter(batch) : insert_batch(batch)));
  return seeded_after_insert(writer, table, row);
}

static int write_in_batches(RowWriter *writer, i64 *count) {
  for (int done = 0; done < writer->order_count;) {
    const WrittenRow *rows = writer->order + done;
    WrittenTable *table = &writer->tables[rows->table];
    if (table->states[rows->index] == ROW_LOOKS_AGAIN)
      TRY(match_look_again(writer, table, rows->index));
    if (table->states[rows->index] == ROW_HAS_COUNTERPART) {
      done++;
      continue;
    }
    InsertBatch batch = {writer, table, rows,
                         size_of_batch(table, rows, writer->order_count - done)};
    TRY(write_batch(&batch));
    done += batch.count;
    *count += batch.count;
  }
  return SQLITE_OK;
}

/* Everything that reads the databases as they were when the call began. */
static int prepare_all_copies(RowWriter *writer) {
  bool matches;
  TRY(match_choose_keys(writer, &matches));
  TRY(changes_decide(writer));
  if (!matches) TRY(changes_refuse_unmade_keys(writer));
  TRY(check_links_can_be_remapped(writer));
  TRY(stand_ins_choose(writer));
  TRY(changes_prepare(writer));
  TRY(counterparts_of_map(writer));
  TRY(order_rows_for_writing(writer));
  TRY(key_map_start(writer));
  TRY(random_values_make(writer));
  if (matches) {
    TRY(match_rows(writer));
    TRY(order_rows_for_writing(writer));
    TRY(changes_refuse_unmade_keys(writer));
  }
  TRY(check_no_row_is_excluded(writer));
  TRY(expressions_evaluate(writer));
  TRY(check_no_key_is_null(writer));
  return seeded_prepare(writer);
}

Value row_fingerprint(const RowSchema *schema, const Table *table, const Value *identity) {
  Value names[] = {value_text(schema->name), value_text(table->name)};
  uint64_t hash = value_hash(value_hash(0, &names[0], true), &names[1], true);
  for (int i = 0; i < table->identity.count; i++)
    hash = value_hash(hash, &identity[i], false);
  return value_integer((i64)hash);
}

static int list_fingerprints(RowWriter *writer, WrittenTable *table, Tuples *fingerprints) {
  for (int i = 0; i < rows_to_copy(table)->count; i++) {
    int row = rows_to_copy(table)->at[i];
    if (table->states[row] != ROW_PLACED) continue;
    for (int j = 0; j < table->identity.count; j++)
      table->copy[j] = known_value(table, row, table->identity.at[j]);
    Value fingerprint = row_fingerprint(writer->database->schema, table->table, table->copy);
    TRY(tuples_append(fingerprints, &fingerprint));
  }
  return SQLITE_OK;
}

static int write_all_copies(RowWriter *writer, RowsWritten *written) {
  int rc = prepare_all_copies(writer);
  expressions_close(writer);
  row_database_release_snapshot(writer->selection->source);
  row_database_release_snapshot(writer->database);
  TRY(rc);
  TRY(write_in_batches(writer, &written->count));
  TRY(repoint_links(writer));
  TRY(check_no_key_is_null(writer)); /* again, since each DEFAULT is known by now */
  TRY(check_dangling_keys(writer));
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    if (written->fingerprints && table->originals->rules->has_roots_by_key)
      TRY(list_fingerprints(writer, table, written->fingerprints));
  }
  if (!written->root_key) return SQLITE_OK;
  return key_map_made_key(writer, writer->tables, writer->selection->last_root, written->root_key);
}

int row_write(RowDatabase *destination, RowSelection *selection, RowsWritten *written) {
  RowWriter writer;
  int rc = row_writer_start(&writer, destination, selection);
  if (rc == SQLITE_OK) rc = write_all_copies(&writer, written);
  written->map = key_map_finish(&writer);
  random_values_free(writer.random_values);
  row_writer_clear(&writer);
  return rc;
}
