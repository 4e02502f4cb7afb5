#include "store/edges.h"

#include "base/callback.h"
#include "base/memory.h"
#include "store/items.h"

/*
** A running statement, the left side of whose join is an endless feed: a range of refs when one is
** wanted, and otherwise NULLs.
*/
typedef struct Seeker {
  Feed feed;
  bool is_due; /* the range has yet to be fed */
  Ref asked;   /* last, within the range */
  Ref at;      /* whose row or item is at hand, or 0 past the range */
  sqlite3_stmt *stmt;
} Seeker;

typedef struct LevelSeekers {
  Seeker rows, items;
} LevelSeekers;

enum { RANGE_FIRST, RANGE_LAST };
enum { ROW_OWNER, ROW_CODE, ROW_FIRST_REF };
enum { ITEM_OWNER, ITEM_LIST, ITEM_POSITION, ITEM_REF, ITEM_KEY };

static bool seeker_feed(Feed *feed) {
  Seeker *seeker = (Seeker *)feed;
  feed->is_null = !seeker->is_due;
  seeker->is_due = false;
  return true;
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

static void write_seek_row(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql, "SELECT r.ref, %s",
                      reads_code(shape[SHAPE_TARGETS_ONLY] == '1', level)
                          ? "r.\"$type\" << 1 | (r.\"$held\" <> 0)"
                          : "0");
  for (int i = 0; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (field->list || !reader_wants(shape[SHAPE_WEAK_TOO] == '1', field)) continue;
    sqlite3_str_appendf(sql, ", r.%s", field->column);
  }
  sqlite3_str_appendf(sql,
                      " FROM copyext_feed(?1) AS f LEFT JOIN %s AS r NOT INDEXED"
                      " ON r.ref BETWEEN f.a AND f.b ORDER BY f.a",
                      level->shadow[SHADOW_ROWS]);
}

/* Items come in key order, there being no other index that serves. */
static void write_seek_items(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  bool targets_only = shape[SHAPE_TARGETS_ONLY] == '1';
  sqlite3_str_appendf(sql,
                      "SELECT holder, field, %s, item, %s FROM copyext_feed(?1) AS f"
                      " LEFT JOIN %s ON holder BETWEEN f.a AND f.b ORDER BY f.a",
                      targets_only ? "0" : "position",
                      targets_only ? "NULL" : items_spelled_key(level),
                      level->shadow[SHADOW_ITEMS]);
}

static int seeker_step(const EdgeReader *reader, Seeker *seeker) {
  int rc = statement_step(reader->store->connection, seeker->stmt, NULL);
  seeker->at = rc == SQLITE_OK ? sqlite3_column_int64(seeker->stmt, 0) : 0;
  return rc;
}

/* Starts a range at REF. Unless the last one IS_SPENT, the statement must first let go of it. */
static int seeker_start(const EdgeReader *reader, Seeker *seeker, SqlWriter *writer,
                        const Pool *level, Ref ref, bool is_spent) {
  if (!seeker->stmt) {
    const char shape[] = {reader->weak_too ? '1' : '0', reader->targets_only ? '1' : '0', 0};
    TRY(statement_open_shaped(level->statements, writer, level, shape, &seeker->stmt));
    seeker->feed.next = seeker_feed;
    feed_bind(seeker->stmt, 1, &seeker->feed);
  } else if (!is_spent) {
    sqlite3_reset(seeker->stmt);
  }
  bool is_promised = ref >= reader->run_first && ref < reader->run_last;
  seeker->feed.cells[RANGE_FIRST] = ref;
  seeker->feed.cells[RANGE_LAST] = is_promised ? reader->run_last : ref;
  seeker->is_due = true;
  return seeker_step(reader, seeker);
}

/* Whether REF is still to come in the range at hand. It then counts as asked for. */
static bool seeker_covers(Seeker *seeker, Ref ref) {
  bool covers = seeker->stmt && ref > seeker->asked && ref <= seeker->feed.cells[RANGE_LAST];
  seeker->asked = ref;
  return covers;
}

