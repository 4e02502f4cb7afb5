/*
** Copies rows within one table, through a buffer.
**
** For an INSERT ... SELECT that reads its own table, SQLite first puts every row in a temporary
** table, which costs as much as the insert itself. So here two statements alternate: a SELECT, the
** "reader", fills a small buffer, and an INSERT empties it. The reader seeks once for each "run" of
** originals in neighbouring slots. base/callback.h explains how both exchange rows with C.
*/
#include "pool/store/clone.h"

#include "base/callback.h"
#include "pool/schema/edge_role.h"
#include "pool/store/changes.h"
#include "pool/store/internal/counts.h"
#include "pool/store/internal/item_sql.h"
#include "pool/store/internal/levels.h"
#include "pool/store/internal/shadow.h"
#include "pool/store/upkeep.h"

enum { BUFFER_VALUES = 1024, BUFFER_BYTES = 8192 };

/* What becomes of a field. A statement's shape has one letter for each field of the level. */
enum {
  SHAPE_SAME = 's',
  SHAPE_SUFFIXED = 'x',
  SHAPE_MAPPED = 'm', /* a ref, or a list of refs, which goes through CloneRules.map_ref */
  SHAPE_NULL = 'n',
  SHAPE_OMITTED = 'o' /* so that it takes its DEFAULT */
};

/* The values of a buffered row of P_poolitems. */
enum { ITEM_VALUE_LIST, ITEM_VALUE_POSITION, ITEM_VALUE_REF, ITEM_VALUE_KEY, ITEM_VALUE_SPELLING };

/* The cells of Cloner.runs and of Cloner.rows, which SQL reads as the columns a, b and c. */
enum { RUN_CELL_FIRST, RUN_CELL_LAST };
enum { CLONE_CELL_REF, CLONE_CELL_HELD, CLONE_CELL_TYPE };

typedef struct MappedField {
  const Field *field; /* NULL if no ref is mapped here */
  OnCopy rule;
} MappedField;

/* The rows of one table, on their way from the originals to the clones. */
typedef struct Cloner {
  Store *store;
  CloneRules *rules;
  const Clone *clones, *end;
  const Clone *next_run; /* where the next run for the reader begins */
  const Clone *current;  /* the clone whose original's rows the reader has come to */
  Feed runs;             /* to the reader: the first and last ref of each run of originals */
  Callback take;         /* from the reader: an original's ref, and `width` values */
  Feed rows;             /* to the INSERT: the buffered rows */
  int take_rc;           /* an error in `take`, which has no result code of its own */
  int width;             /* the values in each buffered row */
  bool of_items;         /* the table is P_poolitems, and not P_poolrows */

  /* The buffer. Its text and BLOBs are in `bytes`, except those that do not fit. */
  int row_count;
  int rows_fed; /* how many of its rows the INSERT has taken */
  int bytes_used;
  bool has_large_value; /* the last row has a value that owns its bytes, and no row may follow */

  /* clone_objects leaves the rest uninitialized. */
  MappedField mapped_values[FEED_MOST_VALUES]; /* for each value of a row of P_poolrows */
  MappedField mapped_lists[FEED_MOST_VALUES];  /* by Field.list_number */
  const Clone *row_clones[BUFFER_VALUES / 4];  /* the clone that each buffered row is for */
  Value values[BUFFER_VALUES];
  char bytes[BUFFER_BYTES];
} Cloner;

static bool shape_is_read(char shape) {
  return shape != SHAPE_NULL && shape != SHAPE_OMITTED;
}

static Value *buffer_row(Cloner *cloner, int row) {
  return &cloner->values[(ptrdiff_t)row * cloner->width];
}

static bool feed_next_run(Feed *feed) {
  Cloner *cloner = CONTAINER_OF(feed, Cloner, runs);
  const Clone *last = cloner->next_run;
  if (last == cloner->end) return false;
  feed->cells[RUN_CELL_FIRST] = last->original;
  while (last + 1 < cloner->end && ref_follows(last->original, last[1].original))
    last++;
  feed->cells[RUN_CELL_LAST] = last->original;
  cloner->next_run = last + 1;
  return true;
}

static bool feed_next_row(Feed *feed) {
  Cloner *cloner = CONTAINER_OF(feed, Cloner, rows);
  if (cloner->rows_fed == cloner->row_count) return false;
  const Clone *clone = cloner->row_clones[cloner->rows_fed];
  feed->cells[CLONE_CELL_REF] = clone->ref;
  feed->cells[CLONE_CELL_HELD] = clone->holders > 0;
  feed->values = buffer_row(cloner, cloner->rows_fed++);
  return true;
}

/* Copies SOURCE, which is good only until the reader moves on, into the buffer's *VALUE. */
static int buffer_keep(Cloner *cloner, sqlite3_value *source, Value *value) {
  TRY(value_view(source, value));
  if (!value_has_bytes(value)) return SQLITE_OK;
  if (value->size >= BUFFER_BYTES - cloner->bytes_used) {
    cloner->has_large_value = true;
    return value_keep(value);
  }
  char *bytes = memcpy(cloner->bytes + cloner->bytes_used, value->bytes, (size_t)value->size);
  bytes[value->size] = 0;
  value->bytes = bytes;
  cloner->bytes_used += value->size + 1;
  return SQLITE_OK;
}

