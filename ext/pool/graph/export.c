/*
** There are three walks. The first meets what a deep copy would copy, and refuses what that would
** refuse. The second meets the shared and kept targets and all that they reach, since the other
** database may lack them. If it meets an object that cannot be exported, it only lists the ref as
** "outside", and graph_import can be told what to use in its place.
**
** The third meets what the option "outside" kept out of those two. Such an object is listed with
** its "identity": its UNIQUE fields, by which an import can match it. The walk follows only those.
** With the option "link", it also meets the templates that export_links.h finds.
*/
#include "pool/graph/export.h"

#include "base/json_write.h"
#include "base/memory.h"
#include "pool/graph/export_links.h"
#include "pool/graph/export_options.h"
#include "pool/graph/format.h"
#include "pool/graph/walk.h"
#include "pool/schema/edge_role.h"
#include "pool/store/read.h"

typedef struct ExportEntry {
  TracedEntry trace;
  const Pool *type; /* NULL if the ref finds nothing, or is left to the third walk */
} ExportEntry;

typedef struct Export {
  Store *store;
  ExportOptions options;
  Walk walk;     /* of ExportEntry; the first two walks use it */
  int roots_end; /* its entries below this are the roots */
  bool is_second_walk;
  RefList deferred; /* the roots of the second walk */
  RefList beyond;   /* the roots of the third */
  Walk outside;     /* of ExportEntry: the third walk */
  ExportLinks links;
  int version; /* the lowest format that can say all that has been met */
  sqlite3_str *json;
} Export;

/* The objects of one type, which are one entry of "pools". */
typedef struct ExportGroup {
  RefList inside, outside;
  bool has_identities; /* some of `outside` is more than a ref */
  bool has_shapes;     /* some of it has the shape of a template */
} ExportGroup;

/* A weak ref is not followed, but its target is listed if "outside" names the target's pool. */
static int export_weak_edge(Export *export, const Edge *edge) {
  Object target;
  if (export->options.outside.count == 0) return SQLITE_OK;
  TRY(object_find(export->store, edge->target, &target));
  if (!target.type || !choices_have(&export->options.outside, target.type, NULL)) return SQLITE_OK;
  return ref_list_add(&export->beyond, target.ref);
}

static int export_edge(void *context, const Edge *edge) {
  Export *export = context;
  const Field *field = edge->field;
  OnCopy rule = export_rule(&export->options, edge->holder->type, field);
  EdgeRole role = edge_in_document(field, rule);
  if (!edge->target || role == EDGE_NONE) return SQLITE_OK;
  if (choices_have(&export->options.outside, edge->holder->type, field)) {
    return ref_list_add(&export->beyond, edge->target);
  }
  if (role == EDGE_WEAK) return export_weak_edge(export, edge);
  bool is_kept = edge_in_copy(field, rule) == EDGE_KEPT;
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
  if (export->walk.next > export->roots_end && choices_have(&export->options.outside, type, NULL)) {
    return ref_list_add(&export->beyond, object->ref);
  }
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
  if (!export->is_second_walk) export->roots_end = export->walk.met.count;
  while (walk_next(&export->walk, &object, &rc))
    rc = export_object(export, &object);
  return rc;
}

static bool is_identity(const Export *export, const Pool *type, const Field *field) {
  return field_is_unique(field) && !field->handle &&
         !choices_have(&export->options.nulled, type, field);
}

static bool is_written_outside(const Export *export, const Pool *type, const Field *field,
                               bool has_shape) {
  return is_identity(export, type, field) || (has_shape && field_is_in_shape(field));
}

static bool has_identity(const Export *export, const Pool *type) {
  for (int i = 0; i < type->field_count; i++) {
    if (is_identity(export, type, type->fields[i])) return true;
  }
  return false;
}

static int export_identity_edge(void *context, const Edge *edge) {
  Export *export = context;
  ExportEntry *entry;
  if (!edge->target || !is_identity(export, edge->holder->type, edge->field)) return SQLITE_OK;
  return WALK_MEET(&export->outside, edge->target, &entry, NULL);
}

/* An object that the first two walks took in whole stays so, whatever else leads to it. */
static int export_outside_object(Export *export, const Object *object) {
  ExportEntry *met = ref_map_find(&export->walk.met, object->ref);
  if (met && met->type && !format_obstacle(met->type)) return SQLITE_OK;
  if (met) met->type = NULL;
  ((ExportEntry *)walk_current(&export->outside))->type = object->type;
  if (!has_identity(export, object->type)) return SQLITE_OK;
  export->version = 2;
  return walk_edges(&export->outside, object, export_identity_edge, export);
}

static int export_walk_outside(Export *export) {
  Object object;
  int rc = walk_meet_roots(&export->outside, &export->beyond);
  while (walk_next(&export->outside, &object, &rc))
    rc = export_outside_object(export, &object);
  return rc;
}

