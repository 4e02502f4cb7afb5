/*
** An INSERT ... SELECT that reads its own table has SQLite stage every row in a temporary table,
** which costs as much as the insert itself. So here a reader fills a small buffer and an INSERT
** empties it, in turn. The reader seeks once for each run of neighbouring slots.
*/
#include "pool/copy/bulk.h"

#include "base/callback.h"
#include "pool/schema/shadow.h"
#include "pool/store/items.h"

enum { RELAY_VALUES = 1024, RELAY_BYTES = 8192 };

/* A statement's shape has one of these for each field that the level declares. */
enum {
  SHAPE_RESOLVED = '0', /* plus the Fallback */
  SHAPE_SAME = 's',
  SHAPE_NULL = 'n',
  SHAPE_OMITTED = 'o',
  SHAPE_SUFFIXED = 'x',
  SHAPE_OF_LIST = 'l' /* only of an item's ref, which is resolved as its list says */
};

/* What follows the holder in a row of items. */
enum { RELAYED_LIST, RELAYED_POSITION, RELAYED_ITEM, RELAYED_KEY, RELAYED_SPELLING };

typedef struct RelayOwner {
  Ref copy;
  bool held;
} RelayOwner;

/* The rows of one table, on their way from the originals to the copies. */
typedef struct Relay {
  CopyStep *step;
  const RefMap *met;
  const SlotOrder *originals;
  int unfed, unread; /* among them */
  Feed runs;         /* to the reader: the first and last ref of each run */
  Callback take;     /* from the reader: an original's ref, and `width` values */
  Feed rows;         /* to the INSERT: the copy's ref, whether held, and the values */
  int width;
  char shapes[FEED_MOST_VALUES]; /* of each value */
  char list_shapes[FEED_MOST_VALUES];
  bool of_items;
  int rc;

  /* The buffer. A value that does not fit in `bytes` owns its own, and ends the batch. */
  int row_count, rows_given, bytes_used;
  bool has_large_value;
  RelayOwner owners[RELAY_VALUES / 4]; /* of each row */
  Value values[RELAY_VALUES];
  char bytes[RELAY_BYTES];
} Relay;

static bool shape_is_resolved(char shape) {
  return shape >= SHAPE_RESOLVED && shape <= SHAPE_RESOLVED + FALLBACK_KEEP;
}

static bool shape_is_read(char shape) {
  return shape != SHAPE_NULL && shape != SHAPE_OMITTED;
}

static Value *relay_row(Relay *relay, int row) {
  return &relay->values[(ptrdiff_t)row * relay->width];
}

static bool relay_next_run(Feed *feed) {
  Relay *relay = CONTAINER_OF(feed, Relay, runs);
  if (relay->unfed == relay->originals->count) return false;
  feed->cells[0] = slot_order_entry(relay->originals, relay->met, relay->unfed)->ref;
  relay->unfed = slot_order_run_end(relay->originals, relay->met, relay->unfed);
  feed->cells[1] = slot_order_entry(relay->originals, relay->met, relay->unfed - 1)->ref;
  return true;
}

static bool relay_next_row(Feed *feed) {
  Relay *relay = CONTAINER_OF(feed, Relay, rows);
  if (relay->rows_given == relay->row_count) return false;
  feed->cells[0] = relay->owners[relay->rows_given].copy;
  feed->cells[1] = relay->owners[relay->rows_given].held;
  feed->values = relay_row(relay, relay->rows_given++);
  return true;
}

static int relay_keep(Relay *relay, sqlite3_value *source, Value *value) {
  TRY(value_view(source, value));
  if (!value_has_bytes(value)) return SQLITE_OK;
  if (value->size >= RELAY_BYTES - relay->bytes_used) {
    relay->has_large_value = true;
    return value_keep(value);
  }
  char *bytes = memcpy(relay->bytes + relay->bytes_used, value->bytes, (size_t)value->size);
  bytes[value->size] = 0;
  value->bytes = bytes;
  relay->bytes_used += value->size + 1;
  return SQLITE_OK;
}

/* The shape of the list numbered LIST, or 0 if its items stay behind. */
static char list_shape(const Relay *relay, i64 list) {
  return (char)(list >= 0 && list < FEED_MOST_VALUES ? relay->list_shapes[list] : 0);
}

