#include "pool/own/object_set.h"

#include "pool/own/removal_order.h"
#include "pool/store/access.h"
#include "pool/store/holders.h"
#include "pool/store/objects.h"

/* An entry's `value` is the number of its holders outside, and its `count` says it is protected. */
enum { STATE_MET, STATE_GIVEN, STATE_MEMBER, STATE_SURVIVOR, STATE_FORCED };

void object_set_clear(ObjectSet *set) {
  walk_clear(&set->walk);
  ref_map_clear(&set->unfollowed);
  ref_list_clear(&set->spreading);
}

int object_set_add(ObjectSet *set, Ref ref) {
  RefEntry *entry;
  TRY(walk_meet(&set->walk, ref, &entry, NULL));
  entry->state = STATE_GIVEN;
  return SQLITE_OK;
}

void object_set_protect(ObjectSet *set, Ref ref) {
  RefEntry *entry = ref_map_find(&set->walk.met, ref);
  if (entry) entry->count = true;
}

void object_set_force_removal(ObjectSet *set, Ref ref) {
  RefEntry *entry = ref_map_find(&set->walk.met, ref);
  if (entry && entry->state == STATE_MEMBER) entry->state = STATE_FORCED;
}

static int count_edge(void *context, const Edge *edge) {
  ObjectSet *set = context;
  if (!edge->target) return SQLITE_OK;
  bool consumed;
  TRY(access_edge_is_consumed(set->walk.edges.store, edge, &consumed));
  if (consumed) {
    /* It holds nothing, but its value is in the application's hands. */
    object_set_protect(set, edge->target);
    return SQLITE_OK;
  }
  RefEntry *entry;
  if (set->reach == SET_GIVEN) {
    entry = ref_map_find(&set->walk.met, edge->target);
  } else if (set->reach == SET_OWNED && edge->field->on_copy == ON_COPY_KEEP) {
    TRY(ref_map_add(&set->unfollowed, edge->target, &entry, NULL));
  } else {
    TRY(walk_meet(&set->walk, edge->target, &entry, NULL));
  }
  if (entry) entry->value--;
  return SQLITE_OK;
}

static int count_member(ObjectSet *set, const Object *object) {
  RefEntry *entry = walk_current(&set->walk);
  if (entry->state != STATE_GIVEN && object->type->copy == COPY_SHARE) return SQLITE_OK;
  Holders holders;
  TRY(holders_read(object, &holders));
  entry->state = STATE_MEMBER;
  entry->value += holders.count;
  if (set->reach == SET_GIVEN) return edges_visit(&set->walk.edges, object, count_edge, set);
  return walk_edges(&set->walk, object, count_edge, set);
}

static int protect_target(void *set, const Edge *edge) {
  object_set_protect(set, edge->target);
  return SQLITE_OK;
}

int object_set_protect_in_use(ObjectSet *set, Ref ref) {
  RefEntry *entry;
  bool is_outsider;
  TRY(walk_meet(&set->walk, ref, &entry, &is_outsider));
  entry->count = true;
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
  for (int i = 0; i < set->unfollowed.count; i++) {
    RefEntry *entry = ref_map_find(&set->walk.met, set->unfollowed.at[i].ref);
    if (entry) entry->value += set->unfollowed.at[i].value;
  }
  return rc;
}

static bool is_held_outside(const RefEntry *entry) {
  return entry->state == STATE_MEMBER && (entry->value > 0 || entry->count);
}

const RefEntry *object_set_first_held(const ObjectSet *set) {
  for (int i = 0; i < set->walk.met.count; i++) {
    if (is_held_outside(&set->walk.met.at[i])) return &set->walk.met.at[i];
  }
  return NULL;
}

static int survive(ObjectSet *set, RefEntry *entry) {
  if (!entry || entry->state != STATE_MEMBER) return SQLITE_OK;
  entry->state = STATE_SURVIVOR;
  return ref_list_add(&set->spreading, entry->ref);
}

static int spread_along(void *context, const Edge *edge) {
  ObjectSet *set = context;
  return survive(set, ref_map_find(&set->walk.met, edge->target));
}

static int find_survivors(ObjectSet *set) {
  RefMap *members = &set->walk.met;
  for (int i = 0; i < members->count; i++) {
    if (is_held_outside(&members->at[i])) TRY(survive(set, &members->at[i]));
  }
  for (int i = 0; i < set->spreading.count; i++) {
    Object object;
    TRY(edges_find(&set->walk.edges, set->spreading.at[i], &object));
    if (object.type) TRY(edges_visit(&set->walk.edges, &object, spread_along, set));
  }
  return SQLITE_OK;
}

static bool is_garbage(const RefEntry *entry) {
  return entry->state == STATE_MEMBER || entry->state == STATE_FORCED;
}

static int remove_with_finalizers(const ObjectSet *set, i64 *count) {
  RefMap garbage = {0};
  Ref forced = 0;
  int rc = SQLITE_OK;
  for (int i = 0; i < set->walk.met.count && rc == SQLITE_OK; i++) {
    const RefEntry *entry = &set->walk.met.at[i];
    RefEntry *added;
    if (entry->state == STATE_FORCED) forced = entry->ref;
    if (is_garbage(entry)) rc = ref_map_add(&garbage, entry->ref, &added, NULL);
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
  for (int i = 0; i < met->count; i++) {
    if (is_garbage(&met->at[i]) && entry_type(store->catalog, &met->at[i])->has_finalizer) {
      return remove_with_finalizers(set, count);
    }
  }
  for (int i = 0; i < met->count; i++) {
    bool removed = false;
    if (is_garbage(&met->at[i])) TRY(object_remove_ref(store, met->at[i].ref, &removed));
    *count += removed;
  }
  return SQLITE_OK;
}
