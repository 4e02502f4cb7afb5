#include "pool/instance/containers.h"

DynamicKind container_kind(const Record *value) {
  if (!value->type->dynamic) return KIND_UNDEF;
  int kind = dynamic_kind_index(&value->cells[DYNAMIC_TYPE].value);
  return kind < 0 ? KIND_UNDEF : kind;
}

static bool has_holes(const Record *value) {
  const Value *length = &value->cells[DYNAMIC_VALUE].value;
  return container_kind(value) == KIND_ARRAY &&
         (length->type != SQLITE_INTEGER ||
          length->integer != value->cells[DYNAMIC_ELEMENTS].items.count);
}

bool container_is_overridden(const Record *value, const Record *origin,
                             const OverrideList *overrides) {
  bool has_edit = false;
  for (int i = 0; i < overrides->count; i++) {
    if (overrides->at[i].kind == OVERRIDE_FIELD) return true;
    has_edit |= overrides->at[i].kind < OVERRIDE_LOCAL;
  }
  if (!has_edit || !origin->type) return false;
  return container_kind(value) != container_kind(origin) || has_holes(value) || has_holes(origin);
}

void container_renumber(const Field *field, ItemList *items) {
  for (int i = 0; i < items->count; i++)
    items->at[i].position = field->keyed ? i : position_of_index(i);
}

void container_drop_nulls(ItemList *items) {
  int count = 0;
  for (int i = 0; i < items->count; i++) {
    if (items->at[i].ref) items->at[count++] = items->at[i];
  }
  items->count = count;
}

bool container_has_items(const Record *value, const Field *field, const ItemList *items) {
  const Cell *cell = &value->cells[field->index];
  if (!cells_identical(cell, &(Cell){cell->value, *items})) return false;
  if (!field->keyed || items->count == 0 || items->at[0].key.type == SQLITE_TEXT) return true;
  for (int i = 0; i < items->count; i++) {
    if (items->at[i].position != cell->items.at[i].position) return false;
  }
  return true;
}
