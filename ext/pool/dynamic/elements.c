#include "pool/dynamic/elements.h"

#include "pool/store/access.h"
#include "pool/store/items.h"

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

int elements_visit(Store *store, Ref ref, ElementVisitor *visitor, void *context) {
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
