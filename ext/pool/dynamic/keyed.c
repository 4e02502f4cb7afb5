#include "pool/dynamic/keyed.h"

#include "pool/dynamic/render.h"
#include "pool/store/read.h"

static int assign_to_root(Store *store, Ref ref, const Content *content) {
  Dynamic target;
  TRY(dynamic_peek(store, ref, &target, NULL));
  if (!target.object.type) return object_refuse_missing(store, ref);
  if (target.object.type->dynamic) return content_assign(store, &target, content);
  return fail(store->connection,
              "%s %lld is not a dynamic value; give a field as the key, or use copy_into",
              target.object.type->name, ref);
}

/*
** Overwrites the dynamic value in PLACE. A new value is made instead if PLACE is empty, if it has
** a typed object, or if it was consumed, since its old value then belongs to whoever consumed it.
*/
static int assign_to_place(Store *store, const Place *place, const Content *content,
                           Ref *assigned) {
  Dynamic element;
  bool consumed;
  TRY(place_check(store, place, INTENT_WRITE));
  TRY(place_is_consumed(store, place, &consumed));
  TRY(dynamic_peek(store, consumed ? 0 : place->ref, &element, NULL));
  if (!element.object.type || !element.object.type->dynamic) {
    return path_fill(store, place, content, assigned);
  }
  *assigned = place->ref;
  return content_assign(store, &element, content);
}

/* A place that takes no dynamic value is written as pool_set would. */
static int assign_to_typed(Store *store, const Place *place, const Value *value) {
  if (place->kind == PLACE_FIELD) return place_set_field(store, place, value);
  Ref ref;
  TRY(ref_from_value(store->connection, value, &ref));
  return place_bind(store, place, ref);
}

/* CONTENT came from VALUE or, if that is NULL, from the object SOURCE. */
static int assign_content(Store *store, const Path *path, const Content *content,
                          const Value *value, Ref source, Ref *assigned) {
  assert(store->write_depth > 0);
  *assigned = path->root;
  if (path->count == 0) return assign_to_root(store, path->root, content);
  Place place;
  Value rendered = {0};
  int rc = path_resolve(store, path, PATH_CREATE, &place);
  if (rc == SQLITE_OK && path_can_fill(&place)) {
    rc = assign_to_place(store, &place, content, assigned);
  } else if (rc == SQLITE_OK) {
    *assigned = place.holder.ref;
    if (!value) rc = render_dynamic(store, source, &rendered);
    if (rc == SQLITE_OK) rc = assign_to_typed(store, &place, value ? value : &rendered);
  }
  value_clear(&rendered);
  place_clear(&place);
  return rc;
}

int keyed_assign(Store *store, const Path *path, const Value *value, Ref *assigned) {
  Content content;
  int rc = content_from_value(store->connection, value, &content);
  if (rc == SQLITE_OK) rc = assign_content(store, path, &content, value, 0, assigned);
  content_clear(&content);
  return rc;
}

/* The source is read first, so that it does not include what the path then creates in it. */
int keyed_assign_from(Store *store, const Path *path, const Object *source, Ref *assigned) {
  Content content;
  int rc = content_from_object(store, source, &content);
  if (rc == SQLITE_OK) rc = assign_content(store, path, &content, NULL, source->ref, assigned);
  content_clear(&content);
  return rc;
}

static int require_one_ref(Store *store, const Place *place) {
  if (place_holds_one_ref(place)) return SQLITE_OK;
  return fail(store->connection,
              place->field->list ? "%s is a list; give an index as the next key"
                                 : "%s is a plain value, not an object; use pool_get or pool_set",
              place->field->label);
}

int keyed_bind(Store *store, const Path *path, Ref ref) {
  assert(store->write_depth > 0);
  Place place;
  Object bound;
  if (ref) TRY(object_require(store, ref, &bound));
  int rc = path_resolve(store, path, PATH_CREATE | PATH_LOCAL, &place);
  if (rc == SQLITE_OK) rc = require_one_ref(store, &place);
  if (rc == SQLITE_OK) rc = place_bind(store, &place, ref);
  place_clear(&place);
  return rc;
}

