#include "pool/instance/lost.h"

#include "base/memory.h"
#include "pool/instance/list_edits.h"
#include "pool/instance/placement.h"
#include "pool/own/removal_order.h"
#include "pool/store/lists.h"
#include "pool/store/objects.h"
#include "pool/store/upkeep.h"

/* Why a member that is not present stays. A higher one implies the lower ones. */
typedef enum Sparing {
  SPARED_NOT,
  SPARED_HELD,  /* by what holds it, which is outside the instance or is spared itself */
  SPARED_EDITED /* for an edit, so it must also stay in the fields that hold it */
} Sparing;

/* One round of the work, on the instance as it was last read. */
typedef struct Losses {
  Instance *instance;
  Placement placement;
  uint8_t *sparing; /* a Sparing for each member */
  IndexList queue;
  bool has_written;
} Losses;

static bool is_present(const Losses *losses, int member) {
  return losses->placement.members[member].is_present;
}

static bool is_in_template(const Losses *losses, int member) {
  return member_source(losses->instance, instance_member(losses->instance, member))->in_template;
}

static bool is_to_unlink(const Losses *losses, int member) {
  return losses->sparing[member] != SPARED_NOT && !is_in_template(losses, member);
}

static int spare_member(Losses *losses, int member, Sparing why) {
  if (is_present(losses, member) || losses->sparing[member] >= why) return SQLITE_OK;
  losses->sparing[member] = (uint8_t)why;
  return index_list_add(&losses->queue, member);
}

static bool has_edit(const Losses *losses, int index) {
  const Member *member = instance_member(losses->instance, index);
  for (int i = 0; i < member->overrides.count; i++) {
    if (member_is_edited_by(losses->instance, member, &member->overrides.at[i])) return true;
  }
  return false;
}

/* An edit spares all the holders above it, and then each spared member spares what it holds. */
static int find_spared(Losses *losses) {
  const Placement *placement = &losses->placement;
  int count = losses->instance->members.count;
  for (int i = 0; i < count; i++) {
    if (has_edit(losses, i)) TRY(spare_member(losses, i, SPARED_EDITED));
  }
  for (int next = 0; next < losses->queue.count; next++) {
    int first = placement->members[losses->queue.at[next]].first_in;
    for (int i = first; i != NO_HOLD; i = placement->at[i].next_in) {
      if (placement->at[i].kind != HOLD_KEPT)
        TRY(spare_member(losses, placement->at[i].holder, SPARED_EDITED));
    }
  }
  for (int i = 0; i < count; i++) {
    if (placement->members[i].is_held_outside) TRY(spare_member(losses, i, SPARED_HELD));
  }
  for (int i = 0; i < placement->count; i++) {
    const Hold *hold = &placement->at[i];
    if (hold->kind == HOLD_OWN || hold->kind == HOLD_ADDED)
      TRY(spare_member(losses, hold->target, SPARED_HELD));
  }
  for (int next = 0; next < losses->queue.count; next++) {
    int holder = losses->queue.at[next];
    if (is_in_template(losses, holder)) continue;
    for (int i = placement->members[holder].first_out; i != NO_HOLD; i = placement->at[i].next_out)
      TRY(spare_member(losses, placement->at[i].target, SPARED_HELD));
  }
  return SQLITE_OK;
}

/* Makes an override of HOLD, which follows. */
static int keep_in_place(Losses *losses, const Hold *hold) {
  Store *store = losses->instance->store;
  const LoadedObject *holder = &instance_member(losses->instance, hold->holder)->loaded;
  const Field *field = hold->field;
  losses->has_written = true;
  if (!field->list) {
    if (holder->record.type->dynamic) field = holder->record.type->fields[DYNAMIC_VALUE];
    Override row = override_of_field(holder->ref, OVERRIDE_FIELD, field, 0);
    return overrides_put(store, &row);
  }
  const Item *items = holder->record.cells[field->index].items.at, *item = &items[hold->index];
  if (item->key.type == SQLITE_TEXT) return list_edits_note_key(store, holder->ref, &item->key);
  Occurrence kept = {holder->ref, field, item->ref};
  for (int i = 0; losses->placement.members[hold->target].holders > 1 && i < hold->index; i++)
    kept.nth += items[i].ref == item->ref;
  return overrides_note_kept(store, &kept);
}

/* Keeps in place the edited members whose origins the template has, or with !IN_TEMPLATE lacks. */
static int keep_edited_in_place(Losses *losses, bool in_template) {
  for (int i = 0; i < losses->placement.count; i++) {
    const Hold *hold = &losses->placement.at[i];
    if (hold->kind != HOLD_FOLLOWS || losses->sparing[hold->target] != SPARED_EDITED) continue;
    if (is_in_template(losses, hold->target) != in_template) continue;
    if (in_template ? is_present(losses, hold->holder) : is_in_template(losses, hold->holder))
      TRY(keep_in_place(losses, hold));
  }
  return SQLITE_OK;
}

