#include "pool/store/edges.h"

#include "base/callback.h"
#include "base/memory.h"
#include "pool/store/internal/item_sql.h"

enum { RANGE_CURSOR_CELLS = 240 };

/*
** Reads one table, a range of refs at a time, with a statement that runs on from range to range.
**
** The statement joins an endless Feed to the table. The feed gives each run of a new range, and
** then a row of NULLs, which marks the end of the range. The WHERE clause calls `take`, which
** copies each row into `cells` and is true only when the statement must pause: `cells` is full, or
** the range has ended. That costs half as much as one sqlite3_step for each row.
*/
typedef struct RangeCursor {
  Feed feed; /* must be first. Its cells are RUN_FIRST and RUN_LAST */
  Callback take;
  sqlite3_stmt *stmt;
  bool of_items; /* the table is P_poolitems, and not P_poolrows */
  const EdgePlan *plan;
  int stretch;        /* the plan's, when the range began */
  int next_run, end;  /* in the plan's order: the part of the range that has yet to be fed */
  Ref last;           /* of the range */
  bool range_is_new;  /* the range's first run has yet to be fed */
  bool range_is_read; /* the statement has read the whole range */
  Ref last_asked;     /* the ref that the cursor was last asked for */
  Ref holder;         /* the object that the current row belongs to, or 0 past the range */
  int width;          /* the cells in one row */
  int capacity;       /* of `cells` */
  int filled;         /* how many of `cells` are in use */
  int row_start;      /* the index in `cells` of the current row */
  i64 cells[];
} RangeCursor;

typedef struct LevelCursors {
  RangeCursor *rows, *items;
} LevelCursors;

enum { RUN_FIRST, RUN_LAST };

/* The cells of one row, of P_poolrows and of P_poolitems. Both begin with the holder. */
enum { ROW_HOLDER, ROW_CODE, ROW_FIRST_REF };
enum { ITEM_HOLDER, ITEM_LIST, ITEM_POSITION, ITEM_REF, ITEM_WIDTH };

static Ref plan_ref(const EdgePlan *plan, int position) {
  return slot_order_ref(plan->order, plan->map, position);
}

static bool range_cursor_feed(Feed *feed) {
  RangeCursor *cursor = (RangeCursor *)feed;
  feed->is_null = !cursor->range_is_new && cursor->next_run == cursor->end;
  if (!cursor->range_is_new && !feed->is_null) {
    const EdgePlan *plan = cursor->plan;
    feed->cells[RUN_FIRST] = plan_ref(plan, cursor->next_run);
    cursor->next_run = slot_order_run_end(plan->order, plan->map, cursor->next_run);
    feed->cells[RUN_LAST] = plan_ref(plan, cursor->next_run - 1);
  }
  cursor->range_is_new = false;
  return true;
}

/* The statement's WHERE clause. A row with too many cells for one call comes in several. */
static void range_cursor_take(Callback *self, sqlite3_context *context, int argc,
                              sqlite3_value **argv) {
  RangeCursor *cursor = CONTAINER_OF(self, RangeCursor, take);
  for (int i = 0; i < argc; i++)
    cursor->cells[cursor->filled + i] = sqlite3_value_int64(argv[i]);
  cursor->filled += argc;
  if (argc < cursor->width && cursor->filled % cursor->width != 0) return;
  Ref holder = cursor->cells[cursor->filled - cursor->width];
  if (!holder && cursor->next_run < cursor->end) { /* this run has no rows, but more runs follow */
    cursor->filled -= cursor->width;
    return;
  }
  cursor->range_is_read = !holder || (!cursor->of_items && holder == cursor->last);
  if (cursor->range_is_read || cursor->filled + cursor->width > cursor->capacity) {
    sqlite3_result_int(context, 1);
  }
}

static i64 range_cursor_cell(const RangeCursor *cursor, int column) {
  return cursor->cells[cursor->row_start + column];
}

static bool reader_wants(bool weak_too, const Field *field) {
  return field->kind == FIELD_STRONG || (field->kind == FIELD_WEAK && weak_too);
}

/* A statement's shape is the reader's two flags, each as '0' or '1'. */
enum { SHAPE_WEAK_TOO, SHAPE_TARGETS_ONLY };

/* Whether ROW_CODE is read, as "$type" << 1 | "$held". Otherwise it is 0. */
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

