#include "graph/walk.h"

#include "store/access.h"

void walk_clear(Walk *walk) {
  edge_reader_close(&walk->edges);
  ref_map_clear(&walk->met);
}

bool walk_next(Walk *walk, Object *object, int *rc) {
  while (*rc == SQLITE_OK && walk->next < walk->met.count) {
    RefEntry *entry = &walk->met.at[walk->next++];
    if (entry->type) continue;
    *rc = edges_find(&walk->edges, entry->ref, object);
    entry_set_type(entry, object->type);
    if (object->type) return *rc == SQLITE_OK;
  }
  return false;
}

int walk_edges(Walk *walk, const Object *object, EdgeVisitor *visitor, void *context) {
  TRY(access_check(walk->edges.store, object, NULL, INTENT_READ));
  return edges_visit(&walk->edges, object, visitor, context);
}
