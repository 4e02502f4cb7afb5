#include "pool/dynamic/invariants.h"

#include "base/text.h"
#include "pool/dynamic/dynamic.h"

/* RECORD's kind, or -1 unless its `type` is spelled exactly as dynamic_kind_name spells it. */
static int stored_kind(const Record *record) {
  const Value *type = &record->cells[DYNAMIC_TYPE].value;
  int kind = dynamic_kind_index(type);
  Value name = value_text(kind < 0 ? NULL : dynamic_kind_name(kind));
  return value_identical(type, &name) ? kind : -1;
}

static bool value_fits_kind(DynamicKind kind, const Value *value) {
  if (kind == KIND_HASH || kind == KIND_REF) return value_is_null(value);
  if (kind != KIND_BOOLEAN && kind != KIND_ARRAY) return dynamic_kind_of_scalar(value) == kind;
  return value->type == SQLITE_INTEGER && value->integer >= 0 &&
         value->integer <= (kind == KIND_ARRAY ? DYNAMIC_MOST_ELEMENTS : 1);
}

static const char *elements_fault(DynamicKind kind, i64 length, const ItemList *items) {
  for (int i = 0; i < items->count; i++) {
    const Item *item = &items->at[i];
    bool has_key = item->key.type == SQLITE_TEXT;
    if (kind == KIND_HASH) {
      if (!has_key) return "is a hash, and has an element with no key";
      if (!text_is_utf8(item->key.bytes, item->key.size)) return "has a key that is not UTF-8";
    } else if (kind != KIND_ARRAY) {
      return "has elements, and is no container";
    } else if (has_key) {
      return "is an array, and has an element with a key";
    } else if (item->position < 0 || item->position >= length) {
      return "has an element outside its length";
    } else if (i > 0 && item->position <= item[-1].position) {
      return "has elements out of order";
    }
  }
  return NULL;
}

const char *invariants_of_value(const Record *record) {
  if (!record->type->dynamic) return NULL;
  const Value *value = &record->cells[DYNAMIC_VALUE].value;
  int kind = stored_kind(record);
  if (kind < 0) return "has no known type";
  if (!value_fits_kind(kind, value)) return "has a value that does not fit its type";
  if (cell_ref(&record->cells[DYNAMIC_TARGET]) && kind != KIND_REF && kind != KIND_HASH) {
    return "has a target, and is neither a ref nor a scope";
  }
  return elements_fault(kind, kind == KIND_ARRAY ? value->integer : 0,
                        &record->cells[DYNAMIC_ELEMENTS].items);
}

const char *invariants_of_target(const Catalog *catalog, const Record *record) {
  if (!record->type->dynamic) return NULL;
  const Pool *family = catalog_family(catalog, cell_ref(&record->cells[DYNAMIC_TARGET]));
  if (!family || family->dynamic == (stored_kind(record) == KIND_HASH)) return NULL;
  return family->dynamic ? "is a ref to a dynamic value" : "has a typed object for its outer scope";
}

const char *invariants_of_stored(const Catalog *catalog, const Record *record) {
  const char *fault = invariants_of_value(record);
  return fault ? fault : invariants_of_target(catalog, record);
}
