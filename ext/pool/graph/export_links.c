#include "pool/graph/export_links.h"

#include "base/json_write.h"
#include "base/memory.h"
#include "pool/graph/format.h"

static int meet_shape_edge(void *walk, const Edge *edge) {
  if (!edge->target || edge_in_copy(edge->field, edge->field->on_copy) != EDGE_FOLLOWED)
    return SQLITE_OK;
  return ref_set_add(&((Walk *)walk)->met, edge->target);
}

int export_links_find(ExportLinks *links, const RefMap *inside) {
  Walk *walk = &links->templates;
  OriginList *members = &links->members;
  TRY(origins_find_all(walk->edges.store, inside, 0, members));
  int count = 0;
  for (int i = 0; i < members->count; i++) {
    const Origin *member = &members->at[i];
    if (!ref_map_find(inside, member->instance)) continue;
    if (member->ref == member->instance) TRY(ref_set_add(&walk->met, member->origin));
    TRY(ref_set_add(&links->carried, member->ref));
    members->at[count++] = *member;
  }
  members->count = count;
  Object object;
  int rc = SQLITE_OK;
  while (walk_next(walk, &object, &rc)) {
    if (object.type->copy == COPY_FIELDS) rc = walk_edges(walk, &object, meet_shape_edge, walk);
  }
  return rc;
}

static int write_override_text(Store *store, sqlite3_str *json, const char *key, Value text) {
  sqlite3_str_appendf(json, ",\"%s\":", key);
  return format_write_value(store->connection, json, &text);
}

static int write_override(Store *store, sqlite3_str *json, const Override *row) {
  bool names_pool = row->kind == OVERRIDE_KEEP || row->kind == OVERRIDE_NULL;
  const Pool *pool = names_pool ? override_pool(row, store->catalog) : NULL;
  json_write_comma(json);
  sqlite3_str_appendf(json, "{\"ref\":%lld,\"kind\":\"%s\"", row->ref,
                      format_override_kind(row->kind));
  if (pool) TRY(write_override_text(store, json, "pool", value_text(pool->name)));
  if (row->field.size > 0 || row->kind == OVERRIDE_KEY)
    TRY(write_override_text(store, json, "field", value_borrow(&row->field)));
  if (row->item && !names_pool) sqlite3_str_appendf(json, ",\"item\":%lld", row->item);
  if (!value_is_null(&row->value))
    TRY(write_override_text(store, json, "value", value_borrow(&row->value)));
  sqlite3_str_appendchar(json, 1, '}');
  return SQLITE_OK;
}

static int write_overrides_of(const ExportLinks *links, sqlite3_str *json, Ref instance) {
  Store *store = links->templates.edges.store;
  OverrideList rows = {0};
  int rc = overrides_of_instance(store, instance, &rows);
  for (int i = 0; i < rows.count && rc == SQLITE_OK; i++) {
    if (ref_map_find(&links->carried, rows.at[i].ref))
      rc = write_override(store, json, &rows.at[i]);
  }
  override_list_clear(&rows);
  return rc;
}

int export_links_write(const ExportLinks *links, sqlite3_str *json) {
  const OriginList *members = &links->members;
  if (members->count == 0) return SQLITE_OK;
  sqlite3_str_appendall(json, ",\"links\":[");
  for (const Origin *member = members->at; member != ARRAY_END(members); member++) {
    json_write_comma(json);
    sqlite3_str_appendf(json, "{\"ref\":%lld,\"instance\":%lld,\"origin\":%lld}", member->ref,
                        member->instance, member->origin);
  }
  sqlite3_str_appendall(json, "],\"overrides\":[");
  for (const Origin *member = members->at; member != ARRAY_END(members); member++) {
    if (member->ref == member->instance) TRY(write_overrides_of(links, json, member->ref));
  }
  sqlite3_str_appendchar(json, 1, ']');
  return SQLITE_OK;
}

void export_links_clear(ExportLinks *links) {
  walk_clear(&links->templates);
  origin_list_clear(&links->members);
  ref_map_clear(&links->carried);
}
