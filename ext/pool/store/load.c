#include "pool/store/load.h"

#include "pool/store/access.h"
#include "pool/store/internal/run_feed.h"
#include "pool/store/items.h"

/* The objects of one family, which are those of `runs.order` from `start` to before `end`. */
typedef struct FamilyLoader {
  Store *store;
  RunFeed runs;
  int start, end;
} FamilyLoader;

enum { LOADED_REF, LOADED_TYPE, LOADED_HELD, LOADED_FIELDS };
enum { LOADED_HOLDER, LOADED_ITEM, LOADED_LIST };

static LoadedObject *loader_object(const FamilyLoader *loader, int position) {
  return ref_map_at(loader->runs.map, loader->runs.order.at[position]);
}

static bool loaded_has_level(const LoadedObject *object, const Pool *level) {
  return object && object->record.type && pool_is_a(object->record.type, level);
}

static void write_load_rows(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql, "SELECT r.ref, %s", level->parent ? "0, 0" : "r.\"$type\", r.\"$held\"");
  for (int i = 0; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (!field->list) sqlite3_str_appendf(sql, ", r.%s", field->column);
  }
  sqlite3_str_appendf(sql,
                      " FROM " FEED_TABLE " AS f CROSS JOIN %s AS r NOT INDEXED"
                      " WHERE " FEED_RANGE("r.ref") " ORDER BY f.a",
                      builtin_suffix(pool_connection(level)), level->shadow[SHADOW_ROWS]);
}

static int load_type(const FamilyLoader *loader, const Pool *root, sqlite3_stmt *row,
                     LoadedObject *object) {
  const Pool *type = root;
  if (root->has_subtypes) {
    TRY(catalog_type(loader->store->catalog, root, sqlite3_column_int64(row, LOADED_TYPE), &type));
  }
  object->held = sqlite3_column_int(row, LOADED_HELD) != 0;
  return record_init(&object->record, type);
}

static int load_row(const FamilyLoader *loader, const Pool *level, sqlite3_stmt *row) {
  LoadedObject *object = run_feed_entry(&loader->runs, sqlite3_column_int64(row, LOADED_REF));
  if (object && !level->parent) TRY(load_type(loader, level, row, object));
  if (!loaded_has_level(object, level)) return SQLITE_OK;
  assert(object && object->record.cells);
  for (int i = 0, column = LOADED_FIELDS; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    Value *value = &object->record.cells[field->index].value;
    if (field->list) {
      *value = value_null();
    } else if (field->kind != FIELD_VALUE) {
      *value = ref_value(sqlite3_column_int64(row, column++));
    } else {
      TRY(value_view_column(row, column++, value));
      if (value_has_bytes(value)) TRY(value_keep(value));
    }
  }
  return SQLITE_OK;
}

/* Items come in the order of the primary key, (holder, field, position): no other index fits. */
static void write_load_items(sqlite3_str *sql, const void *owner, const char *shape) {
  const Pool *level = owner;
  sqlite3_str_appendf(sql,
                      "SELECT holder, item%s FROM " FEED_TABLE " AS f CROSS JOIN %s"
                      " WHERE " FEED_RANGE("holder") " ORDER BY f.a",
                      level->own_lists > 1 ? ", field" : "", builtin_suffix(pool_connection(level)),
                      level->shadow[SHADOW_ITEMS]);
}

static int load_item_row(const FamilyLoader *loader, const Pool *level, sqlite3_stmt *row) {
  LoadedObject *holder = run_feed_entry(&loader->runs, sqlite3_column_int64(row, LOADED_HOLDER));
  if (!loaded_has_level(holder, level)) return SQLITE_OK;
  i64 list = level->own_lists > 1 ? sqlite3_column_int64(row, LOADED_LIST) : 0;
  for (int i = 0; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (!field->list || field->list_number != list) continue;
    ItemList *items = &holder->record.cells[field->index].items;
    return item_list_add(
        items, (Item){position_of_index(items->count), sqlite3_column_int64(row, LOADED_ITEM)});
  }
  return SQLITE_OK;
}

static int load_table(FamilyLoader *loader, const Pool *level, SqlWriter *writer,
                      int (*load)(const FamilyLoader *, const Pool *, sqlite3_stmt *)) {
  sqlite3_stmt *stmt;
  int rc = statement_open_shaped(level->statements, writer, level, "", &stmt);
  if (rc == SQLITE_OK) run_feed_bind(&loader->runs, stmt, loader->start, loader->end);
  while (statement_next(loader->store->connection, stmt, &rc))
    rc = load(loader, level, stmt);
  return statement_close(stmt, rc);
}

/* The keys and indexes of a dynamic container are left to items.h. */
static int load_keyed_items(const FamilyLoader *loader, const Pool *pool) {
  const Field *field = pool->fields[DYNAMIC_ELEMENTS];
  for (int i = loader->start; i < loader->end; i++) {
    LoadedObject *object = loader_object(loader, i);
    if (!object->record.type) continue;
    TRY(items_load(field, object->ref, &object->record.cells[field->index].items));
  }
  return SQLITE_OK;
}

static int load_level(FamilyLoader *loader, const Pool *level) {
  bool is_needed = !level->parent;
  for (int i = loader->start; i < loader->end && !is_needed; i++)
    is_needed = loaded_has_level(loader_object(loader, i), level);
  if (!is_needed) return SQLITE_OK;
  TRY(load_table(loader, level, write_load_rows, load_row));
  if (level->has_keyed_items) return load_keyed_items(loader, level);
  return level->own_lists ? load_table(loader, level, write_load_items, load_item_row) : SQLITE_OK;
}

static int load_family(FamilyLoader *loader, const Pool *root) {
  Store *store = loader->store;
  int end = root->has_subtypes ? store->catalog->count : root->index + 1;
  for (int i = root->index; i < end; i++) {
    if (store->catalog->at[i]->root == root) TRY(load_level(loader, store->catalog->at[i]));
  }
  for (int i = loader->start; i < loader->end && store->may_have_accesses; i++) {
    Object object = loaded_object(loader_object(loader, i));
    if (object.type) TRY(access_check(store, &object, NULL, INTENT_READ));
  }
  return SQLITE_OK;
}

int objects_load(Store *store, RefMap *objects, int first) {
  FamilyLoader loader = {store};
  int rc = run_feed_init(&loader.runs, objects, first);
  int count = loader.runs.order.count;
  for (; rc == SQLITE_OK && loader.end < count; loader.start = loader.end) {
    int family = ref_family(loader_object(&loader, loader.start)->ref);
    while (loader.end < count && ref_family(loader_object(&loader, loader.end)->ref) == family)
      loader.end++;
    if (store->catalog->roots[family]) rc = load_family(&loader, store->catalog->roots[family]);
  }
  index_list_clear(&loader.runs.order);
  return rc;
}

void objects_unload(RefMap *objects) {
  for (int i = 0; i < objects->count; i++)
    record_clear(&((LoadedObject *)ref_map_at(objects, i))->record);
  ref_map_clear(objects);
}
