/* Phase 1 of a step: finds the objects to copy and counts their holders. Nothing here writes. */
#include "pool/copy/copy.h"

/* The context of mark_edge, for one object. */
typedef struct Marking {
  CopyStep *step;
  const Record *set; /* the option "set" if the object is a root: its fields are not followed */
} Marking;

static int refuse_uncopyable(const Copy *copy, const CopyEntry *entry, const Pool *type) {
  Connection *connection = copy->store->connection;
  if (!entry->trace.holder) {
    return fail(connection, "%s %lld %s; give pool %s an on_copy hook or copy = fields", type->name,
                entry->ref, pool_copy_obstacle(type), type->name);
  }
  const Field *field;
  walk_holder(&copy->walk, &entry->trace, &field);
  return fail(connection, "%z reaches %s %lld, which %s; give pool %s an on_copy hook or %s",
              walk_describe_path(&copy->walk, &entry->trace), type->name, entry->ref,
              pool_copy_obstacle(type), type->name,
              field && field->hidden ? "copy = share" : "mark the field ON COPY KEEP");
}

static int count_kept(CopyStep *step, Ref target) {
  KeptTarget *kept;
  TRY(REF_MAP_ADD(&step->kept, target, &kept, NULL));
  kept->holders++;
  return SQLITE_OK;
}

static int mark_edge(void *context, const Edge *edge) {
  const Marking *marking = context;
  CopyStep *step = marking->step;
  Copy *copy = step->copy;
  const Field *field = edge->field;
  if (!edge->target || (marking->set && cell_is_given(&marking->set->cells[field->index]))) {
    return SQLITE_OK;
  }
  EdgeRole role = edge_in_copy(field, copy_rule(copy->options, edge->holder->type, field));
  if (role == EDGE_KEPT) return count_kept(step, edge->target);
  if (role != EDGE_FOLLOWED) return SQLITE_OK;

  CopyEntry *entry;
  bool added;
  TRY(WALK_MEET(&copy->walk, edge->target, &entry, &added));
  if (added) walk_trace(&copy->walk, &entry->trace, edge);
  if (step_has(step, entry)) {
    entry->holders++;
    return SQLITE_OK;
  }
  if (entry->state == STATE_HOOK_RUNNING) return copy_refuse_unregistered_cycle(copy, entry);
  return count_kept(step, edge->target);
}

static int mark_object(CopyStep *step, const Object *object) {
  Copy *copy = step->copy;
  CopyEntry *entry = walk_current(&copy->walk);
  Marking marking = {step};
  assert(entry->state == STATE_UNSEEN);
  entry->type = pool_number(object->type);
  if (copy->walk.next <= step->roots_end) TRY(copy_step_set(step, object->type, &marking.set));
  switch (object->type->copy) {
  case COPY_FIELDS:
    entry->state = STATE_MARKED;
    return walk_edges(&copy->walk, object, mark_edge, &marking);
  case COPY_SHARE: entry->state = STATE_TO_SHARE; return SQLITE_OK;
  case COPY_BY_HOOK:
    entry->state = STATE_HOOK_WAITING;
    copy->open_hooks++;
    return SQLITE_OK;
  default:
    entry->state = STATE_REFUSED;
    return step->is_plan ? SQLITE_OK : refuse_uncopyable(copy, entry, object->type);
  }
}

/*
** Marks the entries from FIRST to END, which are all at one depth. Taken in slot order, scattered
** objects share their pages, and many are read with one step of a statement.
*/
static int mark_depth(CopyStep *step, int first, int end, SlotOrder *order) {
  Walk *walk = &step->copy->walk;
  order->count = 0;
  for (int i = first; i < end; i++)
    TRY(index_list_add(order, i));
  TRY(slot_order_sort(order, &walk->met));
  for (int i = 0; i < order->count; i++) {
    edges_expect(&walk->edges, order, &walk->met, i);
    Object object;
    TRY(walk_come_to(walk, order->at[i], &object));
    if (object.type) TRY(mark_object(step, &object));
  }
  return SQLITE_OK;
}

int copy_mark(CopyStep *step) {
  assert(step->copy->store->depth > 0);
  Walk *walk = &step->copy->walk;
  step->first = walk->met.count;
  int rc = walk_meet_roots(walk, step->roots);
  step->roots_end = walk->met.count;
  walk->edges.targets_only = true;
  SlotOrder order = {0};
  for (int first = step->first, end; rc == SQLITE_OK && first < walk->met.count; first = end) {
    end = walk->met.count;
    rc = mark_depth(step, first, end, &order);
  }
  step->end = walk->met.count;
  index_list_clear(&order);
  edge_reader_close(&walk->edges);
  return rc;
}
