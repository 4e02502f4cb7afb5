#include "pool/own/removal_order.h"

#include "base/index_list.h"
#include "base/memory.h"
#include "pool/store/edges.h"
#include "pool/store/holders.h"
#include "pool/store/objects.h"

enum { NO_NODE = -1 };

/* One object of Removal.garbage. It has the same index there and in Removal.nodes. */
typedef struct RemovalNode {
  int first_target, end_target; /* its range in Removal.targets */
  int unsearched;               /* the search has yet to follow the targets below this index */
  int holders;                  /* the refs to it from nodes that have not been dealt with */
  int came_from;                /* the node from which the search entered it */
  int next;                     /* the node to remove after it */
  bool met;                     /* the search has entered it */
} RemovalNode;

typedef struct Removal {
  Store *store;
  const RefMap *garbage;
  RemovalNode *nodes;
  IndexList targets; /* the nodes that each node refers to, one node's after another's */
  int first;         /* the node to remove first; RemovalNode.next gives the rest of the order */
} Removal;

static int removal_note_edge(void *context, const Edge *edge) {
  Removal *removal = context;
  int index = edge->target ? ref_map_index(removal->garbage, edge->target) : -1;
  if (index < 0) return SQLITE_OK;
  TRY(index_list_add(&removal->targets, index));
  removal->nodes[index].holders++;
  return SQLITE_OK;
}

static int removal_read_edges(Removal *removal) {
  EdgeReader reader = {removal->store};
  int rc = ARRAY_RESERVE(&removal->targets); /* so that `targets.at` is never NULL */
  for (int i = 0; i < removal->garbage->count && rc == SQLITE_OK; i++) {
    RemovalNode *node = &removal->nodes[i];
    Object object;
    node->first_target = removal->targets.count;
    rc = edges_find(&reader, ref_map_ref(removal->garbage, i), &object);
    if (rc == SQLITE_OK && object.type)
      rc = edges_visit(&reader, &object, removal_note_edge, removal);
    node->end_target = node->unsearched = removal->targets.count;
  }
  edge_reader_close(&reader);
  return rc;
}

/*
** A topological sort by depth-first search from START, with `came_from` in place of a stack. A node
** is put at the front of the order once all its targets have been searched.
*/
static void removal_sort_from(Removal *removal, int start) {
  if (removal->nodes[start].met) return;
  removal->nodes[start].met = true;
  removal->nodes[start].came_from = NO_NODE;
  for (int at = start; at != NO_NODE;) {
    RemovalNode *node = &removal->nodes[at];
    if (node->unsearched == node->first_target) {
      node->next = removal->first;
      removal->first = at;
      at = node->came_from;
      continue;
    }
    int target = removal->targets.at[--node->unsearched];
    if (removal->nodes[target].met) continue;
    removal->nodes[target].met = true;
    removal->nodes[target].came_from = at;
    at = target;
  }
}

/*
** Removes node INDEX, unless it has a holder besides the nodes that are still to be dealt with: a
** finalizer gave it one, or an earlier node stayed. A node that stays keeps its own targets
** likewise.
*/
static int removal_remove_next(Removal *removal, int index, Ref forced, i64 *count) {
  const RemovalNode *node = &removal->nodes[index];
  Object object;
  Holders holders = {0};
  TRY(object_find(removal->store, ref_map_ref(removal->garbage, index), &object));
  if (object.type) TRY(holders_read(&object, &holders));
  bool removed = false;
  if (object.ref == forced || holders.count <= node->holders) {
    TRY(object_remove_ref(removal->store, object.ref, &removed));
  }
  *count += removed;
  for (int i = node->first_target; i < node->end_target; i++) {
    RemovalNode *target = &removal->nodes[removal->targets.at[i]];
    assert(target->holders > 0);
    target->holders--;
  }
  return SQLITE_OK;
}

int remove_in_holder_order(Store *store, const RefMap *garbage, Ref forced, i64 *count) {
  Removal removal = {store, garbage, memory_zeroed(garbage->count, sizeof(RemovalNode)),
                     .first = NO_NODE};
  if (!removal.nodes) return SQLITE_NOMEM;
  int rc = removal_read_edges(&removal);
  if (rc == SQLITE_OK) {
    int root = forced ? ref_map_index(garbage, forced) : -1;
    if (root >= 0) removal_sort_from(&removal, root);
    /* Backwards, so that objects which do not reach one another keep their order. */
    for (int i = garbage->count - 1; i >= 0; i--)
      removal_sort_from(&removal, i);
  }
  for (int i = removal.first; i != NO_NODE && rc == SQLITE_OK; i = removal.nodes[i].next)
    rc = removal_remove_next(&removal, i, forced, count);
  sqlite3_free(removal.nodes);
  index_list_clear(&removal.targets);
  return rc;
}
