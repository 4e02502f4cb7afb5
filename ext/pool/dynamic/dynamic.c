#include "pool/dynamic/dynamic.h"

#include "base/name.h"
#include "pool/store/access.h"
#include "pool/store/objects.h"

static const char *const dynamic_kind_names[] = {"undef", "boolean", "integer", "real", "text",
                                                 "blob",  "array",   "hash",    "ref",  NULL};

const char *dynamic_kind_name(DynamicKind kind) {
  return dynamic_kind_names[kind];
}

int dynamic_kind_index(const Value *name) {
  return name->type == SQLITE_TEXT ? name_index(dynamic_kind_names, name->bytes, name->size) : -1;
}

int dynamic_kind_named(Connection *connection, const Value *name, DynamicKind *kind) {
  int index = dynamic_kind_index(name);
  *kind = index < 0 ? KIND_UNDEF : index;
  if (index >= 0) return SQLITE_OK;
  ValueLabel label;
  return fail(connection,
              "unknown type %s; use undef, boolean, integer, real, text, blob, array, hash or ref",
              value_label(name, &label));
}

DynamicKind dynamic_kind_of_scalar(const Value *scalar) {
  switch (scalar->type) {
  case SQLITE_INTEGER: return KIND_INTEGER;
  case SQLITE_FLOAT: return KIND_REAL;
  case SQLITE_TEXT: return KIND_TEXT;
  case SQLITE_BLOB: return KIND_BLOB;
  default: return KIND_UNDEF;
  }
}

int dynamic_pool_named(Store *store, const Value *name, const Pool **pool) {
  TRY(catalog_pool(store->catalog, name, pool));
  if ((*pool)->dynamic) return SQLITE_OK;
  return fail(store->connection, "pool %s is not a dynamic_pool", (*pool)->name);
}

static int dynamic_from_row(Store *store, const RowView *row, Dynamic *dynamic, Value *shown) {
  Value type;
  TRY(row_view_value(row, DYNAMIC_TYPE, &type));
  int kind = dynamic_kind_index(&type);
  if (kind == KIND_ARRAY) dynamic->length = row_view_integer(row, DYNAMIC_VALUE);
  if (kind < 0 || dynamic->length < 0 || dynamic->length > DYNAMIC_MOST_ELEMENTS) {
    return fail_with(store->connection, SQLITE_CORRUPT_VTAB,
                     "the type or length of %s %lld is wrong", dynamic->object.type->name,
                     dynamic->object.ref);
  }
  dynamic->kind = kind;
  dynamic->target = row_view_integer(row, DYNAMIC_TARGET);
  if (!shown) return SQLITE_OK;
  TRY(row_view_value(row, kind == KIND_REF ? DYNAMIC_TARGET : DYNAMIC_VALUE, shown));
  return value_keep(shown);
}

int dynamic_peek(Store *store, Ref ref, Dynamic *dynamic, Value *shown) {
  *dynamic = (Dynamic){.object = {.ref = ref}};
  if (shown) *shown = (Value){0};
  if (!ref_is_dynamic(store, ref)) {
    TRY(object_find(store, ref, &dynamic->object));
    if (!dynamic->object.type) return SQLITE_OK;
    dynamic->kind = KIND_REF;
    dynamic->target = ref;
    if (shown) *shown = ref_value(ref);
    return SQLITE_OK;
  }
  RowView row;
  int rc = object_view_row(catalog_family(store->catalog, ref), ref, &dynamic->object, &row);
  if (rc == SQLITE_OK && dynamic->object.type) rc = dynamic_from_row(store, &row, dynamic, shown);
  return row_view_close(&row, rc);
}

int dynamic_read(Store *store, Ref ref, Dynamic *dynamic, Value *shown) {
  if (shown) *shown = (Value){0};
  if (ref_is_dynamic(store, ref)) {
    const Object whole = {ref, catalog_family(store->catalog, ref)};
    TRY(access_check(store, &whole, NULL, INTENT_READ));
  }
  return dynamic_peek(store, ref, dynamic, shown);
}

int dynamic_check_length(Connection *connection, i64 length) {
  if (length <= DYNAMIC_MOST_ELEMENTS) return SQLITE_OK;
  return fail(connection, "an array has at most %d elements; for sparse keys use a hash",
              DYNAMIC_MOST_ELEMENTS);
}

int dynamic_set_length(Store *store, const Object *array, i64 length) {
  TRY(dynamic_check_length(store->connection, length));
  const Field *field = array->type->fields[DYNAMIC_VALUE];
  return object_update_summary(store, array, field, value_integer(length));
}
