#include "dynamic/keyed.h"

#include "dynamic/render.h"
#include "store/holders.h"
#include "store/items.h"
#include "store/lists.h"
#include "store/objects.h"

static int assign_to_root(Store *store, Ref ref, const Content *content) {
  Dynamic target;
  TRY(dynamic_peek(store, ref, &target, NULL));
  if (!target.object.type) return object_refuse_missing(store, ref);
  if (target.object.type->dynamic) return content_assign(store, &target, content);
  return fail(store->connection,
              "%s %lld is not a dynamic value; give a field as the key, or use copy_into",
              target.object.type->name, ref);
}

/* A consumed element is the caller's now, and a typed one cannot morph: both give way to a new. */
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

/* Not in place: an element of a copy may be shared with the original. */
static int set_member(void *context, const JsonMember *member) {
  const MemberSetter *setter = context;
  Store *store = setter->store;
  Value key = value_borrow(&member->key);
  i64 index;
  if (setter->container.kind == KIND_ARRAY && value_whole_number(&key, &index)) {
    key = value_integer(index);
  }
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

/* What pool_insert and pool_take work on: a typed object's list FIELD, or else a dynamic ARRAY. */
typedef struct Sequence {
  Object holder;
  const Field *field;
  Dynamic array;
} Sequence;

static int sequence_at(Store *store, const Place *place, bool creates, Sequence *sequence) {
  if (place->kind == PLACE_NOWHERE) return SQLITE_OK;
  const Field *field = place->field;
  bool holds_value = field_is_single_ref(field) && field->target && field->target->dynamic;
  if (place->kind == PLACE_FIELD && !holds_value) {
    *sequence = (Sequence){place->holder, field};
    return SQLITE_OK;
  }
  TRY(place_check(store, place, INTENT_MODIFY));
  TRY(dynamic_peek(store, place->ref, &sequence->array, NULL));
  if (sequence->array.object.type || !creates) return SQLITE_OK;
  Ref made;
  TRY(path_fill(store, place, &(Content){KIND_ARRAY}, &made));
  return dynamic_peek(store, made, &sequence->array, NULL);
}

/* The array may turn out to be undef. */
static int find_sequence(Store *store, const Path *path, bool creates, Sequence *sequence) {
  Place place = {0};
  const Dynamic *array = &sequence->array;
  *sequence = (Sequence){0};
  int rc = path->count ? path_resolve(store, path, creates ? PATH_CREATE : 0, &place)
                       : dynamic_peek(store, path->root, &sequence->array, NULL);
  if (rc == SQLITE_OK) rc = sequence_at(store, &place, creates, sequence);
  place_clear(&place);
  if (rc != SQLITE_OK || array->kind == KIND_ARRAY || array->kind == KIND_UNDEF) return rc;
  return fail(store->connection, "%s %lld is not an array: its type is %s",
              array->object.type->name, array->object.ref, dynamic_kind_name(array->kind));
}

int keyed_insert(Store *store, const Path *path, Ref ref, const i64 *index) {
  Sequence sequence;
  Object item;
  TRY(find_sequence(store, path, true, &sequence));
  if (sequence.field) return list_insert(store, &sequence.holder, sequence.field, ref, index);
  if (ref) TRY(object_require(store, ref, &item));
  Value key = value_integer(index ? *index : sequence.array.length);
  Place place;
  int rc = path_resolve(store, &(Path){sequence.array.object.ref, &key, 1}, PATH_CREATE, &place);
  if (rc == SQLITE_OK) rc = place_open_gap(store, &place);
  if (rc == SQLITE_OK) rc = place_bind(store, &place, ref);
  place_clear(&place);
  return rc;
}

int keyed_take(Store *store, const Path *path, Ref ref, bool *found) {
  Sequence sequence;
  *found = false;
  TRY(find_sequence(store, path, false, &sequence));
  if (sequence.field) return list_take(store, &sequence.holder, sequence.field, ref, found);
  if (sequence.array.kind == KIND_UNDEF) return SQLITE_OK;
  const Object *array = &sequence.array.object;
  Item item;
  TRY(access_check(store, array, NULL, INTENT_MODIFY));
  TRY(items_find(dynamic_elements(array->type), array->ref, ref, &item, found));
  if (!*found) return SQLITE_OK;
  Value key = value_integer(item.position);
  TRY(keyed_delete(store, &(Path){array->ref, &key, 1}, found));
  return holders_spare(store, ref);
}

typedef struct ElementLister {
  Store *store;
  ElementVisitor *visitor;
  void *context;
} ElementLister;

/* Only a scalar is read here, so an access to a part of a container is not in the way. */
static int list_element(const ElementLister *lister, const Value *key, Ref ref) {
  Dynamic element;
  Value shown;
  int rc = dynamic_peek(lister->store, ref, &element, &shown);
  if (rc == SQLITE_OK && element.object.type && element.object.type->dynamic) {
    Value no_key = value_null(); /* overlaps only what is open on the whole */
    rc = access_check(lister->store, &element.object, &no_key, INTENT_READ);
  }
  if (rc == SQLITE_OK) rc = lister->visitor(lister->context, key, &element, &shown);
  value_clear(&shown);
  return rc;
}

static int list_elements(const ElementLister *lister, const Dynamic *container,
                         const ItemList *items) {
  if (container->length - items->count > DYNAMIC_MOST_LISTED_HOLES) {
    return fail(lister->store->connection,
                "%s %lld has more than %d holes to list; for sparse keys use a hash",
                container->object.type->name, container->object.ref, DYNAMIC_MOST_LISTED_HOLES);
  }
  int next = 0;
  for (i64 index = 0; index < container->length; index++) {
    bool is_hole = next == items->count || items->at[next].position != index;
    Value key = value_integer(index);
    TRY(list_element(lister, &key, is_hole ? 0 : items->at[next++].ref));
  }
  for (; container->kind == KIND_HASH && next < items->count; next++)
    TRY(list_element(lister, &items->at[next].key, items->at[next].ref));
  return SQLITE_OK;
}

int keyed_each(Store *store, Ref ref, ElementVisitor *visitor, void *context) {
  Dynamic container;
  TRY(dynamic_read(store, ref, &container, NULL));
  if (container.kind == KIND_UNDEF) return SQLITE_OK;
  const Pool *pool = container.object.type;
  if (!kind_is_container(container.kind)) {
    return fail(store->connection, "%s %lld is neither an array nor a hash: %s%s", pool->name, ref,
                pool->dynamic ? "its type is " : "its pool is typed",
                pool->dynamic ? dynamic_kind_name(container.kind) : "");
  }
  Cell elements = {0};
  int rc = items_load(dynamic_elements(pool), ref, &elements.items);
  if (rc == SQLITE_OK) {
    rc = list_elements(&(ElementLister){store, visitor, context}, &container, &elements.items);
  }
  cell_clear(&elements);
  return rc;
}
