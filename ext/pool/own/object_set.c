#include "pool/own/object_set.h"

#include "pool/own/removal_order.h"
#include "pool/schema/edge_role.h"
#include "pool/store/access.h"
#include "pool/store/holders.h"
#include "pool/store/objects.h"
#include "pool/store/referrers.h"

typedef enum MemberState {
  MEMBER_MET,      /* the walk has met it; it is no member unless it is counted later */
  MEMBER_GIVEN,    /* a member if it turns out to be alive */
  MEMBER_COUNTED,  /* a member, whose holders are known */
  MEMBER_SURVIVES, /* held from outside, or reached from a member that is */
  MEMBER_FORCED    /* to be removed whoever holds it */
} MemberState;

typedef struct SetEntry {
  Ref ref;
  i64 outside_holders; /* its holder count, less the refs of members */
  PoolNumber type;     /* set once it is counted */
  uint8_t state;       /* a MemberState */
  bool is_protected;   /* it counts as held from outside */
} SetEntry;

ObjectSet object_set_new(Store *store, SetReach reach) {
  return (ObjectSet){WALK_OVER(store, SetEntry), reach};
}

static SetEntry *set_entry(const ObjectSet *set, int index) {
  return ref_map_at(&set->walk.met, index);
}

static const Pool *set_entry_type(const ObjectSet *set, const SetEntry *entry) {
  return catalog_numbered(set->walk.edges.store->catalog, entry->type);
}

void object_set_clear(ObjectSet *set) {
  walk_clear(&set->walk);
  ref_map_clear(&set->unfollowed);
  ref_list_clear(&set->survivors);
}

int object_set_add(ObjectSet *set, Ref ref) {
  assert(set->walk.next == 0);
  SetEntry *entry;
  TRY(WALK_MEET(&set->walk, ref, &entry, NULL));
  entry->state = MEMBER_GIVEN;
  return SQLITE_OK;
}

void object_set_protect(ObjectSet *set, Ref ref) {
  SetEntry *entry = ref_map_find(&set->walk.met, ref);
  if (entry) entry->is_protected = true;
}

void object_set_force_removal(ObjectSet *set, Ref ref) {
  SetEntry *entry = ref_map_find(&set->walk.met, ref);
  if (entry && entry->state == MEMBER_COUNTED) entry->state = MEMBER_FORCED;
}

/* Takes a member's EDGE off its target's `outside_holders`. */
static int count_edge(void *context, const Edge *edge) {
  ObjectSet *set = context;
  if (!edge->target) return SQLITE_OK;
  bool consumed;
  TRY(access_edge_is_consumed(set->walk.edges.store, edge, &consumed));
  if (consumed) {
    /* A consumed field is in no holder count, but the application still has its value. */
    object_set_protect(set, edge->target);
    return SQLITE_OK;
  }
  EdgeRole role =
      set->reach == SET_OWNED ? edge_in_removal(edge->field) : edge_in_walk(edge->field);
  if (role != EDGE_FOLLOWED) return ref_counts_add(&set->unfollowed, edge->target, 1);
  SetEntry *entry;
  if (set->reach == SET_GIVEN) {
    entry = ref_map_find(&set->walk.met, edge->target);
  } else {
    TRY(WALK_MEET(&set->walk, edge->target, &entry, NULL));
  }
  if (entry) entry->outside_holders--;
  return SQLITE_OK;
}

static int count_member(ObjectSet *set, const Object *object) {
  SetEntry *entry = walk_current(&set->walk);
  if (entry->state != MEMBER_GIVEN && pool_is_shared(object->type)) return SQLITE_OK;
  Holders holders;
  TRY(holders_read(object, &holders));
  entry->state = MEMBER_COUNTED;
  entry->type = pool_number(object->type);
  entry->outside_holders += holders.count;
  if (set->reach == SET_GIVEN) return edges_visit(&set->walk.edges, object, count_edge, set);
  return walk_edges(&set->walk, object, count_edge, set);
}

static int protect_target(void *set, const Edge *edge) {
  object_set_protect(set, edge->target);
  return SQLITE_OK;
}

int object_set_protect_in_use(ObjectSet *set, Ref ref) {
  SetEntry *entry;
  bool is_outsider;
  TRY(WALK_MEET(&set->walk, ref, &entry, &is_outsider));
  entry->is_protected = true;
  if (!is_outsider) return SQLITE_OK;
  Object object;
  TRY(edges_find(&set->walk.edges, ref, &object));
  return object.type ? edges_visit(&set->walk.edges, &object, protect_target, set) : SQLITE_OK;
}

int object_set_count_holders(ObjectSet *set) {
  Object object;
  int rc = SQLITE_OK;
  while (walk_next(&set->walk, &object, &rc))
    rc = count_member(set, &object);
  /* The target of an edge that was not followed may have become a member by another edge. */
  for (int i = 0; i < set->unfollowed.count; i++) {
    const RefCount *refs = ref_map_at(&set->unfollowed, i);
    SetEntry *entry = ref_map_find(&set->walk.met, refs->ref);
    if (entry) entry->outside_holders -= refs->count;
  }
  return rc;
}

