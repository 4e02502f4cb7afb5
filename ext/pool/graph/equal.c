/*
** Walks both graphs breadth first and in step. Each object of the left graph is paired with the
** one in the same position on the right, and the graphs differ if any object would get two
** partners.
*/
#include "pool/graph/equal.h"

#include <stdlib.h>

#include "base/memory.h"
#include "pool/dynamic/dynamic.h"
#include "pool/schema/edge_role.h"
#include "pool/store/items.h"
#include "pool/store/read.h"

/* Two refs that are not followed, and can be compared only when all objects are paired. */
typedef struct DeferredPair {
  Ref left, right;
  bool kept; /* a copy keeps this ref, so outside the graphs both must have the same target */
} DeferredPair;

/* An object of the left graph. */
typedef struct LeftEntry {
  Ref ref;
  Ref partner; /* in the right graph; 0 for an undef that is paired with a hole */
} LeftEntry;

typedef struct Comparison {
  Store *store;
  RefMap left;  /* of LeftEntry; it is also the queue */
  RefMap right; /* of bare refs */
  struct {
    DeferredPair *at;
    int count, capacity;
  } deferred;
  bool equal;
} Comparison;

static int pair_up(Comparison *comparison, Ref left, Ref right) {
  LeftEntry *of_left;
  Ref *of_right;
  bool new_left, new_right;
  TRY(REF_MAP_ADD(&comparison->left, left, &of_left, &new_left));
  TRY(REF_MAP_ADD(&comparison->right, right, &of_right, &new_right));
  if (new_left && new_right) of_left->partner = right;
  comparison->equal &= of_left->partner == right;
  return SQLITE_OK;
}

static int compare_found(Comparison *comparison, const Field *field, const Object *left,
                         const Object *right) {
  if (!left->type && !right->type) return SQLITE_OK;
  DeferredPair pair = {left->type ? left->ref : 0, right->type ? right->ref : 0,
                       edge_in_copy(field, field->on_copy) == EDGE_KEPT};
  if (edge_in_walk(field) == EDGE_FOLLOWED) {
    comparison->equal &= left->type == right->type;
    if (!comparison->equal) return SQLITE_OK;
    /* An object that both graphs share is not entered: it may lead back into just one of them. */
    pair.kept = edge_is_shared_by_copy(field, left->type);
    if (!pair.kept || left->ref != right->ref) return pair_up(comparison, left->ref, right->ref);
  }
  TRY(ARRAY_RESERVE(&comparison->deferred));
  comparison->deferred.at[comparison->deferred.count++] = pair;
  return SQLITE_OK;
}

static int compare_refs(Comparison *comparison, const Field *field, Ref left_ref, Ref right_ref) {
  Object left, right;
  TRY(object_find(comparison->store, left_ref, &left));
  TRY(object_find(comparison->store, right_ref, &right));
  return compare_found(comparison, field, &left, &right);
}

static bool deferred_pair_agrees(const Comparison *comparison, const DeferredPair *pair) {
  const LeftEntry *left = ref_map_find(&comparison->left, pair->left);
  if (left) return left->partner == pair->right;
  if (ref_map_find(&comparison->right, pair->right)) return false;
  return !pair->kept || pair->left == pair->right;
}

/* A hole or a dead element equals an undef, if that undef's graph has it only once. */
static int compare_elements(Comparison *comparison, const Field *field, Ref left_ref,
                            Ref right_ref) {
  Dynamic left, right;
  TRY(dynamic_peek(comparison->store, left_ref, &left, NULL));
  TRY(dynamic_peek(comparison->store, right_ref, &right, NULL));
  if (!left.object.type == !right.object.type || left.kind != right.kind) {
    return compare_found(comparison, field, &left.object, &right.object);
  }
  LeftEntry *of_left;
  Ref *of_right;
  bool added;
  TRY(left.object.type ? REF_MAP_ADD(&comparison->left, left_ref, &of_left, &added)
                       : REF_MAP_ADD(&comparison->right, right_ref, &of_right, &added));
  comparison->equal &= added;
  return SQLITE_OK;
}

