#include "pool/instance/placement.h"

#include "base/memory.h"
#include "pool/graph/walk.h"
#include "pool/store/holders.h"

void placement_clear(Placement *placement) {
  sqlite3_free(placement->members);
  sqlite3_free(placement->at);
  *placement = (Placement){0};
}

bool placement_is_plain(const Instance *instance) {
  for (int i = 0; i < instance->members.count; i++) {
    const Member *member = instance_member(instance, i);
    const Source *source = member_source(instance, member);
    if (!source->in_template || member->is_alone) return false;
    for (int j = 0; j < member->overrides.count; j++) {
      const Override *row = &member->overrides.at[j];
      if (row->kind != OVERRIDE_FIELD || member->keeps_content) return false;
      const Field *field = override_field(row, member_type(member));
      if (!field || field->kind == FIELD_STRONG) return false;
    }
  }
  return true;
}

static int placement_add(Placement *placement, Hold hold) {
  TRY(ARRAY_RESERVE(placement));
  Placed *holder = &placement->members[hold.holder], *target = &placement->members[hold.target];
  hold.next_out = holder->first_out;
  hold.next_in = target->first_in;
  holder->first_out = target->first_in = placement->count;
  target->holders++;
  target->is_followed |= hold.kind == HOLD_FOLLOWS;
  placement->at[placement->count++] = hold;
  return SQLITE_OK;
}

/* An entry of the walk over the objects that overrides hold, and that are no members. */
typedef struct AddedObject {
  Ref ref;
  Hold hold; /* the override by which the walk came to it */
} AddedObject;

typedef struct HoldFinder {
  Placement *placement;
  Walk added;
} HoldFinder;

static int meet_target(HoldFinder *finder, Hold hold, Ref target) {
  hold.target = target ? ref_map_index(&finder->placement->instance->members, target) : -1;
  if (hold.target >= 0) return placement_add(finder->placement, hold);
  if (!target || (hold.kind != HOLD_OWN && hold.kind != HOLD_ADDED)) return SQLITE_OK;
  AddedObject *entry;
  bool added;
  TRY(WALK_MEET(&finder->added, target, &entry, &added));
  if (added) entry->hold = hold;
  entry->hold.kind = HOLD_ADDED;
  return SQLITE_OK;
}

static int find_holds_of_field(HoldFinder *finder, int holder, const Field *field) {
  Instance *instance = finder->placement->instance;
  const Member *member = instance_member(instance, holder);
  const Cell *cell = &member->loaded.record.cells[field->index];
  FieldState state = member_field_state(instance, member, field);
  bool is_kept = instance_edge_role(instance, member_type(member), field) == EDGE_KEPT;
  if (state == FIELD_LOCAL && !member->is_alone) return SQLITE_OK;
  Override **own;
  TRY(member_own_items(instance, member, field, &own));
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Hold hold = {HOLD_FOLLOWS, holder, .field = field, i, member_cover(member, field, own, i)};
    if (state != FIELD_FOLLOWS || hold.cover) hold.kind = member->is_alone ? HOLD_ALONE : HOLD_OWN;
    if (is_kept && hold.kind == HOLD_OWN) continue;
    if (is_kept && hold.kind == HOLD_FOLLOWS) hold.kind = HOLD_KEPT;
    TRY(meet_target(finder, hold, cell_ref_at(cell, field, i)));
  }
  return SQLITE_OK;
}

static int meet_added_edge(void *context, const Edge *edge) {
  HoldFinder *finder = context;
  if (edge_in_copy(edge->field, edge->field->on_copy) != EDGE_FOLLOWED) return SQLITE_OK;
  return meet_target(finder, ((AddedObject *)walk_current(&finder->added))->hold, edge->target);
}

/* An override may hold a whole level, so this walks only if some member's holder is unknown. */
static int find_holds_of_added(HoldFinder *finder) {
  const Placement *placement = finder->placement;
  bool is_needed = false;
  for (int i = 1; i < placement->instance->members.count; i++) {
    is_needed |=
        placement->members[i].holders == 0 && instance_member(placement->instance, i)->loaded.held;
  }
  Object object;
  int rc = SQLITE_OK;
  while (is_needed && walk_next(&finder->added, &object, &rc)) {
    if (!pool_is_shared(object.type))
      rc = walk_edges(&finder->added, &object, meet_added_edge, finder);
  }
  return rc;
}

static int find_holds(Placement *placement) {
  Instance *instance = placement->instance;
  HoldFinder finder = {placement, WALK_OVER(instance->store, AddedObject)};
  int rc = SQLITE_OK;
  for (int i = 0; i < instance->members.count; i++)
    placement->members[i] = (Placed){NO_HOLD, NO_HOLD};
  for (int i = 0; i < instance->members.count; i++) {
    const Pool *type = member_type(instance_member(instance, i));
    for (int j = 0; j < type->field_count && rc == SQLITE_OK; j++) {
      if (type->fields[j]->kind == FIELD_STRONG)
        rc = find_holds_of_field(&finder, i, type->fields[j]);
    }
  }
  if (rc == SQLITE_OK) rc = find_holds_of_added(&finder);
  walk_clear(&finder.added);
  return rc;
}