static int relay_add_row(Relay *relay, Ref original, sqlite3_value **sources) {
  const SlotOrder *originals = relay->originals;
  while (relay->unread + 1 < originals->count &&
         slot_order_entry(originals, relay->met, relay->unread)->ref < original)
    relay->unread++;
  const RefEntry *owner = slot_order_entry(originals, relay->met, relay->unread);
  if (owner->ref != original) return SQLITE_OK;
  if (relay->of_items && !list_shape(relay, sqlite3_value_int64(sources[RELAYED_LIST]))) {
    return SQLITE_OK;
  }
  Value *row = relay_row(relay, relay->row_count);
  relay->owners[relay->row_count++] = (RelayOwner){owner->value, owner->count > 0};
  int rc = SQLITE_OK;
  for (int i = 0; i < relay->width; i++) {
    if (rc != SQLITE_OK) {
      row[i] = (Value){0};
    } else if (relay->shapes[i] == SHAPE_SAME || relay->shapes[i] == SHAPE_SUFFIXED) {
      rc = relay_keep(relay, sources[i], &row[i]);
    } else {
      row[i] = ref_value(sqlite3_value_int64(sources[i]));
    }
  }
  return rc;
}

/* In a loop of its own, so that the processor can wait for several of the map's entries at once. */
static int relay_resolve(Relay *relay) {
  for (int i = 0; i < relay->row_count; i++) {
    Value *row = relay_row(relay, i);
    relay->step->holder = relay->owners[i].copy;
    for (int j = 0; j < relay->width; j++) {
      char shape = relay->shapes[j];
      if (shape == SHAPE_OF_LIST) shape = list_shape(relay, row[RELAYED_LIST].integer);
      if (!shape_is_resolved(shape) || value_is_null(&row[j])) continue;
      Ref ref;
      TRY(copy_resolve(relay->step, shape - SHAPE_RESOLVED, row[j].integer, &ref));
      row[j] = ref_value(ref);
    }
  }
  return SQLITE_OK;
}

/* The reader's WHERE clause. It is true, and so makes the reader pause, when the batch must end. */
static void relay_take(Callback *self, sqlite3_context *context, int argc, sqlite3_value **argv) {
  Relay *relay = CONTAINER_OF(self, Relay, take);
  relay->rc = relay_add_row(relay, sqlite3_value_int64(argv[0]), argv + 1);
  if (relay->rc != SQLITE_OK || relay->has_large_value ||
      relay->row_count == COUNT_OF(relay->owners) ||
      (relay->row_count + 1) * relay->width > RELAY_VALUES) {
    sqlite3_result_int(context, 1);
  }
}

static void relay_empty(Relay *relay) {
  /* A large value can only be in the last row. */
  for (int i = 1; relay->has_large_value && i <= relay->width; i++)
    value_clear(&relay->values[relay->row_count * relay->width - i]);
  relay->row_count = relay->rows_given = relay->bytes_used = 0;
  relay->has_large_value = false;
}

static int relay_batch(Relay *relay, sqlite3_stmt *reader, sqlite3_stmt *insert, bool *more) {
  Connection *connection = relay->step->copy->store->connection;
  int rc = statement_step(connection, reader, more);
  if (rc == SQLITE_OK) rc = relay->rc;
  if (rc == SQLITE_OK) rc = relay_resolve(relay);
  if (rc == SQLITE_OK && relay->row_count > 0) {
    rc = shadow_reword_error(connection, statement_step(connection, insert, NULL));
    sqlite3_reset(insert);
  }
  relay_empty(relay);
  return rc;
}

static int relay_run(Relay *relay, const Pool *level, SqlWriter *write_reader,
                     SqlWriter *write_insert, const char *shape) {
  sqlite3_stmt *reader, *insert = NULL;
  relay->unfed = relay->unread = 0;
  TRY(statement_open_shaped(level->statements, write_reader, level, shape, &reader));
  feed_bind(reader, 1, &relay->runs);
  callback_bind(reader, 2, &relay->take);
  int rc = statement_open_shaped(level->statements, write_insert, level, shape, &insert);
  if (rc == SQLITE_OK) feed_bind(insert, 1, &relay->rows);
  for (bool more = true; more && rc == SQLITE_OK;)
    rc = relay_batch(relay, reader, insert, &more);
  return statement_close(reader, statement_close(insert, rc));
}

static void write_read_rows(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  const Field *fields = level->declaration.fields.at;
  sqlite3_str_appendf(sql,
                      "SELECT 1 FROM " FEED_TABLE " AS f CROSS JOIN %s AS r NOT INDEXED"
                      " WHERE " FEED_RANGE("r.ref") " AND copyext_call(?2, r.ref",
                      builtin_suffix(pool_connection(level)), level->shadow[SHADOW_ROWS]);
  for (int i = 0; shape[i]; i++) {
    if (fields[i].list || !shape_is_read(shape[i])) continue;
    sqlite3_str_appendf(sql, ", r.%s", fields[i].column);
    if (shape[i] == SHAPE_SUFFIXED) sqlite3_str_appendf(sql, " || %Q", fields[i].suffix);
  }
  sqlite3_str_appendall(sql, ") ORDER BY f.a");
}

