#include "copy/bulk.h"

#include "base/callback.h"
#include "base/memory.h"
#include "schema/shadow.h"
#include "store/items.h"

/* SQLite stages an INSERT's rows when it reads the same table. So many stay in its page cache. */
enum { BATCH_OBJECTS = 4096 };

/* A statement's shape has one of these for each field that the level declares. */
enum {
  SHAPE_RESOLVED = '0', /* plus the Fallback */
  SHAPE_SAME = 's',
  SHAPE_NULL = 'n',
  SHAPE_OMITTED = 'o',
  SHAPE_SUFFIXED = 'x'
};

typedef struct Batch {
  Feed feed; /* the original, its copy, and whether the copy is held */
  CopyStep *step;
  const Ref *next, *end;
} Batch;

typedef struct Resolver {
  Callback callback;
  CopyStep *step;
  int rc;
} Resolver;

static bool batch_feed(Feed *feed) {
  Batch *batch = (Batch *)feed;
  if (batch->next == batch->end) return false;
  const RefEntry *entry = ref_map_find(&batch->step->copy->walk.met, *batch->next++);
  feed->cells[0] = entry->ref;
  feed->cells[1] = batch->step->holder = entry->value;
  feed->cells[2] = entry->count > 0;
  return true;
}

static void resolve_in_sql(Callback *self, sqlite3_context *context, sqlite3_value **arguments) {
  Resolver *resolver = (Resolver *)self;
  Ref ref = sqlite3_value_int64(arguments[0]);
  if (!ref) return;
  resolver->rc = copy_resolve(resolver->step, sqlite3_value_int(arguments[1]), ref, &ref);
  if (resolver->rc != SQLITE_OK) {
    sqlite3_result_error_code(context, SQLITE_ERROR);
  } else if (ref) {
    sqlite3_result_int64(context, ref);
  }
}

static bool shape_is_resolved(char shape) {
  return shape >= SHAPE_RESOLVED && shape <= SHAPE_RESOLVED + FALLBACK_KEEP;
}

static void write_copy_rows(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  const Field *fields = level->declaration.fields.at;
  const char *table = level->shadow[SHADOW_ROWS];
  sqlite3_str_appendf(sql, "INSERT INTO %s(ref%s", table,
                      level->parent ? "" : ", \"$type\", \"$held\"");
  for (int i = 0; shape[i]; i++) {
    if (!fields[i].list && shape[i] != SHAPE_OMITTED)
      sqlite3_str_appendf(sql, ", %s", fields[i].column);
  }
  sqlite3_str_appendf(sql, ") SELECT f.b%s", level->parent ? "" : ", r.\"$type\", f.c");
  for (int i = 0; shape[i]; i++) {
    const char *column = fields[i].column;
    if (fields[i].list) continue;
    if (shape[i] == SHAPE_SAME) sqlite3_str_appendf(sql, ", r.%s", column);
    if (shape[i] == SHAPE_NULL) sqlite3_str_appendall(sql, ", NULL");
    if (shape[i] == SHAPE_SUFFIXED)
      sqlite3_str_appendf(sql, ", r.%s || %Q", column, fields[i].suffix);
    if (shape_is_resolved(shape[i])) {
      sqlite3_str_appendf(sql, ", copyext_call(?1, r.%s, %c)", column, shape[i]);
    }
  }
  sqlite3_str_appendf(sql, " FROM copyext_feed(?2) AS f CROSS JOIN %s AS r ON r.ref = f.a", table);
}

/* SHAPE is that of one list, and OWNER is its field. */
static void write_copy_items(sqlite3_str *sql, const void *owner, const char *shape) {
  const Field *field = owner;
  const char *table = field->owner->shadow[SHADOW_ITEMS];
  sqlite3_str_appendf(sql,
                      "INSERT INTO %s SELECT f.b, field, position, copyext_call(?1, item, %c)%s"
                      " FROM copyext_feed(?2) AS f CROSS JOIN %s ON holder = f.a AND field = %d",
                      table, shape[0], items_key_columns(field->owner), table, field->list_number);
}

static char field_shape(const CopyOptions *options, const Pool *type, const Field *field) {
  OnCopy rule = copy_rule(options, type, field);
  if (rule == ON_COPY_NULL) return SHAPE_NULL;
  if (rule == ON_COPY_DEFAULT) return SHAPE_OMITTED;
  if (rule == ON_COPY_SUFFIX) return SHAPE_SUFFIXED;
  return (char)(field->kind == FIELD_VALUE ? SHAPE_SAME
                                           : SHAPE_RESOLVED + copy_fallback(rule, field));
}

static int run_batches(CopyStep *step, const Pool *level, SqlWriter *writer, const void *owner,
                       const char *shape, const RefList *originals) {
  Connection *connection = step->copy->store->connection;
  for (int done = 0; done < originals->count; done += BATCH_OBJECTS) {
    int count = originals->count - done < BATCH_OBJECTS ? originals->count - done : BATCH_OBJECTS;
    Batch batch = {{batch_feed}, step, originals->at + done, originals->at + done + count};
    Resolver resolver = {{resolve_in_sql}, step, SQLITE_OK};
    sqlite3_stmt *stmt;
    TRY(statement_open_shaped(level->statements, writer, owner, shape, &stmt));
    callback_bind(stmt, 1, &resolver.callback);
    feed_bind(stmt, 2, &batch.feed);
    int rc = statement_step(connection, stmt, NULL);
    if (resolver.rc != SQLITE_OK) {
      error_clear(connection);
      rc = resolver.rc;
    }
    TRY(statement_close(stmt, shadow_reword_error(connection, rc)));
  }
  return SQLITE_OK;
}

static int write_level(CopyStep *step, const Pool *type, const Pool *level, char *shape,
                       const RefList *originals) {
  const Field *fields = level->declaration.fields.at;
  int count = level->declaration.fields.count;
  for (int i = 0; i < count; i++)
    shape[i] = field_shape(step->copy->options, type, &fields[i]);
  shape[count] = 0;
  TRY(run_batches(step, level, write_copy_rows, level, shape, originals));
  for (int i = 0; i < count; i++) {
    if (!fields[i].list || !shape_is_resolved(shape[i])) continue;
    TRY(run_batches(step, level, write_copy_items, &fields[i], (char[]){shape[i], 0}, originals));
  }
  return SQLITE_OK;
}

int bulk_write(CopyStep *step, const Pool *type, const RefList *originals) {
  char *shape = memory_zeroed(type->field_count + 1, 1);
  int rc = shape ? SQLITE_OK : SQLITE_NOMEM;
  for (int i = 0; i < type->level_count && rc == SQLITE_OK; i++) {
    rc = write_level(step, type, type->levels[i], shape, originals);
  }
  sqlite3_free(shape);
  return rc;
}
