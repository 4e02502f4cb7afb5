#include "pool/store/read.h"

#include "pool/store/access.h"
#include "pool/store/internal/rows.h"

int object_read_cell(Store *store, const Object *object, const Field *field, Cell *cell) {
  TRY(access_check_field(store, object, field, INTENT_READ));
  return object_peek_cell(object->ref, field, cell);
}

int object_read(Store *store, const Object *object, const Field *field, Value *value) {
  Cell cell = {0};
  *value = (Value){0};
  int rc = object_read_cell(store, object, field, &cell);
  if (!field->list) {
    *value = cell.value;
    return rc;
  }
  if (rc == SQLITE_OK) rc = cell_get(&cell, field, value);
  cell_clear(&cell);
  return rc;
}

/*
** Fails unless some type of ROOT's family has the field NAME. So a misspelt name is an error even
** for a dead ref, whose own type is unknown.
*/
static int check_family_has_field(const Catalog *catalog, const Pool *root, const Value *name) {
  const Field *field = NULL;
  for (int i = root->index + 1; i < catalog->count && !field; i++) {
    if (catalog->at[i]->root == root) TRY(pool_find_field(catalog->at[i], name, &field));
  }
  return field ? SQLITE_OK : pool_field(root, name, &field);
}

int object_read_named(Store *store, Ref ref, const Value *name, Value *value) {
  const Pool *root = catalog_family(store->catalog, ref);
  const Field *field;
  *value = (Value){0};
  if (!root) return SQLITE_OK;
  /* Every object of the family has the root's fields, so these can be read without its type. */
  TRY(pool_find_field(root, name, &field));
  if (field && !field->list && !store->may_have_accesses) return rows_read(field, ref, value);

  Object object;
  TRY(object_find(store, ref, &object));
  if (!object.type) return check_family_has_field(store->catalog, root, name);
  TRY(pool_field(object.type, name, &field));
  return object_read(store, &object, field, value);
}

int object_load(Store *store, const Object *object, Record *record) {
  TRY(record_init(record, object->type));
  TRY(access_check(store, object, NULL, INTENT_READ));
  return object_peek(object->ref, record);
}
