#include "graph/sweep.h"

#include "base/index_list.h"
#include "base/memory.h"
#include "store/edges.h"
#include "store/holders.h"
#include "store/objects.h"

enum { NO_NODE = -1 };

/* An entry of the garbage, by the same index. */
typedef struct SweepNode {
  int first_target, end_target; /* its range in Sweep.targets */
  int unsearched;               /* the end of the part of that range that is left to search */
  int holders;                  /* the refs to it from nodes whose turn is yet to come */
  int link;                     /* during its search the node that led to it, then the next to go */
  bool met;
} SweepNode;

typedef struct Sweep {
  Store *store;
  const RefMap *garbage;
  SweepNode *nodes;
  IndexList targets;
  int first; /* to go */
} Sweep;

static int sweep_note_edge(void *context, const Edge *edge) {
  Sweep *sweep = context;
  const RefEntry *target = edge->target ? ref_map_find(sweep->garbage, edge->target) : NULL;
  if (!target) return SQLITE_OK;
  int index = (int)(target - sweep->garbage->at);
  TRY(index_list_add(&sweep->targets, index));
  sweep->nodes[index].holders++;
  return SQLITE_OK;
}

static int sweep_read_edges(Sweep *sweep) {
  EdgeReader reader = {sweep->store};
  int rc = ARRAY_RESERVE(&sweep->targets); /* so that even an empty range is part of an array */
  for (int i = 0; i < sweep->garbage->count && rc == SQLITE_OK; i++) {
    SweepNode *node = &sweep->nodes[i];
    Object object;
    node->first_target = sweep->targets.count;
    rc = edges_find(&reader, sweep->garbage->at[i].ref, &object);
    if (rc == SQLITE_OK && object.type) rc = edges_visit(&reader, &object, sweep_note_edge, sweep);
    node->end_target = node->unsearched = sweep->targets.count;
  }
  edge_reader_close(&reader);
  return rc;
}

/* Depth first. A node goes to the front of the line once all that it reaches is in the line. */
static void sweep_line_up(Sweep *sweep, int start) {
  if (sweep->nodes[start].met) return;
  sweep->nodes[start].met = true;
  sweep->nodes[start].link = NO_NODE;
  for (int at = start; at != NO_NODE;) {
    SweepNode *node = &sweep->nodes[at];
    if (node->unsearched == node->first_target) {
      int back = node->link;
      node->link = sweep->first;
      sweep->first = at;
      at = back;
      continue;
    }
    int target = sweep->targets.at[--node->unsearched];
    if (sweep->nodes[target].met) continue;
    sweep->nodes[target].met = true;
    sweep->nodes[target].link = at;
    at = target;
  }
}

/* An object with a holder outside the line stays, and is then such a holder of its targets. */
static int sweep_take_turn(Sweep *sweep, int index, Ref doomed, i64 *count) {
  const SweepNode *node = &sweep->nodes[index];
  Object object;
  Holders holders = {0};
  TRY(object_find(sweep->store, sweep->garbage->at[index].ref, &object));
  if (object.type) TRY(holders_read(&object, &holders));
  bool removed = false;
  if (object.ref == doomed || holders.count <= node->holders) {
    TRY(object_remove_ref(sweep->store, object.ref, &removed));
  }
  *count += removed;
  for (int i = node->first_target; i < node->end_target; i++)
    sweep->nodes[sweep->targets.at[i]].holders--;
  return SQLITE_OK;
}

int sweep_remove(Store *store, const RefMap *garbage, Ref doomed, i64 *count) {
  Sweep sweep = {store, garbage, memory_zeroed(garbage->count, sizeof(SweepNode)),
                 .first = NO_NODE};
  if (!sweep.nodes) return SQLITE_NOMEM;
  int rc = sweep_read_edges(&sweep);
  if (rc == SQLITE_OK) {
    const RefEntry *root = doomed ? ref_map_find(garbage, doomed) : NULL;
    if (root) sweep_line_up(&sweep, (int)(root - garbage->at));
    /* Backwards, so that objects which do not reach one another keep their order. */
    for (int i = garbage->count - 1; i >= 0; i--)
      sweep_line_up(&sweep, i);
  }
  for (int i = sweep.first; i != NO_NODE && rc == SQLITE_OK; i = sweep.nodes[i].link)
    rc = sweep_take_turn(&sweep, i, doomed, count);
  sqlite3_free(sweep.nodes);
  index_list_clear(&sweep.targets);
  return rc;
}
