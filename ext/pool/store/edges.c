#include "pool/store/edges.h"

#include "base/callback.h"
#include "base/memory.h"
#include "pool/store/internal/item_sql.h"

enum { SEEKER_CELLS = 240 };

/*
** A running statement, the left side of whose join is an endless feed: a range of refs when one is
** wanted, and otherwise NULLs. Its WHERE clause puts each row of the range in `cells`, and is true
** only when the statement must pause. That costs half as much as a step for each row.
*/
typedef struct Seeker {
  Feed feed;
  Callback take;
  sqlite3_stmt *stmt;
  bool of_items;
  bool is_due;   /* the range has yet to be fed */
  bool is_spent; /* the statement has read all of it */
  Ref asked;     /* last, within the range */
  Ref at;        /* whose row or item is at hand, or 0 past the range */
  int width, capacity, filled, row;
  i64 cells[];
} Seeker;

typedef struct LevelSeekers {
  Seeker *rows, *items;
} LevelSeekers;

enum { RANGE_FIRST, RANGE_LAST };
enum { ROW_OWNER, ROW_CODE, ROW_FIRST_REF };
enum { ITEM_OWNER, ITEM_LIST, ITEM_POSITION, ITEM_REF, ITEM_WIDTH };

static bool seeker_feed(Feed *feed) {
  Seeker *seeker = (Seeker *)feed;
  feed->is_null = !seeker->is_due;
  seeker->is_due = false;
  return true;
}

/* A row that is too wide for one call comes in several. */
static void seeker_take(Callback *self, sqlite3_context *context, int argc, sqlite3_value **argv) {
  Seeker *seeker = CONTAINER_OF(self, Seeker, take);
  for (int i = 0; i < argc; i++)
    seeker->cells[seeker->filled + i] = sqlite3_value_int64(argv[i]);
  seeker->filled += argc;
  if (argc < seeker->width && seeker->filled % seeker->width != 0) return;
  Ref owner = seeker->cells[seeker->filled - seeker->width];
  seeker->is_spent = !owner || (!seeker->of_items && owner == seeker->feed.cells[RANGE_LAST]);
  if (seeker->is_spent || seeker->filled + seeker->width > seeker->capacity) {
    sqlite3_result_int(context, 1);
  }
}

static i64 seeker_cell(const Seeker *seeker, int column) {
  return seeker->cells[seeker->row + column];
}

static bool reader_wants(bool weak_too, const Field *field) {
  return field->kind == FIELD_STRONG || (field->kind == FIELD_WEAK && weak_too);
}

/* A statement's shape is the reader's two flags, each as '0' or '1'. */
enum { SHAPE_WEAK_TOO, SHAPE_TARGETS_ONLY };

/* A root's code packs "$type" and "$held". Where it is not read, it is 0. */
static bool reads_code(bool targets_only, const Pool *level) {
  return !level->parent && (!targets_only || level->has_subtypes);
}

static int row_width(bool weak_too, const Pool *level) {
  int width = ROW_FIRST_REF;
  for (int i = 0; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    width += !field->list && reader_wants(weak_too, field);
  }
  return width;
}

static void write_seek_row(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql,
                      "SELECT 1 FROM " FEED_TABLE " AS f LEFT JOIN %s AS r NOT INDEXED"
                      " ON " FEED_RANGE("r.ref") " WHERE copyext_call(?2, r.ref, %s",
                      builtin_suffix(pool_connection(level)), level->shadow[SHADOW_ROWS],
                      reads_code(shape[SHAPE_TARGETS_ONLY] == '1', level)
                          ? "r.\"$type\" << 1 | (r.\"$held\" <> 0)"
                          : "0");
  for (int i = 0, count = 0; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (field->list || !reader_wants(shape[SHAPE_WEAK_TOO] == '1', field)) continue;
    if (++count % FEED_MOST_VALUES == 0) sqlite3_str_appendall(sql, ") OR copyext_call(?2");
    sqlite3_str_appendf(sql, ", r.%s", field->column);
  }
  sqlite3_str_appendall(sql, ") ORDER BY f.a");
}

