#include "pool/dynamic/edge_label.h"

#include "pool/store/items.h"

Value edge_name(const Edge *edge) {
  if (!edge->field->hidden) return value_text(edge->field->name);
  if (!edge->field->keyed) return value_null();
  return edge->key.type == SQLITE_TEXT ? value_borrow(&edge->key) : value_integer(edge->position);
}

void edge_labeler_clear(EdgeLabeler *labeler) {
  item_list_clear(&labeler->elements);
  *labeler = (EdgeLabeler){0};
}

int edge_label_find(EdgeLabeler *labeler, Ref holder, const Field *field, Ref target, Value *name) {
  *name = value_text(field && !field->hidden ? field->name : NULL);
  if (!field || !field->keyed) return SQLITE_OK;
  const ItemList *items = &labeler->elements;
  if (labeler->holder != holder) {
    edge_labeler_clear(labeler);
    TRY(items_load(field, holder, &labeler->elements));
    labeler->holder = holder;
  }
  for (int tried = 0; tried < items->count; tried++) {
    const Item *item = &items->at[labeler->next];
    labeler->next = (labeler->next + 1) % items->count;
    if (item->ref != target) continue;
    *name = value_is_null(&item->key) ? value_integer(item->position) : value_borrow(&item->key);
    break;
  }
  return SQLITE_OK;
}

char *edge_label_for_message(const Pool *type, Ref holder, const Field *field, Ref target) {
  if (!field->hidden) return sqlite3_mprintf("%s.%s", type->name, field->name);
  EdgeLabeler labeler = {0};
  Value key;
  ValueLabel shown;
  bool has_key =
      edge_label_find(&labeler, holder, field, target, &key) == SQLITE_OK && !value_is_null(&key);
  char *label = has_key ? sqlite3_mprintf("%s[%s]", type->name, value_label(&key, &shown))
                        : sqlite3_mprintf("%s %lld", type->name, holder);
  edge_labeler_clear(&labeler);
  return label;
}
