#include "store/edges.h"

#include "base/callback.h"
#include "base/memory.h"
#include "store/items.h"

/* A running statement, the left side of whose join is an endless feed: the wanted ref, then 0s. */
typedef struct Seeker {
  Feed feed;
  Ref wanted;
  sqlite3_stmt *stmt;
} Seeker;

typedef struct LevelSeekers {
  Seeker rows, items;
} LevelSeekers;

enum { ROW_CODE, ROW_FIRST_REF };
enum { ITEM_LIST, ITEM_POSITION, ITEM_REF, ITEM_KEY };

static bool seeker_feed(Feed *feed) {
  Seeker *seeker = (Seeker *)feed;
  feed->cells[0] = seeker->wanted;
  seeker->wanted = 0;
  return true;
}

/* The first column is 0 for no row. For a root it packs the type code and "$held". */
static void write_seek_row(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql, "SELECT %s",
                      level->parent ? "r.ref" : "r.\"$type\" << 2 | 2 | (r.\"$held\" <> 0)");
  for (int i = 0; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (field_is_single_ref(field)) sqlite3_str_appendf(sql, ", r.%s", field->column);
  }
  sqlite3_str_appendf(sql, " FROM copyext_feed(?1) AS f LEFT JOIN %s AS r ON r.ref = f.a",
                      level->shadow[SHADOW_ROWS]);
}

/* The first column is 0 past the last item. They come in key order, there being no other index. */
static void write_seek_items(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql,
                      "SELECT field + 1, position, item, %s"
                      " FROM copyext_feed(?1) AS f LEFT JOIN %s AS i ON i.holder = f.a",
                      items_spelled_key(level), level->shadow[SHADOW_ITEMS]);
}

static int seeker_step(Connection *connection, Seeker *seeker, i64 *first_column) {
  *first_column = 0;
  TRY(statement_step(connection, seeker->stmt, NULL));
  *first_column = sqlite3_column_int64(seeker->stmt, 0);
  return SQLITE_OK;
}

static int seeker_seek(Connection *connection, Seeker *seeker, SqlWriter *writer, const Pool *level,
                       Ref ref, i64 *first_column) {
  if (!seeker->stmt) {
    TRY(statement_open_shaped(level->statements, writer, level, "", &seeker->stmt));
    seeker->feed.next = seeker_feed;
    feed_bind(seeker->stmt, 1, &seeker->feed);
  }
  seeker->wanted = ref;
  return seeker_step(connection, seeker, first_column);
}

static void seeker_close(Seeker *seeker) {
  statement_close(seeker->stmt, SQLITE_OK);
  seeker->stmt = NULL;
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
    seeker_close(&reader->levels[i]->rows);
    seeker_close(&reader->levels[i]->items);
    sqlite3_free(reader->levels[i]);
  }
  sqlite3_free(reader->levels);
  reader->levels = NULL;
}

int edges_find(EdgeReader *reader, Ref ref, Object *object) {
  const Catalog *catalog = reader->store->catalog;
  const Pool *root = catalog_family(catalog, ref);
  *object = (Object){.ref = ref};
  if (!root) return SQLITE_OK;
  LevelSeekers *seekers;
  i64 code;
  TRY(level_seekers(reader, root, &seekers));
  TRY(seeker_seek(catalog->connection, &seekers->rows, write_seek_row, root, ref, &code));
  if (code == 0) return SQLITE_OK;
  object->held = code & 1;
  return catalog_type(catalog, root, code >> 2, &object->type);
}

/* One object's way through the tables of one level. */
typedef struct LevelVisit {
  EdgeReader *reader;
  LevelSeekers *seekers;
  EdgeVisitor *visitor;
  void *context;
  const Object *holder;
  bool at_row, at_items;
  i64 list; /* one more than the list number of the item at hand, or 0 after the last */
} LevelVisit;

static int visit_single(LevelVisit *visit, const Field *field, int column) {
  Seeker *rows = &visit->seekers->rows;
  if (!visit->at_row) {
    i64 found;
    TRY(seeker_seek(visit->reader->store->connection, rows, write_seek_row, field->owner,
                    visit->holder->ref, &found));
    visit->at_row = true;
  }
  Edge edge = {visit->holder, field, sqlite3_column_int64(rows->stmt, column)};
  return edge.target ? visit->visitor(visit->context, &edge) : SQLITE_OK;
}

static int visit_list(LevelVisit *visit, const Field *field) {
  Connection *connection = visit->reader->store->connection;
  Seeker *items = &visit->seekers->items;
  if (!visit->at_items) {
    visit->at_items = true;
    TRY(seeker_seek(connection, items, write_seek_items, field->owner, visit->holder->ref,
                    &visit->list));
  }
  for (int index = 0; visit->list && visit->list <= field->list_number + 1;) {
    if (visit->list == field->list_number + 1) {
      Edge edge = {visit->holder, field, sqlite3_column_int64(items->stmt, ITEM_REF), index++,
                   sqlite3_column_int64(items->stmt, ITEM_POSITION)};
      if (field->owner->dynamic && sqlite3_column_type(items->stmt, ITEM_KEY) == SQLITE_TEXT) {
        TRY(value_view_column(items->stmt, ITEM_KEY, &edge.key));
      }
      TRY(visit->visitor(visit->context, &edge));
    }
    TRY(seeker_step(connection, items, &visit->list));
  }
  return SQLITE_OK;
}

static int visit_level(LevelVisit *visit, const Pool *level) {
  for (int i = 0, column = ROW_FIRST_REF; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (field->kind == FIELD_VALUE) continue;
    if (field->kind == FIELD_STRONG || visit->reader->weak_too) {
      TRY(field->list ? visit_list(visit, field) : visit_single(visit, field, column));
    }
    column += !field->list;
  }
  return SQLITE_OK;
}

int edges_visit(EdgeReader *reader, const Object *object, EdgeVisitor *visitor, void *context) {
  const Pool *type = object->type;
  if (!(reader->weak_too ? type->has_refs : type->has_strong_refs)) return SQLITE_OK;
  for (int i = 0; i < type->level_count; i++) {
    LevelVisit visit = {reader, NULL, visitor, context, object, .at_row = i == 0};
    TRY(level_seekers(reader, type->levels[i], &visit.seekers));
    int rc = visit_level(&visit, type->levels[i]);
    /* Stopped among this object's items, the statement would give them to the next one. */
    if (visit.list) seeker_close(&visit.seekers->items);
    TRY(rc);
  }
  return SQLITE_OK;
}
