/*
** Compares partners, and gives the rows. An edge that differs is first noted as one "edit" for the
** ref that it lost and one for the ref that it gained. An object that one edge lost and another
** gained then becomes one move. An edit inside a graph that was added or removed whole is "quiet":
** it gives a row only as part of a move. See state.h for the rest.
*/
#include "pool/diff/diff.h"

#include "base/json_keys.h"
#include "base/memory.h"
#include "pool/diff/state.h"

typedef enum DiffEditKind {
  EDIT_VALUE, /* of a plain field, or of a dynamic value */
  EDIT_TYPE,
  EDIT_LENGTH, /* of an array with holes */
  EDIT_REMOVE,
  EDIT_ADD,
  EDIT_MOVE,
  EDIT_NONE /* a removal that has become part of a move */
} DiffEditKind;

typedef struct DiffEdit {
  DiffPlace places[2]; /* a removal has only the one before, and an addition the one after */
  int nodes[2];        /* the targets of those edges; for the first three kinds, the partners */
  int next_removal;    /* of the same node */
  uint8_t kind;        /* an DiffEditKind */
  bool is_quiet;
  bool is_replaced; /* a removal whose edge gains the next edit's target */
  bool may_move;    /* its edge holds a part of the graph's own */
} DiffEdit;

typedef struct Comparer {
  Diff *diff;
  struct {
    DiffEdit *at;
    int count, capacity;
  } edits;
  bool differs; /* some edit is not quiet */
  ResultRows *rows;
} Comparer;

static int add_edit(Comparer *comparer, DiffEdit edit) {
  TRY(ARRAY_RESERVE(&comparer->edits));
  comparer->edits.at[comparer->edits.count++] = edit;
  comparer->differs |= !edit.is_quiet;
  return SQLITE_OK;
}

/* Puts edge INDEX of SIDE into EDIT, whose `places` have their holders and field. */
static void put_edge(const Diff *diff, DiffEdit *edit, int side, int index) {
  edit->places[side].key = diff->edges[side].at[index].key;
  edit->nodes[side] = diff->edges[side].at[index].node;
}

static int add_edge_edit(Comparer *comparer, DiffEdit edit, int side, int index) {
  edit.kind = side == BEFORE ? EDIT_REMOVE : EDIT_ADD;
  put_edge(comparer->diff, &edit, side, index);
  int node = edit.nodes[side];
  const DiffNode *target = node == NO_INDEX ? NULL : diff_node(comparer->diff, side, node);
  edit.may_move &= target && target->partner != NO_INDEX && target->tier == TIER_OWN;
  /* A single field has an edge even if it is NULL, which only a change of type takes away. */
  bool is_nothing = !target && !edit.is_replaced && !edit.places[side].field->list;
  return is_nothing || (edit.is_quiet && !edit.may_move) ? SQLITE_OK : add_edit(comparer, edit);
}

static int compare_aligned_edge(Comparer *comparer, DiffEdit edit, int index) {
  const Diff *diff = comparer->diff;
  const DiffEdge *after = &diff->edges[AFTER].at[index],
                 *before = &diff->edges[BEFORE].at[after->other];
  if (after->moved) {
    edit.kind = EDIT_MOVE;
    put_edge(diff, &edit, BEFORE, after->other);
    put_edge(diff, &edit, AFTER, index);
    return add_edit(comparer, edit);
  }
  if (before->token != NO_INDEX && before->token == after->token) return SQLITE_OK;
  edit.is_replaced = true;
  TRY(add_edge_edit(comparer, edit, BEFORE, after->other));
  return add_edge_edit(comparer, edit, AFTER, index);
}

/* Compares the ref FIELD in two NODES. If one of them is NO_INDEX, the other's edits are quiet. */
static int compare_edges(Comparer *comparer, const int *nodes, const Field *field) {
  Diff *diff = comparer->diff;
  int side = nodes[AFTER] == NO_INDEX ? BEFORE : AFTER;
  DiffEdit edit = {{{nodes[BEFORE], field}, {nodes[AFTER], field}},
                   {NO_INDEX, NO_INDEX},
                   .is_quiet = nodes[BEFORE] == NO_INDEX || nodes[AFTER] == NO_INDEX,
                   .may_move =
                       diff_follows(diff, diff_node(diff, side, nodes[side])->record.type, field)};
  TRY(diff_align(diff, nodes, field));
  for (int i = 0; i < diff->edges[BEFORE].count; i++) {
    if (diff->edges[BEFORE].at[i].other == NO_INDEX) TRY(add_edge_edit(comparer, edit, BEFORE, i));
  }
  for (int i = 0; i < diff->edges[AFTER].count; i++) {
    TRY(diff->edges[AFTER].at[i].other == NO_INDEX ? add_edge_edit(comparer, edit, AFTER, i)
                                                   : compare_aligned_edge(comparer, edit, i));
  }
  return SQLITE_OK;
}

