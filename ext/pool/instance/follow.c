/*
** After lost.h has dealt with what the template lost, each member is compared with its origin, and
** written if it differs. That "pass" may meet a source that has no copy yet, or a ref to a member
** that must be morphed first. The member then waits for a pass after the copy or the morph.
*/
#include "pool/instance/follow.h"

#include "pool/copy/deep.h"
#include "pool/instance/containers.h"
#include "pool/instance/list_merge.h"
#include "pool/instance/lost.h"
#include "pool/instance/marks.h"
#include "pool/instance/updates.h"
#include "pool/store/upkeep.h"

typedef struct Follower {
  Instance *instance;
  FollowScope scope;
  Updates updates;
  ItemList items;  /* the list that is being worked out; its keys are views */
  RefList gained;  /* the sources to copy in */
  bool has_copied; /* so a source that has no copy will get none */
  bool has_morphed;
  bool waits_for_copy, waits_for_morph; /* some member does */
  bool member_waits;                    /* the current one does */
} Follower;

/* In place of a ref: the field is not to have that item at all. */
enum { NO_ITEM = -1 };

static const Pool *wanted_type(const Follower *follower, const Member *member) {
  const Source *source = member_source(follower->instance, member);
  bool follows = follower->scope.structure && source->record.type && !member->is_alone;
  return follows && !member->keeps_type ? source->type : member_type(member);
}

static int wait_for_copy(Follower *follower, const Source *source, EdgeRole role) {
  follower->member_waits = follower->waits_for_copy = true;
  return role == EDGE_FOLLOWED ? ref_list_add(&follower->gained, source->ref) : SQLITE_OK;
}

/* What the instance is to have where FIELD of an origin, whose ROLE this is, has TARGET. */
static int map_target(Follower *follower, const Field *field, EdgeRole role, Ref target,
                      Ref *mapped) {
  const Instance *instance = follower->instance;
  const Source *source = instance_find_source(instance, target);
  bool is_withheld = source && source_is_withheld(instance, source);
  *mapped = 0;
  if (is_withheld && (role == EDGE_FOLLOWED || !source->copy)) {
    if (field->kind == FIELD_STRONG || field->clears_dead) *mapped = NO_ITEM;
    return SQLITE_OK;
  }
  if (source && (source->stand_in || source->copy)) {
    *mapped = source->stand_in ? source->stand_in : source->copy;
    return SQLITE_OK;
  }
  if (source && source->in_template && !follower->has_copied) {
    return wait_for_copy(follower, source, role);
  }
  if (role != EDGE_KEPT || !target) return SQLITE_OK;
  const Pool *type;
  TRY(template_type_of(instance->template, target, &type));
  if (type || field->not_null) *mapped = target;
  return SQLITE_OK;
}

/* Has the member wait if FIELD cannot take a ref in CELL until that is morphed. */
static void check_targets_fit(Follower *follower, const Field *field, const Cell *cell) {
  for (int i = 0; !follower->has_morphed && i < cell_ref_count(cell, field); i++) {
    const Member *target = instance_find_member(follower->instance, cell_ref_at(cell, field, i));
    if (target && !field_accepts(field, member_type(target)))
      follower->member_waits = follower->waits_for_morph = true;
  }
}

/* One field of a member that is being compared with its origin's. */
typedef struct FollowedField {
  Member *member;
  const Field *field;
  EdgeRole role;
  const Cell *origin;
  const Cell *current; /* NULL if the member gains the field by being morphed */
  Record *changes;     /* zeroed until a field differs */
} FollowedField;

static int changed_cell(const Follower *follower, const FollowedField *followed, int index,
                        Cell **cell) {
  Record *changes = followed->changes;
  if (!changes->type) TRY(record_init(changes, wanted_type(follower, followed->member)));
  *cell = &changes->cells[index];
  return SQLITE_OK;
}

static int follow_value(Follower *follower, const FollowedField *followed, const Value *value) {
  if (followed->current && value_identical(&followed->current->value, value)) return SQLITE_OK;
  Cell *cell;
  TRY(changed_cell(follower, followed, followed->field->index, &cell));
  cell->value = value_borrow(value);
  if (followed->field->kind != FIELD_VALUE) check_targets_fit(follower, followed->field, cell);
  return SQLITE_OK;
}

/* A NOT NULL field cannot do without a copy that the instance has moved or deleted. */
static int follow_ref(Follower *follower, const FollowedField *followed) {
  Ref ref;
  TRY(map_target(follower, followed->field, followed->role, cell_ref(followed->origin), &ref));
  if (ref == NO_ITEM && followed->field->not_null && followed->current) return SQLITE_OK;
  Value value = ref_value(ref == NO_ITEM ? 0 : ref);
  return follow_value(follower, followed, &value);
}

