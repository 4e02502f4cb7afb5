/*
** Aligns the edges of one field. A list, or an array without holes, goes by what its items refer
** to, so that one insertion leaves the rest aligned. A hash, or an array with holes, goes by key.
*/
#include "base/memory.h"
#include "base/subsequence.h"
#include "pool/diff/state.h"
#include "pool/store/items.h"

/* The token of an edge that refers to nothing. Any other is the index of the node before. */
enum { NOTHING_TOKEN = TOP_NODE };

int diff_add_edge(DiffEdges *edges, int node, Value key, int token) {
  TRY(ARRAY_RESERVE(edges));
  edges->at[edges->count++] = (DiffEdge){node, key, token, NO_INDEX};
  return SQLITE_OK;
}

static void align_edges(Diff *diff, int before, int after) {
  diff->edges[BEFORE].at[before].other = after;
  diff->edges[AFTER].at[after].other = before;
}

void diff_match_edges(Diff *diff) {
  const DiffEdges *before = &diff->edges[BEFORE], *after = &diff->edges[AFTER];
  int *first = diff->first_edges;
  for (int i = before->count - 1; i >= 0; i--) {
    DiffEdge *edge = &before->at[i];
    if (edge->token == NO_INDEX || edge->other != NO_INDEX) continue;
    edge->next = first[edge->token];
    first[edge->token] = i;
  }
  for (int i = 0; i < after->count; i++) {
    int token = after->at[i].token;
    if (token == NO_INDEX || after->at[i].other != NO_INDEX || first[token] == NO_INDEX) continue;
    align_edges(diff, first[token], i);
    first[token] = before->at[first[token]].next;
  }
  for (int i = 0; i < before->count; i++) {
    if (before->at[i].token != NO_INDEX) first[before->at[i].token] = NO_INDEX;
  }
}

/*
** A dead ref refers to nothing. But a document writes a weak one as it is, so if such a number has
** become its partner, the two are the same.
*/
static int add_edge_of_ref(Diff *diff, int side, const Field *field, Ref ref, Value key) {
  int index = ref ? ref_map_index(&diff->sides[side].nodes, ref) : NO_INDEX;
  const DiffNode *node = index == NO_INDEX ? NULL : diff_node(diff, side, index);
  assert(node || !ref);
  if (node && node->is_dead && (field->kind == FIELD_STRONG || node->partner == NO_INDEX))
    node = NULL;
  /* In a dynamic array that is a hole, which has no edge. */
  if (!node && field->keyed && key.type == SQLITE_INTEGER) return SQLITE_OK;
  if (!node) return diff_add_edge(&diff->edges[side], NO_INDEX, key, NOTHING_TOKEN);
  int token = side == BEFORE && node->partner != NO_INDEX ? index : node->partner;
  return diff_add_edge(&diff->edges[side], index, key, token);
}

static int read_diff_edges(Diff *diff, int side, int holder, const Field *field) {
  diff->edges[side].count = 0;
  const DiffNode *node = holder == NO_INDEX ? NULL : diff_node(diff, side, holder);
  if (!node || !diff_has_field(node, field) || diff_skips(diff, node->record.type, field))
    return SQLITE_OK;
  const Cell *cell = &node->record.cells[field->index];
  for (int i = 0; i < cell_ref_count(cell, field); i++)
    TRY(add_edge_of_ref(diff, side, field, cell_ref_at(cell, field, i),
                        diff_edge_key(cell, field, i)));
  if (field->keyed) {
    diff->is_by_place |= diff_kind(node) != KIND_ARRAY ||
                         diff->edges[side].count != node->record.cells[DYNAMIC_VALUE].value.integer;
  }
  return SQLITE_OK;
}

/* KEYS gains the keys before, in the order of their edges. */
static int align_key(Diff *diff, Tuples *keys, int side, int edge) {
  const Value *key = &diff->edges[side].at[edge].key;
  Value normal = value_borrow(key);
  int found = NO_INDEX;
  if (key->type == SQLITE_TEXT) TRY(items_normalize_key(diff->store->connection, key, &normal));
  int rc = side == BEFORE ? tuples_append(keys, &normal) : tuples_find(keys, &normal, &found);
  value_clear(&normal);
  if (found != NO_INDEX && diff->edges[BEFORE].at[found].other == NO_INDEX)
    align_edges(diff, found, edge);
  return rc;
}

static int align_by_key(Diff *diff) {
  Tuples keys = {.key_width = 1, .width = 1};
  int rc = SQLITE_OK;
  for (int side = BEFORE; side <= AFTER; side++) {
    for (int i = 0; i < diff->edges[side].count && rc == SQLITE_OK; i++)
      rc = align_key(diff, &keys, side, i);
  }
  tuples_clear(&keys);
  return rc;
}

/* Of the aligned items, as few as possible count as moved. */
static int find_moved_items(Diff *diff) {
  const DiffEdges *after = &diff->edges[AFTER];
  int *positions = memory_zeroed(after->count, sizeof *positions + sizeof(bool));
  if (!positions) return SQLITE_NOMEM;
  bool *stayed = (bool *)(positions + after->count);
  for (int i = 0; i < after->count; i++)
    positions[i] = after->at[i].other;
  int rc = subsequence_longest(positions, after->count, stayed);
  for (int i = 0; i < after->count && rc == SQLITE_OK; i++) {
    if (positions[i] == NO_INDEX || stayed[i]) continue;
    after->at[i].moved = diff->edges[BEFORE].at[positions[i]].moved = true;
  }
  sqlite3_free(positions);
  return rc;
}

static bool edges_agree(const Diff *diff, int before, int after) {
  int token = diff->edges[BEFORE].at[before].token;
  return token != NO_INDEX && token == diff->edges[AFTER].at[after].token;
}

/* The ends go first, so that an edit among items that repeat, as nulls do, moves none of them. */
static int align_list(Diff *diff) {
  int start = 0, before = diff->edges[BEFORE].count, after = diff->edges[AFTER].count;
  for (; start < before && start < after && edges_agree(diff, start, start); start++)
    align_edges(diff, start, start);
  while (before > start && after > start && edges_agree(diff, before - 1, after - 1))
    align_edges(diff, --before, --after);
  if (before == start || after == start) return SQLITE_OK;
  diff_match_edges(diff);
  return find_moved_items(diff);
}

int diff_align(Diff *diff, const int *nodes, const Field *field) {
  assert(field->kind != FIELD_VALUE);
  diff->is_by_place = !field->list;
  TRY(read_diff_edges(diff, BEFORE, nodes[BEFORE], field));
  TRY(read_diff_edges(diff, AFTER, nodes[AFTER], field));
  if (diff->edges[BEFORE].count == 0 || diff->edges[AFTER].count == 0) return SQLITE_OK;
  if (field->list) return diff->is_by_place ? align_by_key(diff) : align_list(diff);
  align_edges(diff, 0, 0);
  return SQLITE_OK;
}
