/*
** There are two walks. The first meets what a deep copy would copy, and refuses what that would
** refuse. The second meets the shared and kept targets and all that they reach, since the other
** database may lack them. If it meets an object that cannot be exported, it only lists the ref as
** "outside", and graph_import can be told what to use in its place.
*/
#include "pool/graph/export.h"

#include "base/json_write.h"
#include "base/memory.h"
#include "pool/graph/format.h"
#include "pool/graph/walk.h"
#include "pool/schema/edge_role.h"
#include "pool/store/read.h"

typedef struct ExportEntry {
  TracedEntry trace;
  const Pool *type; /* NULL if the ref finds nothing */
} ExportEntry;

typedef struct Export {
  Store *store;
  Walk walk; /* of ExportEntry; both walks use it */
  bool is_second_walk;
  RefList deferred; /* the roots of the second walk */
  sqlite3_str *json;
} Export;

static int export_edge(void *context, const Edge *edge) {
  Export *export = context;
  const Field *field = edge->field;
  if (!edge->target || edge_in_document(field, field->on_copy) != EDGE_FOLLOWED) return SQLITE_OK;
  bool is_kept = edge_in_copy(field, field->on_copy) == EDGE_KEPT;
  if (!export->is_second_walk && (is_kept || pool_is_shared(edge->holder->type))) {
    return ref_list_add(&export->deferred, edge->target);
  }
  ExportEntry *entry;
  bool added;
  TRY(WALK_MEET(&export->walk, edge->target, &entry, &added));
  if (added) walk_trace(&export->walk, &entry->trace, edge);
  return SQLITE_OK;
}

static int export_object(Export *export, const Object *object) {
  const Pool *type = object->type;
  ExportEntry *entry = walk_current(&export->walk);
  entry->type = type;
  const char *obstacle = format_obstacle(type);
  if (!obstacle) return walk_edges(&export->walk, object, export_edge, export);
  if (export->is_second_walk) return SQLITE_OK;
  if (!entry->trace.holder) {
    return fail(export->store->connection, "%s %lld %s, so its fields alone do not make a copy",
                type->name, object->ref, obstacle);
  }
  if (pool_is_shared(type)) return SQLITE_OK;
  return fail(export->store->connection,
              "%z reaches %s %lld, which %s; mark the field ON COPY NULL, or ON COPY KEEP and give "
              "graph_import a \"map\"",
              walk_describe_path(&export->walk, &entry->trace), type->name, object->ref, obstacle);
}

static int export_walk(Export *export, const RefList *roots) {
  Object object;
  int rc = walk_meet_roots(&export->walk, roots);
  while (walk_next(&export->walk, &object, &rc))
    rc = export_object(export, &object);
  return rc;
}

static bool export_has(const Export *export, Ref ref) {
  const ExportEntry *entry = ref_map_find(&export->walk.met, ref);
  return entry && entry->type;
}

/* A weak ref that leaves the graph is written as it is, for the import's "map" to act on. */
static void export_write_ref(const Export *export, const Field *field, Ref ref) {
  bool stays = ref && (field->kind == FIELD_WEAK || export_has(export, ref));
  sqlite3_str_appendf(export->json, stays ? "%lld" : "null", ref);
}

static int export_write_list(const Export *export, const Field *field, const ItemList *items) {
  sqlite3_str *json = export->json;
  sqlite3_str_appendchar(json, 1, '[');
  for (int i = 0; i < items->count; i++) {
    const Item *item = &items->at[i];
    json_write_comma(json);
    if (field->keyed) {
      Value key = item->key.type == SQLITE_TEXT ? item->key : value_integer(item->position);
      sqlite3_str_appendchar(json, 1, '[');
      TRY(format_write_value(export->store->connection, json, &key));
      sqlite3_str_appendchar(json, 1, ',');
    }
    export_write_ref(export, field, item->ref);
    if (field->keyed) sqlite3_str_appendchar(json, 1, ']');
  }
  sqlite3_str_appendchar(json, 1, ']');
  return SQLITE_OK;
}

/* KEYS has each field's name as JSON. A value that ON COPY would drop is not written. */
static int export_write_fields(const Export *export, const Record *record, const Value *keys) {
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    const Cell *cell = &record->cells[i];
    bool is_unused = field->owner->dynamic && value_is_null(&cell->value) && !cell->items.count;
    if (is_unused || field->on_copy == ON_COPY_DEFAULT) continue;
    sqlite3_str_appendf(export->json, ",%s:", keys[i].bytes);
    if (field->on_copy == ON_COPY_NULL) {
      sqlite3_str_appendall(export->json, field->list ? "[]" : "null");
    } else if (field->list) {
      TRY(export_write_list(export, field, &cell->items));
    } else if (field->kind != FIELD_VALUE) {
      export_write_ref(export, field, cell_ref(cell));
    } else {
      TRY(format_write_value(export->store->connection, export->json, &cell->value));
    }
  }
  return sqlite3_str_errcode(export->json);
}