/* Items come in key order, there being no other index that serves. */
static void write_seek_items(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  bool targets_only = shape[SHAPE_TARGETS_ONLY] == '1';
  sqlite3_str_appendf(sql,
                      "SELECT %s FROM " FEED_TABLE " AS f LEFT JOIN %s ON " FEED_RANGE(
                          "holder") " WHERE copyext_call(?2, holder, field, %s, item) ORDER BY f.a",
                      targets_only ? "NULL" : items_spelled_key(level),
                      builtin_suffix(pool_connection(level)), level->shadow[SHADOW_ITEMS],
                      targets_only ? "0" : "position");
}

static bool reads_keys(const EdgeReader *reader, const Pool *level) {
  return level->has_keyed_items && !reader->targets_only;
}

static int seeker_new(const EdgeReader *reader, const Pool *level, bool of_items, Seeker **made) {
  int width = of_items ? ITEM_WIDTH : row_width(reader->weak_too, level);
  /* A key is no integer, so the statement pauses at each item that may have one. */
  bool singly = width > SEEKER_CELLS || (of_items && reads_keys(reader, level));
  int capacity = singly ? width : SEEKER_CELLS;
  const char shape[] = {reader->weak_too ? '1' : '0', reader->targets_only ? '1' : '0', 0};
  sqlite3_stmt *stmt;
  TRY(statement_open_shaped(level->statements, of_items ? write_seek_items : write_seek_row, level,
                            shape, &stmt));
  Seeker *seeker = *made = sqlite3_malloc64(sizeof *seeker + (size_t)capacity * sizeof(i64));
  if (!seeker) return SQLITE_NOMEM;
  *seeker = (Seeker){{seeker_feed},  {seeker_take},       stmt, of_items, .is_spent = true,
                     .width = width, .capacity = capacity};
  feed_bind(stmt, 1, &seeker->feed);
  callback_bind(stmt, 2, &seeker->take);
  return SQLITE_OK;
}

static void seeker_free(Seeker *seeker) {
  if (seeker) statement_close(seeker->stmt, SQLITE_OK);
  sqlite3_free(seeker);
}

static int seeker_step(const EdgeReader *reader, Seeker *seeker) {
  seeker->at = 0;
  seeker->row += seeker->width;
  if (seeker->row >= seeker->filled) {
    if (seeker->is_spent) return SQLITE_OK;
    seeker->row = seeker->filled = 0;
    TRY(statement_step(reader->store->connection, seeker->stmt, NULL));
  }
  if (seeker->filled) seeker->at = seeker_cell(seeker, ROW_OWNER);
  return SQLITE_OK;
}

static int seeker_start(const EdgeReader *reader, Seeker *seeker, Ref ref) {
  if (!seeker->is_spent) sqlite3_reset(seeker->stmt);
  bool is_promised = ref >= reader->run_first && ref < reader->run_last;
  seeker->feed.cells[RANGE_FIRST] = ref;
  seeker->feed.cells[RANGE_LAST] = is_promised ? reader->run_last : ref;
  seeker->is_due = true;
  seeker->is_spent = false;
  seeker->filled = 0;
  return seeker_step(reader, seeker);
}

/* Whether REF is still to come in the range at hand. It then counts as asked for. */
static bool seeker_covers(Seeker *seeker, Ref ref) {
  bool covers = ref > seeker->asked && ref <= seeker->feed.cells[RANGE_LAST];
  seeker->asked = ref;
  return covers;
}

/* Both leave the seeker `at` REF if it has a row, or items. */
static int seek_row(const EdgeReader *reader, const Pool *level, Ref ref, Seeker **seeker) {
  Seeker **slot = &reader->levels[level->index].rows;
  if (!*slot) TRY(seeker_new(reader, level, false, slot));
  Seeker *rows = *seeker = *slot;
  if (!seeker_covers(rows, ref)) return seeker_start(reader, rows, ref);
  while (rows->at && rows->at < ref)
    TRY(seeker_step(reader, rows));
  return SQLITE_OK;
}

