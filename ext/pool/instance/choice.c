#include "pool/instance/choice.h"

#include "base/memory.h"
#include "base/name.h"
#include "pool/copy/deep.h"
#include "pool/dynamic/place.h"
#include "pool/instance/containers.h"
#include "pool/store/objects.h"

/* An override that is a part of the move, or the deletion, of a source. */
typedef struct MovePart {
  Override *override;
  Source *source;
  bool is_optional; /* choosing the source does not choose the override */
} MovePart;

typedef struct Chooser {
  OverrideChoice *choice;
  Instance *instance;
  RefMap whole;   /* the members of which all overrides are chosen */
  RefMap missing; /* sources that have no copy, beneath the chosen fields */
  MovePart *at;
  int count, capacity;
} Chooser;

static bool source_holds_by(const Instance *instance, const Source *source, const Field *field) {
  return source->record.type && pool_is_a(source->type, field->owner) &&
         instance_edge_role(instance, source->type, field) == EDGE_FOLLOWED;
}

/* Whether the only override that said where HELD's copy went was lost with its deleted holder. */
static bool has_left_unrecorded(const Chooser *chooser, const Source *held) {
  if (!held->copy || !held->is_taken_out || chooser->choice->is_apply) return false;
  const Placement *placement = &chooser->choice->placement;
  const Placed *placed =
      &placement->members[ref_map_index(&chooser->instance->members, held->copy)];
  for (int i = placed->first_in; i != NO_HOLD; i = placement->at[i].next_in) {
    if (placement->at[i].kind == HOLD_OWN) return false;
  }
  return true;
}

/*
** Chooses what FIELD of SOURCE holds, where the instance has taken it out. Beneath a source that
** has no copy, what was first moved to another member stays there, by an override of its own.
*/
static int choose_held_sources(Chooser *chooser, const Source *source, const Field *field,
                               bool with_contents) {
  if (!source_holds_by(chooser->instance, source, field)) return SQLITE_OK;
  const Cell *cell = &source->record.cells[field->index];
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Source *held = instance_find_source(chooser->instance, cell_ref_at(cell, field, i));
    if (!held || !held->in_template) continue;
    held->is_chosen |=
        source->copy ? held->is_taken_out : held->is_deleted || has_left_unrecorded(chooser, held);
    if (!held->copy) TRY(ref_set_add(&chooser->missing, held->ref));
    if (held->copy && held->is_chosen && with_contents)
      TRY(ref_set_add(&chooser->whole, held->copy));
  }
  return SQLITE_OK;
}

static int choose_all_held_sources(Chooser *chooser, const Source *source) {
  for (int i = 0; source->record.type && i < source->type->field_count; i++)
    TRY(choose_held_sources(chooser, source, source->type->fields[i], true));
  return SQLITE_OK;
}

static int choose_whole_member(Chooser *chooser, Ref ref) {
  const Instance *instance = chooser->instance;
  const Placement *placement = &chooser->choice->placement;
  int index = ref_map_index(&instance->members, ref);
  const Member *member = instance_member(instance, index);
  if (member->is_alone) return SQLITE_OK;
  for (int i = 0; i < member->overrides.count; i++) {
    Override *row = &member->overrides.at[i];
    row->is_chosen |= row->kind == OVERRIDE_DELETED || member_is_edited_by(instance, member, row);
  }
  for (int i = placement->members[index].first_out; i != NO_HOLD; i = placement->at[i].next_out) {
    if (placement->at[i].kind == HOLD_KEPT) continue;
    TRY(ref_set_add(&chooser->whole, ref_map_ref(&instance->members, placement->at[i].target)));
  }
  for (int i = 1; index == 0 && i < instance->members.count; i++)
    TRY(ref_set_add(&chooser->whole, ref_map_ref(&instance->members, i)));
  return choose_all_held_sources(chooser, member_source(instance, member));
}