static int export_write_objects(const Export *export, const Pool *type, const RefList *refs,
                                const Value *keys) {
  sqlite3_str_appendall(export->json, ",\"objects\":[");
  for (int i = 0; i < refs->count; i++) {
    json_write_comma(export->json);
    sqlite3_str_appendf(export->json, "{\"ref\":%lld", refs->at[i]);
    Record record = {0};
    int rc = object_load(export->store, &(Object){refs->at[i], type}, &record);
    if (rc == SQLITE_OK) rc = export_write_fields(export, &record, keys);
    record_clear(&record);
    TRY(rc);
    sqlite3_str_appendchar(export->json, 1, '}');
  }
  sqlite3_str_appendchar(export->json, 1, ']');
  return SQLITE_OK;
}

/* Writes "fields" or "dynamic", and fills KEYS with each field's name as JSON. */
static int export_write_header(const Export *export, const Pool *type, Value *keys) {
  Connection *connection = export->store->connection;
  for (int i = 0; i < type->field_count; i++) {
    Value name = value_text(type->fields[i]->name);
    sqlite3_str *key = sqlite3_str_new(connection->db);
    TRY(json_finish(key, json_write_value(connection, key, &name), &keys[i]));
  }
  sqlite3_str_appendall(export->json, type->dynamic ? ",\"dynamic\":true" : ",\"fields\":{");
  if (type->dynamic) return SQLITE_OK;
  for (int i = 0; i < type->field_count; i++) {
    json_write_comma(export->json);
    sqlite3_str_appendf(export->json, "%s:\"%s\"", keys[i].bytes,
                        format_field_kind(type->fields[i]));
  }
  sqlite3_str_appendchar(export->json, 1, '}');
  return SQLITE_OK;
}

static int export_write_contents(const Export *export, const Pool *type, const RefList *refs) {
  Value *keys = memory_zeroed(type->field_count, sizeof *keys);
  if (!keys) return SQLITE_NOMEM;
  int rc = export_write_header(export, type, keys);
  if (rc == SQLITE_OK) rc = export_write_objects(export, type, refs, keys);
  for (int i = 0; i < type->field_count; i++)
    value_clear(&keys[i]);
  sqlite3_free(keys);
  return rc;
}

static int export_write_pool(const Export *export, const Pool *type, RefList *refs) {
  sqlite3_str *json = export->json;
  Value name = value_text(type->name);
  ref_list_sort(refs);
  json_write_comma(json);
  sqlite3_str_appendall(json, "{\"name\":");
  TRY(json_write_value(export->store->connection, json, &name));
  if (format_obstacle(type)) {
    sqlite3_str_appendall(json, ",\"outside\":");
    json_write_refs(json, refs);
  } else {
    TRY(export_write_contents(export, type, refs));
  }
  sqlite3_str_appendchar(json, 1, '}');
  return SQLITE_OK;
}

static int export_write_pools(const Export *export) {
  const Catalog *catalog = export->store->catalog;
  const RefMap *met = &export->walk.met;
  RefList *by_type = memory_zeroed(catalog->count, sizeof *by_type);
  if (!by_type) return SQLITE_NOMEM;
  int rc = SQLITE_OK;
  for (int i = 0; i < met->count && rc == SQLITE_OK; i++) {
    const ExportEntry *entry = ref_map_at(met, i);
    if (entry->type) rc = ref_list_add(&by_type[entry->type->index], entry->trace.ref);
  }
  for (int i = 0; i < catalog->count; i++) {
    if (rc == SQLITE_OK && by_type[i].count > 0) {
      rc = export_write_pool(export, catalog->at[i], &by_type[i]);
    }
    ref_list_clear(&by_type[i]);
  }
  sqlite3_free(by_type);
  return rc;
}

static int export_run(Export *export, const RefList *roots, bool is_array) {
  TRY(export_walk(export, roots));
  for (int i = 0; i < roots->count; i++) {
    if (!roots->at[i] || export_has(export, roots->at[i])) continue;
    return object_refuse_missing(export->store, roots->at[i]);
  }
  export->is_second_walk = true;
  TRY(export_walk(export, &export->deferred));

  sqlite3_str_appendf(export->json,
                      "{\"format\":\"%s\",\"version\":%d,\"root\":", EXPORT_FORMAT_NAME,
                      EXPORT_FORMAT);
  if (is_array) {
    json_write_refs(export->json, roots);
  } else {
    sqlite3_str_appendf(export->json, "%lld", roots->at[0]);
  }
  sqlite3_str_appendall(export->json, ",\"pools\":[");
  TRY(export_write_pools(export));
  sqlite3_str_appendall(export->json, "]}");
  return SQLITE_OK;
}

int export_graph(Store *store, const RefList *roots, bool is_array, Value *document) {
  assert(is_array || roots->count == 1);
  Export export = {store, WALK_OVER(store, ExportEntry),
                   .json = sqlite3_str_new(store->connection->db)};
  export.walk.edges.weak_too = true;
  int rc = export_run(&export, roots, is_array);
  walk_clear(&export.walk);
  ref_list_clear(&export.deferred);
  return json_finish(export.json, rc, document);
}
