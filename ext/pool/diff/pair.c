/*
** Gives nodes their partners, by these rules in turn: the two roots; the same object; a common
** origin; the same position in holders that are partners; and, for an object that is outside on at
** least one side, the same ref or the same UNIQUE values.
*/
#include "base/memory.h"
#include "pool/diff/state.h"
#include "pool/graph/format.h"
#include "pool/store/origins.h"

typedef struct Pairing {
  Diff *diff;
  IndexList queue; /* the nodes before that have partners, whose targets may pair by position */
  RefMap lineages; /* of Lineage */
} Pairing;

/* An object, and the nodes that are it or derive from it through a chain of origins. */
typedef struct Lineage {
  Ref ref;
  Ref origin; /* its own, or 0 */
  int count[2];
  int before; /* one of those nodes */
} Lineage;

bool diff_compares(const Diff *diff, const DiffNode *before) {
  if (before->partner == NO_INDEX || before->tier == TIER_OUTSIDE) return false;
  const DiffNode *after = diff_node(diff, AFTER, before->partner);
  bool is_one_stored_object = !diff->has_document && before->ref && before->ref == after->ref;
  return after->tier != TIER_OUTSIDE && !is_one_stored_object;
}

static bool is_pairable(const Diff *diff, int side, int index) {
  const DiffNode *node = index == NO_INDEX ? NULL : diff_node(diff, side, index);
  return node && node->partner == NO_INDEX && node->tier != TIER_OUTSIDE;
}

static void make_partners(const Diff *diff, int before, int after) {
  assert(diff_node(diff, BEFORE, before)->partner == NO_INDEX);
  assert(diff_node(diff, AFTER, after)->partner == NO_INDEX);
  diff_node(diff, BEFORE, before)->partner = after;
  diff_node(diff, AFTER, after)->partner = before;
}

/*
** Where refs tell objects apart, a different shared object is not the same one with other values.
*/
static int pair_if_alike(Pairing *pairing, int before, int after) {
  const Diff *diff = pairing->diff;
  if (!is_pairable(diff, BEFORE, before) || !is_pairable(diff, AFTER, after)) return SQLITE_OK;
  const DiffNode *a = diff_node(diff, BEFORE, before), *b = diff_node(diff, AFTER, after);
  if (a->tier != b->tier || a->record.type->root != b->record.type->root) return SQLITE_OK;
  if (a->tier == TIER_SHARED && diff->same_refs && a->ref != b->ref) return SQLITE_OK;
  make_partners(diff, before, after);
  return index_list_add(&pairing->queue, before);
}

static int pair_same_objects(Pairing *pairing) {
  const DiffSide *sides = pairing->diff->sides;
  for (int i = TOP_NODE + 1; i < sides[BEFORE].nodes.count; i++)
    TRY(pair_if_alike(pairing, i,
                      ref_map_index(&sides[AFTER].nodes, ref_map_ref(&sides[BEFORE].nodes, i))));
  return SQLITE_OK;
}

/*
** Counts node INDEX in its own lineage and in those of its origins. A damaged chain may be a ring.
*/
static int trace_origins(Pairing *pairing, int side, int index) {
  Ref ref = diff_node(pairing->diff, side, index)->ref;
  for (int steps = 0; ref && steps <= pairing->lineages.count; steps++) {
    Lineage *lineage;
    Origin link = {0};
    bool added;
    TRY(REF_MAP_ADD(&pairing->lineages, ref, &lineage, &added));
    if (added) TRY(origin_find(pairing->diff->store, ref, &link));
    if (added) lineage->origin = link.origin;
    lineage->count[side]++;
    if (side == BEFORE) lineage->before = index;
    ref = lineage->origin;
  }
  return SQLITE_OK;
}

/* The node before with which node AFTER has its nearest common origin, unless others share that. */
static int only_relative(const Pairing *pairing, int after) {
  Ref ref = diff_node(pairing->diff, AFTER, after)->ref;
  for (int steps = 0; ref && steps < pairing->lineages.count; steps++) {
    const Lineage *lineage = ref_map_find(&pairing->lineages, ref);
    if (lineage->count[BEFORE] == 1 && lineage->count[AFTER] == 1) return lineage->before;
    if (lineage->count[BEFORE] > 0) break;
    ref = lineage->origin;
  }
  return NO_INDEX;
}