/* Items come in the order of the primary key, (holder, field, position): no other index fits. */
static void write_seek_items(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  bool targets_only = shape[SHAPE_TARGETS_ONLY] == '1';
  sqlite3_str_appendf(
      sql, "SELECT %s FROM " FEED_TABLE " AS f LEFT JOIN %s AS i ON " FEED_RANGE("holder"),
      targets_only ? "NULL" : items_spelled_key(level), builtin_suffix(pool_connection(level)),
      level->shadow[SHADOW_ITEMS]);
  sqlite3_str_appendf(sql, " WHERE copyext_call(?2, holder, field, %s", targets_only ? "0" : "");
  if (!targets_only) items_write_position(sql, level);
  sqlite3_str_appendall(sql, ", item) ORDER BY f.a");
}

static bool reads_keys(const EdgeReader *reader, const Pool *level) {
  return level->has_keyed_items && !reader->targets_only;
}

static int range_cursor_new(const EdgeReader *reader, const Pool *level, bool of_items,
                            RangeCursor **made) {
  int width = of_items ? ITEM_WIDTH : row_width(reader->weak_too, level);
  /* A key cannot go in `cells`. To read it from the statement, pause at every item. */
  bool singly = width > RANGE_CURSOR_CELLS || (of_items && reads_keys(reader, level));
  int capacity = singly ? width : RANGE_CURSOR_CELLS;
  const char shape[] = {reader->weak_too ? '1' : '0', reader->targets_only ? '1' : '0', 0};
  sqlite3_stmt *stmt;
  TRY(statement_open_shaped(level->statements, of_items ? write_seek_items : write_seek_row, level,
                            shape, &stmt));
  RangeCursor *cursor = *made = sqlite3_malloc64(sizeof *cursor + (size_t)capacity * sizeof(i64));
  if (!cursor) return SQLITE_NOMEM;
  *cursor = (RangeCursor){
      {range_cursor_feed}, {range_cursor_take},   stmt,           of_items,
      &reader->plan,       .range_is_read = true, .width = width, .capacity = capacity};
  feed_bind(stmt, 1, &cursor->feed);
  callback_bind(stmt, 2, &cursor->take);
  return SQLITE_OK;
}

static void range_cursor_free(RangeCursor *cursor) {
  if (cursor) statement_close(cursor->stmt, SQLITE_OK);
  sqlite3_free(cursor);
}

/* Moves to the next row of the range, running the statement if `cells` has no more. */
static int range_cursor_step(const EdgeReader *reader, RangeCursor *cursor) {
  cursor->holder = 0;
  cursor->row_start += cursor->width;
  if (cursor->row_start >= cursor->filled) {
    if (cursor->range_is_read) return SQLITE_OK;
    cursor->row_start = cursor->filled = 0;
    TRY(statement_step(reader->store->connection, cursor->stmt, NULL));
  }
  if (cursor->filled) cursor->holder = range_cursor_cell(cursor, ROW_HOLDER);
  return SQLITE_OK;
}

/*
** Begins a new range at REF. With a plan, it goes to the end of the stretch. A subtype's LEVEL may
** have few of those objects, so there it ends with the run.
*/
static int range_cursor_start(const EdgeReader *reader, const Pool *level, RangeCursor *cursor,
                              Ref ref) {
  const EdgePlan *plan = &reader->plan;
  if (!cursor->range_is_read) sqlite3_reset(cursor->stmt);
  cursor->stretch = plan->stretch;
  cursor->next_run = plan->run_end;
  cursor->end = level->parent ? plan->run_end : plan->stretch_end;
  cursor->last = plan->order ? plan_ref(plan, cursor->end - 1) : ref;
  cursor->feed.cells[RUN_FIRST] = ref;
  cursor->feed.cells[RUN_LAST] = plan->order ? plan_ref(plan, plan->run_end - 1) : ref;
  cursor->range_is_new = true;
  cursor->range_is_read = false;
  cursor->filled = 0;
  return range_cursor_step(reader, cursor);
}

/* Whether REF is still to come in the current range. Also sets `last_asked` to REF. */
static bool range_cursor_covers(RangeCursor *cursor, Ref ref) {
  bool covers =
      ref > cursor->last_asked && ref <= cursor->last && cursor->stretch == cursor->plan->stretch;
  cursor->last_asked = ref;
  return covers;
}

/* After seek_row or seek_items, (*CURSOR)->holder is REF if REF has a row, or has items. */
static int seek_row(const EdgeReader *reader, const Pool *level, Ref ref, RangeCursor **cursor) {
  RangeCursor **cached = &reader->levels[level->index].rows;
  if (!*cached) TRY(range_cursor_new(reader, level, false, cached));
  RangeCursor *rows = *cursor = *cached;
  if (!range_cursor_covers(rows, ref)) return range_cursor_start(reader, level, rows, ref);
  while (rows->holder && rows->holder < ref)
    TRY(range_cursor_step(reader, rows));
  return SQLITE_OK;
}

