#include "graph/equal.h"

#include "base/memory.h"
#include "base/text.h"
#include "store/objects.h"

/* Two refs in the same place that can be judged only when the pairing of objects is complete. */
typedef struct LooseEnd {
  Ref left, right;
  bool kept; /* may lead out of the graphs, if to one object */
} LooseEnd;

typedef struct Comparison {
  Store *store;
  RefMap left, right; /* each entry's value is its partner; `left` is also the queue */
  struct {
    LooseEnd *at;
    int count, capacity;
  } loose;
  bool equal;
} Comparison;

static int pair_up(Comparison *comparison, Ref left, Ref right) {
  RefEntry *of_left, *of_right;
  bool new_left, new_right;
  TRY(ref_map_add(&comparison->left, left, &of_left, &new_left));
  TRY(ref_map_add(&comparison->right, right, &of_right, &new_right));
  if (new_left && new_right) {
    of_left->value = right;
    of_right->value = left;
  }
  comparison->equal &= of_left->value == right && of_right->value == left;
  return SQLITE_OK;
}

static int compare_refs(Comparison *comparison, const Field *field, Ref left_ref, Ref right_ref) {
  Object left, right;
  TRY(object_find(comparison->store, left_ref, &left));
  TRY(object_find(comparison->store, right_ref, &right));
  if (!left.type && !right.type) return SQLITE_OK;
  LooseEnd end = {left.type ? left_ref : 0, right.type ? right_ref : 0,
                  field->on_copy == ON_COPY_KEEP};
  if (field->kind == FIELD_STRONG) {
    comparison->equal &= left.type == right.type;
    if (!comparison->equal) return SQLITE_OK;
    /* What both graphs share is not entered: it may lead back into just one of them. */
    end.kept |= left.type->copy == COPY_SHARE;
    if (!end.kept || left_ref != right_ref) return pair_up(comparison, left_ref, right_ref);
  }
  TRY(ARRAY_RESERVE(&comparison->loose));
  comparison->loose.at[comparison->loose.count++] = end;
  return SQLITE_OK;
}

static bool ends_agree(const Comparison *comparison, const LooseEnd *end) {
  const RefEntry *left = ref_map_find(&comparison->left, end->left);
  if (left) return left->value == end->right;
  if (ref_map_find(&comparison->right, end->right)) return false;
  return !end->kept || end->left == end->right;
}

static int compare_keys(Comparison *comparison, const Item *left, const Item *right) {
  if (left->key.type != SQLITE_TEXT || right->key.type != SQLITE_TEXT) {
    comparison->equal &= left->key.type == right->key.type && left->position == right->position;
    return SQLITE_OK;
  }
  Connection *connection = comparison->store->connection;
  Value a = {0}, b = {0};
  int rc = text_normalize(connection, &left->key, "a key", &a);
  if (rc == SQLITE_OK) rc = text_normalize(connection, &right->key, "a key", &b);
  comparison->equal &= value_identical(&a, &b);
  value_clear(&a);
  value_clear(&b);
  return rc;
}

static int compare_cells(Comparison *comparison, const Field *field, const Cell *left,
                         const Cell *right) {
  if (field->kind == FIELD_VALUE) {
    comparison->equal &= value_identical(&left->value, &right->value);
    return SQLITE_OK;
  }
  int count = cell_ref_count(left, field);
  comparison->equal &= count == cell_ref_count(right, field);
  for (int i = 0; i < count && comparison->equal; i++) {
    if (field->list && field->owner->dynamic) {
      TRY(compare_keys(comparison, &left->items.at[i], &right->items.at[i]));
    }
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
    rc = compare_objects(&comparison, comparison.left.at[i].ref, comparison.left.at[i].value);
  }
  for (int i = 0; i < comparison.loose.count && comparison.equal; i++) {
    comparison.equal = ends_agree(&comparison, &comparison.loose.at[i]);
  }
  *equal = comparison.equal;
  ref_map_clear(&comparison.left);
  ref_map_clear(&comparison.right);
  sqlite3_free(comparison.loose.at);
  return rc;
}
