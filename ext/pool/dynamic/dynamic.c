#include "pool/dynamic/dynamic.h"

#include "base/name.h"
#include "pool/store/access.h"
#include "pool/store/objects.h"
#include "pool/store/rows.h"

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

static int dynamic_from_row(Store *store, sqlite3_stmt *row, Dynamic *dynamic, Value *shown) {
  Value type;
  TRY(value_view_column(row, DYNAMIC_TYPE, &type));
  int kind = dynamic_kind_index(&type);
  if (kind == KIND_ARRAY) dynamic->length = sqlite3_column_int64(row, DYNAMIC_VALUE);
  if (kind < 0 || dynamic->length < 0 || dynamic->length > DYNAMIC_MOST_ELEMENTS) {
    return fail_with(store->connection, SQLITE_CORRUPT_VTAB,
                     "the type or length of %s %lld is wrong", dynamic->object.type->name,
                     dynamic->object.ref);
  }
  dynamic->kind = kind;
  dynamic->target = sqlite3_column_int64(row, DYNAMIC_TARGET);
  dynamic->object.held = sqlite3_column_int(row, DYNAMIC_TARGET + 1) != 0;
  if (!shown) return SQLITE_OK;
  TRY(value_view_column(row, kind == KIND_REF ? DYNAMIC_TARGET : DYNAMIC_VALUE, shown));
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
  const Pool *pool = catalog_family(store->catalog, ref);
  sqlite3_stmt *stmt;
  TRY(statement_open(pool->statements,
                     SQL("SELECT type, value, target, r.\"$held\" FROM %s AS r WHERE ref = ?1",
                         pool->shadow[SHADOW_ROWS]),
                     &stmt));
  int rc = sqlite3_bind_int64(stmt, 1, ref);
  if (statement_next(store->connection, stmt, &rc)) {
    dynamic->object.type = pool;
    rc = dynamic_from_row(store, stmt, dynamic, shown);
  }
  return statement_close(stmt, rc);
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
  Cell cells[DYNAMIC_ELEMENTS + 1] = {[DYNAMIC_VALUE] = {value_integer(length)}};
  return rows_update(array->type, array->ref, &(Record){.type = array->type, .cells = cells});
}
