/*
** A breadth-first walk over objects, with no recursion:
**
**     while (walk_next(&walk, &object, &rc)) rc = walk_edges(&walk, &object, visitor, context);
**
** The visitor calls WALK_MEET on each target that it wants to come to. Each object comes once. The
** caller chooses what is kept for each: any struct that begins with `Ref ref`.
*/
#ifndef COPYEXT_POOL_GRAPH_WALK_H
#define COPYEXT_POOL_GRAPH_WALK_H

#include "pool/store/edges.h"

typedef struct Walk {
  EdgeReader edges;
  RefMap met;
  int next; /* one past the current entry */
} Walk;

#define WALK_OVER(over, Entry)                                                                     \
  ((Walk){.edges = {.store = (over)}, .met = {.entry_size = sizeof(Entry)}})
#define WALK_MEET(walk, ref, entry, added) REF_MAP_ADD(&(walk)->met, ref, entry, added)

void walk_clear(Walk *walk);

/* Meets each of ROOTS that is not 0. */
int walk_meet_roots(Walk *walk, const RefList *roots);

/* True with the next live object, while *RC is SQLITE_OK. */
bool walk_next(Walk *walk, Object *object, int *rc);

/* For a caller that picks its own order. OBJECT has no type if its ref finds nothing. */
int walk_come_to(Walk *walk, int index, Object *object);

static inline void *walk_current(const Walk *walk) {
  return ref_map_at(&walk->met, walk->next - 1);
}

/* Visits the edges of the current object as a reader must: an overlapping access is an error. */
int walk_edges(Walk *walk, const Object *object, EdgeVisitor *visitor, void *context);

/* The start of the entries of a walk that remembers by which edge it first met each object. */
typedef struct TracedEntry {
  Ref ref;
  int holder; /* one more than the index of the holder's entry, or 0 for a root */
  PoolNumber holder_type;
  uint16_t field; /* its Field.index */
} TracedEntry;

/* Records that ENTRY was met by EDGE, which is one of the current object's. */
static inline void walk_trace(const Walk *walk, TracedEntry *entry, const Edge *edge) {
  entry->holder = walk->next;
  entry->holder_type = pool_number(edge->holder->type);
  entry->field = (uint16_t)edge->field->index;
}

/* The entry by whose *FIELD the walk came to ENTRY, or NULL for a root. */
const TracedEntry *walk_holder(const Walk *walk, const TracedEntry *entry, const Field **field);

/* The fields that lead from a root to ENTRY, for sqlite3_free. A long path shows its ends. */
char *walk_describe_path(const Walk *walk, const TracedEntry *entry);

#endif
