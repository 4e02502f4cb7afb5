/*
** Works out the change to each origin twice. The first time only finds the objects that the
** instance added, which adopt.h then copies into the template. The second can map every ref back.
**
** The template is written as a user would write it. So if it is a variant, it gets the overrides.
*/
#include "pool/instance/apply.h"

#include "pool/copy/deep.h"
#include "pool/instance/adopt.h"
#include "pool/instance/choice.h"
#include "pool/instance/containers.h"
#include "pool/instance/follow.h"
#include "pool/instance/list_merge.h"
#include "pool/instance/refresh.h"
#include "pool/instance/updates.h"
#include "pool/own/reclaim.h"
#include "pool/store/find.h"

typedef struct Applier {
  Instance *instance;
  Updates updates;
  RefMap back;   /* of RefPair: what the template has for each object that the instance has */
  RefList added; /* the objects that chosen overrides hold, and that `back` lacks */
  bool is_writing;
} Applier;

/* In place of a ref: the template cannot have it, since it is weak and leaves the instance. */
enum { LEAVES_INSTANCE = -1 };

/* One field of one origin. */
typedef struct AppliedField {
  const Source *source;
  const Member *member; /* its copy, or NULL */
  const Field *field;
  EdgeRole role;
  bool is_whole; /* all that the member has there is applied, overridden or not */
  Cell *cell;    /* stays absent if nothing changes */
} AppliedField;

static int map_back(Applier *applier, EdgeRole role, Ref target, Ref *mapped) {
  const RefPair *pair = ref_map_find(&applier->back, target);
  *mapped = pair ? pair->made : target;
  if (*mapped != target || !target || role == EDGE_KEPT) return SQLITE_OK;
  Object object;
  TRY(object_find(applier->instance->store, target, &object));
  if (!object.type) {
    *mapped = 0;
  } else if (role == EDGE_WEAK) {
    if (!pair || !pool_is_shared(object.type)) *mapped = LEAVES_INSTANCE;
  } else if (!pair && !applier->is_writing) {
    return pool_is_shared(object.type) ? ref_pairs_add(&applier->back, target, target)
                                       : ref_list_add(&applier->added, target);
  }
  return SQLITE_OK;
}

static bool is_chosen(const Override *override) {
  return override && override->is_chosen;
}

/* Whether the origin is to lose TARGET, which the instance has moved elsewhere or deleted. */
static bool is_moving_out(const Applier *applier, const AppliedField *applied, Ref target) {
  const Source *source = instance_find_source(applier->instance, target);
  return applied->role == EDGE_FOLLOWED && source && source->is_chosen &&
         source_is_withheld(applier->instance, source);
}

static int apply_single(Applier *applier, const AppliedField *applied) {
  const Member *member = applied->member;
  const Field *field = applied->field;
  Override *row = member ? member_cover(member, field, NULL, 0) : NULL;
  Override *local = member ? member_override(member, OVERRIDE_LOCAL, field, 0) : NULL;
  if (!applied->is_whole && !is_chosen(row) && !is_chosen(local)) {
    Ref target = cell_ref(&applied->source->record.cells[field->index]);
    if (!field->not_null && is_moving_out(applier, applied, target))
      applied->cell->value = value_null();
    return SQLITE_OK;
  }
  assert(member); /* only a member is applied whole, or has an override */
  const Cell *own = &member->loaded.record.cells[field->index];
  if (field->kind == FIELD_VALUE) {
    applied->cell->value = value_borrow(&own->value);
    return SQLITE_OK;
  }
  Ref ref;
  TRY(map_back(applier, applied->role, cell_ref(own), &ref));
  if (ref != LEAVES_INSTANCE) applied->cell->value = ref_value(ref);
  if (ref != LEAVES_INSTANCE || !applier->is_writing) return SQLITE_OK;
  if (row) row->is_chosen = false;
  if (local) local->is_chosen = false;
  return SQLITE_OK;
}

/* Starts the cell with the items that the origin keeps. *IS_EDITED if an override takes one. */
static int keep_origin_items(Applier *applier, const AppliedField *applied, bool *is_edited) {
  const ItemList *items = &applied->source->record.cells[applied->field->index].items;
  Override **lost = NULL;
  if (applied->member)
    TRY(member_lost_items(applier->instance, applied->member, applied->field, &lost));
  for (int i = 0; i < items->count; i++) {
    Item item = {items->at[i].position, items->at[i].ref, value_borrow(&items->at[i].key)};
    if (lost && is_chosen(lost[i])) {
      *is_edited = true;
    } else if (is_moving_out(applier, applied, item.ref)) {
      applied->cell->value = value_null();
    } else {
      TRY(item_list_add(&applied->cell->items, item));
    }
  }
  return SQLITE_OK;
}

