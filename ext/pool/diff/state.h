/*
** The state of graph_diff, shared by the files that carry it out.
**
** Each "side", before and after, is loaded whole as "nodes", one for each ref that it has
** (load.c). A node of one side may then get a "partner": the node of the other that counts as
** the same object (pair.c). Last, partners are compared field by field (diff.c).
**
** An "edge" is one ref, which may be NULL: a single field, an item of a list, or an element of a
** dynamic container. To "align" a field is to say which of its edges before are which after
** (align.c).
*/
#ifndef COPYEXT_POOL_DIFF_STATE_H
#define COPYEXT_POOL_DIFF_STATE_H

#include "pool/diff/source.h"
#include "pool/dynamic/dynamic.h"
#include "pool/graph/document.h"
#include "pool/graph/export_options.h"

enum { BEFORE, AFTER };

/*
** The index of no node or edge, and that of the node which stands above the roots and holds them.
*/
enum { NO_INDEX = -1, TOP_NODE = 0 };

/* How an object belongs to a graph. */
typedef enum Tier {
  TIER_OWN,    /* a deep copy would copy it */
  TIER_SHARED, /* it is shared or kept, or reached from such an object. A document has it too */
  TIER_OUTSIDE /* its fields are not compared: only which object it is */
} Tier;

/* An edge of a node. */
typedef struct DiffPlace {
  int holder; /* NO_INDEX for no place at all */
  const Field *field;
  Value key; /* a view of an index or a key; absent for a single field */
} DiffPlace;

typedef struct DiffNode {
  Ref ref;
  Record record;  /* it has no type if the ref is dead, or a document does not list it */
  DiffPlace home; /* the first edge that led to it, and so the last step of its path */
  int depth;      /* the steps in that path */
  int path_head;  /* the node on that path whose depth is PATH_END_STEPS, if it is so long */
  int partner;
  uint8_t tier; /* a Tier */
  bool is_dead;
  bool has_identity; /* it has a UNIQUE value. Set only where refs cannot be compared */
} DiffNode;

typedef struct DiffSide {
  bool is_document;
  Document document;
  RefMap nodes; /* of DiffNode, breadth first within each tier */
} DiffSide;

typedef struct DiffEdge {
  int node;   /* NO_INDEX if it refers to nothing */
  Value key;  /* as in DiffPlace */
  int token;  /* the same for edges that refer to the same; NO_INDEX if that has no partner */
  int other;  /* the edge of the other side with which it is aligned */
  int next;   /* for diff_match_edges */
  bool moved; /* it is aligned, but not in the same order as the rest of its list */
} DiffEdge;

typedef struct DiffEdges {
  DiffEdge *at;
  int count, capacity;
} DiffEdges;

typedef struct Diff {
  Store *store;
  ExportOptions options;
  bool has_document; /* on either side */
  bool same_refs;    /* a ref means the same object on both sides */
  DiffSide sides[2];

  /* The type of the top nodes, whose one field has the roots. */
  Pool top_type;
  Field top_field;
  const Field *top_fields[1];

  /* The field that diff_align was last called for. */
  DiffEdges edges[2];
  bool is_by_place; /* aligned edges have the same key, and not the same token as in a list */
  int *first_edges; /* by token, for diff_match_edges: NO_INDEX between its calls */
} Diff;

static inline DiffNode *diff_node(const Diff *diff, int side, int index) {
  return ref_map_at(&diff->sides[side].nodes, index);
}

/* Whether NODE, whose fields were loaded, is of a type that has FIELD. */
static inline bool diff_has_field(const DiffNode *node, const Field *field) {
  const Pool *type = node->record.type;
  return field->index < type->field_count && type->fields[field->index] == field;
}

/* The DynamicKind of NODE, or -1 unless it is a dynamic value whose fields were loaded. */
static inline int diff_kind(const DiffNode *node) {
  bool has_kind = node->tier != TIER_OUTSIDE && node->record.type->dynamic;
  return has_kind ? dynamic_kind_index(&node->record.cells[DYNAMIC_TYPE].value) : -1;
}

/* The key of edge number INDEX in CELL, as DiffPlace has it. */
static inline Value diff_edge_key(const Cell *cell, const Field *field, int index) {
  if (!field->list) return (Value){0};
  const Item *item = &cell->items.at[index];
  if (item->key.type == SQLITE_TEXT) return value_borrow(&item->key);
  return value_integer(field->keyed ? item->position : index);
}

/* Fills `nodes` for both SOURCES. The caller calls diff_unload whatever the result. */
int diff_load(Diff *diff, const DiffSource *sources);
void diff_unload(Diff *diff);

/* Whether FIELD is left out of the comparison in objects of TYPE. */
bool diff_skips(const Diff *diff, const Pool *type, const Field *field);

/* Whether a ref in FIELD makes its target a part of the holder's own graph. */
bool diff_follows(const Diff *diff, const Pool *type, const Field *field);

/* The path to PLACE, as in children[2].name. FINAL, unless it is NULL, is one more step. */
int diff_path(const Diff *diff, int side, const DiffPlace *place, const char *final, Value *path);

/* Gives the nodes their partners. */
int diff_pair(Diff *diff);

/* Whether the fields of the node BEFORE and its partner are to be compared. */
bool diff_compares(const Diff *diff, const DiffNode *before);

/*
** Fills `edges` with those of the ref FIELD in the two NODES, aligned by the partners known so far.
** A node that is NO_INDEX, or lacks the field, has no edges.
*/
int diff_align(Diff *diff, const int *nodes, const Field *field);

/* Aligns the Nth edge of each token in `edges` with the Nth of the other side, if both are free. */
void diff_match_edges(Diff *diff);

int diff_add_edge(DiffEdges *edges, int node, Value key, int token);

/* A path shows this many steps at each end, so that rows take linear room however deep they lie. */
enum { PATH_END_STEPS = 50 };

#endif
