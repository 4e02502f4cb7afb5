#include "pool/graph/walk.h"

#include "pool/dynamic/edge_label.h"
#include "pool/store/access.h"

void walk_clear(Walk *walk) {
  edge_reader_close(&walk->edges);
  ref_map_clear(&walk->met);
}

int walk_meet_roots(Walk *walk, const RefList *roots) {
  RefEntry *entry;
  for (int i = 0; i < roots->count; i++) {
    if (roots->at[i]) TRY(walk_meet(walk, roots->at[i], &entry, NULL));
  }
  return SQLITE_OK;
}

int walk_come_to(Walk *walk, int index, Object *object) {
  RefEntry *entry = &walk->met.at[index];
  walk->next = index + 1;
  *object = (Object){0};
  if (entry->type) return SQLITE_OK;
  TRY(edges_find(&walk->edges, entry->ref, object));
  entry_set_type(entry, object->type);
  return SQLITE_OK;
}

bool walk_next(Walk *walk, Object *object, int *rc) {
  while (*rc == SQLITE_OK && walk->next < walk->met.count) {
    *rc = walk_come_to(walk, walk->next, object);
    if (object->type) return *rc == SQLITE_OK;
  }
  return false;
}

int walk_edges(Walk *walk, const Object *object, EdgeVisitor *visitor, void *context) {
  TRY(access_check(walk->edges.store, object, NULL, INTENT_READ));
  return edges_visit(&walk->edges, object, visitor, context);
}

Value edge_name(const Edge *edge) {
  if (!edge->field->owner->dynamic) return value_text(edge->field->name);
  if (!edge->field->list) return value_null();
  return edge->key.type == SQLITE_TEXT ? value_borrow(&edge->key) : value_integer(edge->position);
}

const RefEntry *walk_holder(const Walk *walk, const RefEntry *entry, const Field **field) {
  *field = NULL;
  if (entry->value == 0) return NULL;
  const RefEntry *holder = &walk->met.at[(entry->value >> WALK_FIELD_BITS) - 1];
  const Pool *type = entry_type(walk->edges.store->catalog, holder);
  *field = type->fields[entry->value & ((1 << WALK_FIELD_BITS) - 1)];
  return holder;
}

char *walk_describe_path(const Walk *walk, const RefEntry *entry) {
  enum { SHOWN_AT_EACH_END = 4 };
  const Field *field;
  int length = 0;
  for (const RefEntry *at = entry; (at = walk_holder(walk, at, &field)) != NULL;)
    length++;
  char *path = NULL;
  const RefEntry *holder;
  for (int i = 0; (holder = walk_holder(walk, entry, &field)) != NULL; entry = holder, i++) {
    if (i < SHOWN_AT_EACH_END || i >= length - SHOWN_AT_EACH_END) {
      const Pool *type = entry_type(walk->edges.store->catalog, holder);
      path = sqlite3_mprintf("%z%s%z", edge_label_for_message(type, holder->ref, field, entry->ref),
                             path ? " -> " : "", path);
    } else if (i == SHOWN_AT_EACH_END) {
      path = sqlite3_mprintf("(%d more) -> %z", length - 2 * SHOWN_AT_EACH_END, path);
    }
  }
  return path;
}