/* Sets MAPPED to the member's list as the template would have it, and IS_APPLIED for its items. */
static int map_items_back(Applier *applier, const AppliedField *applied, ItemList *mapped,
                          bool *is_applied) {
  const ItemList *items = &applied->member->loaded.record.cells[applied->field->index].items;
  Override **own;
  TRY(member_own_items(applier->instance, applied->member, applied->field, &own));
  for (int i = 0; i < items->count; i++) {
    Override *row = own ? own[i] : NULL;
    Item item = {items->at[i].position, LEAVES_INSTANCE, value_borrow(&items->at[i].key)};
    const RefPair *pair = ref_map_find(&applier->back, items->at[i].ref);
    if (applied->is_whole || is_chosen(row)) {
      TRY(map_back(applier, applied->role, items->at[i].ref, &item.ref));
      is_applied[i] = item.ref != LEAVES_INSTANCE;
      if (row && !is_applied[i] && applier->is_writing) row->is_chosen = false;
    } else if (!row) {
      item.ref = pair ? pair->made : items->at[i].ref;
    }
    TRY(item_list_add(mapped, item));
  }
  return SQLITE_OK;
}

static int add_member_items(Applier *applier, const AppliedField *applied, bool *is_edited) {
  int count = applied->member->loaded.record.cells[applied->field->index].items.count;
  bool *is_applied = arena_zeroed(&applier->instance->scratch, count, sizeof *is_applied);
  ItemList mapped = {0}, *items = &applied->cell->items;
  int rc = is_applied ? map_items_back(applier, applied, &mapped, is_applied) : SQLITE_NOMEM;
  for (int i = 0; i < count && rc == SQLITE_OK; i++) {
    if (!is_applied[i]) continue;
    *is_edited = true;
    if (applied->is_whole) rc = item_list_add(items, mapped.at[i]);
  }
  if (rc == SQLITE_OK && *is_edited && !applied->is_whole) {
    rc = list_merge(&(ListMerge){items, &mapped, is_applied});
  }
  item_list_clear(&mapped);
  return rc;
}

static int apply_list(Applier *applier, const AppliedField *applied, Record *changes) {
  const Member *member = applied->member;
  Cell *cell = applied->cell;
  bool is_edited = applied->is_whole;
  if (!applied->is_whole) TRY(keep_origin_items(applier, applied, &is_edited));
  if (member && (applied->is_whole || member->overrides.count > 0)) {
    TRY(add_member_items(applier, applied, &is_edited));
  }
  if (is_edited) cell->value = value_null();
  if (!cell_is_given(cell)) cell_clear(cell);
  if (!is_edited) return SQLITE_OK;
  if (!applied->is_whole) container_renumber(applied->field, &cell->items);
  if (container_kind(&member->loaded.record) != KIND_ARRAY) return SQLITE_OK;
  if (!applied->is_whole) changes->cells[DYNAMIC_VALUE].value = value_integer(cell->items.count);
  container_drop_nulls(&cell->items);
  return SQLITE_OK;
}

static bool has_chosen_edit(const Member *member) {
  for (int i = 0; i < member->overrides.count; i++) {
    if (member->overrides.at[i].is_chosen && member->overrides.at[i].kind < OVERRIDE_LOCAL)
      return true;
  }
  return false;
}

/* An override of a field that TYPE, the origin's, lacks cannot be applied, and stays. */
static void keep_inapplicable(const Member *member, const Pool *type) {
  for (int i = 0; i < member->overrides.count; i++) {
    Override *row = &member->overrides.at[i];
    const Field *field =
        override_is_about_field(row) ? override_field(row, member_type(member)) : NULL;
    if (field && !pool_is_a(type, field->owner)) row->is_chosen = false;
  }
}

static int find_changes(Applier *applier, const Source *source, Record *changes) {
  const Instance *instance = applier->instance;
  const Member *member = instance_find_member(instance, source->copy);
  bool morphs = member && is_chosen(member_override(member, OVERRIDE_TYPE, NULL, 0));
  bool is_whole = member && member->keeps_content && has_chosen_edit(member);
  const Pool *type = morphs ? member_type(member) : source->type;
  if (member) keep_inapplicable(member, type);
  TRY(record_init(changes, type));
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    bool has_field = member && pool_is_a(member_type(member), field->owner);
    AppliedField applied = {source,
                            has_field ? member : NULL,
                            field,
                            instance_edge_role(instance, type, field),
                            is_whole || !pool_is_a(source->type, field->owner),
                            &changes->cells[i]};
    if (field->kind != FIELD_VALUE && applied.role == EDGE_NONE) continue;
    TRY(field->list ? apply_list(applier, &applied, changes) : apply_single(applier, &applied));
  }
  if (type == source->type) return SQLITE_OK;
  return updates_apply_markers(changes, source->type, &instance->rules);
}