/* By index in an array and by key in a hash, whose order of insertion does not count. */
static int order_elements(const void *left, const void *right) {
  const Item *a = left, *b = right;
  if (a->key.type != SQLITE_TEXT || b->key.type != SQLITE_TEXT) {
    return (a->position > b->position) - (a->position < b->position);
  }
  if (a->key.size != b->key.size) return a->key.size < b->key.size ? -1 : 1;
  return memcmp(a->key.bytes, b->key.bytes, (size_t)a->key.size);
}

static int sort_keys(Connection *connection, ItemList *items) {
  if (items->count == 0 || items->at[0].key.type != SQLITE_TEXT) return SQLITE_OK;
  for (int i = 0; i < items->count; i++) {
    Value *key = &items->at[i].key, normal;
    if (key->type != SQLITE_TEXT) continue;
    TRY(items_normalize_key(connection, key, &normal));
    if (!normal.owned) continue;
    value_clear(key);
    *key = normal;
  }
  qsort(items->at, (size_t)items->count, sizeof *items->at, order_elements);
  return SQLITE_OK;
}

static int compare_containers(Comparison *comparison, const Field *field, ItemList *left,
                              ItemList *right) {
  TRY(sort_keys(comparison->store->connection, left));
  TRY(sort_keys(comparison->store->connection, right));
  for (int i = 0, j = 0; (i < left->count || j < right->count) && comparison->equal;) {
    Item a = {0}, b = {0};
    int order = i == left->count    ? 1
                : j == right->count ? -1
                                    : order_elements(&left->at[i], &right->at[j]);
    if (order <= 0) a = left->at[i++];
    if (order >= 0) b = right->at[j++];
    /* An index that one side lacks is a hole, but a key must be on both. */
    comparison->equal &= a.key.type == b.key.type;
    TRY(compare_elements(comparison, field, a.ref, b.ref));
  }
  return SQLITE_OK;
}

static int compare_cells(Comparison *comparison, const Field *field, Cell *left, Cell *right) {
  if (field->kind == FIELD_VALUE) {
    comparison->equal &= value_identical(&left->value, &right->value);
    return SQLITE_OK;
  }
  if (field->keyed) {
    return compare_containers(comparison, field, &left->items, &right->items);
  }
  int count = cell_ref_count(left, field);
  comparison->equal &= count == cell_ref_count(right, field);
  for (int i = 0; i < count && comparison->equal; i++) {
    TRY(compare_refs(comparison, field, cell_ref_at(left, field, i), cell_ref_at(right, field, i)));
  }
  return SQLITE_OK;
}

static int compare_objects(Comparison *comparison, Ref left_ref, Ref right_ref) {
  Store *store = comparison->store;
  Object left, right;
  TRY(object_find(store, left_ref, &left));
  TRY(object_find(store, right_ref, &right));
  comparison->equal &= left.type && left.type == right.type;
  if (!comparison->equal) return SQLITE_OK;
  Record a = {0}, b = {0};
  int rc = object_load(store, &left, &a);
  if (rc == SQLITE_OK) rc = object_load(store, &right, &b);
  for (int i = 0; i < left.type->field_count && rc == SQLITE_OK && comparison->equal; i++) {
    rc = compare_cells(comparison, left.type->fields[i], &a.cells[i], &b.cells[i]);
  }
  record_clear(&a);
  record_clear(&b);
  return rc;
}

int graph_equal(Store *store, Ref a, Ref b, bool *equal) {
  Comparison comparison = {store, .equal = true};
  int rc = pair_up(&comparison, a, b);
  for (int i = 0; i < comparison.left.count && rc == SQLITE_OK && comparison.equal; i++) {
    const LeftEntry *pair = ref_map_at(&comparison.left, i);
    if (i == 0 || pair->partner) rc = compare_objects(&comparison, pair->ref, pair->partner);
  }
  for (int i = 0; i < comparison.deferred.count && comparison.equal; i++) {
    comparison.equal = deferred_pair_agrees(&comparison, &comparison.deferred.at[i]);
  }
  *equal = comparison.equal;
  ref_map_clear(&comparison.left);
  ref_map_clear(&comparison.right);
  sqlite3_free(comparison.deferred.at);
  return rc;
}