static int pair_by_origin(Pairing *pairing) {
  const Diff *diff = pairing->diff;
  if (!origins_are_stored(diff->store)) return SQLITE_OK;
  for (int side = BEFORE; side <= AFTER; side++) {
    for (int i = 0; i < diff->sides[side].nodes.count; i++) {
      if (is_pairable(diff, side, i)) TRY(trace_origins(pairing, side, i));
    }
  }
  for (int i = 0; i < diff->sides[AFTER].nodes.count; i++) {
    if (is_pairable(diff, AFTER, i)) TRY(pair_if_alike(pairing, only_relative(pairing, i), i));
  }
  return SQLITE_OK;
}

static bool have_same_values(const Diff *diff, int before, int after) {
  const Record *a = &diff_node(diff, BEFORE, before)->record,
               *b = &diff_node(diff, AFTER, after)->record;
  for (int i = 0; a->type == b->type && i < a->type->field_count; i++) {
    const Field *field = a->type->fields[i];
    if (field->kind != FIELD_VALUE || diff_skips(diff, a->type, field)) continue;
    if (!value_identical(&a->cells[i].value, &b->cells[i].value)) return false;
  }
  return a->type == b->type;
}

/*
** GAPS are the pairable items between two that are aligned. They pair in order. But if one side has
** more, those at either end that have the same values go first, so an insertion shifts no others.
*/
static int pair_gap(Pairing *pairing, const IndexList *gaps) {
  const int *a = gaps[BEFORE].at, *b = gaps[AFTER].at;
  int start = 0, before = gaps[BEFORE].count, after = gaps[AFTER].count;
  if (before != after) {
    while (start < before && start < after && have_same_values(pairing->diff, a[start], b[start]))
      start++;
    while (before > start && after > start &&
           have_same_values(pairing->diff, a[before - 1], b[after - 1]))
      TRY(pair_if_alike(pairing, a[--before], b[--after]));
  }
  for (int i = 0; i < before && i < after; i++)
    TRY(pair_if_alike(pairing, a[i], b[i]));
  return SQLITE_OK;
}

/* Fills GAP from edge *NEXT up to the next one that stayed in its list, and moves past that. */
static int read_gap(const Diff *diff, int side, int *next, IndexList *gap) {
  gap->count = 0;
  while (*next < diff->edges[side].count) {
    const DiffEdge *edge = &diff->edges[side].at[(*next)++];
    if (edge->other != NO_INDEX && !edge->moved) break;
    if (is_pairable(diff, side, edge->node)) TRY(index_list_add(gap, edge->node));
  }
  return SQLITE_OK;
}

static int pair_aligned_edges(Pairing *pairing) {
  const Diff *diff = pairing->diff;
  const DiffEdges *before = &diff->edges[BEFORE], *after = &diff->edges[AFTER];
  for (int i = 0; diff->is_by_place && i < after->count; i++) {
    const DiffEdge *edge = &after->at[i];
    if (edge->other != NO_INDEX)
      TRY(pair_if_alike(pairing, before->at[edge->other].node, edge->node));
  }
  IndexList gaps[2] = {0};
  int rc = SQLITE_OK;
  for (int i = 0, j = 0;
       !diff->is_by_place && i < before->count && j < after->count && rc == SQLITE_OK;) {
    rc = read_gap(diff, BEFORE, &i, &gaps[BEFORE]);
    if (rc == SQLITE_OK) rc = read_gap(diff, AFTER, &j, &gaps[AFTER]);
    if (rc == SQLITE_OK) rc = pair_gap(pairing, gaps);
  }
  index_list_clear(&gaps[BEFORE]);
  index_list_clear(&gaps[AFTER]);
  return rc;
}

static int pair_targets(Pairing *pairing, int before) {
  Diff *diff = pairing->diff;
  const DiffNode *node = diff_node(diff, BEFORE, before);
  if (!diff_compares(diff, node) ||
      diff_kind(node) != diff_kind(diff_node(diff, AFTER, node->partner))) {
    return SQLITE_OK;
  }
  for (int i = 0; i < node->record.type->field_count; i++) {
    const Field *field = node->record.type->fields[i];
    if (field->kind != FIELD_STRONG) continue;
    TRY(diff_align(diff, (int[]){before, node->partner}, field));
    TRY(pair_aligned_edges(pairing));
  }
  return SQLITE_OK;
}