static int seek_items(const EdgeReader *reader, const Pool *level, Ref ref, RangeCursor **cursor) {
  RangeCursor **cached = &reader->levels[level->index].items;
  if (!*cached) TRY(range_cursor_new(reader, level, true, cached));
  RangeCursor *items = *cursor = *cached;
  if (!range_cursor_covers(items, ref)) return range_cursor_start(reader, level, items, ref);
  while (items->holder && items->holder < ref) {
    /* Earlier holders may have very many more items, so seek again rather than read on. */
    if (items->row_start + items->width >= items->filled)
      return range_cursor_start(reader, level, items, ref);
    TRY(range_cursor_step(reader, items));
  }
  return SQLITE_OK;
}

static bool stretch_goes_on(Ref ref, Ref next) {
  return next > ref && ref_family(next) == ref_family(ref);
}

void edges_expect(EdgeReader *reader, const SlotOrder *order, const RefMap *map, int position) {
  EdgePlan *plan = &reader->plan;
  if (position > 0 && position < plan->run_end) return;
  plan->order = order;
  plan->map = map;
  plan->run_end = slot_order_run_end(order, map, position);
  if (position > 0 && position < plan->stretch_end) return;
  int end = plan->run_end;
  while (end < order->count && stretch_goes_on(plan_ref(plan, end - 1), plan_ref(plan, end)))
    end++;
  plan->stretch_end = end;
  plan->stretch++;
}

void edge_reader_close(EdgeReader *reader) {
  for (int i = 0; reader->levels && i < reader->store->catalog->count; i++) {
    range_cursor_free(reader->levels[i].rows);
    range_cursor_free(reader->levels[i].items);
  }
  sqlite3_free(reader->levels);
  reader->levels = NULL;
  reader->plan = (EdgePlan){0};
}

int edges_find(EdgeReader *reader, Ref ref, Object *object) {
  const Catalog *catalog = reader->store->catalog;
  const Pool *root = catalog_family(catalog, ref);
  *object = (Object){.ref = ref};
  if (!root) return SQLITE_OK;
  if (!reader->levels) reader->levels = memory_zeroed(catalog->count, sizeof *reader->levels);
  if (!reader->levels) return SQLITE_NOMEM;
  RangeCursor *rows;
  TRY(seek_row(reader, root, ref, &rows));
  if (rows->holder != ref) return SQLITE_OK;
  i64 code = range_cursor_cell(rows, ROW_CODE);
  object->held = code & 1;
  return catalog_type(catalog, root, code >> 1, &object->type);
}

/* The visit of one object's edges in the fields of one level. */
typedef struct LevelVisit {
  const EdgeReader *reader;
  EdgeVisitor *visitor;
  void *context;
  const Object *holder;
  RangeCursor *rows, *items; /* NULL until they have been moved to `holder` */
} LevelVisit;

static int visit_single(LevelVisit *visit, const Field *field, int column) {
  if (!visit->rows) TRY(seek_row(visit->reader, field->owner, visit->holder->ref, &visit->rows));
  Ref target =
      visit->rows->holder == visit->holder->ref ? range_cursor_cell(visit->rows, column) : 0;
  return target ? visit->visitor(visit->context, &(Edge){visit->holder, field, target}) : SQLITE_OK;
}

static int visit_list(LevelVisit *visit, const Field *field) {
  const EdgeReader *reader = visit->reader;
  if (!visit->items) TRY(seek_items(reader, field->owner, visit->holder->ref, &visit->items));
  RangeCursor *items = visit->items;
  for (int index = 0; items->holder == visit->holder->ref;) {
    i64 list = range_cursor_cell(items, ITEM_LIST);
    if (list > field->list_number) break;
    if (list == field->list_number) {
      Edge edge = {visit->holder, field, range_cursor_cell(items, ITEM_REF), index++,
                   range_cursor_cell(items, ITEM_POSITION)};
      if (reads_keys(reader, field->owner) && sqlite3_column_type(items->stmt, 0) == SQLITE_TEXT) {
        TRY(value_view_column(items->stmt, 0, &edge.key));
      }
      TRY(visit->visitor(visit->context, &edge));
    }
    TRY(range_cursor_step(reader, items));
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
  assert(object->type && reader->levels);
  const Pool *type = object->type;
  if (!(reader->weak_too ? type->has_refs : type->has_strong_refs)) return SQLITE_OK;
  for (int i = 0; i < type->level_count; i++) {
    const Pool *level = type->levels[i];
    RangeCursor *found = level->parent ? NULL : reader->levels[level->index].rows;
    TRY(visit_level(&(LevelVisit){reader, visitor, context, object, found}, level));
  }
  return SQLITE_OK;
}
