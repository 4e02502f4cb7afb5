#include "dynamic/way.h"

#include "store/items.h"

void way_namer_clear(WayNamer *namer) {
  cell_clear(&namer->elements);
  *namer = (WayNamer){0};
}

int way_name(WayNamer *namer, Ref holder, const Field *field, Ref target, Value *name) {
  *name = value_text(field && !field->owner->dynamic ? field->name : NULL);
  if (!field || !field->owner->dynamic || !field->list) return SQLITE_OK;
  const ItemList *items = &namer->elements.items;
  if (namer->holder != holder) {
    way_namer_clear(namer);
    TRY(items_load(field, holder, &namer->elements.items));
    namer->holder = holder;
  }
  for (int tried = 0; tried < items->count; tried++) {
    const Item *item = &items->at[namer->next];
    namer->next = (namer->next + 1) % items->count;
    if (item->ref != target) continue;
    *name = value_is_null(&item->key) ? value_integer(item->position) : value_borrow(&item->key);
    break;
  }
  return SQLITE_OK;
}

char *way_label(const Pool *type, Ref holder, const Field *field, Ref target) {
  if (!type->dynamic) return sqlite3_mprintf("%s.%s", type->name, field->name);
  WayNamer namer = {0};
  Value key;
  ValueLabel shown;
  bool has_key = way_name(&namer, holder, field, target, &key) == SQLITE_OK && !value_is_null(&key);
  char *label = has_key ? sqlite3_mprintf("%s[%s]", type->name, value_label(&key, &shown))
                        : sqlite3_mprintf("%s %lld", type->name, holder);
  way_namer_clear(&namer);
  return label;
}
