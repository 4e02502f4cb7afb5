#include "graph/census.h"

#include "graph/sweep.h"
#include "store/access.h"
#include "store/holders.h"
#include "store/objects.h"

/* An entry's `value` is the number of its holders outside, and its `count` says it is protected. */
enum { STATE_MET, STATE_GIVEN, STATE_MEMBER, STATE_SURVIVOR, STATE_DOOMED };

void census_clear(Census *census) {
  walk_clear(&census->walk);
  ref_map_clear(&census->unfollowed);
  ref_list_clear(&census->spreading);
}

int census_add(Census *census, Ref ref) {
  RefEntry *entry;
  TRY(walk_meet(&census->walk, ref, &entry, NULL));
  entry->state = STATE_GIVEN;
  return SQLITE_OK;
}

void census_protect(Census *census, Ref ref) {
  RefEntry *entry = ref_map_find(&census->walk.met, ref);
  if (entry) entry->count = true;
}

void census_doom(Census *census, Ref ref) {
  RefEntry *entry = ref_map_find(&census->walk.met, ref);
  if (entry && entry->state == STATE_MEMBER) entry->state = STATE_DOOMED;
}

static int count_edge(void *context, const Edge *edge) {
  Census *census = context;
  if (!edge->target) return SQLITE_OK;
  bool consumed;
  TRY(access_edge_is_consumed(census->walk.edges.store, edge, &consumed));
  if (consumed) {
    /* It holds nothing, but its value is in the application's hands. */
    census_protect(census, edge->target);
    return SQLITE_OK;
  }
  RefEntry *entry;
  if (census->reach == CENSUS_GIVEN) {
    entry = ref_map_find(&census->walk.met, edge->target);
  } else if (census->reach == CENSUS_OWNED && edge->field->on_copy == ON_COPY_KEEP) {
    TRY(ref_map_add(&census->unfollowed, edge->target, &entry, NULL));
  } else {
    TRY(walk_meet(&census->walk, edge->target, &entry, NULL));
  }
  if (entry) entry->value--;
  return SQLITE_OK;
}

static int count_member(Census *census, const Object *object) {
  RefEntry *entry = walk_current(&census->walk);
  if (entry->state != STATE_GIVEN && object->type->copy == COPY_SHARE) return SQLITE_OK;
  Holders holders;
  TRY(holders_read(object, &holders));
  entry->state = STATE_MEMBER;
  entry->value += holders.count;
  if (census->reach == CENSUS_GIVEN)
    return edges_visit(&census->walk.edges, object, count_edge, census);
  return walk_edges(&census->walk, object, count_edge, census);
}

static int protect_target(void *census, const Edge *edge) {
  census_protect(census, edge->target);
  return SQLITE_OK;
}

int census_protect_in_use(Census *census, Ref ref) {
  RefEntry *entry;
  bool is_outsider;
  TRY(walk_meet(&census->walk, ref, &entry, &is_outsider));
  entry->count = true;
  if (!is_outsider) return SQLITE_OK;
  Object object;
  TRY(edges_find(&census->walk.edges, ref, &object));
  return object.type ? edges_visit(&census->walk.edges, &object, protect_target, census)
                     : SQLITE_OK;
}

int census_take(Census *census) {
  Object object;
  int rc = SQLITE_OK;
  while (walk_next(&census->walk, &object, &rc))
    rc = count_member(census, &object);
  for (int i = 0; i < census->unfollowed.count; i++) {
    RefEntry *entry = ref_map_find(&census->walk.met, census->unfollowed.at[i].ref);
    if (entry) entry->value += census->unfollowed.at[i].value;
  }
  return rc;
}

static bool is_held_outside(const RefEntry *entry) {
  return entry->state == STATE_MEMBER && (entry->value > 0 || entry->count);
}

const RefEntry *census_first_held(const Census *census) {
  for (int i = 0; i < census->walk.met.count; i++) {
    if (is_held_outside(&census->walk.met.at[i])) return &census->walk.met.at[i];
  }
  return NULL;
}

static int survive(Census *census, RefEntry *entry) {
  if (!entry || entry->state != STATE_MEMBER) return SQLITE_OK;
  entry->state = STATE_SURVIVOR;
  return ref_list_add(&census->spreading, entry->ref);
}

static int spread_along(void *context, const Edge *edge) {
  Census *census = context;
  return survive(census, ref_map_find(&census->walk.met, edge->target));
}

static int find_survivors(Census *census) {
  RefMap *members = &census->walk.met;
  for (int i = 0; i < members->count; i++) {
    if (is_held_outside(&members->at[i])) TRY(survive(census, &members->at[i]));
  }
  for (int i = 0; i < census->spreading.count; i++) {
    Object object;
    TRY(edges_find(&census->walk.edges, census->spreading.at[i], &object));
    if (object.type) TRY(edges_visit(&census->walk.edges, &object, spread_along, census));
  }
  return SQLITE_OK;
}

static bool is_garbage(const RefEntry *entry) {
  return entry->state == STATE_MEMBER || entry->state == STATE_DOOMED;
}

static int remove_with_finalizers(const Census *census, i64 *count) {
  RefMap garbage = {0};
  Ref doomed = 0;
  int rc = SQLITE_OK;
  for (int i = 0; i < census->walk.met.count && rc == SQLITE_OK; i++) {
    const RefEntry *entry = &census->walk.met.at[i];
    RefEntry *added;
    if (entry->state == STATE_DOOMED) doomed = entry->ref;
    if (is_garbage(entry)) rc = ref_map_add(&garbage, entry->ref, &added, NULL);
  }
  if (rc == SQLITE_OK) rc = sweep_remove(census->walk.edges.store, &garbage, doomed, count);
  ref_map_clear(&garbage);
  return rc;
}

int census_remove_unheld(Census *census, i64 *count) {
  Store *store = census->walk.edges.store;
  const RefMap *met = &census->walk.met;
  *count = 0;
  TRY(find_survivors(census));
  edge_reader_close(&census->walk.edges);
  for (int i = 0; i < met->count; i++) {
    if (is_garbage(&met->at[i]) && entry_type(store->catalog, &met->at[i])->has_finalizer) {
      return remove_with_finalizers(census, count);
    }
  }
  for (int i = 0; i < met->count; i++) {
    bool removed = false;
    if (is_garbage(&met->at[i])) TRY(object_remove_ref(store, met->at[i].ref, &removed));
    *count += removed;
  }
  return SQLITE_OK;
}