/* The fields that the origin's type lacks go with the member's type. */
static void choose_type(const Instance *instance, const Member *member) {
  const Pool *origin = member_source(instance, member)->type;
  for (int i = 0; i < member->overrides.count; i++) {
    Override *row = &member->overrides.at[i];
    const Field *field =
        override_is_about_field(row) ? override_field(row, member_type(member)) : NULL;
    row->is_chosen =
        row->kind == OVERRIDE_TYPE || (field && origin && !pool_is_a(origin, field->owner));
  }
}

static int choose_named_field(Chooser *chooser, const Member *member) {
  OverrideChoice *choice = chooser->choice;
  const Instance *instance = chooser->instance;
  Connection *connection = instance->store->connection;
  const Source *source = member_source(instance, member);
  const Field *field;
  TRY(pool_field(member_type(member), choice->name, &field));
  if (field->inverse_name) {
    return fail(connection, "%s is an INVERSE; name the field %s of its holder", field->label,
                field->inverse_name);
  }
  if (source->type && !pool_is_a(source->type, field->owner)) {
    return fail(connection, "its origin is %s %lld, which has no field %s; name " TYPE_AS_FIELD,
                source->type->name, source->ref, field->label);
  }
  if (member_type(member)->dynamic) field = member_type(member)->fields[DYNAMIC_VALUE];
  choice->field = field;
  choice->is_local =
      field_is_local(field) || copy_override(&instance->rules, member_type(member), field);
  if (choice->is_local) return SQLITE_OK;
  choice->has_structure = field->kind != FIELD_VALUE && !choice->is_apply;
  for (int i = 0; i < member->overrides.count; i++) {
    Override *row = &member->overrides.at[i];
    row->is_chosen =
        override_is_about_field(row) && override_field(row, member_type(member)) == field;
  }
  return choose_held_sources(chooser, source, field, false);
}

/* A key stands for its own override, and for those of the value under it. */
static int choose_element(Chooser *chooser, const Member *member, const Dynamic *container) {
  OverrideChoice *choice = chooser->choice;
  Store *store = chooser->instance->store;
  if (member->keeps_content) {
    return fail(store->connection, "%s %lld is overridden as a whole, so give no key",
                container->object.type->name, container->object.ref);
  }
  Place place;
  int rc = place_of_element(store, container, choice->name, false, &place);
  Override *row = place.kind == PLACE_KEY
                      ? override_list_find(&member->overrides,
                                           &(Override){choice->ref, OVERRIDE_KEY, place.name})
                      : member_override(member, OVERRIDE_ADDED, place.field, place.ref);
  if (rc == SQLITE_OK && row) row->is_chosen = true;
  if (rc == SQLITE_OK && instance_find_member(chooser->instance, place.ref)) {
    rc = ref_set_add(&chooser->whole, place.ref);
  }
  place_clear(&place);
  return rc;
}

static int choose_named(Chooser *chooser, const Member *member) {
  const Value *name = chooser->choice->name;
  Dynamic value;
  TRY(dynamic_peek(chooser->instance->store, member->loaded.ref, &value, NULL));
  if (kind_is_container(value.kind)) return choose_element(chooser, member, &value);
  if (name->type != SQLITE_TEXT || !name_matches(TYPE_AS_FIELD, name->bytes, name->size)) {
    return choose_named_field(chooser, member);
  }
  choose_type(chooser->instance, member);
  return SQLITE_OK;
}

static int add_move_part(Chooser *chooser, Override *override, Source *source, bool is_optional) {
  if (!override || !source || !source->is_taken_out) return SQLITE_OK;
  TRY(ARRAY_RESERVE(chooser));
  chooser->at[chooser->count++] = (MovePart){override, source, is_optional};
  return SQLITE_OK;
}

