#include "pool/instance/marks.h"

bool marks_edit_list(const Member *member, const Field *field) {
  for (int i = 0; i < member->overrides.count; i++) {
    const Override *row = &member->overrides.at[i];
    if (row->kind == OVERRIDE_KEY) return true;
    if (row->kind != OVERRIDE_ADDED && row->kind != OVERRIDE_REMOVED) continue;
    if (strcmp(row->field.bytes, field->normal_name) == 0) return true;
  }
  return false;
}

static PlannedMarks *planned_for(const Member *member, const Override *row) {
  return &member->planned[row - member->overrides.at];
}

static PlannedMarks *planned_for_item(const Member *member, const Field *field, Ref item) {
  const Override *row = member_override(member, OVERRIDE_ADDED, field, item);
  return row ? planned_for(member, row) : NULL;
}

int marks_plan_added(Instance *instance, Member *member, const Field *field, const ItemList *items,
                     const bool *is_own) {
  Arena *arena = &instance->scratch;
  if (!member->planned) {
    member->planned = arena_zeroed(arena, member->overrides.count, sizeof *member->planned);
  }
  TRY(arena_status(arena));
  for (int i = 0; i < items->count; i++) {
    PlannedMarks *planned = planned_for_item(member, field, items->at[i].ref);
    if (planned) planned->size++;
  }
  for (int i = 0; i < member->overrides.count; i++) {
    const Override *row = &member->overrides.at[i];
    if (row->kind != OVERRIDE_ADDED || strcmp(row->field.bytes, field->normal_name) != 0) continue;
    PlannedMarks *planned = planned_for(member, row);
    *planned = (PlannedMarks){arena_zeroed(arena, planned->size + 1, 1)};
  }
  TRY(arena_status(arena));
  for (int i = 0; i < items->count; i++) {
    PlannedMarks *planned = planned_for_item(member, field, items->at[i].ref);
    if (planned) planned->marks[planned->size++] = is_own[i] ? MARK_SET : MARK_UNSET;
  }
  return SQLITE_OK;
}

/* Sets IS_USED, by index in MEMBER's overrides, for those that cover an item of its origin. */
static int find_used_removals(Instance *instance, const Member *member, bool *is_used) {
  const Record *origin = &member_source(instance, member)->record;
  for (int i = 0; i < origin->type->field_count; i++) {
    Override **lost;
    TRY(member_lost_items(instance, member, origin->type->fields[i], &lost));
    for (int j = 0; lost && j < origin->cells[i].items.count; j++) {
      if (lost[j]) is_used[lost[j] - member->overrides.at] = true;
    }
  }
  return SQLITE_OK;
}

/* A removal that covers no item may still be what withholds a source that the template moved. */
static bool is_spent(const Instance *instance, const Member *member, const Override *row) {
  const Source *source = instance_find_source(instance, row->item);
  if (row->kind == OVERRIDE_DELETED) return !source || !source->in_template || source->copy;
  if (row->kind != OVERRIDE_REMOVED || (source && source_is_withheld(instance, source))) {
    return false;
  }
  const Field *field = override_field(row, member_type(member));
  return !field || member_field_state(instance, member, field) == FIELD_FOLLOWS;
}

int marks_store(Instance *instance, const Member *member) {
  bool *is_used = NULL;
  for (int i = 0; i < member->overrides.count; i++) {
    const Override *row = &member->overrides.at[i];
    const PlannedMarks *planned = member->planned ? planned_for(member, row) : NULL;
    if (planned && planned->marks) {
      TRY(overrides_put_marks(instance->store, row, planned->marks, planned->size));
    }
    if (!is_spent(instance, member, row)) continue;
    if (!is_used) {
      is_used = arena_zeroed(&instance->scratch, member->overrides.count, sizeof *is_used);
      TRY(is_used ? find_used_removals(instance, member, is_used) : SQLITE_NOMEM);
    }
    if (!is_used[i]) TRY(overrides_delete(instance->store, row));
  }
  return SQLITE_OK;
}
