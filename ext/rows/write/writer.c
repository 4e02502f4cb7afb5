#include "rows/write/writer.h"

#include "rows/write/changes.h"
#include "rows/write/checks.h"
#include "rows/write/collision.h"
#include "rows/write/counter.h"
#include "rows/write/key_map.h"
#include "rows/write/new_values.h"
#include "rows/write/order.h"
#include "rows/write/remap.h"
#include "rows/write/repoint.h"

/*
** An INSERT notes the AUTOINCREMENT counters of its table and its triggers as it starts, and adds
** a row to sqlite_sequence for each that had none, although a nested statement may have done so
** by then. So where there are such counters, the enclosing INSERT is aimed at sqlite_sequence.
*/
int row_write_atomically(RowDestination *destination, const Table *table, Work *work,
                         void *argument) {
  RowDatabase *database = destination->database;
  const RowSchema *schema = database->schema;
  TRY(row_schema_read_columns(schema, table));
  destination->atomic_target =
      arena_format(&database->texts, "\"%w\".\"%w\"(\"%w\")", schema->name,
                   schema->has_sequences ? "sqlite_sequence" : table->name,
                   schema->has_sequences ? "rowid" : table->identity.at[0]->name);
  if (!destination->atomic_target) return SQLITE_NOMEM;
  int rc = atomic_run(database->statements, destination->atomic_target, work, argument);
  destination->atomic_target = NULL;
  return rc;
}

static bool table_has_affix(const WrittenTable *table) {
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    if (column_has_affix(column)) return true;
  }
  return false;
}

/* Writes as many of the COUNT ROWS as one statement can, and lists those in TAKEN. */
static int write_next_batch(RowWriter *writer, const WrittenRow *rows, int count,
                            IndexList *taken) {
  WrittenTable *table = rows->table;
  bool has_affix = table_has_affix(table);
  bool one_at_a_time = has_affix || table->table->has_triggers || table->is_read_back ||
                       row_is_set(table, rows->index);
  taken->count = 0;
  TRY(new_integers_skip_taken(writer, table));
  for (int i = 0; i < count && rows[i].table == table; i++) {
    if (i > 0 && (one_at_a_time || row_is_set(table, rows[i].index))) break;
    TRY(remap_row(writer, table, rows[i].index));
    TRY(index_list_add(taken, rows[i].index));
  }
  InsertBatch batch = {writer, table, taken->at, taken->count};
  return collision_explain(writer, table,
                           has_affix ? insert_with_counter(&batch) : insert_batch(&batch));
}

static int write_in_batches(RowWriter *writer, const WrittenRow *rows, int count) {
  IndexList taken = {0};
  int rc = SQLITE_OK;
  for (int done = 0; done < count && rc == SQLITE_OK; done += taken.count)
    rc = write_next_batch(writer, rows + done, count - done, &taken);
  index_list_clear(&taken);
  return rc;
}

static int list_new_identities(RowWriter *writer, const WrittenTable *table, Tuples *identities) {
  assert(identities->width == table->identity.count);
  Value *identity = arena_zeroed(&writer->arena, table->identity.count, sizeof *identity);
  if (!identity) return SQLITE_NOMEM;
  for (int i = 0; i < rows_to_copy(table)->count; i++) {
    for (int j = 0; j < table->identity.count; j++)
      identity[j] = *copied_value(table, rows_to_copy(table)->at[i], table->identity.at[j]);
    TRY(tuples_append(identities, identity));
  }
  return SQLITE_OK;
}

static int write_all_copies(RowWriter *writer, const char *source_schema, Tuples *new_identities) {
  TRY(changes_decide(writer));
  TRY(check_links_can_be_remapped(writer));
  TRY(changes_prepare(writer));
  TRY(check_no_key_is_null(writer));
  WrittenRow *rows;
  int count;
  TRY(order_rows_for_writing(writer, &rows, &count));
  TRY(key_map_start(writer, source_schema));
  TRY(write_in_batches(writer, rows, count));
  TRY(repoint_links(writer));
  TRY(check_no_key_is_null(writer)); /* again, since each DEFAULT is known by now */
  return list_new_identities(writer, writer->tables, new_identities);
}

int row_write(const RowDestination *destination, const RowSelection *selection,
              Tuples *new_identities, CopyMap **map) {
  assert(destination->atomic_target);
  RowWriter writer;
  int rc = row_writer_start(&writer, destination, selection);
  if (rc == SQLITE_OK)
    rc = write_all_copies(&writer, selection->source->schema->name, new_identities);
  *map = writer.map;
  if (*map) (*map)->running = false;
  row_writer_clear(&writer);
  return rc;
}