/* Lists the overrides by which MEMBER no longer holds what its origin holds, or once held. */
static int list_departures(Chooser *chooser, const Member *member) {
  Instance *instance = chooser->instance;
  const Source *source = member_source(instance, member);
  for (int i = 0; i < member->overrides.count; i++) {
    Override *row = &member->overrides.at[i];
    const Field *field =
        row->kind == OVERRIDE_REMOVED ? override_field(row, member_type(member)) : NULL;
    if (row->kind == OVERRIDE_DELETED || (field && source_holds_by(instance, source, field)))
      TRY(add_move_part(chooser, row, instance_find_source(instance, row->item), false));
  }
  for (int i = 0; member->overrides.count > 0 && i < member_type(member)->field_count; i++) {
    const Field *field = member_type(member)->fields[i];
    if (!source_holds_by(instance, source, field)) continue;
    const Cell *cell = &source->record.cells[i];
    Override **lost;
    TRY(member_lost_items(instance, member, field, &lost));
    for (int j = 0; j < cell_ref_count(cell, field); j++) {
      TRY(add_move_part(chooser, member_cover(member, field, lost, j),
                        instance_find_source(instance, cell_ref_at(cell, field, j)), false));
    }
  }
  return SQLITE_OK;
}

/* A revert can take a member back out of an added object, which then need not go too. */
static int choose_whole_moves(Chooser *chooser) {
  const Instance *instance = chooser->instance;
  const Placement *placement = &chooser->choice->placement;
  for (int i = 0; i < instance->members.count; i++)
    TRY(list_departures(chooser, instance_member(instance, i)));
  for (int i = 0; i < placement->count; i++) {
    const Hold *hold = &placement->at[i];
    TRY(add_move_part(chooser, hold->cover,
                      member_source(instance, instance_member(instance, hold->target)),
                      hold->kind == HOLD_ADDED && !chooser->choice->is_apply));
  }
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (int i = 0; i < chooser->count; i++) {
      const MovePart *part = &chooser->at[i];
      if (part->override->is_chosen == part->source->is_chosen) continue;
      if (part->is_optional && part->source->is_chosen) continue;
      has_grown = part->override->is_chosen = part->source->is_chosen = true;
    }
  }
  return SQLITE_OK;
}

static bool override_is_of_value(const Instance *instance, const Member *member,
                                 const Override *row) {
  const Record *current = &member->loaded.record,
               *origin = &member_source(instance, member)->record;
  if (row->kind != OVERRIDE_FIELD) return false;
  if (current->type->dynamic) {
    return container_is_scalar(current) && (!origin->type || container_is_scalar(origin));
  }
  const Field *field = override_field(row, current->type);
  return !field || field->kind == FIELD_VALUE;
}

/* The edits of a dynamic value that is overridden as a whole are chosen together. */
static void finish_member(OverrideChoice *choice, const Member *member) {
  bool has_chosen = false;
  for (int i = 0; i < member->overrides.count; i++) {
    const Override *row = &member->overrides.at[i];
    if (!row->is_chosen) continue;
    has_chosen |= row->kind < OVERRIDE_LOCAL;
    choice->has_structure |= !override_is_of_value(choice->instance, member, row);
  }
  for (int i = 0; has_chosen && member->keeps_content && i < member->overrides.count; i++)
    member->overrides.at[i].is_chosen |= member->overrides.at[i].kind < OVERRIDE_LOCAL;
}

static int choose_overrides(Chooser *chooser, const Member *member) {
  OverrideChoice *choice = chooser->choice;
  const Instance *instance = chooser->instance;
  TRY(choice->name->type == VALUE_ABSENT ? ref_set_add(&chooser->whole, choice->ref)
                                         : choose_named(chooser, member));
  for (int i = 0; i < chooser->whole.count; i++)
    TRY(choose_whole_member(chooser, ref_map_ref(&chooser->whole, i)));
  for (int i = 0; i < chooser->missing.count; i++) {
    const Source *source = instance_find_source(instance, ref_map_ref(&chooser->missing, i));
    TRY(choose_all_held_sources(chooser, source));
  }
  TRY(choose_whole_moves(chooser));
  for (int i = 0; i < instance->members.count; i++)
    finish_member(choice, instance_member(instance, i));
  for (int i = 0; i < instance->sources.count; i++)
    choice->has_structure |= instance_source(instance, i)->is_chosen;
  return SQLITE_OK;
}