static void mark_removed_sources(const Instance *instance) {
  for (int i = 0; i < instance->overrides.count; i++) {
    const Override *row = &instance->overrides.at[i];
    if (row->kind != OVERRIDE_DELETED && row->kind != OVERRIDE_REMOVED) continue;
    Source *source = instance_find_source(instance, row->item);
    if (source && row->kind == OVERRIDE_DELETED) source->is_deleted = !source->copy;
    if (!source || row->kind == OVERRIDE_DELETED) continue;
    const Pool *type = member_type(instance_find_member(instance, row->ref));
    const Field *field = override_field(row, type);
    source->is_unlisted |= field && instance_edge_role(instance, type, field) == EDGE_FOLLOWED;
  }
}

/* A source that the template holds twice is meant to be shared, so one more holder is no harm. */
static int find_withheld(const Placement *placement) {
  Instance *instance = placement->instance;
  ref_map_clear(&instance->withheld);
  mark_removed_sources(instance);
  for (int i = 1; i < instance->sources.count; i++) {
    Source *source = instance_source(instance, i);
    if (!source->in_template || ref_map_find(&instance->returning, source->ref)) continue;
    int copy = source->copy ? ref_map_index(&instance->members, source->copy) : -1;
    source->is_taken_out =
        copy < 0 ? source->is_deleted || source->is_unlisted
                 : !placement->members[copy].is_followed &&
                       (source->is_unlisted || instance_member(instance, copy)->loaded.held);
    if (source->is_deleted || (source->is_taken_out && source->holders == 1))
      TRY(ref_set_add(&instance->withheld, source->ref));
  }
  return SQLITE_OK;
}

/* The sources that are present, and whose edges have yet to be followed from `next` on. */
typedef struct PresentQueue {
  Placement *placement;
  IndexList sources;
  int next;
} PresentQueue;

static int make_present(PresentQueue *queue, Source *source) {
  if (source->is_present) return SQLITE_OK;
  source->is_present = true;
  return index_list_add(&queue->sources,
                        (int)(source - instance_source(queue->placement->instance, 0)));
}

/* COPY is SOURCE's, or NULL. */
static int follow_source_field(PresentQueue *queue, const Source *source, const Member *copy,
                               const Field *field) {
  Instance *instance = queue->placement->instance;
  if (instance_edge_role(instance, source->type, field) != EDGE_FOLLOWED) return SQLITE_OK;
  if (copy && member_field_state(instance, copy, field) != FIELD_FOLLOWS) return SQLITE_OK;
  Override **lost = NULL;
  if (copy) TRY(member_lost_items(instance, copy, field, &lost));
  const Cell *cell = &source->record.cells[field->index];
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Source *target = instance_find_source(instance, cell_ref_at(cell, field, i));
    if (!target || !target->in_template || (lost && lost[i])) continue;
    if (!source_is_withheld(instance, target)) TRY(make_present(queue, target));
  }
  return SQLITE_OK;
}

/* What a hook copied for a member that is left alone is left alone with it. */
static int follow_holds(PresentQueue *queue, int holder) {
  const Placement *placement = queue->placement;
  const Instance *instance = placement->instance;
  placement->members[holder].is_present = true;
  for (int i = placement->members[holder].first_out; i != NO_HOLD; i = placement->at[i].next_out) {
    const Hold *hold = &placement->at[i];
    Member *target = instance_member(instance, hold->target);
    Source *source = member_source(instance, target);
    if (instance_member(instance, holder)->is_alone) {
      target->is_alone |= !source->in_template;
    } else if (!source->in_template || hold->kind == HOLD_FOLLOWS || hold->kind == HOLD_KEPT) {
      continue;
    }
    TRY(make_present(queue, source));
  }
  return SQLITE_OK;
}

static int follow_present(PresentQueue *queue) {
  const Instance *instance = queue->placement->instance;
  while (queue->next < queue->sources.count) {
    const Source *source = instance_source(instance, queue->sources.at[queue->next++]);
    const Member *copy = instance_find_member(instance, source->copy);
    for (int i = 0; source->record.type && i < source->type->field_count; i++)
      TRY(follow_source_field(queue, source, copy, source->type->fields[i]));
    if (copy) TRY(follow_holds(queue, (int)(copy - instance_member(instance, 0))));
  }
  return SQLITE_OK;
}

static int find_present(PresentQueue *queue) {
  const Placement *placement = queue->placement;
  const Instance *instance = placement->instance;
  TRY(make_present(queue, instance_source(instance, 0)));
  TRY(follow_present(queue));
  for (int i = 0; i < instance->members.count; i++) {
    const Member *member = instance_member(instance, i);
    Placed *placed = &placement->members[i];
    if (placed->is_present) continue;
    Object object = loaded_object(&member->loaded);
    Holders holders;
    TRY(holders_read(&object, &holders));
    placed->is_held_outside = holders.count > placed->holders;
    Source *source = member_source(instance, member);
    if (source->in_template && (placed->is_held_outside || placed->holders == 0))
      TRY(make_present(queue, source));
  }
  return follow_present(queue);
}

int placement_find(Instance *instance, Placement *placement) {
  assert(instance->members.count > 0 && !placement->members);
  *placement = (Placement){instance, memory_zeroed(instance->members.count, sizeof(Placed))};
  if (!placement->members) return SQLITE_NOMEM;
  for (int i = 0; i < instance->sources.count; i++) {
    Source *source = instance_source(instance, i);
    source->is_deleted = source->is_unlisted = source->is_taken_out = source->is_present = false;
  }
  TRY(find_holds(placement));
  TRY(find_withheld(placement));
  PresentQueue queue = {placement};
  int rc = find_present(&queue);
  index_list_clear(&queue.sources);
  return rc;
}
