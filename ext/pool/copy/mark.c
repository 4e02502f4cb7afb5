/* Finds what a step of a deep copy takes in. Nothing here writes. */
#include "base/memory.h"
#include "pool/copy/copy.h"

typedef struct Marker {
  CopyStep *step;
  const Record *set; /* if the object at hand is a root */
} Marker;

static int refuse_uncopyable(const Copy *copy, const RefEntry *entry, const Pool *type) {
  Connection *connection = copy->store->connection;
  if (entry->value == 0) {
    return fail(connection, "%s %lld %s; give pool %s an on_copy hook or copy = fields", type->name,
                entry->ref, pool_copy_obstacle(type), type->name);
  }
  const Field *field;
  walk_holder(&copy->walk, entry, &field);
  return fail(connection, "%z reaches %s %lld, which %s; give pool %s an on_copy hook or %s",
              walk_describe_path(&copy->walk, entry), type->name, entry->ref,
              pool_copy_obstacle(type), type->name,
              field && field->owner->dynamic ? "copy = share" : "mark the field ON COPY KEEP");
}

static int count_kept(CopyStep *step, Ref target) {
  RefEntry *entry;
  TRY(ref_map_add(&step->kept, target, &entry, NULL));
  entry->count++;
  return SQLITE_OK;
}

static int mark_edge(void *context, const Edge *edge) {
  const Marker *marker = context;
  CopyStep *step = marker->step;
  Copy *copy = step->copy;
  const Field *field = edge->field;
  if (!edge->target || (marker->set && cell_is_given(&marker->set->cells[field->index]))) {
    return SQLITE_OK;
  }
  OnCopy rule = copy_rule(copy->options, edge->holder->type, field);
  if (rule == ON_COPY_KEEP) return count_kept(step, edge->target);
  if (rule != ON_COPY_FOLLOW) return SQLITE_OK;

  RefEntry *entry;
  bool added;
  TRY(walk_meet(&copy->walk, edge->target, &entry, &added));
  if (added) walk_note_holder(&copy->walk, entry, field);
  if (entry - copy->walk.met.at >= step->first) {
    entry->count++;
    return SQLITE_OK;
  }
  if (entry->state == STATE_HOOK_RUNNING) return copy_refuse_early_return(copy, entry);
  return count_kept(step, edge->target);
}

static int mark_object(CopyStep *step, const Object *object) {
  Copy *copy = step->copy;
  RefEntry *entry = walk_current(&copy->walk);
  Marker marker = {step};
  if (copy->walk.next <= step->first_reached) TRY(copy_step_set(step, object->type, &marker.set));
  switch (object->type->copy) {
  case COPY_FIELDS:
    entry->state = STATE_MARKED;
    return walk_edges(&copy->walk, object, mark_edge, &marker);
  case COPY_SHARE: entry->state = STATE_TO_SHARE; return SQLITE_OK;
  case COPY_BY_HOOK:
    entry->state = STATE_HOOK_WAITING;
    copy->open_hooks++;
    return SQLITE_OK;
  default:
    entry->state = STATE_REFUSED;
    return step->planning ? SQLITE_OK : refuse_uncopyable(copy, entry, object->type);
  }
}

/*
** Marks the entries from FIRST to END, which are all at one depth. Taken in slot order, scattered
** objects share their pages, and a run of neighbours is read with one seek.
*/
static int mark_depth(CopyStep *step, int first, int end, SlotOrder *order) {
  Walk *walk = &step->copy->walk;
  order->count = 0;
  for (int i = first; i < end; i++)
    TRY(index_list_add(order, i));
  TRY(slot_order_sort(order, &walk->met));
  for (int i = 0, run_end = 0; i < order->count; i++) {
    if (i == run_end) {
      run_end = slot_order_run_end(order, &walk->met, i);
      walk->edges.run_first = slot_order_entry(order, &walk->met, i)->ref;
      walk->edges.run_last = slot_order_entry(order, &walk->met, run_end - 1)->ref;
    }
    Object object;
    TRY(walk_come_to(walk, order->at[i], &object));
    if (object.type) TRY(mark_object(step, &object));
  }
  return SQLITE_OK;
}

int copy_mark(CopyStep *step) {
  Walk *walk = &step->copy->walk;
  step->first = walk->met.count;
  int rc = walk_meet_roots(walk, step->roots);
  step->first_reached = walk->met.count;
  walk->edges.targets_only = true;
  SlotOrder order = {0};
  for (int first = step->first, end; rc == SQLITE_OK && first < walk->met.count; first = end) {
    end = walk->met.count;
    rc = mark_depth(step, first, end, &order);
  }
  index_list_clear(&order);
  edge_reader_close(&walk->edges);
  return rc;
}
