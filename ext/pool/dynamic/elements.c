#include "pool/dynamic/elements.h"

#include "pool/dynamic/path.h"
#include "pool/store/access.h"
#include "pool/store/find.h"
#include "pool/store/items.h"

typedef struct ElementLister {
  Store *store;
  const Dynamic *container;
  ElementVisitor *visitor;
  void *context;
  i64 next_index; /* in an array, the first that has not been listed */
  i64 holes;      /* listed so far */
} ElementLister;

/* This reads none of the element's own elements, so an access to one of those is no conflict. */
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

static int list_holes_before(ElementLister *lister, i64 end) {
  const Object *array = &lister->container->object;
  if (end > lister->next_index) lister->holes += end - lister->next_index;
  if (lister->holes > DYNAMIC_MOST_LISTED_HOLES) {
    return fail(lister->store->connection,
                "%s %lld has more than %d holes to list; for sparse keys use a hash",
                array->type->name, array->ref, DYNAMIC_MOST_LISTED_HOLES);
  }
  while (lister->next_index < end) {
    Value key = value_integer(lister->next_index++);
    TRY(list_element(lister, &key, 0));
  }
  return SQLITE_OK;
}

static int list_item(void *context, const Item *item) {
  ElementLister *lister = context;
  if (lister->container->kind == KIND_HASH) return list_element(lister, &item->key, item->ref);
  /* Only a damaged file has an item outside its array. */
  if (item->position < 0 || item->position >= lister->container->length) return SQLITE_OK;
  TRY(list_holes_before(lister, item->position));
  Value key = value_integer(lister->next_index++);
  return list_element(lister, &key, item->ref);
}

int elements_visit(Store *store, Ref ref, ElementVisitor *visitor, void *context) {
  Dynamic container;
  TRY(dynamic_read(store, ref, &container, NULL));
  if (container.kind == KIND_UNDEF) return SQLITE_OK;
  const Pool *pool = container.object.type;
  if (!kind_is_container(container.kind)) {
    return fail(store->connection, "%s %lld is neither an array nor a hash: %s%s", pool->name, ref,
                pool->dynamic ? "its type is " : "its pool is typed, so name one of its lists too",
                pool->dynamic ? dynamic_kind_name(container.kind) : "");
  }
  ElementLister lister = {store, &container, visitor, context};
  TRY(items_visit(dynamic_elements(pool), ref, list_item, &lister));
  return list_holes_before(&lister, container.length);
}

static int list_typed_item(void *context, const Item *item) {
  ElementLister *lister = context;
  Value key = value_integer(lister->next_index++);
  return list_element(lister, &key, item->ref);
}

static int list_place(const Place *place, ElementLister *lister) {
  Store *store = lister->store;
  if (place->kind == PLACE_NOWHERE) return SQLITE_OK;
  if (place->field->kind == FIELD_VALUE) {
    return fail(store->connection, "%s is a plain value, not a list", place->field->label);
  }
  TRY(place_check(store, place, INTENT_READ));
  return place_holds_one_ref(place)
             ? elements_visit(store, place->ref, lister->visitor, lister->context)
             : items_visit(place->field, place->holder.ref, list_typed_item, lister);
}

int elements_visit_named(Store *store, Ref holder, const Value *name, ElementVisitor *visitor,
                         void *context) {
  Place place;
  Object found;
  TRY(object_find(store, holder, &found));
  if (!found.type) return SQLITE_OK;
  int rc = path_resolve(store, &(Path){holder, name, 1}, 0, &place);
  if (rc == SQLITE_OK) rc = list_place(&place, &(ElementLister){store, NULL, visitor, context});
  place_clear(&place);
  return rc;
}