/* Notes the quiet edits of a node that is compared with nothing. */
static int compare_with_nothing(Comparer *comparer, int side, int index) {
  const Pool *type = diff_node(comparer->diff, side, index)->record.type;
  int nodes[2] = {NO_INDEX, NO_INDEX};
  nodes[side] = index;
  for (int i = 0; i < type->field_count; i++) {
    if (type->fields[i]->kind == FIELD_STRONG) TRY(compare_edges(comparer, nodes, type->fields[i]));
  }
  return SQLITE_OK;
}

/* A view of the plain FIELD in node INDEX of SIDE; NULL if its type has no such field. */
static Value field_of_node(const Diff *diff, int side, int index, const Field *field) {
  const DiffNode *node = diff_node(diff, side, index);
  return diff_has_field(node, field) ? value_borrow(&node->record.cells[field->index].value)
                                     : value_null();
}

static int add_value_edit(Comparer *comparer, DiffEditKind kind, const int *nodes,
                          const Field *field) {
  return add_edit(comparer, (DiffEdit){.places[AFTER] = {nodes[AFTER], field},
                                       {nodes[BEFORE], nodes[AFTER]},
                                       .kind = (uint8_t)kind});
}

static int compare_field(Comparer *comparer, const int *nodes, const Field *field) {
  const Diff *diff = comparer->diff;
  Value values[2];
  for (int side = BEFORE; side <= AFTER; side++) {
    values[side] = field_of_node(diff, side, nodes[side], field);
    /* A document that omits a field means its DEFAULT, which only an INSERT can work out. */
    if (values[side].type == VALUE_ABSENT && field->has_default) return SQLITE_OK;
    if (diff_skips(diff, diff_node(diff, side, nodes[side])->record.type, field)) return SQLITE_OK;
  }
  if (field->kind != FIELD_VALUE) return compare_edges(comparer, nodes, field);
  if (value_identical(&values[BEFORE], &values[AFTER])) return SQLITE_OK;
  return add_value_edit(comparer, EDIT_VALUE, nodes, field);
}

static int compare_typed(Comparer *comparer, const int *nodes) {
  const DiffNode *after = diff_node(comparer->diff, AFTER, nodes[AFTER]);
  const Pool *old_type = diff_node(comparer->diff, BEFORE, nodes[BEFORE])->record.type;
  const Pool *type = after->record.type;
  if (old_type != type) TRY(add_value_edit(comparer, EDIT_TYPE, nodes, NULL));
  for (int i = 0; i < type->field_count; i++)
    TRY(compare_field(comparer, nodes, type->fields[i]));
  for (int i = 0; old_type != type && i < old_type->field_count; i++) {
    if (!diff_has_field(after, old_type->fields[i]))
      TRY(compare_field(comparer, nodes, old_type->fields[i]));
  }
  return SQLITE_OK;
}

static int compare_dynamic(Comparer *comparer, const int *nodes) {
  const Diff *diff = comparer->diff;
  const DiffNode *a = diff_node(diff, BEFORE, nodes[BEFORE]),
                 *b = diff_node(diff, AFTER, nodes[AFTER]);
  const Field **fields = a->record.type->fields;
  bool same_value =
      value_identical(&a->record.cells[DYNAMIC_VALUE].value, &b->record.cells[DYNAMIC_VALUE].value);
  if (diff_kind(a) != diff_kind(b) || (!same_value && diff_kind(a) != KIND_ARRAY)) {
    TRY(add_value_edit(comparer, EDIT_VALUE, nodes, NULL));
    TRY(compare_with_nothing(comparer, BEFORE, nodes[BEFORE]));
    return compare_with_nothing(comparer, AFTER, nodes[AFTER]);
  }
  TRY(compare_edges(comparer, nodes, fields[DYNAMIC_TARGET]));
  TRY(compare_edges(comparer, nodes, fields[DYNAMIC_ELEMENTS]));
  return !same_value && diff->is_by_place ? add_value_edit(comparer, EDIT_LENGTH, nodes, NULL)
                                          : SQLITE_OK;
}