/* Sets `items` to the origin's items that follow. With KEEPS_PLACES, none leaves its position. */
static int map_items(Follower *follower, const FollowedField *followed, bool keeps_places) {
  const ItemList *origin = &followed->origin->items;
  Override **lost;
  TRY(member_lost_items(follower->instance, followed->member, followed->field, &lost));
  follower->items.count = 0;
  for (int i = 0; i < origin->count; i++) {
    if (lost && lost[i]) continue;
    Item item = {origin->at[i].position, .key = value_borrow(&origin->at[i].key)};
    TRY(map_target(follower, followed->field, followed->role, origin->at[i].ref, &item.ref));
    if (item.ref == NO_ITEM && keeps_places) item.ref = 0;
    if (item.ref != NO_ITEM) TRY(item_list_add(&follower->items, item));
  }
  return SQLITE_OK;
}

static int add_own_items(Follower *follower, const FollowedField *followed) {
  Instance *instance = follower->instance;
  const ItemList *current = &followed->current->items;
  Override **own;
  TRY(member_own_items(instance, followed->member, followed->field, &own));
  bool *is_own = arena_zeroed(&instance->scratch, current->count, sizeof *is_own);
  bool *was_own =
      arena_zeroed(&instance->scratch, (i64)current->count + follower->items.count, sizeof(bool));
  TRY(arena_status(&instance->scratch));
  for (int i = 0; i < current->count; i++)
    is_own[i] = own[i] != NULL;
  TRY(list_merge(&(ListMerge){&follower->items, current, is_own, was_own}));
  return marks_plan_added(instance, followed->member, followed->field, &follower->items, was_own);
}

/* An array that has edits has no holes, so its length is the number of its items. */
static int follow_length(Follower *follower, const FollowedField *elements, bool has_edits) {
  const Record *origin = &member_source(follower->instance, elements->member)->record;
  FollowedField length = *elements;
  length.field = origin->type->fields[DYNAMIC_VALUE];
  length.current = &elements->member->loaded.record.cells[DYNAMIC_VALUE];
  Value count = value_integer(follower->items.count);
  container_drop_nulls(&follower->items);
  return follow_value(follower, &length, has_edits ? &count : &origin->cells[DYNAMIC_VALUE].value);
}

static int follow_list(Follower *follower, const FollowedField *followed) {
  const Member *member = followed->member;
  const Field *field = followed->field;
  bool is_array = field->keyed &&
                  container_kind(&member_source(follower->instance, member)->record) == KIND_ARRAY;
  bool has_edits = followed->current && marks_edit_list(member, field);
  TRY(map_items(follower, followed, is_array && !has_edits));
  if (has_edits) TRY(add_own_items(follower, followed));
  if (!is_array || has_edits) container_renumber(field, &follower->items);
  if (is_array) TRY(follow_length(follower, followed, has_edits));
  if (followed->current && container_has_items(&member->loaded.record, field, &follower->items)) {
    return SQLITE_OK;
  }
  Cell *cell;
  TRY(changed_cell(follower, followed, field->index, &cell));
  *cell = (Cell){value_null(), follower->items};
  follower->items = (ItemList){0};
  check_targets_fit(follower, field, cell);
  return SQLITE_OK;
}

static bool value_is_in_scope(const Follower *follower, const Member *member, const Field *field) {
  if (!follower->scope.values) return true;
  Override key = override_of_field(member->loaded.ref, OVERRIDE_FIELD, field, 0);
  return override_list_find(follower->scope.values, &key) != NULL;
}

/* The fields of a dynamic value go together: as a plain value if it is a scalar, else as refs. */
static bool is_in_scope(const Follower *follower, const Member *member, const Field *field) {
  const Record *current = &member->loaded.record;
  if (!current->type->dynamic) {
    return field->kind == FIELD_VALUE ? value_is_in_scope(follower, member, field)
                                      : follower->scope.structure;
  }
  const Record *origin = &member_source(follower->instance, member)->record;
  if (field->index == DYNAMIC_VALUE && container_kind(origin) == KIND_ARRAY) return false;
  if (container_is_scalar(current) && container_is_scalar(origin)) {
    return value_is_in_scope(follower, member, current->type->fields[DYNAMIC_VALUE]);
  }
  return follower->scope.structure;
}

