#include "pool/store/internal/row_feed.h"

#include "base/callback.h"
#include "pool/store/internal/shadow.h"

/* The statement's shape has one of these for each field that the level declares. */
enum { FIELD_FED = '1', FIELD_NOT_FED = '0' };

typedef struct StoredRowFeed {
  Feed feed; /* must be first */
  const Clone *objects;
  const Record *records;
  int count, next;
  int width;
  int fields[FEED_MOST_VALUES]; /* the Field.index of each of a row's `width` values */
  Value values[FEED_MOST_VALUES];
} StoredRowFeed;

int row_feed_run(const Record *records, int count) {
  const Pool *type = records->type;
  if (type->field_count > FEED_MOST_VALUES || records->unique_suffixed.count > 0) return 1;
  for (int i = 1; i < count; i++) {
    if (records[i].type != type || records[i].unique_suffixed.count > 0) return i;
    for (int j = 0; j < type->field_count; j++) {
      if (cell_is_given(&records[i].cells[j]) != cell_is_given(&records->cells[j])) return i;
    }
  }
  return count;
}

static bool feed_next_record(Feed *feed) {
  StoredRowFeed *rows = (StoredRowFeed *)feed;
  if (rows->next == rows->count) return false;
  feed->cells[0] = rows->objects[rows->next].ref;
  feed->cells[1] = rows->objects[rows->next].holders > 0;
  const Cell *cells = rows->records[rows->next++].cells;
  for (int i = 0; i < rows->width; i++)
    rows->values[i] = cells[rows->fields[i]].value;
  return true;
}

/* With OR FAIL the statement needs no journal of its own. store_write undoes it if it fails. */
static void write_insert_fed(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  int width = 0;
  sqlite3_str_appendf(sql, "INSERT OR FAIL INTO %s(ref%s", level->shadow[SHADOW_ROWS],
                      level->parent ? "" : ", \"$held\", \"$type\"");
  for (int i = 0; shape[i]; i++) {
    if (shape[i] != FIELD_FED) continue;
    sqlite3_str_appendf(sql, ", %s", level->declaration.fields.at[i].column);
    width++;
  }
  sqlite3_str_appendall(sql, level->parent ? ") SELECT a" : ") SELECT a, b, c");
  for (int i = 0; i < width; i++)
    sqlite3_str_appendf(sql, ", v%d", i);
  sqlite3_str_appendf(sql, " FROM " FEED_TABLE, builtin_suffix(pool_connection(level)));
}

int row_feed_insert(const Pool *level, const Clone *objects, const Record *records, int count,
                    int *current) {
  assert(count > 1 && row_feed_run(records, count) == count);
  Connection *connection = pool_connection(level);
  StoredRowFeed rows = {{feed_next_record, {[2] = pool_type_code(records->type)}, rows.values},
                        objects,
                        records,
                        count};
  char shape[FEED_MOST_VALUES + 1] = {0};
  for (int i = 0; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    bool is_fed = !field->list && cell_is_given(&records->cells[field->index]);
    shape[i] = is_fed ? FIELD_FED : FIELD_NOT_FED;
    if (is_fed) rows.fields[rows.width++] = field->index;
  }
  sqlite3_stmt *stmt;
  *current = 0;
  TRY(statement_open_shaped(level->statements, write_insert_fed, level, shape, &stmt));
  feed_bind(stmt, 1, &rows.feed);
  int rc = shadow_reword_error(connection, statement_finish(connection, stmt));
  if (rows.next > 0) *current = rows.next - 1;
  return statement_close(stmt, rc);
}