static bool is_held_outside(const SetEntry *entry) {
  return entry->state == MEMBER_COUNTED && (entry->outside_holders > 0 || entry->is_protected);
}

Object object_set_first_held(const ObjectSet *set) {
  for (int i = 0; i < set->walk.met.count; i++) {
    const SetEntry *entry = set_entry(set, i);
    if (is_held_outside(entry)) return (Object){entry->ref, set_entry_type(set, entry), true};
  }
  return (Object){0};
}

typedef struct OutsiderSearch {
  const ObjectSet *set;
  EdgeVisitor *visitor;
  void *context;
} OutsiderSearch;

static bool is_counted_member(const ObjectSet *set, Ref ref) {
  const SetEntry *entry = ref_map_find(&set->walk.met, ref);
  return entry && entry->state == MEMBER_COUNTED;
}

static int visit_if_from_outside(void *context, const Edge *edge) {
  const OutsiderSearch *search = context;
  bool enters = is_counted_member(search->set, edge->target) &&
                !is_counted_member(search->set, edge->holder->ref);
  return enters ? search->visitor(search->context, edge) : SQLITE_OK;
}

/* An indexed FIELD costs a lookup for each member, and any other is read once. */
static int search_weak_field(OutsiderSearch *search, const Field *field) {
  const ObjectSet *set = search->set;
  Store *store = set->walk.edges.store;
  for (int i = 0; i < set->walk.met.count; i++) {
    const SetEntry *entry = set_entry(set, i);
    if (entry->state != MEMBER_COUNTED ||
        !field_reaches_family(field, set_entry_type(set, entry)->root))
      continue;
    if (!field_finds_referrers(field))
      return referrers_in_field(store, field, 0, visit_if_from_outside, search);
    TRY(referrers_in_field(store, field, entry->ref, visit_if_from_outside, search));
  }
  return SQLITE_OK;
}

int object_set_visit_weak_outsiders(const ObjectSet *set, EdgeVisitor *visitor, void *context) {
  const Catalog *catalog = set->walk.edges.store->catalog;
  OutsiderSearch search = {set, visitor, context};
  for (int i = 0; i < catalog->count; i++) {
    const Declaration *declaration = &catalog->at[i]->declaration;
    for (int j = 0; j < declaration->fields.count; j++) {
      const Field *field = &declaration->fields.at[j];
      if (field->kind == FIELD_WEAK && !field->inverse_name) TRY(search_weak_field(&search, field));
    }
  }
  return SQLITE_OK;
}

static int mark_survivor(ObjectSet *set, SetEntry *entry) {
  if (!entry || entry->state != MEMBER_COUNTED) return SQLITE_OK;
  entry->state = MEMBER_SURVIVES;
  return ref_list_add(&set->survivors, entry->ref);
}

static int mark_target_survivor(void *context, const Edge *edge) {
  ObjectSet *set = context;
  return mark_survivor(set, ref_map_find(&set->walk.met, edge->target));
}

/* Marks the members that are held from outside, and all members that those reach. */
static int find_survivors(ObjectSet *set) {
  for (int i = 0; i < set->walk.met.count; i++) {
    if (is_held_outside(set_entry(set, i))) TRY(mark_survivor(set, set_entry(set, i)));
  }
  for (int i = 0; i < set->survivors.count; i++) {
    Object object;
    TRY(edges_find(&set->walk.edges, set->survivors.at[i], &object));
    if (object.type) TRY(edges_visit(&set->walk.edges, &object, mark_target_survivor, set));
  }
  return SQLITE_OK;
}

static bool is_garbage(const SetEntry *entry) {
  return entry->state == MEMBER_COUNTED || entry->state == MEMBER_FORCED;
}

static int remove_with_finalizers(const ObjectSet *set, i64 *count) {
  RefMap garbage = {0};
  Ref forced = 0;
  int rc = SQLITE_OK;
  for (int i = 0; i < set->walk.met.count && rc == SQLITE_OK; i++) {
    const SetEntry *entry = set_entry(set, i);
    assert(!forced || entry->state != MEMBER_FORCED);
    if (entry->state == MEMBER_FORCED) forced = entry->ref;
    if (is_garbage(entry)) rc = ref_set_add(&garbage, entry->ref);
  }
  if (rc == SQLITE_OK) rc = remove_in_holder_order(set->walk.edges.store, &garbage, forced, count);
  ref_map_clear(&garbage);
  return rc;
}

int object_set_remove_unheld(ObjectSet *set, i64 *count) {
  Store *store = set->walk.edges.store;
  const RefMap *met = &set->walk.met;
  *count = 0;
  TRY(find_survivors(set));
  edge_reader_close(&set->walk.edges);
  /* The order of removal matters only if a finalizer can see it. */
  for (int i = 0; i < met->count; i++) {
    if (is_garbage(set_entry(set, i)) && set_entry_type(set, set_entry(set, i))->has_finalizer) {
      return remove_with_finalizers(set, count);
    }
  }
  for (int i = 0; i < met->count; i++) {
    bool removed = false;
    if (is_garbage(set_entry(set, i)))
      TRY(object_remove_ref(store, set_entry(set, i)->ref, &removed));
    *count += removed;
  }
  return SQLITE_OK;
}