/* Both leave the seeker `at` REF if it has a row, or items. */
static int seek_row(const EdgeReader *reader, Seeker *rows, const Pool *level, Ref ref) {
  if (!seeker_covers(rows, ref)) {
    bool is_spent = !rows->at || rows->at == rows->feed.cells[RANGE_LAST];
    return seeker_start(reader, rows, write_seek_row, level, ref, is_spent);
  }
  while (rows->at && rows->at < ref)
    TRY(seeker_step(reader, rows));
  return SQLITE_OK;
}

static int seek_items(const EdgeReader *reader, Seeker *items, const Pool *level, Ref ref) {
  /* Items that nobody wanted may be many, so they are not stepped over. */
  if (seeker_covers(items, ref) && (!items->at || items->at >= ref)) return SQLITE_OK;
  return seeker_start(reader, items, write_seek_items, level, ref, !items->at);
}

static int level_seekers(EdgeReader *reader, const Pool *level, LevelSeekers **seekers) {
  if (!reader->levels) {
    reader->levels = memory_zeroed(reader->store->catalog->count, sizeof *reader->levels);
    if (!reader->levels) return SQLITE_NOMEM;
  }
  LevelSeekers **slot = &reader->levels[level->index];
  if (!*slot) *slot = memory_zeroed(1, sizeof **slot);
  *seekers = *slot;
  return *slot ? SQLITE_OK : SQLITE_NOMEM;
}

void edge_reader_close(EdgeReader *reader) {
  for (int i = 0; reader->levels && i < reader->store->catalog->count; i++) {
    if (!reader->levels[i]) continue;
    statement_close(reader->levels[i]->rows.stmt, SQLITE_OK);
    statement_close(reader->levels[i]->items.stmt, SQLITE_OK);
    sqlite3_free(reader->levels[i]);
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
  LevelSeekers *seekers;
  TRY(level_seekers(reader, root, &seekers));
  TRY(seek_row(reader, &seekers->rows, root, ref));
  if (seekers->rows.at != ref) return SQLITE_OK;
  i64 code = reads_code(reader->targets_only, root)
                 ? sqlite3_column_int64(seekers->rows.stmt, ROW_CODE)
                 : 0;
  object->held = code & 1;
  return catalog_type(catalog, root, code >> 1, &object->type);
}

/* One object's way through the tables of one level. */
typedef struct LevelVisit {
  EdgeReader *reader;
  LevelSeekers *seekers;
  EdgeVisitor *visitor;
  void *context;
  const Object *holder;
  bool at_row, at_items;
} LevelVisit;

static int visit_single(LevelVisit *visit, const Field *field, int column) {
  Seeker *rows = &visit->seekers->rows;
  if (!visit->at_row) TRY(seek_row(visit->reader, rows, field->owner, visit->holder->ref));
  visit->at_row = true;
  Ref target = rows->at == visit->holder->ref ? sqlite3_column_int64(rows->stmt, column) : 0;
  return target ? visit->visitor(visit->context, &(Edge){visit->holder, field, target}) : SQLITE_OK;
}

static int read_item_place(sqlite3_stmt *item, Edge *edge) {
  edge->position = sqlite3_column_int64(item, ITEM_POSITION);
  bool has_key = edge->field->owner->dynamic && sqlite3_column_type(item, ITEM_KEY) == SQLITE_TEXT;
  return has_key ? value_view_column(item, ITEM_KEY, &edge->key) : SQLITE_OK;
}

static int visit_list(LevelVisit *visit, const Field *field) {
  Seeker *items = &visit->seekers->items;
  if (!visit->at_items) TRY(seek_items(visit->reader, items, field->owner, visit->holder->ref));
  visit->at_items = true;
  for (int index = 0; items->at == visit->holder->ref;) {
    i64 list = sqlite3_column_int64(items->stmt, ITEM_LIST);
    if (list > field->list_number) break;
    if (list == field->list_number) {
      Edge edge = {visit->holder, field, sqlite3_column_int64(items->stmt, ITEM_REF), index++};
      if (!visit->reader->targets_only) TRY(read_item_place(items->stmt, &edge));
      TRY(visit->visitor(visit->context, &edge));
    }
    TRY(seeker_step(visit->reader, items));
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
    LevelVisit visit = {reader, NULL, visitor, context, object, .at_row = i == 0};
    TRY(level_seekers(reader, type->levels[i], &visit.seekers));
    TRY(visit_level(&visit, type->levels[i]));
  }
  return SQLITE_OK;
}