static int compare_nodes(Comparer *comparer) {
  const Diff *diff = comparer->diff;
  for (int side = AFTER; side >= BEFORE; side--) {
    for (int i = 0; i < diff->sides[side].nodes.count; i++) {
      const DiffNode *node = diff_node(diff, side, i);
      if (node->partner == NO_INDEX && node->tier == TIER_OWN)
        TRY(compare_with_nothing(comparer, side, i));
      if (side == BEFORE || node->partner == NO_INDEX) continue;
      if (!diff_compares(diff, diff_node(diff, BEFORE, node->partner))) continue;
      TRY((diff_kind(node) < 0 ? compare_typed : compare_dynamic)(comparer,
                                                                  (int[]){node->partner, i}));
    }
  }
  return SQLITE_OK;
}

static void find_moves(Comparer *comparer) {
  const Diff *diff = comparer->diff;
  DiffEdit *edits = comparer->edits.at;
  int *first_removals = diff->first_edges; /* by node before. No more edges are matched */
  for (int i = comparer->edits.count - 1; i >= 0; i--) {
    if (edits[i].kind != EDIT_REMOVE || !edits[i].may_move) continue;
    edits[i].next_removal = first_removals[edits[i].nodes[BEFORE]];
    first_removals[edits[i].nodes[BEFORE]] = i;
  }
  for (DiffEdit *edit = edits; edit && edit < edits + comparer->edits.count; edit++) {
    if (edit->kind != EDIT_ADD || !edit->may_move) continue;
    int *first = &first_removals[diff_node(diff, AFTER, edit->nodes[AFTER])->partner];
    if (*first == NO_INDEX) continue;
    DiffEdit *removal = &edits[*first];
    *first = removal->next_removal;
    removal->kind = EDIT_NONE;
    edit->kind = EDIT_MOVE;
    edit->is_quiet = false;
    edit->places[BEFORE] = removal->places[BEFORE];
  }
}

/*
** An object as `old` and `new` show it: a scalar's value, a mark for a container, or else its ref.
*/
static Value show_node(const Diff *diff, int side, int index) {
  if (index == NO_INDEX) return value_null();
  const DiffNode *node = diff_node(diff, side, index);
  int kind = diff_kind(node);
  if (kind < 0) return ref_value(node->ref);
  if (kind_is_container(kind)) return value_text(kind == KIND_ARRAY ? "[...]" : "{...}");
  return value_borrow(&node->record.cells[kind == KIND_REF ? DYNAMIC_TARGET : DYNAMIC_VALUE].value);
}

/* What EDIT's row has for SIDE. The caller clears it. */
static int show_side(const Diff *diff, const DiffEdit *edit, int side, Value *shown) {
  const Field *field = edit->places[AFTER].field;
  int index = edit->nodes[side];
  if (edit->kind == EDIT_MOVE) return diff_path(diff, side, &edit->places[side], NULL, shown);
  if (edit->kind == EDIT_TYPE) {
    *shown = value_text(diff_node(diff, side, index)->record.type->name);
  } else if (edit->kind == EDIT_LENGTH) {
    *shown = value_borrow(&diff_node(diff, side, index)->record.cells[DYNAMIC_VALUE].value);
  } else {
    *shown = edit->kind == EDIT_VALUE && field ? field_of_node(diff, side, index, field)
                                               : show_node(diff, side, index);
  }
  return SQLITE_OK;
}