/* Whether the clones get the items of the list numbered LIST. */
static bool list_is_cloned(const Cloner *cloner, i64 list) {
  return list >= 0 && list < FEED_MOST_VALUES && cloner->mapped_lists[list].field;
}

/*
** Buffers a row of ORIGINAL. A run's range of refs can include objects that are not being cloned,
** and a holder's items can include lists that are not; those rows are left out.
*/
static int buffer_add_row(Cloner *cloner, Ref original, sqlite3_value **sources) {
  while (cloner->current + 1 < cloner->end && cloner->current->original < original)
    cloner->current++;
  if (cloner->current->original != original) return SQLITE_OK;
  i64 list = cloner->of_items ? sqlite3_value_int64(sources[ITEM_VALUE_LIST]) : 0;
  if (cloner->of_items && !list_is_cloned(cloner, list)) return SQLITE_OK;
  Value *row = buffer_row(cloner, cloner->row_count);
  assert(cloner->row_count < COUNT_OF(cloner->row_clones) && !cloner->has_large_value);
  assert((cloner->row_count + 1) * cloner->width <= BUFFER_VALUES);
  cloner->row_clones[cloner->row_count++] = cloner->current;
  int rc = SQLITE_OK;
  for (int i = 0; i < cloner->width; i++) {
    if (rc != SQLITE_OK) {
      row[i] = (Value){0};
    } else if (cloner->of_items && i == ITEM_VALUE_LIST) {
      row[i] = value_integer(list);
    } else if (cloner->of_items ? i == ITEM_VALUE_REF : cloner->mapped_values[i].field != NULL) {
      row[i] = ref_value(sqlite3_value_int64(sources[i]));
    } else {
      rc = buffer_keep(cloner, sources[i], &row[i]);
    }
  }
  return rc;
}

static int map_value(const Cloner *cloner, Ref holder, const MappedField *mapped, Value *value) {
  if (!mapped->field || value->type != SQLITE_INTEGER) return SQLITE_OK;
  Ref ref = value->integer;
  TRY(cloner->rules->map_ref(cloner->rules, holder, mapped->field, mapped->rule, &ref));
  *value = ref_value(ref);
  return mapped->field->has_inverse ? upkeep_note_moved(cloner->store, ref) : SQLITE_OK;
}

/* This is a loop of its own, not a step of buffer_add_row, so that its cache misses overlap. */
static int buffer_map_refs(Cloner *cloner) {
  for (int i = 0; i < cloner->row_count; i++) {
    Value *row = buffer_row(cloner, i);
    Ref holder = cloner->row_clones[i]->ref;
    if (cloner->of_items) {
      const MappedField *list = &cloner->mapped_lists[row[ITEM_VALUE_LIST].integer];
      TRY(map_value(cloner, holder, list, &row[ITEM_VALUE_REF]));
      continue;
    }
    for (int j = 0; j < cloner->width; j++)
      TRY(map_value(cloner, holder, &cloner->mapped_values[j], &row[j]));
  }
  return SQLITE_OK;
}

/* The reader's WHERE clause. It is true, and so makes the reader pause, when the buffer is full. */
static void take_row(Callback *self, sqlite3_context *context, int argc, sqlite3_value **argv) {
  Cloner *cloner = CONTAINER_OF(self, Cloner, take);
  cloner->take_rc = buffer_add_row(cloner, sqlite3_value_int64(argv[0]), argv + 1);
  if (cloner->take_rc != SQLITE_OK || cloner->has_large_value ||
      cloner->row_count == COUNT_OF(cloner->row_clones) ||
      (cloner->row_count + 1) * cloner->width > BUFFER_VALUES) {
    sqlite3_result_int(context, 1);
  }
}

static void buffer_empty(Cloner *cloner) {
  /* A large value can only be in the last row. */
  for (int i = 1; cloner->has_large_value && i <= cloner->width; i++)
    value_clear(&cloner->values[cloner->row_count * cloner->width - i]);
  cloner->row_count = cloner->rows_fed = cloner->bytes_used = 0;
  cloner->has_large_value = false;
}

static int fill_and_insert(Cloner *cloner, sqlite3_stmt *reader, sqlite3_stmt *insert, bool *more) {
  Connection *connection = cloner->store->connection;
  int rc = statement_step(connection, reader, more);
  if (rc == SQLITE_OK) rc = cloner->take_rc;
  if (rc == SQLITE_OK) rc = buffer_map_refs(cloner);
  if (rc == SQLITE_OK && cloner->row_count > 0) {
    rc = shadow_reword_error(connection, statement_finish(connection, insert));
    sqlite3_reset(insert);
  }
  buffer_empty(cloner);
  return rc;
}

