#include "pool/graph/walk.h"

#include "pool/dynamic/edge_label.h"
#include "pool/store/access.h"

void walk_clear(Walk *walk) {
  edge_reader_close(&walk->edges);
  ref_map_clear(&walk->met);
}

int walk_meet_roots(Walk *walk, const RefList *roots) {
  void *entry;
  for (int i = 0; i < roots->count; i++) {
    if (roots->at[i])
      TRY(ref_map_add(&walk->met, roots->at[i], walk->met.entry_size, &entry, NULL));
  }
  return SQLITE_OK;
}

int walk_come_to(Walk *walk, int index, Object *object) {
  walk->next = index + 1;
  return edges_find(&walk->edges, ref_map_ref(&walk->met, index), object);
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

static const Pool *holder_type(const Walk *walk, const TracedEntry *entry) {
  return catalog_numbered(walk->edges.store->catalog, entry->holder_type);
}

const TracedEntry *walk_holder(const Walk *walk, const TracedEntry *entry, const Field **field) {
  *field = entry->holder ? holder_type(walk, entry)->fields[entry->field] : NULL;
  return entry->holder ? ref_map_at(&walk->met, entry->holder - 1) : NULL;
}

char *walk_describe_path(const Walk *walk, const TracedEntry *entry) {
  enum { SHOWN_AT_EACH_END = 4 };
  const Field *field;
  int length = 0;
  for (const TracedEntry *at = entry; (at = walk_holder(walk, at, &field)) != NULL;)
    length++;
  char *path = NULL;
  const TracedEntry *holder;
  for (int i = 0; (holder = walk_holder(walk, entry, &field)) != NULL; entry = holder, i++) {
    if (i < SHOWN_AT_EACH_END || i >= length - SHOWN_AT_EACH_END) {
      const Pool *type = holder_type(walk, entry);
      path = sqlite3_mprintf("%z%s%z", edge_label_for_message(type, holder->ref, field, entry->ref),
                             path ? " -> " : "", path);
    } else if (i == SHOWN_AT_EACH_END) {
      path = sqlite3_mprintf("(%d more) -> %z", length - 2 * SHOWN_AT_EACH_END, path);
    }
  }
  return path;
}