static int add_diff_row(const Comparer *comparer, const DiffEdit *edit, const char *change) {
  enum { PATH, CHANGE, OLD, NEW };
  const Diff *diff = comparer->diff;
  int side = edit->kind == EDIT_REMOVE ? BEFORE : AFTER;
  const DiffPlace *place = &edit->places[side];
  if (!place->field) place = &diff_node(diff, side, edit->nodes[side])->home;
  const char *final = edit->kind == EDIT_TYPE     ? "$type"
                      : edit->kind == EDIT_LENGTH ? "$length"
                                                  : NULL;
  Value row[NEW + 1] = {[CHANGE] = value_text(change)};
  int rc = diff_path(diff, side, place, final, &row[PATH]);
  if (rc == SQLITE_OK) rc = show_side(diff, edit, BEFORE, &row[OLD]);
  if (rc == SQLITE_OK) rc = show_side(diff, edit, AFTER, &row[NEW]);
  if (rc == SQLITE_OK) rc = result_rows_add(comparer->rows, row);
  for (int i = 0; i < COUNT_OF(row); i++)
    value_clear(&row[i]);
  return rc;
}

/* Whether an edge that lost one target and gained another, as in REPLACED, gives one row `set`. */
static bool is_one_setting(const DiffEdit *replaced) {
  const DiffEdit *gain = replaced + 1;
  if (replaced->kind != EDIT_REMOVE || !replaced->is_replaced || gain->kind != EDIT_ADD)
    return false;
  const Field *field = gain->places[AFTER].field;
  return field->kind == FIELD_WEAK || field->list ||
         (replaced->nodes[BEFORE] != NO_INDEX && gain->nodes[AFTER] != NO_INDEX);
}

static int add_diff_rows(const Comparer *comparer) {
  static const char *const changes[] = {"set", "set", "set", "remove", "add", "move"};
  for (int i = 0; i < comparer->edits.count; i++) {
    DiffEdit edit = comparer->edits.at[i];
    if (edit.kind == EDIT_NONE || edit.is_quiet) continue;
    if (is_one_setting(&comparer->edits.at[i])) {
      DiffEdit gain = comparer->edits.at[++i];
      gain.nodes[BEFORE] = edit.nodes[BEFORE];
      TRY(add_diff_row(comparer, &gain, "set"));
    } else if (!edit.is_replaced || edit.nodes[BEFORE] != NO_INDEX ||
               edit.nodes[AFTER] != NO_INDEX) {
      TRY(add_diff_row(comparer, &edit, changes[edit.kind]));
    }
  }
  return SQLITE_OK;
}

static int read_diff_options(Diff *diff, const Value *json) {
  static const JsonKey keys[] = {{"same_database", KEY_TAKES_BOOLEAN},
                                 {"null", .each = export_read_nulled},
                                 {"outside", .each = export_read_outside},
                                 {0}};
  Connection *connection = diff->store->connection;
  if (value_is_null(json)) return SQLITE_OK;
  JsonMember object = json_object_argument(json);
  JsonKeyValues given = {keys};
  int rc = json_keys_read(connection, &object, "options", &given);
  if (rc == SQLITE_OK) rc = json_keys_visit(connection, &given, &diff->options);
  diff->same_refs |= given.at[0].kind == JSON_BOOLEAN && given.at[0].value.integer;
  json_keys_clear(&given);
  return rc;
}

static int run_diff(Comparer *comparer, const DiffSource *sources, const Value *options) {
  Diff *diff = comparer->diff;
  TRY(read_diff_options(diff, options));
  TRY(diff_load(diff, sources));
  int tokens = diff->sides[BEFORE].nodes.count;
  diff->first_edges = memory_zeroed(tokens, sizeof *diff->first_edges);
  if (!diff->first_edges) return SQLITE_NOMEM;
  for (int i = 0; i < tokens; i++)
    diff->first_edges[i] = NO_INDEX;
  TRY(diff_pair(diff));
  TRY(compare_nodes(comparer));
  if (!comparer->differs) return SQLITE_OK;
  find_moves(comparer);
  return add_diff_rows(comparer);
}

int graph_diff(Store *store, const DiffSource *sources, const Value *options, ResultRows *rows) {
  bool has_document = sources[BEFORE].document || sources[AFTER].document;
  Diff diff = {store, {store->catalog}, has_document, .same_refs = !has_document};
  Comparer comparer = {&diff, .rows = rows};
  int rc = run_diff(&comparer, sources, options);
  sqlite3_free(comparer.edits.at);
  sqlite3_free(diff.first_edges);
  sqlite3_free(diff.edges[BEFORE].at);
  sqlite3_free(diff.edges[AFTER].at);
  diff_unload(&diff);
  export_options_clear(&diff.options);
  return rc;
}