int lost_cut_edge(Store *store, Ref holder, const Field *field, Ref target) {
  Object object;
  Record record = {0};
  if (field->not_null) return SQLITE_OK;
  TRY(object_require(store, holder, &object));
  if (field->list && !field->keyed) return list_take(store, &object, field, target, &(bool){0});
  TRY(record_init(&record, object.type));
  record.allows_dead = true;
  Cell *cell = &record.cells[field->index];
  int rc = object_read_cell(store, &object, field, cell), count = 0;
  if (!field->list && cell_ref(cell) == target) cell_set_ref_at(cell, field, 0, 0);
  for (int i = 0; i < cell->items.count; i++) {
    if (cell->items.at[i].ref == target) {
      value_clear(&cell->items.at[i].key);
    } else {
      cell->items.at[count++] = cell->items.at[i];
    }
  }
  cell->items.count = count;
  if (rc == SQLITE_OK) rc = object_update(store, &object, &record);
  record_clear(&record);
  return rc;
}

/* Whether a member that stays linked has TARGET in a field that follows: then TARGET is shared. */
static bool has_linked_holder(const Losses *losses, int target) {
  const Placement *placement = &losses->placement;
  for (int i = placement->members[target].first_in; i != NO_HOLD; i = placement->at[i].next_in) {
    if (placement->at[i].kind == HOLD_FOLLOWS && is_present(losses, placement->at[i].holder))
      return true;
  }
  return false;
}

/* An unlinked member gives up those that the template has moved out of its origin. */
static int release_moved_members(Losses *losses) {
  Instance *instance = losses->instance;
  for (int i = 0; i < losses->placement.count; i++) {
    const Hold *hold = &losses->placement.at[i];
    if (hold->kind != HOLD_FOLLOWS || !is_to_unlink(losses, hold->holder)) continue;
    if (hold->target == 0 || !is_present(losses, hold->target)) continue;
    if (has_linked_holder(losses, hold->target)) continue;
    Ref holder = instance_member(instance, hold->holder)->loaded.ref;
    const Member *target = instance_member(instance, hold->target);
    TRY(ref_set_add(&instance->returning, member_source(instance, target)->ref));
    TRY(ref_set_add(&instance->changed, holder));
    TRY(lost_cut_edge(instance->store, holder, hold->field, target->loaded.ref));
  }
  return SQLITE_OK;
}

static int unlink_spared(Losses *losses) {
  Instance *instance = losses->instance;
  TRY(keep_edited_in_place(losses, false));
  TRY(release_moved_members(losses));
  for (int i = 0; i < instance->members.count; i++) {
    if (!is_to_unlink(losses, i)) continue;
    losses->has_written = true;
    TRY(origins_unlink(instance->store, instance_member(instance, i)->loaded.ref));
  }
  return SQLITE_OK;
}

static bool is_to_remove(const Losses *losses, int member) {
  return !is_present(losses, member) && losses->sparing[member] == SPARED_NOT;
}

/*
** They go before anything is written, so that their UNIQUE values are free for what replaces them.
** The members that still hold them have dead refs until those fields follow the template.
*/
static int remove_unspared(Losses *losses, RefMap *garbage) {
  Instance *instance = losses->instance;
  Store *store = instance->store;
  for (int i = 0; i < instance->members.count; i++) {
    if (!is_to_remove(losses, i)) continue;
    TRY(ref_set_add(garbage, instance_member(instance, i)->loaded.ref));
    TRY(ref_set_add(&instance->changed, instance_member(instance, i)->loaded.ref));
  }
  if (garbage->count == 0) return SQLITE_OK;
  for (int i = 0; i < losses->placement.count; i++) {
    const Hold *hold = &losses->placement.at[i];
    if (!is_to_remove(losses, hold->target) || is_to_remove(losses, hold->holder)) continue;
    TRY(ref_set_add(&instance->changed, instance_member(instance, hold->holder)->loaded.ref));
    TRY(object_remove_ref(store, instance_member(instance, hold->target)->loaded.ref, NULL));
  }
  i64 count = 0;
  TRY(remove_in_holder_order(store, garbage, 0, &count));
  TRY(upkeep_catch_up(store));
  return instance_read(instance);
}

/* Each round but the last makes more members present, or unlinks some. */
static int settle_round(Losses *losses, bool *is_last) {
  Instance *instance = losses->instance;
  TRY(placement_find(instance, &losses->placement));
  losses->sparing = memory_zeroed(instance->members.count, sizeof *losses->sparing);
  if (!losses->sparing) return SQLITE_NOMEM;
  TRY(find_spared(losses));
  TRY(keep_edited_in_place(losses, true));
  if (!losses->has_written) TRY(unlink_spared(losses));
  *is_last = !losses->has_written;
  if (losses->has_written) return instance_read(instance);
  RefMap garbage = {0};
  int rc = remove_unspared(losses, &garbage);
  ref_map_clear(&garbage);
  return rc;
}

int lost_settle(Instance *instance) {
  bool is_done = placement_is_plain(instance);
  if (is_done) ref_map_clear(&instance->withheld);
  for (i64 rounds = 2 * (i64)instance->members.count; !is_done && instance->members.count > 0;) {
    if (rounds-- == 0) {
      return fail_with(instance->store->connection, SQLITE_CORRUPT_VTAB,
                       "the overrides of instance %lld cannot be written", instance->root);
    }
    Losses losses = {instance};
    int rc = settle_round(&losses, &is_done);
    placement_clear(&losses.placement);
    index_list_clear(&losses.queue);
    sqlite3_free(losses.sparing);
    TRY(rc);
  }
  return SQLITE_OK;
}