static int compare_with_origin(Follower *follower, Member *member, Record *changes) {
  Instance *instance = follower->instance;
  const Record *origin = &member_source(instance, member)->record;
  const Pool *type = wanted_type(follower, member), *old_type = member_type(member);
  bool has_exceptions = member->overrides.count > 0 || instance->rules.count > 0;
  if (type != old_type) TRY(record_init(changes, type));
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    if (type != origin->type && !pool_is_a(origin->type, field->owner)) continue;
    FollowedField followed = {member, field, instance_edge_role(instance, origin->type, field),
                              &origin->cells[i], .changes = changes};
    if (type == old_type || pool_is_a(old_type, field->owner)) {
      followed.current = &member->loaded.record.cells[i];
      if (has_exceptions ? member_field_state(instance, member, field) != FIELD_FOLLOWS
                         : field_is_local(field)) {
        continue;
      }
      if (!is_in_scope(follower, member, field)) continue;
    }
    if (field->kind == FIELD_VALUE) {
      TRY(follow_value(follower, &followed, &followed.origin->value));
    } else if (followed.role != EDGE_NONE) {
      TRY(field->list ? follow_list(follower, &followed) : follow_ref(follower, &followed));
    }
  }
  return type == old_type ? SQLITE_OK : updates_apply_markers(changes, old_type, &instance->rules);
}

static int follow_member(Follower *follower, Member *member, bool morphs) {
  Instance *instance = follower->instance;
  if (member->is_alone || !member_source(instance, member)->record.type) return SQLITE_OK;
  bool needs_morph = wanted_type(follower, member) != member_type(member);
  if (morphs && !needs_morph) return SQLITE_OK;
  follower->waits_for_morph |= needs_morph;
  follower->member_waits = needs_morph && !morphs;
  Record changes = {0};
  int rc = compare_with_origin(follower, member, &changes);
  if (rc == SQLITE_OK && (morphs || !follower->member_waits)) {
    Object object = loaded_object(&member->loaded);
    if (follower->scope.structure) rc = marks_store(instance, member);
    if (rc == SQLITE_OK && changes.type) rc = ref_set_add(&instance->changed, object.ref);
    if (rc == SQLITE_OK && changes.type) rc = updates_add(&follower->updates, &object, &changes);
  }
  record_clear(&changes);
  return rc;
}

/* A pass writes the members that keep their types or, with MORPHS, those that do not. */
static int follow_pass(Follower *follower, bool morphs) {
  int rc = SQLITE_OK;
  for (int i = 0; i < follower->instance->members.count && rc == SQLITE_OK; i++)
    rc = follow_member(follower, instance_member(follower->instance, i), morphs);
  return updates_finish(&follower->updates, rc);
}

int follow_list_pairs(const Instance *instance, RefMap *pairs) {
  for (int i = 0; i < instance->sources.count; i++) {
    const Source *source = instance_source(instance, i);
    Ref made = source->stand_in ? source->stand_in : source->copy;
    if (made || source_is_withheld(instance, source)) TRY(ref_pairs_add(pairs, source->ref, made));
  }
  return SQLITE_OK;
}

static int copy_in_gained(Follower *follower) {
  Instance *instance = follower->instance;
  CopyOptions options = instance->rules;
  options.link = LINK_TRUE;
  options.instance = instance->root;
  RefMap pairs = {0};
  int rc = follow_list_pairs(instance, &pairs), first_new = pairs.count;
  if (rc == SQLITE_OK) rc = deep_copy_paired(instance->store, &follower->gained, &options, &pairs);
  for (int i = first_new; i < pairs.count && rc == SQLITE_OK; i++)
    rc = ref_set_add(&instance->changed, ((const RefPair *)ref_map_at(&pairs, i))->made);
  ref_map_clear(&pairs);
  return rc;
}

static int follow_in_passes(Follower *follower) {
  Instance *instance = follower->instance;
  if (follower->scope.structure) TRY(lost_settle(instance));
  TRY(follow_pass(follower, false));
  follower->has_copied = true;
  if (follower->gained.count > 0) TRY(copy_in_gained(follower));
  if (follower->waits_for_copy) {
    TRY(instance_read(instance));
    TRY(follow_pass(follower, false));
  }
  if (!follower->waits_for_morph) return SQLITE_OK;
  TRY(instance_read(instance));
  TRY(follow_pass(follower, true));
  follower->has_morphed = true;
  TRY(instance_read(instance));
  return follow_pass(follower, false);
}

int instance_follow(Instance *instance, FollowScope scope) {
  Follower follower = {instance, scope, {instance->store}};
  Cause outer = changes_set_cause(instance->store, CAUSE_REFRESH);
  int rc = follow_in_passes(&follower);
  changes_set_cause(instance->store, outer);
  /* A constraint on an INVERSE fails only in the upkeep, and its error must name this instance. */
  if (rc == SQLITE_OK) rc = upkeep_catch_up(instance->store);
  item_list_clear(&follower.items);
  ref_list_clear(&follower.gained);
  return rc;
}