static int seek_items(const EdgeReader *reader, const Pool *level, Ref ref, Seeker **seeker) {
  Seeker **slot = &reader->levels[level->index].items;
  if (!*slot) TRY(seeker_new(reader, level, true, slot));
  Seeker *items = *seeker = *slot;
  /* Items that nobody wanted may be many, so they are not stepped over. */
  if (seeker_covers(items, ref) && (!items->at || items->at >= ref)) return SQLITE_OK;
  return seeker_start(reader, items, ref);
}

void edge_reader_close(EdgeReader *reader) {
  for (int i = 0; reader->levels && i < reader->store->catalog->count; i++) {
    seeker_free(reader->levels[i].rows);
    seeker_free(reader->levels[i].items);
  }
  sqlite3_free(reader->levels);
  reader->levels = NULL;
  reader->run_first = reader->run_last = 0;
}

int edges_find(EdgeReader *reader, Ref ref, Object *object) {
  const Catalog *catalog = reader->store->catalog;
  const Pool *root = catalog_family(catalog, ref);
  *object = (Object){.ref = ref};
  if (!root) return SQLITE_OK;
  if (!reader->levels) reader->levels = memory_zeroed(catalog->count, sizeof *reader->levels);
  if (!reader->levels) return SQLITE_NOMEM;
  Seeker *rows;
  TRY(seek_row(reader, root, ref, &rows));
  if (rows->at != ref) return SQLITE_OK;
  i64 code = seeker_cell(rows, ROW_CODE);
  object->held = code & 1;
  return catalog_type(catalog, root, code >> 1, &object->type);
}

/* One object's way through the tables of one level. */
typedef struct LevelVisit {
  const EdgeReader *reader;
  EdgeVisitor *visitor;
  void *context;
  const Object *holder;
  Seeker *rows, *items; /* once they have come to the holder */
} LevelVisit;

static int visit_single(LevelVisit *visit, const Field *field, int column) {
  if (!visit->rows) TRY(seek_row(visit->reader, field->owner, visit->holder->ref, &visit->rows));
  Ref target = visit->rows->at == visit->holder->ref ? seeker_cell(visit->rows, column) : 0;
  return target ? visit->visitor(visit->context, &(Edge){visit->holder, field, target}) : SQLITE_OK;
}

static int visit_list(LevelVisit *visit, const Field *field) {
  const EdgeReader *reader = visit->reader;
  if (!visit->items) TRY(seek_items(reader, field->owner, visit->holder->ref, &visit->items));
  Seeker *items = visit->items;
  for (int index = 0; items->at == visit->holder->ref;) {
    i64 list = seeker_cell(items, ITEM_LIST);
    if (list > field->list_number) break;
    if (list == field->list_number) {
      Edge edge = {visit->holder, field, seeker_cell(items, ITEM_REF), index++,
                   seeker_cell(items, ITEM_POSITION)};
      if (reads_keys(reader, field->owner) && sqlite3_column_type(items->stmt, 0) == SQLITE_TEXT) {
        TRY(value_view_column(items->stmt, 0, &edge.key));
      }
      TRY(visit->visitor(visit->context, &edge));
    }
    TRY(seeker_step(reader, items));
  }
  return SQLITE_OK;
}

static int visit_level(LevelVisit *visit, const Pool *level) {
  for (int i = 0, column = ROW_FIRST_REF; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (!reader_wants(visit->reader->weak_too, field)) continue;
    TRY(field->list ? visit_list(visit, field) : visit_single(visit, field, column++));
  }
  return SQLITE_OK;
}

int edges_visit(EdgeReader *reader, const Object *object, EdgeVisitor *visitor, void *context) {
  const Pool *type = object->type;
  if (!(reader->weak_too ? type->has_refs : type->has_strong_refs)) return SQLITE_OK;
  for (int i = 0; i < type->level_count; i++) {
    const Pool *level = type->levels[i];
    Seeker *found = level->parent ? NULL : reader->levels[level->index].rows;
    TRY(visit_level(&(LevelVisit){reader, visitor, context, object, found}, level));
  }
  return SQLITE_OK;
}