static int apply_to_origin(Applier *applier, const Source *source) {
  Record changes = {0};
  int rc = find_changes(applier, source, &changes);
  bool differs = changes.type != source->type;
  for (int i = 0; rc == SQLITE_OK && i < changes.type->field_count; i++)
    differs |= cell_is_given(&changes.cells[i]);
  if (rc == SQLITE_OK && differs && applier->is_writing) {
    Object origin;
    rc = object_require(applier->instance->store, source->ref, &origin);
    if (rc == SQLITE_OK) rc = ref_set_add(&applier->instance->changed, source->ref);
    if (rc == SQLITE_OK) rc = updates_add(&applier->updates, &origin, &changes);
  }
  record_clear(&changes);
  return rc;
}

/* Origins that gain a subtype go first and those that lose one last, so that refs to them fit. */
static int apply_order(const Instance *instance, const Source *source) {
  const Member *member = instance_find_member(instance, source->copy);
  if (!member || member_type(member) == source->type) return 1;
  return pool_is_a(member_type(member), source->type) ? 0 : 2;
}

static int apply_to_origins(Applier *applier) {
  const Instance *instance = applier->instance;
  int rc = SQLITE_OK;
  for (int order = 0; order <= 2; order++) {
    for (int i = 0; i < instance->sources.count && rc == SQLITE_OK; i++) {
      const Source *source = instance_source(instance, i);
      if (source->record.type && apply_order(instance, source) == order)
        rc = apply_to_origin(applier, source);
    }
    rc = updates_finish(&applier->updates, rc);
  }
  return rc;
}

static int remove_deleted_origins(Instance *instance) {
  for (int i = 0; i < instance->sources.count; i++) {
    const Source *source = instance_source(instance, i);
    if (!source->is_chosen || !source->is_deleted) continue;
    i64 count;
    TRY(ref_set_add(&instance->changed, source->ref));
    TRY(reclaim_graph(instance->store, source->ref, &count));
  }
  return SQLITE_OK;
}

static int list_pairs_back(const Instance *instance, RefMap *back) {
  for (int i = 0; i < instance->sources.count; i++) {
    const Source *source = instance_source(instance, i);
    if (source->in_template) TRY(ref_pairs_add(back, source->ref, source->ref));
  }
  for (int i = 0; i < instance->sources.count; i++) {
    const Source *source = instance_source(instance, i);
    if (source->stand_in) TRY(ref_pairs_add(back, source->stand_in, source->ref));
    if (source->copy) TRY(ref_pairs_add(back, source->copy, source->ref));
  }
  return SQLITE_OK;
}

static int apply_chosen(Applier *applier, OverrideChoice *choice) {
  Instance *instance = applier->instance;
  TRY(choice_make(choice));
  if (choice->has_structure) {
    /* Then each member has an origin, and any clash between the two sides' moves is settled. */
    TRY(instance_follow(instance, (FollowScope){true, &(OverrideList){0}}));
    ref_map_clear(&instance->changed);
    TRY(choice_make(choice));
  }
  TRY(list_pairs_back(instance, &applier->back));
  if (choice->is_local) return choice_write_local(choice, &applier->back);
  TRY(apply_to_origins(applier));
  if (applier->added.count > 0) TRY(adopt_added(instance, &applier->added, &applier->back));
  applier->is_writing = true;
  TRY(apply_to_origins(applier));
  TRY(choice_drop(choice));
  return remove_deleted_origins(instance);
}

int instance_apply(Store *store, Ref ref, const Value *name, i64 *changed) {
  Template template = {store};
  Instance instance = {store, &template};
  TRY(instance_check_no_copy(store));
  TRY(instance_require(store, ref, &instance.root));
  OverrideChoice choice = {&instance, ref, name, .is_apply = true};
  Applier applier = {&instance, {store}};
  int rc = instance_explain(&instance, apply_chosen(&applier, &choice));
  *changed = instance.changed.count;
  ref_map_clear(&applier.back);
  ref_list_clear(&applier.added);
  choice_clear(&choice);
  instance_clear(&instance);
  template_clear(&template);
  return rc;
}
