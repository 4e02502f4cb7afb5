/*
** Reads the edges of objects. An "edge" is one ref in one field of one object, its "holder".
**
** Starting and stopping a statement costs more than the seek that it makes. So an EdgeReader keeps
** one statement running for each table that it has touched, and feeds it one ref after another.
*/
#ifndef COPYEXT_POOL_STORE_EDGES_H
#define COPYEXT_POOL_STORE_EDGES_H

#include "base/slot_order.h"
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

/*
** The objects that a reader is about to be asked for. It reads ahead to the end of a "stretch", in
** which refs are of one family and ascend. A run of neighbouring slots takes one seek.
*/
typedef struct EdgePlan {
  const SlotOrder *order;
  const RefMap *map;
  int run_end, stretch_end; /* in `order`: where the current object's run and stretch end */
  int stretch;              /* counts the stretches */
} EdgePlan;

/* Zero it and set `store`. Call edge_reader_close before leaving the store. */
typedef struct EdgeReader {
  Store *store;
  bool weak_too;               /* visit WEAK fields too. Set it before the first use */
  bool targets_only;           /* read no Object.held, Edge.position or Edge.key. Set it likewise */
  struct LevelCursors *levels; /* by Pool.index */
  EdgePlan plan;               /* zeroed unless edges_expect is used */
} EdgeReader;

void edge_reader_close(EdgeReader *reader);

/*
** Lets the reader read ahead, for a caller that writes nothing and asks for each object of the
** sorted ORDER in turn. Call it before each edges_find, with that object's POSITION.
*/
void edges_expect(EdgeReader *reader, const SlotOrder *order, const RefMap *map, int position);

/* As object_find, and it leaves the reader ready to visit that object. */
int edges_find(EdgeReader *reader, Ref ref, Object *object);

/*
** Visits the edges of OBJECT, which edges_find has just found, in the order of its fields.
** Accesses are the caller's business: a consumed field is visited like any other.
*/
int edges_visit(EdgeReader *reader, const Object *object, EdgeVisitor *visitor, void *context);

#endif