/* NODE's pool and the values of its UNIQUE fields, as one text; absent if it has no such value. */
static int identity_of_node(const Diff *diff, const DiffNode *node, Value *identity) {
  const Pool *type = node->record.type;
  sqlite3_str *text = sqlite3_str_new(diff->store->connection->db);
  int rc = SQLITE_OK;
  for (int i = 0; type && i < type->field_count && rc == SQLITE_OK; i++) {
    const Field *field = type->fields[i];
    const Value *value = &node->record.cells[i].value;
    if (field->kind != FIELD_VALUE || field->handle || value_is_null(value) ||
        !field_is_unique(field))
      continue;
    sqlite3_str_appendf(text, " %d.%d=", type->index, i);
    rc = format_write_value(diff->store->connection, text, value);
  }
  int finished = value_from_str(text, identity);
  if (identity->size == 0) value_clear(identity);
  return rc == SQLITE_OK ? finished : rc;
}

/* Gives node INDEX an edge, whose token is the number of its identity among those before. */
static int add_identity_edge(Diff *diff, Tuples *identities, int side, int index) {
  Value identity;
  int token = NO_INDEX;
  int rc = identity_of_node(diff, diff_node(diff, side, index), &identity);
  bool has_identity = rc == SQLITE_OK && identity.type != VALUE_ABSENT;
  if (has_identity) rc = tuples_find(identities, &identity, &token);
  if (has_identity && rc == SQLITE_OK && token == NO_INDEX && side == BEFORE) {
    token = identities->count;
    rc = tuples_append(identities, &identity);
  }
  value_clear(&identity);
  diff_node(diff, side, index)->has_identity = has_identity;
  return rc == SQLITE_OK ? diff_add_edge(&diff->edges[side], index, (Value){0}, token) : rc;
}

static bool either_is_outside(const DiffNode *a, const DiffNode *b) {
  return a->tier == TIER_OUTSIDE || b->tier == TIER_OUTSIDE;
}

static int pair_outside_by_identity(Diff *diff) {
  Tuples identities = {.key_width = 1, .width = 1};
  int rc = SQLITE_OK;
  for (int side = BEFORE; side <= AFTER; side++) {
    diff->edges[side].count = 0;
    for (int i = 0; i < diff->sides[side].nodes.count && rc == SQLITE_OK; i++) {
      if (diff_node(diff, side, i)->partner == NO_INDEX)
        rc = add_identity_edge(diff, &identities, side, i);
    }
  }
  tuples_clear(&identities);
  TRY(rc);
  diff_match_edges(diff);
  for (int i = 0; i < diff->edges[AFTER].count; i++) {
    const DiffEdge *edge = &diff->edges[AFTER].at[i];
    if (edge->other == NO_INDEX) continue;
    int before = diff->edges[BEFORE].at[edge->other].node;
    if (either_is_outside(diff_node(diff, BEFORE, before), diff_node(diff, AFTER, edge->node))) {
      make_partners(diff, before, edge->node);
    }
  }
  return SQLITE_OK;
}

/* Between two databases, the number is all that there is to go by if either has no identity. */
static void pair_outside_by_ref(const Diff *diff) {
  for (int i = TOP_NODE + 1; i < diff->sides[BEFORE].nodes.count; i++) {
    const DiffNode *a = diff_node(diff, BEFORE, i);
    int after = ref_map_index(&diff->sides[AFTER].nodes, a->ref);
    if (a->partner != NO_INDEX || after == NO_INDEX) continue;
    const DiffNode *b = diff_node(diff, AFTER, after);
    if (b->partner != NO_INDEX || !either_is_outside(a, b) || (a->has_identity && b->has_identity))
      continue;
    /* An object that a document lists was alive then, so its death is a change. */
    if ((a->is_dead && (b->is_dead || b->record.type)) || (b->is_dead && a->record.type)) continue;
    make_partners(diff, i, after);
  }
}

static int pair_nodes(Pairing *pairing) {
  Diff *diff = pairing->diff;
  TRY(diff->top_field.list ? index_list_add(&pairing->queue, TOP_NODE)
                           : pair_targets(pairing, TOP_NODE));
  if (diff->same_refs) TRY(pair_same_objects(pairing));
  if (diff->same_refs) TRY(pair_by_origin(pairing));
  for (int i = 0; i < pairing->queue.count; i++)
    TRY(pair_targets(pairing, pairing->queue.at[i]));
  if (!diff->same_refs) TRY(pair_outside_by_identity(diff));
  pair_outside_by_ref(diff);
  return SQLITE_OK;
}

int diff_pair(Diff *diff) {
  Pairing pairing = {diff};
  int rc = pair_nodes(&pairing);
  index_list_clear(&pairing.queue);
  ref_map_clear(&pairing.lineages);
  return rc;
}