int keyed_delete(Store *store, const Path *path, bool *deleted) {
  assert(store->write_depth > 0);
  Place place;
  int rc = path_resolve(store, path, PATH_LOCAL, &place);
  if (rc == SQLITE_OK) rc = place_delete(store, &place, deleted);
  place_clear(&place);
  return rc;
}

static int resolve_to_read(Store *store, const Path *path, Place *place) {
  TRY(path_resolve(store, path, 0, place));
  return place->kind == PLACE_NOWHERE ? SQLITE_OK : place_check(store, place, INTENT_READ);
}

int keyed_lookup(Store *store, const Path *path, Ref *ref) {
  Place place;
  Object found = {0};
  int rc = resolve_to_read(store, path, &place);
  if (rc == SQLITE_OK) rc = require_one_ref(store, &place);
  if (rc == SQLITE_OK) rc = object_find(store, place.ref, &found);
  *ref = found.type ? found.ref : 0;
  place_clear(&place);
  return rc;
}

int keyed_get(Store *store, const Path *path, Value *value) {
  if (path->count == 0) return render_dynamic(store, path->root, value);
  Place place;
  int rc = resolve_to_read(store, path, &place);
  Object root = place.holder;
  if (rc == SQLITE_OK && place.kind == PLACE_FIELD) {
    rc = object_read(store, &place.holder, place.field, value);
  } else if (rc == SQLITE_OK) {
    rc = render_dynamic(store, place.ref, value);
  }
  place_clear(&place);
  if (rc != SQLITE_OK || value->type != VALUE_ABSENT) return rc;
  if (!root.type) TRY(object_find(store, path->root, &root));
  if (root.type) *value = value_null();
  return SQLITE_OK;
}

typedef struct MemberSetter {
  Store *store;
  Dynamic container;
} MemberSetter;

/* JSON spells an array's index as text. */
static Value key_of_member(const MemberSetter *setter, const JsonMember *member) {
  i64 index;
  bool is_index = setter->container.kind == KIND_ARRAY && value_whole_number(&member->key, &index);
  return is_index ? value_integer(index) : value_borrow(&member->key);
}

static int assign_member(void *context, const JsonMember *member) {
  const MemberSetter *setter = context;
  Value key = key_of_member(setter, member);
  Content content;
  Ref assigned;
  content_from_member(member, &content);
  return assign_content(setter->store, &(Path){setter->container.object.ref, &key, 1}, &content,
                        &member->value, 0, &assigned);
}

int keyed_assign_members(Store *store, Ref container, const Value *members, const char *what) {
  MemberSetter setter = {store};
  TRY(dynamic_peek(store, container, &setter.container, NULL));
  return json_visit(store->connection, members, JSON_OBJECT, what, assign_member, &setter);
}

/* Binds the key to a new value. The old one is not overwritten: the original may share it. */
static int set_member(void *context, const JsonMember *member) {
  const MemberSetter *setter = context;
  Store *store = setter->store;
  Value key = key_of_member(setter, member);
  Content content;
  Place place;
  Ref made;
  content_from_member(member, &content);
  int rc = path_resolve(store, &(Path){setter->container.object.ref, &key, 1},
                        PATH_CREATE | PATH_LOCAL, &place);
  if (rc == SQLITE_OK) rc = path_fill(store, &place, &content, &made);
  place_clear(&place);
  return rc;
}

int keyed_set_members(Store *store, Ref container, const Value *members) {
  MemberSetter setter = {store};
  TRY(dynamic_peek(store, container, &setter.container, NULL));
  if (setter.container.kind == KIND_REF) {
    return fail(store->connection, "\"set\" is for an array or a hash, and the root is a ref");
  }
  return json_visit(store->connection, members, JSON_OBJECT, "\"set\"", set_member, &setter);
}
