/*
** Reads the edges of objects. An "edge" is one ref in one field of one object, its "holder".
**
** Starting and stopping a statement costs more than the seek that it makes. So an EdgeReader keeps
** one statement running for each table that it has touched, and feeds it one ref after another.
*/
#ifndef COPYEXT_POOL_STORE_EDGES_H
#define COPYEXT_POOL_STORE_EDGES_H

#include "pool/store/store.h"

typedef struct Edge {
  const Object *holder;
  const Field *field;
  Ref target;   /* dead or alive; 0 only for a null item of a list */
  int index;    /* in a list, how many items come before it */
  i64 position; /* in a list, as stored */
  Value key;    /* in a dynamic hash, a view of the key as spelled; else absent */
} Edge;

/* A visitor may write, but not use the reader that called it. */
typedef int EdgeVisitor(void *context, const Edge *edge);

/* Zero it and set `store`. Call edge_reader_close before leaving the store. */
typedef struct EdgeReader {
  Store *store;
  bool weak_too;               /* visit WEAK fields too. Set it before the first use */
  bool targets_only;           /* read no Object.held, Edge.position or Edge.key. Set it likewise */
  struct LevelCursors *levels; /* by Pool.index */
  /*
  ** A caller that writes nothing may set these to a run of neighbouring slots whose objects it will
  ** ask for in order. The whole run is then read with one seek.
  */
  Ref run_first, run_last;
} EdgeReader;

void edge_reader_close(EdgeReader *reader);

/* As object_find, and it leaves the reader ready to visit that object. */
int edges_find(EdgeReader *reader, Ref ref, Object *object);

/*
** Visits the edges of OBJECT, which edges_find has just found, in the order of its fields.
** Accesses are the caller's business: a consumed field is visited like any other.
*/
int edges_visit(EdgeReader *reader, const Object *object, EdgeVisitor *visitor, void *context);

#endif
