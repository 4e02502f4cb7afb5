#include "pool/history/entry.h"

void entry_clear(Entry *entry) {
  switch (entry->kind) {
  case ENTRY_FIELDS: record_clear(&entry->fields); break;
  case ENTRY_ITEMS: item_list_clear(&entry->items.list); break;
  case ENTRY_SIDE_ROWS: side_content_clear(&entry->side); break;
  case ENTRY_HOLDERS:
  case ENTRY_SHIFT: break;
  default: image_clear(&entry->image);
  }
}

static void pack_item_list(Packer *packer, const Field *field, const ItemList *items) {
  pack_integer(packer, items->count);
  for (int i = 0; i < items->count; i++) {
    pack_integer(packer, items->at[i].position);
    pack_integer(packer, items->at[i].ref);
    if (field->keyed) pack_value(packer, &items->at[i].key);
  }
}

static int unpack_item_list(Unpacking *from, const Field *field, ItemRange *range) {
  i64 count = unpack_integer(from, 0, INT32_MAX);
  for (i64 i = 0; i < count && !from->is_damaged; i++) {
    Item item = {.position = unpack_integer(from, range->first, range->last)};
    item.ref = unpack_integer(from, INT64_MIN, INT64_MAX);
    if (field->keyed) item.key = unpack_value(from);
    TRY(item_list_add(&range->list, item));
  }
  return SQLITE_OK;
}

static void pack_image(Packer *packer, const Image *image) {
  const Pool *type = image->record.type;
  if (!type) return;
  pack_integer(packer, pool_type_code(type));
  pack_integer(packer, image->holders.count);
  pack_integer(packer, image->holders.retains);
  pack_value(packer, &image->name);
  for (int i = 0; i < type->field_count; i++) {
    if (type->fields[i]->list) {
      pack_item_list(packer, type->fields[i], &image->record.cells[i].items);
    } else {
      pack_value(packer, &image->record.cells[i].value);
    }
  }
}

/* The pool of ROOT's family that comes next, packed as its pool_type_code. */
static int unpack_pool(Unpacking *from, const Catalog *catalog, const Pool *root,
                       const Pool **pool) {
  return catalog_type(catalog, root, unpack_integer(from, 0, INT64_MAX), pool);
}

static int unpack_image(Unpacking *from, const Pool *type, Image *image) {
  enum { COUNT_BITS = 48 };
  image->holders.count = unpack_integer(from, 0, (i64)1 << COUNT_BITS);
  image->holders.retains = unpack_integer(from, 0, image->holders.count);
  image->name = unpack_value(from);
  TRY(record_init(&image->record, type));
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    ItemRange all = item_range_of_all(field);
    int rc = field->list ? unpack_item_list(from, field, &all) : SQLITE_OK;
    image->record.cells[i] = (Cell){field->list ? value_null() : unpack_value(from), all.list};
    TRY(rc);
  }
  return SQLITE_OK;
}

/* The field of LEVEL that comes next, packed as its Field.index. It is NULL after any damage. */
static const Field *unpack_field(Unpacking *from, const Pool *level, bool is_list) {
  i64 index = unpack_integer(from, 0, level->field_count - 1);
  if (from->is_damaged) return NULL;
  const Field *field = level->fields[index];
  from->is_damaged = field->owner != level || field->list != is_list;
  return from->is_damaged ? NULL : field;
}

static void pack_fields(Packer *packer, const Record *fields) {
  pack_integer(packer, pool_type_code(fields->type));
  for (int i = 0; i < fields->type->field_count; i++) {
    if (!cell_is_given(&fields->cells[i])) continue;
    pack_integer(packer, i);
    pack_value(packer, &fields->cells[i].value);
  }
}

static int unpack_fields(Unpacking *from, const Pool *level, Record *fields) {
  TRY(record_init(fields, level));
  do {
    const Field *field = unpack_field(from, level, false);
    if (field) fields->cells[field->index].value = unpack_value(from);
  } while (unpacking_has_more(from));
  return SQLITE_OK;
}

static void pack_range(Packer *packer, const ItemRange *range) {
  pack_integer(packer, pool_type_code(range->field->owner));
  pack_integer(packer, range->field->index);
  pack_integer(packer, range->first);
  pack_integer(packer, range->last);
  pack_item_list(packer, range->field, &range->list);
}

static int unpack_range(Unpacking *from, const Pool *level, ItemRange *range) {
  range->field = unpack_field(from, level, true);
  range->first = unpack_integer(from, INT64_MIN, INT64_MAX);
  range->last = unpack_integer(from, range->first, INT64_MAX);
  return range->field ? unpack_item_list(from, range->field, range) : SQLITE_OK;
}

void entry_pack(const Entry *entry, Packer *packer) {
  switch (entry->kind) {
  case ENTRY_FIELDS: pack_fields(packer, &entry->fields); break;
  case ENTRY_ITEMS: pack_range(packer, &entry->items); break;
  case ENTRY_HOLDERS: pack_integer(packer, entry->gained); break;
  case ENTRY_SHIFT:
    pack_integer(packer, entry->first);
    pack_integer(packer, entry->gained);
    break;
  case ENTRY_SIDE_ROWS: side_content_pack(&entry->side, packer); break;
  default: pack_image(packer, &entry->image);
  }
}

static int unpack_entry(Store *store, Unpacking *from, const Pool *root, Entry *entry) {
  if (entry->kind == ENTRY_SIDE_ROWS) return side_content_unpack(store, from, &entry->side);
  if (entry->kind == ENTRY_SHIFT) {
    from->is_damaged = !root->has_keyed_items;
    entry->first = unpack_integer(from, 0, INT32_MAX);
  }
  if (entry->kind == ENTRY_SHIFT || entry->kind == ENTRY_HOLDERS) {
    entry->gained = unpack_integer(from, -INT32_MAX, INT32_MAX);
    return SQLITE_OK;
  }
  bool may_be_empty = entry->kind == ENTRY_ADD || entry->kind == ENTRY_REMOVE;
  if (may_be_empty && !unpacking_has_more(from)) return SQLITE_OK;
  const Pool *pool;
  TRY(unpack_pool(from, store->catalog, root, &pool));
  if (entry->kind == ENTRY_FIELDS) return unpack_fields(from, pool, &entry->fields);
  if (entry->kind == ENTRY_ITEMS) return unpack_range(from, pool, &entry->items);
  return unpack_image(from, pool, &entry->image);
}

int entry_unpack(Store *store, const Value *data, Entry *entry) {
  const Pool *root = ref_is_valid(entry->ref) ? catalog_family(store->catalog, entry->ref) : NULL;
  Unpacking from = unpacking_of(data);
  from.is_damaged |= !root || entry->kind < ENTRY_ADD || entry->kind > ENTRY_SIDE_ROWS;
  if (!from.is_damaged) TRY(unpack_entry(store, &from, root, entry));
  if (!from.is_damaged && from.next == from.end) return SQLITE_OK;
  return fail_with(store->connection, SQLITE_CORRUPT_VTAB,
                   "the history has a damaged entry for %lld; pool_forget(0) drops it", entry->ref);
}
