#include "pool/dynamic/path.h"

#include "pool/store/read.h"

bool path_can_fill(const Place *place) {
  const Field *field = place->field;
  return place_holds_one_ref(place) &&
         (!field->target_name || (field->target && field->target->dynamic));
}

/*
** The pool for a new value in PLACE: its container's, else the field's, else the only dynamic one.
*/
static int pool_for_place(Store *store, const Place *place, const Pool **pool) {
  const Field *field = place->field;
  *pool = field->owner->dynamic ? field->owner : field->target;
  if (field->kind == FIELD_WEAK) {
    return fail(store->connection, "%s is WEAK, so nothing would hold a value made for it",
                field->label);
  }
  if (*pool) return SQLITE_OK;
  int count = 0;
  for (int i = 0; i < store->catalog->count; i++) {
    if (store->catalog->at[i]->dynamic && count++ == 0) *pool = store->catalog->at[i];
  }
  if (count == 1) return SQLITE_OK;
  return fail(store->connection,
              "%s names no pool for a new value, and the database has %d dynamic pools; make the "
              "value with pool_add, and bind it",
              field->label, count);
}

int path_fill(Store *store, const Place *place, const Content *content, Ref *made) {
  const Pool *pool;
  TRY(pool_for_place(store, place, &pool));
  TRY(content_add(store, pool, content, made));
  return place_bind(store, place, *made);
}

/* SCOPE lacks PLACE's key. This moves PLACE to the nearest outer scope that has it, if any. */
static int search_outer_scopes(Store *store, Dynamic scope, Place *place) {
  /*
  ** copy_into can make a cycle of scopes. Brent's method finds it: the scope after 1, 2, 4...
  ** steps is remembered, and the search ends on meeting the remembered one again.
  */
  Ref remembered = scope.object.ref;
  for (i64 steps = 1; scope.target && scope.target != remembered; steps++) {
    TRY(dynamic_peek(store, scope.target, &scope, NULL));
    if (scope.kind != KIND_HASH) break;
    Place outer;
    int rc = place_of_element(store, &scope, &place->spelling, false, &outer);
    if (rc == SQLITE_OK) rc = place_check(store, outer.stored ? place : &outer, INTENT_READ);
    if (rc == SQLITE_OK && outer.stored) {
      place_clear(place);
      *place = outer;
      break;
    }
    place_clear(&outer);
    TRY(rc);
    if ((steps & (steps - 1)) == 0) remembered = scope.object.ref;
  }
  return SQLITE_OK;
}

typedef struct PathWalker {
  Store *store;
  const Value *key; /* the next to follow */
  const Value *end; /* one past the last */
  int mode;
  Place *place; /* where the keys so far lead */
} PathWalker;

/* Follows the next key as a field of the typed object that REF is, or points at. */
static int step_into_object(PathWalker *walker, const Dynamic *ref) {
  Store *store = walker->store;
  bool creates = walker->mode & PATH_CREATE;
  Object object = ref->object;
  if (ref_is_dynamic(store, object.ref)) {
    TRY(access_check(store, &object, NULL, INTENT_READ));
    if (creates && !ref->target) {
      ValueLabel label;
      return fail(store->connection, "%s %lld is a ref to nothing, so it has no field %s",
                  object.type->name, object.ref, value_label(walker->key, &label));
    }
    TRY((creates ? object_require : object_find)(store, ref->target, &object));
    if (!object.type) return SQLITE_OK;
    if (object.type->dynamic) {
      return fail_with(store->connection, SQLITE_CORRUPT_VTAB,
                       "the ref value %lld points at a dynamic value", ref->object.ref);
    }
  }
  const Field *field;
  TRY(pool_field(object.type, walker->key++, &field));
  *walker->place = place_of_field(&object, field);
  if (!field->list || walker->key == walker->end) return place_read_ref(walker->place);
  return place_narrow_to_item(store, walker->place, walker->key++, creates);
}

/* Follows the next key into VALUE. Without PATH_CREATE, an undef leads to PLACE_NOWHERE. */
static int step_into(PathWalker *walker, Dynamic *value) {
  Store *store = walker->store;
  bool creates = walker->mode & PATH_CREATE;
  place_clear(walker->place);
  if (value->kind == KIND_REF) return step_into_object(walker, value);
  const Value *key = walker->key++;
  if (value->kind == KIND_UNDEF) {
    Content empty = {0};
    TRY(place_container_for(store->connection, key, &empty.kind));
    if (!value->object.type) return SQLITE_OK;
    if (!creates) return access_check(store, &value->object, NULL, INTENT_READ);
    TRY(content_assign(store, value, &empty));
    value->kind = empty.kind;
  }
  TRY(place_of_element(store, value, key, creates, walker->place));
  if (value->kind != KIND_HASH || walker->place->stored) return SQLITE_OK;
  if (walker->key == walker->end && (walker->mode & PATH_LOCAL)) return SQLITE_OK;
  return search_outer_scopes(store, *value, walker->place);
}

/* Reads the value at the walker's place, for the next key to go into. */
static int read_inner_value(PathWalker *walker, Dynamic *value) {
  Store *store = walker->store;
  const Place *place = walker->place;
  ValueLabel label;
  if (!place_holds_one_ref(place)) {
    return fail(store->connection, "key %s does not fit %s, which is a plain value",
                value_label(walker->key, &label), place->field->label);
  }
  TRY(place_check(store, place, INTENT_READ));
  TRY(dynamic_peek(store, place->ref, value, NULL));
  if (value->object.type || !(walker->mode & PATH_CREATE)) return SQLITE_OK;
  if (!path_can_fill(place)) {
    return fail(store->connection, "%s of %lld finds no object to take key %s; bind one first",
                place->field->label, place->holder.ref, value_label(walker->key, &label));
  }
  Ref made;
  TRY(path_fill(store, place, &(Content){KIND_UNDEF}, &made));
  return dynamic_peek(store, made, value, NULL);
}

int path_resolve(Store *store, const Path *path, int mode, Place *place) {
  assert(path->count > 0);
  PathWalker walker = {store, path->keys, path->keys + path->count, mode, place};
  Dynamic value;
  *place = (Place){0};
  TRY(dynamic_peek(store, path->root, &value, NULL));
  if (!value.object.type && (mode & PATH_CREATE)) return object_refuse_missing(store, path->root);
  for (;;) {
    TRY(step_into(&walker, &value));
    if (walker.key == walker.end || place->kind == PLACE_NOWHERE) return SQLITE_OK;
    TRY(read_inner_value(&walker, &value));
  }
}