int choice_make(OverrideChoice *choice) {
  Instance *instance = choice->instance;
  Connection *connection = instance->store->connection;
  choice_clear(choice);
  TRY(instance_read(instance));
  const Member *member = instance_find_member(instance, choice->ref);
  if (!member) return SQLITE_OK;
  if (member->is_alone) {
    return fail(connection,
                "%s %lld is not copied field by field, so it does not follow its origin",
                member_type(member)->name, choice->ref);
  }
  if (!member_source(instance, member)->in_template) {
    return fail(connection, "the template no longer has the origin of %s %lld",
                member_type(member)->name, choice->ref);
  }
  TRY(placement_find(instance, &choice->placement));
  Chooser chooser = {choice, instance};
  int rc = choose_overrides(&chooser, member);
  ref_map_clear(&chooser.whole);
  ref_map_clear(&chooser.missing);
  sqlite3_free(chooser.at);
  return rc;
}

void choice_clear(OverrideChoice *choice) {
  placement_clear(&choice->placement);
  *choice = (OverrideChoice){choice->instance, choice->ref, choice->name, choice->is_apply};
}

int choice_drop(const OverrideChoice *choice) {
  const OverrideList *rows = &choice->instance->overrides;
  for (int i = 0; i < rows->count; i++) {
    if (rows->at[i].is_chosen) TRY(overrides_delete(choice->instance->store, &rows->at[i]));
  }
  return SQLITE_OK;
}

static int map_local_refs(const OverrideChoice *choice, Cell *cell, RefMap *pairs) {
  Instance *instance = choice->instance;
  const Field *field = choice->field;
  const Pool *type = member_type(instance_find_member(instance, choice->ref));
  bool is_kept = instance_edge_role(instance, type, field) == EDGE_KEPT;
  bool is_copied = field->kind == FIELD_STRONG && !is_kept;
  RefList refs = {0};
  int rc = SQLITE_OK;
  for (int i = 0; i < cell_ref_count(cell, field) && rc == SQLITE_OK; i++) {
    Object target;
    rc = object_find(instance->store, cell_ref_at(cell, field, i), &target);
    const RefPair *pair = ref_map_find(pairs, target.ref);
    Ref unpaired = is_kept || is_copied ? target.ref : 0;
    if (rc == SQLITE_OK)
      rc = ref_list_add(&refs, !target.type ? 0 : pair && !is_copied ? pair->made : unpaired);
  }
  if (rc == SQLITE_OK && is_copied)
    rc = deep_copy_paired(instance->store, &refs, &instance->rules, pairs);
  for (int i = 0; i < refs.count && rc == SQLITE_OK; i++)
    cell_set_ref_at(cell, field, i, refs.at[i]);
  ref_list_clear(&refs);
  return rc;
}

int choice_write_local(const OverrideChoice *choice, RefMap *pairs) {
  Instance *instance = choice->instance;
  const Field *field = choice->field;
  const Member *member = instance_find_member(instance, choice->ref);
  Ref origin = member_source(instance, member)->ref;
  Object to;
  Record record;
  int rc = record_init(&record, field->owner);
  if (rc == SQLITE_OK) {
    rc = object_peek_cell(choice->is_apply ? choice->ref : origin, field,
                          &record.cells[field->index]);
  }
  if (rc == SQLITE_OK && field->kind != FIELD_VALUE) {
    rc = map_local_refs(choice, &record.cells[field->index], pairs);
  }
  if (rc == SQLITE_OK)
    rc = object_require(instance->store, choice->is_apply ? origin : choice->ref, &to);
  if (rc == SQLITE_OK) rc = object_update(instance->store, &to, &record);
  record_clear(&record);
  return rc == SQLITE_OK ? ref_set_add(&instance->changed, to.ref) : rc;
}