/* OR FAIL spares the statement a journal of its own. That of the whole call undoes it. */
static void write_insert_rows(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  const Field *fields = level->declaration.fields.at;
  sqlite3_str_appendf(sql, "INSERT OR FAIL INTO %s(ref%s", level->shadow[SHADOW_ROWS],
                      level->parent ? "" : ", \"$type\", \"$held\"");
  for (int i = 0; shape[i]; i++) {
    if (fields[i].list || shape[i] == SHAPE_OMITTED) continue;
    sqlite3_str_appendf(sql, ", %s", fields[i].column);
  }
  sqlite3_str_appendf(sql, ") SELECT a%s",
                      level->parent         ? ""
                      : level->has_subtypes ? ", c, b"
                                            : ", 0, b");
  for (int i = 0, value = 0; shape[i]; i++) {
    if (fields[i].list) continue;
    if (shape[i] == SHAPE_NULL) sqlite3_str_appendall(sql, ", NULL");
    if (shape_is_read(shape[i])) sqlite3_str_appendf(sql, ", v%d", value++);
  }
  sqlite3_str_appendf(sql, " FROM " FEED_TABLE, builtin_suffix(pool_connection(level)));
}

static void write_read_items(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(
      sql,
      "SELECT 1 FROM " FEED_TABLE " AS f CROSS JOIN %s"
      " WHERE " FEED_RANGE(
          "holder") " AND copyext_call(?2, holder, field, position, item%s) ORDER BY f.a",
      builtin_suffix(pool_connection(level)), level->shadow[SHADOW_ITEMS],
      items_key_columns(level));
}

static void write_insert_items(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql, "INSERT OR FAIL INTO %s SELECT a, v0, v1, v2%s FROM " FEED_TABLE,
                      level->shadow[SHADOW_ITEMS], level->dynamic ? ", v3, v4" : "",
                      builtin_suffix(pool_connection(level)));
}

static char field_shape(const CopyOptions *options, const Pool *type, const Field *field) {
  OnCopy rule = copy_rule(options, type, field);
  if (rule == ON_COPY_NULL) return SHAPE_NULL;
  if (rule == ON_COPY_DEFAULT) return SHAPE_OMITTED;
  if (rule == ON_COPY_SUFFIX) return SHAPE_SUFFIXED;
  return (char)(field->kind == FIELD_VALUE ? SHAPE_SAME
                                           : SHAPE_RESOLVED + copy_fallback(rule, field));
}

static int write_level(Relay *relay, const Pool *type, const Pool *level) {
  const Field *fields = level->declaration.fields.at;
  char shape[FEED_MOST_VALUES + 1] = {0};
  relay->of_items = false;
  relay->width = 0;
  for (int i = 0; i < level->declaration.fields.count; i++) {
    shape[i] = field_shape(relay->step->copy->options, type, &fields[i]);
    if (!fields[i].list && shape_is_read(shape[i])) relay->shapes[relay->width++] = shape[i];
  }
  TRY(relay_run(relay, level, write_read_rows, write_insert_rows, shape));

  memset(relay->list_shapes, 0, sizeof relay->list_shapes);
  for (int i = 0; shape[i]; i++) {
    if (!fields[i].list || !shape_is_resolved(shape[i])) continue;
    relay->list_shapes[fields[i].list_number] = shape[i];
    relay->of_items = true;
  }
  if (!relay->of_items) return SQLITE_OK;
  relay->width = 1 + (level->dynamic ? RELAYED_SPELLING : RELAYED_ITEM);
  memset(relay->shapes, SHAPE_SAME, (size_t)relay->width);
  relay->shapes[RELAYED_ITEM] = SHAPE_OF_LIST;
  return relay_run(relay, level, write_read_items, write_insert_items, "");
}

bool bulk_takes(const Pool *type) {
  for (int i = 0; i < type->level_count; i++) {
    if (type->levels[i]->declaration.fields.count > FEED_MOST_VALUES) return false;
  }
  return true;
}

int bulk_write(CopyStep *step, const Pool *type, const SlotOrder *originals) {
  Relay *relay = sqlite3_malloc(sizeof *relay);
  if (!relay) return SQLITE_NOMEM;
  memset(relay, 0, offsetof(Relay, owners));
  relay->step = step;
  relay->originals = originals;
  relay->met = &step->copy->walk.met;
  relay->runs.next = relay_next_run;
  relay->take.run = relay_take;
  relay->rows = (Feed){relay_next_row, {[2] = pool_type_code(type)}};
  int rc = SQLITE_OK;
  for (int i = 0; i < type->level_count && rc == SQLITE_OK; i++) {
    rc = write_level(relay, type, type->levels[i]);
  }
  sqlite3_free(relay);
  return rc;
}
