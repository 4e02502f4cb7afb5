#include "pool/instance/revert.h"

#include "base/memory.h"
#include "pool/instance/choice.h"
#include "pool/instance/follow.h"
#include "pool/instance/lost.h"
#include "pool/instance/refresh.h"
#include "pool/store/holders.h"
#include "pool/store/referrers.h"

/* The edges by which objects outside the instance hold the members that are being taken back. */
typedef struct OutsideHolders {
  const Instance *instance;
  RefMap members;
  struct OutsideHolder {
    Ref holder;
    const Field *field;
    Ref member;
  } * at;
  int count, capacity;
} OutsideHolders;

static int note_outside_holder(void *context, const Edge *edge) {
  OutsideHolders *outsiders = context;
  if (!ref_map_find(&outsiders->members, edge->target)) return SQLITE_OK;
  if (instance_find_member(outsiders->instance, edge->holder->ref)) return SQLITE_OK;
  TRY(ARRAY_RESERVE(outsiders));
  outsiders->at[outsiders->count++] =
      (struct OutsideHolder){edge->holder->ref, edge->field, edge->target};
  return SQLITE_OK;
}

/* A field with no index is read once for all the members. */
static int search_holding_field(OutsideHolders *outsiders, const Field *field) {
  Store *store = outsiders->instance->store;
  if (edge_in_copy(field, field->on_copy) != EDGE_FOLLOWED) return SQLITE_OK;
  for (int i = 0; i < outsiders->members.count; i++) {
    Ref member = ref_map_ref(&outsiders->members, i);
    if (!field_reaches_family(field, catalog_family(store->catalog, member))) continue;
    bool is_indexed = field_finds_referrers(field);
    TRY(referrers_in_field(store, field, is_indexed ? member : 0, note_outside_holder, outsiders));
    if (!is_indexed) break;
  }
  return SQLITE_OK;
}

/* The search for referrers may scan, so the holder count first says whether there are any. */
static int has_outsiders(const OverrideChoice *choice, int index, bool *has) {
  const Placement *placement = &choice->placement;
  Object object = loaded_object(&instance_member(choice->instance, index)->loaded);
  Holders holders;
  TRY(holders_read(&object, &holders));
  for (int i = placement->members[index].first_in; i != NO_HOLD; i = placement->at[i].next_in)
    holders.count -= placement->at[i].kind != HOLD_ADDED;
  *has = holders.count > holders.retains;
  return SQLITE_OK;
}

/*
** The chosen sources' copies go back to where the template has them, so they leave other holders.
*/
static int take_back_chosen(const OverrideChoice *choice, OutsideHolders *outsiders) {
  Instance *instance = choice->instance;
  const Catalog *catalog = instance->store->catalog;
  for (int i = 0; i < instance->sources.count; i++) {
    const Source *source = instance_source(instance, i);
    bool has;
    if (!source->is_chosen || !source->copy) continue;
    TRY(ref_set_add(&instance->returning, source->ref));
    TRY(has_outsiders(choice, ref_map_index(&instance->members, source->copy), &has));
    if (has) TRY(ref_set_add(&outsiders->members, source->copy));
  }
  for (int i = 0; i < catalog->count; i++) {
    const Declaration *own = &catalog->at[i]->declaration;
    for (int j = 0; j < own->fields.count; j++) {
      if (own->fields.at[j].kind == FIELD_STRONG)
        TRY(search_holding_field(outsiders, &own->fields.at[j]));
    }
  }
  for (int i = 0; i < outsiders->count; i++) {
    const struct OutsideHolder *edge = &outsiders->at[i];
    TRY(lost_cut_edge(instance->store, edge->holder, edge->field, edge->member));
    TRY(ref_set_add(&instance->changed, edge->holder));
  }
  return SQLITE_OK;
}

static int take_back(const OverrideChoice *choice) {
  OutsideHolders outsiders = {choice->instance};
  int rc = take_back_chosen(choice, &outsiders);
  ref_map_clear(&outsiders.members);
  sqlite3_free(outsiders.at);
  return rc;
}

static int add_reverted(OverrideList *values, Ref ref, const Field *field) {
  if (!field) return SQLITE_OK;
  TRY(ARRAY_RESERVE(values));
  values->at[values->count++] = override_of_field(ref, OVERRIDE_FIELD, field, 0);
  return SQLITE_OK;
}

/* Lists the plain fields that are to take their origins' values, in the order of the overrides. */
static int list_reverted_values(const OverrideChoice *choice, OverrideList *values) {
  const Instance *instance = choice->instance;
  if (choice->field && choice->field->kind == FIELD_VALUE) {
    return add_reverted(values, choice->ref, choice->field);
  }
  for (int i = 0; i < instance->overrides.count; i++) {
    const Override *row = &instance->overrides.at[i];
    if (!row->is_chosen || row->kind != OVERRIDE_FIELD) continue;
    const Pool *type = member_type(instance_find_member(instance, row->ref));
    TRY(add_reverted(values, row->ref, override_field(row, type)));
  }
  return SQLITE_OK;
}

static int revert_local(const OverrideChoice *choice) {
  RefMap pairs = {0};
  int rc = follow_list_pairs(choice->instance, &pairs);
  if (rc == SQLITE_OK) rc = choice_write_local(choice, &pairs);
  ref_map_clear(&pairs);
  return rc;
}

static int revert_chosen(OverrideChoice *choice, OverrideList *values) {
  Instance *instance = choice->instance;
  TRY(choice_make(choice));
  if (choice->is_local) return revert_local(choice);
  TRY(list_reverted_values(choice, values));
  TRY(choice_drop(choice));
  TRY(take_back(choice));
  TRY(instance_read(instance));
  return instance_follow(instance, (FollowScope){choice->has_structure, values});
}

int instance_revert(Store *store, Ref ref, const Value *name, i64 *changed) {
  Template template = {store};
  Instance instance = {store, &template};
  TRY(instance_check_no_copy(store));
  TRY(instance_require(store, ref, &instance.root));
  OverrideChoice choice = {&instance, ref, name};
  OverrideList values = {0};
  int rc = instance_explain(&instance, revert_chosen(&choice, &values));
  *changed = instance.changed.count;
  override_list_clear(&values);
  choice_clear(&choice);
  instance_clear(&instance);
  template_clear(&template);
  return rc;
}
