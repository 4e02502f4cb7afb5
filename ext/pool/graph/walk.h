/*
** A breadth-first walk over objects, with no recursion:
**
**     while (walk_next(&walk, &object, &rc)) rc = walk_edges(&walk, &object, visitor, context);
**
** The visitor calls walk_meet on each target that it wants to come to. Each object comes once.
*/
#ifndef COPYEXT_POOL_GRAPH_WALK_H
#define COPYEXT_POOL_GRAPH_WALK_H

#include "pool/store/edges.h"

/* The walk sets each entry's `type`; its value, count and state are the caller's. */
typedef struct Walk {
  EdgeReader edges;
  RefMap met;
  int next; /* one past the current entry */
} Walk;

static inline Walk walk_over(Store *store) {
  return (Walk){.edges = {.store = store}};
}

void walk_clear(Walk *walk);

static inline int walk_meet(Walk *walk, Ref ref, RefEntry **entry, bool *added) {
  return ref_map_add(&walk->met, ref, entry, added);
}

/* Meets each of ROOTS that is not 0. */
int walk_meet_roots(Walk *walk, const RefList *roots);

/* True with the next live object, while *RC is SQLITE_OK. Skips entries that have a type. */
bool walk_next(Walk *walk, Object *object, int *rc);

/* For a caller that picks its own order. OBJECT has no type where walk_next would pass on. */
int walk_come_to(Walk *walk, int index, Object *object);

static inline RefEntry *walk_current(const Walk *walk) {
  return &walk->met.at[walk->next - 1];
}

/* Visits the edges of the current object as a reader must: an overlapping access is an error. */
int walk_edges(Walk *walk, const Object *object, EdgeVisitor *visitor, void *context);

/* An entry's type is NULL if its ref finds nothing, or has not had its turn. */
static inline const Pool *entry_type(const Catalog *catalog, const RefEntry *entry) {
  return entry->type ? catalog->at[entry->type - 1] : NULL;
}

static inline void entry_set_type(RefEntry *entry, const Pool *type) {
  entry->type = (uint16_t)(type ? type->index + 1 : 0);
}

/*
** What stands for EDGE's field where one is shown: its name or, in a dynamic value, a view of the
** key or the index. A dynamic ref to its object, and a scope's to the outer one, have NULL.
*/
Value edge_name(const Edge *edge);

/* For a walk that keeps in each entry's `value` the way to it: by FIELD of the current object. */
enum { WALK_FIELD_BITS = 16 };
static inline void walk_note_holder(const Walk *walk, RefEntry *entry, const Field *field) {
  entry->value = (i64)walk->next << WALK_FIELD_BITS | field->index;
}

/* The entry by whose *FIELD the walk came to ENTRY, or NULL for a root. */
const RefEntry *walk_holder(const Walk *walk, const RefEntry *entry, const Field **field);

/* The fields that lead from a root to ENTRY, for sqlite3_free. A long path shows its ends. */
char *walk_describe_path(const Walk *walk, const RefEntry *entry);

#endif