/* Has the third walk list the templates of the instances that the first two took in. */
static int export_find_templates(Export *export) {
  RefMap inside = {0};
  int rc = SQLITE_OK;
  for (int i = 0; i < export->walk.met.count && rc == SQLITE_OK; i++) {
    const ExportEntry *entry = ref_map_at(&export->walk.met, i);
    if (entry->type && !format_obstacle(entry->type)) rc = ref_set_add(&inside, entry->trace.ref);
  }
  if (rc == SQLITE_OK) rc = export_links_find(&export->links, &inside);
  ref_map_clear(&inside);
  const RefMap *templates = &export->links.templates.met;
  if (templates->count > 0) export->version = 2;
  for (int i = 0; i < templates->count && rc == SQLITE_OK; i++)
    rc = ref_list_add(&export->beyond, ref_map_ref(templates, i));
  return rc;
}

static bool walk_lists(const Walk *walk, Ref ref) {
  const ExportEntry *entry = ref_map_find(&walk->met, ref);
  return entry && entry->type;
}

static bool export_has(const Export *export, Ref ref) {
  return walk_lists(&export->walk, ref) || walk_lists(&export->outside, ref);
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

static int export_write_cell(const Export *export, const Field *field, const Cell *cell) {
  if (field->list) return export_write_list(export, field, &cell->items);
  if (field->kind == FIELD_VALUE) {
    return format_write_value(export->store->connection, export->json, &cell->value);
  }
  export_write_ref(export, field, cell_ref(cell));
  return SQLITE_OK;
}

/* KEYS has each field's name as JSON. A value that ON COPY would drop is not written. */
static int export_write_fields(const Export *export, const Record *record, const Value *keys) {
  for (int i = 0; i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    const Cell *cell = &record->cells[i];
    OnCopy rule = export_rule(&export->options, record->type, field);
    bool is_unused = field->owner->dynamic && value_is_null(&cell->value) && !cell->items.count;
    if (is_unused || rule == ON_COPY_DEFAULT) continue;
    sqlite3_str_appendf(export->json, ",%s:", keys[i].bytes);
    if (rule == ON_COPY_NULL) {
      sqlite3_str_appendall(export->json, field->list ? "[]" : "null");
    } else {
      TRY(export_write_cell(export, field, cell));
    }
  }
  return sqlite3_str_errcode(export->json);
}

/* Reads no other field, since one of those may be the 20 MB that the user wants left out. */
static int export_write_identity(const Export *export, const Object *object, const Value *keys) {
  bool has_shape = export_links_have_shape(&export->links, object->ref, object->type);
  sqlite3_str_appendf(export->json, "{\"ref\":%lld", object->ref);
  for (int i = 0; i < object->type->field_count; i++) {
    const Field *field = object->type->fields[i];
    if (!is_written_outside(export, object->type, field, has_shape)) continue;
    Cell cell = {0};
    sqlite3_str_appendf(export->json, ",%s:", keys[i].bytes);
    int rc = object_read_cell(export->store, object, field, &cell);
    if (rc == SQLITE_OK) rc = export_write_cell(export, field, &cell);
    cell_clear(&cell);
    TRY(rc);
  }
  sqlite3_str_appendchar(export->json, 1, '}');
  return SQLITE_OK;
}

static int export_write_outside(const Export *export, const Pool *type, const ExportGroup *group,
                                const Value *keys) {
  sqlite3_str_appendall(export->json, ",\"outside\":[");
  for (int i = 0; i < group->outside.count; i++) {
    Ref ref = group->outside.at[i];
    if (group->has_identities && walk_lists(&export->outside, ref)) {
      json_write_comma(export->json);
      TRY(export_write_identity(export, &(Object){ref, type}, keys));
    } else {
      json_write_ref(export->json, ref);
    }
  }
  sqlite3_str_appendchar(export->json, 1, ']');
  return SQLITE_OK;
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

/*
** Writes "fields" or "dynamic", and fills KEYS with each field's name as JSON. If no object is
** inside, "fields" has only the identity, so the importing pool need not have the others.
*/
static int export_write_header(const Export *export, const Pool *type, const ExportGroup *group,
                               Value *keys) {
  Connection *connection = export->store->connection;
  for (int i = 0; i < type->field_count; i++) {
    Value name = value_text(type->fields[i]->name);
    sqlite3_str *key = sqlite3_str_new(connection->db);
    TRY(json_finish(key, json_write_value(connection, key, &name), &keys[i]));
  }
  sqlite3_str_appendall(export->json, type->dynamic ? ",\"dynamic\":true" : ",\"fields\":{");
  if (type->dynamic) return SQLITE_OK;
  for (int i = 0; i < type->field_count; i++) {
    if (group->inside.count == 0 &&
        !is_written_outside(export, type, type->fields[i], group->has_shapes))
      continue;
    json_write_comma(export->json);
    sqlite3_str_appendf(export->json, "%s:\"%s\"", keys[i].bytes,
                        format_field_kind(type->fields[i]));
  }
  sqlite3_str_appendchar(export->json, 1, '}');
  return SQLITE_OK;
}

static int export_write_contents(const Export *export, const Pool *type, const ExportGroup *group) {
  Value *keys = memory_zeroed(type->field_count, sizeof *keys);
  if (!keys) return SQLITE_NOMEM;
  int rc = SQLITE_OK;
  if (group->inside.count > 0 || group->has_identities) {
    rc = export_write_header(export, type, group, keys);
  }
  if (rc == SQLITE_OK && group->inside.count > 0) {
    rc = export_write_objects(export, type, &group->inside, keys);
  }
  if (rc == SQLITE_OK && group->outside.count > 0) {
    rc = export_write_outside(export, type, group, keys);
  }
  for (int i = 0; i < type->field_count; i++)
    value_clear(&keys[i]);
  sqlite3_free(keys);
  return rc;
}

static int export_write_pool(const Export *export, const Pool *type, ExportGroup *group) {
  sqlite3_str *json = export->json;
  Value name = value_text(type->name);
  ref_list_sort(&group->inside);
  ref_list_sort(&group->outside);
  json_write_comma(json);
  sqlite3_str_appendall(json, "{\"name\":");
  TRY(json_write_value(export->store->connection, json, &name));
  TRY(export_write_contents(export, type, group));
  sqlite3_str_appendchar(json, 1, '}');
  return SQLITE_OK;
}

/* Adds the objects that WALK lists to GROUPS, which are by Pool.index. */
static int export_group_objects(const Export *export, const Walk *walk, ExportGroup *groups) {
  for (int i = 0; i < walk->met.count; i++) {
    const ExportEntry *entry = ref_map_at(&walk->met, i);
    if (!entry->type) continue;
    ExportGroup *group = &groups[entry->type->index];
    bool is_chosen = walk == &export->outside;
    if (is_chosen) {
      group->has_shapes |= export_links_have_shape(&export->links, entry->trace.ref, entry->type);
      group->has_identities = group->has_shapes || has_identity(export, entry->type);
    }
    TRY(ref_list_add(is_chosen || format_obstacle(entry->type) ? &group->outside : &group->inside,
                     entry->trace.ref));
  }
  return SQLITE_OK;
}

static int export_write_pools(const Export *export) {
  const Catalog *catalog = export->store->catalog;
  ExportGroup *groups = memory_zeroed(catalog->count, sizeof *groups);
  if (!groups) return SQLITE_NOMEM;
  int rc = export_group_objects(export, &export->walk, groups);
  if (rc == SQLITE_OK) rc = export_group_objects(export, &export->outside, groups);
  for (int i = 0; i < catalog->count; i++) {
    if (rc == SQLITE_OK && groups[i].inside.count + groups[i].outside.count > 0) {
      rc = export_write_pool(export, catalog->at[i], &groups[i]);
    }
    ref_list_clear(&groups[i].inside);
    ref_list_clear(&groups[i].outside);
  }
  sqlite3_free(groups);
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
  if (export->options.link) TRY(export_find_templates(export));
  TRY(export_walk_outside(export));

  sqlite3_str_appendf(export->json,
                      "{\"format\":\"%s\",\"version\":%d,\"root\":", EXPORT_FORMAT_NAME,
                      export->version);
  if (is_array) {
    json_write_refs(export->json, roots);
  } else {
    sqlite3_str_appendf(export->json, "%lld", roots->at[0]);
  }
  sqlite3_str_appendall(export->json, ",\"pools\":[");
  TRY(export_write_pools(export));
  sqlite3_str_appendchar(export->json, 1, ']');
  TRY(export_links_write(&export->links, export->json));
  sqlite3_str_appendchar(export->json, 1, '}');
  return SQLITE_OK;
}

int export_graph(Store *store, const RefList *roots, bool is_array, const Value *options,
                 Value *document) {
  assert(is_array || roots->count == 1);
  Export export = {store,
                   .walk = WALK_OVER(store, ExportEntry),
                   .outside = WALK_OVER(store, ExportEntry),
                   .links = {WALK_OVER(store, Ref)},
                   .version = 1,
                   .json = sqlite3_str_new(store->connection->db)};
  export.walk.edges.weak_too = export.outside.edges.weak_too = true;
  int rc = export_options_parse(store->catalog, options, &export.options);
  if (rc == SQLITE_OK) rc = export_run(&export, roots, is_array);
  export_options_clear(&export.options);
  walk_clear(&export.walk);
  walk_clear(&export.outside);
  export_links_clear(&export.links);
  ref_list_clear(&export.deferred);
  ref_list_clear(&export.beyond);
  return json_finish(export.json, rc, document);
}
