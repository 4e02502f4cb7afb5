/*
** A breadth-first walk over objects, with no recursion:
**
**     while (walk_next(&walk, &object, &rc)) rc = walk_edges(&walk, &object, visitor, context);
**
** To "meet" a ref is to queue it, unless it was met before. The visitor calls WALK_MEET on each
** target that it wants walk_next to give. The walk keeps an "entry" for each ref that it has met,
** of a type that the caller chooses: any struct that begins with `Ref ref`.
*/
#ifndef COPYEXT_POOL_GRAPH_WALK_H
#define COPYEXT_POOL_GRAPH_WALK_H

#include "pool/store/edges.h"

typedef struct Walk {
  EdgeReader edges;
  RefMap met; /* the entries, which are also the queue */
  int next;   /* one past the current entry */
} Walk;

/* A new walk in the store OVER, whose entries have the type Entry. */
#define WALK_OVER(over, Entry)                                                                     \
  ((Walk){.edges = {.store = (over)}, .met = {.entry_size = sizeof(Entry)}})
#define WALK_MEET(walk, ref, entry, added) REF_MAP_ADD(&(walk)->met, ref, entry, added)

void walk_clear(Walk *walk);

/* Meets each of ROOTS that is not 0. */
int walk_meet_roots(Walk *walk, const RefList *roots);

/* True with the next live object, while *RC is SQLITE_OK. */
bool walk_next(Walk *walk, Object *object, int *rc);

/* In place of walk_next, makes entry INDEX the current one. OBJECT has no type if it is dead. */
int walk_come_to(Walk *walk, int index, Object *object);

static inline void *walk_current(const Walk *walk) {
  return ref_map_at(&walk->met, walk->next - 1);
}

/* Visits the edges of the current OBJECT. It fails if an open access forbids reading OBJECT. */
int walk_edges(Walk *walk, const Object *object, EdgeVisitor *visitor, void *context);

/* The first member of an entry, in a walk that records by which edge it first met each object. */
typedef struct TracedEntry {
  Ref ref;
  int holder; /* one more than the index of the holder's entry, or 0 for a root */
  PoolNumber holder_type;
  uint16_t field; /* its Field.index */
} TracedEntry;

/* Records that ENTRY was met by EDGE, which is one of the current object's. */
static inline void walk_trace(const Walk *walk, TracedEntry *entry, const Edge *edge) {
  assert(walk->next > 0 && edge->field->index <= UINT16_MAX);
  entry->holder = walk->next;
  entry->holder_type = pool_number(edge->holder->type);
  entry->field = (uint16_t)edge->field->index;
}

/* The entry of the holder whose *FIELD first led to ENTRY, or NULL for a root. */
const TracedEntry *walk_holder(const Walk *walk, const TracedEntry *entry, const Field **field);

/* The fields that lead from a root to ENTRY, for sqlite3_free. A long path shows its ends. */
char *walk_describe_path(const Walk *walk, const TracedEntry *entry);

#endif