static int clone_table(Cloner *cloner, const Pool *level, SqlWriter *write_reader,
                       SqlWriter *write_inserter, const char *shape) {
  sqlite3_stmt *reader, *insert = NULL;
  cloner->next_run = cloner->current = cloner->clones;
  TRY(statement_open_shaped(level->statements, write_reader, level, shape, &reader));
  feed_bind(reader, 1, &cloner->runs);
  callback_bind(reader, 2, &cloner->take);
  int rc = statement_open_shaped(level->statements, write_inserter, level, shape, &insert);
  if (rc == SQLITE_OK) feed_bind(insert, 1, &cloner->rows);
  for (bool more = true; more && rc == SQLITE_OK;)
    rc = fill_and_insert(cloner, reader, insert, &more);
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

/* With OR FAIL the statement needs no journal of its own. store_write undoes it if it fails. */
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
  sqlite3_str_appendf(sql,
                      "SELECT 1 FROM " FEED_TABLE " AS f CROSS JOIN %s AS i"
                      " WHERE " FEED_RANGE("holder") " AND copyext_call(?2, holder, field, ",
                      builtin_suffix(pool_connection(level)), level->shadow[SHADOW_ITEMS]);
  items_write_position(sql, level);
  sqlite3_str_appendf(sql, ", item%s) ORDER BY f.a", items_key_columns(level));
}

static void write_insert_items(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql, "INSERT OR FAIL INTO %s SELECT a, v0, v1, v2%s FROM " FEED_TABLE,
                      level->shadow[SHADOW_ITEMS], level->has_keyed_items ? ", v3, v4" : "",
                      builtin_suffix(pool_connection(level)));
}

static char field_shape(const Field *field, OnCopy rule) {
  if (rule == ON_COPY_NULL) return SHAPE_NULL;
  if (rule == ON_COPY_DEFAULT) return SHAPE_OMITTED;
  if (rule == ON_COPY_SUFFIX) return SHAPE_SUFFIXED;
  return edge_in_copy(field, rule) == EDGE_NONE ? SHAPE_SAME : SHAPE_MAPPED;
}

static int clone_level(Cloner *cloner, const Pool *type, const Pool *level) {
  char shape[FEED_MOST_VALUES + 1] = {0};
  bool has_items = false;
  cloner->of_items = false;
  cloner->width = 0;
  if (level->own_lists > 0) memset(cloner->mapped_lists, 0, sizeof cloner->mapped_lists);
  for (int i = 0; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    OnCopy rule = cloner->rules->rule(cloner->rules, type, field);
    shape[i] = field_shape(field, rule);
    MappedField mapped = {shape[i] == SHAPE_MAPPED ? field : NULL, rule};
    if (field->list) {
      cloner->mapped_lists[field->list_number] = mapped;
      has_items |= mapped.field != NULL;
    } else if (shape_is_read(shape[i])) {
      cloner->mapped_values[cloner->width++] = mapped;
    }
  }
  TRY(clone_table(cloner, level, write_read_rows, write_insert_rows, shape));
  if (!has_items) return SQLITE_OK;
  cloner->of_items = true;
  cloner->width = 1 + (level->has_keyed_items ? ITEM_VALUE_SPELLING : ITEM_VALUE_REF);
  return clone_table(cloner, level, write_read_items, write_insert_items, "");
}

bool clone_supports(const Pool *type) {
  for (int i = 0; i < type->level_count; i++) {
    if (type->levels[i]->declaration.fields.count > FEED_MOST_VALUES) return false;
  }
  return true;
}

/* The order of slot_order_sort, which looks at 32 bits of a slot. */
__attribute__((unused)) static bool clones_are_in_slot_order(const Clone *clones, int count) {
  for (int i = 1; i < count; i++) {
    if ((uint32_t)ref_slot(clones[i - 1].original) > (uint32_t)ref_slot(clones[i].original)) {
      return false;
    }
  }
  return true;
}

int clone_objects(Store *store, const Pool *type, CloneRules *rules, const Clone *clones,
                  int count) {
  assert(store->write_depth > 0 && clone_supports(type) && count > 0);
  assert(clones_are_in_slot_order(clones, count));
  TRY(object_check_addable(store, type));
  Cloner *cloner = sqlite3_malloc64(sizeof *cloner);
  if (!cloner) return SQLITE_NOMEM;
  memset(cloner, 0, offsetof(Cloner, mapped_values));
  cloner->store = store;
  cloner->rules = rules;
  cloner->clones = clones;
  cloner->end = clones + count;
  cloner->runs.next = feed_next_run;
  cloner->take.run = take_row;
  cloner->rows = (Feed){feed_next_row, {[CLONE_CELL_TYPE] = pool_type_code(type)}};
  int rc = SQLITE_OK;
  for (int i = 0; i < type->level_count && rc == SQLITE_OK; i++)
    rc = clone_level(cloner, type, type->levels[i]);
  sqlite3_free(cloner);
  TRY(rc);
  TRY(counts_init_clones(store, type->root, clones, count));
  for (int i = 0; i < count && type->has_inverse_fields; i++)
    TRY(upkeep_note_moved(store, clones[i].ref));
  for (int i = 0; i < count && changes_are_heard(store, type); i++)
    TRY(changes_report(store, &(StoreChange){&(Object){clones[i].ref, type}, CHANGE_ADD}));
  return SQLITE_OK;
}
