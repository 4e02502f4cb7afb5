/*
** A Record for each object would take several times the room of the document's text. So objects are
** kept as tuples, in which a list is one BLOB: an array of Ref or, if the list is keyed, of Item.
*/
#include "pool/graph/document.h"

#include <limits.h>

#include "base/memory.h"

int document_init(Document *document, const Catalog *catalog) {
  *document = (Document){catalog, .values = memory_zeroed(catalog->count, sizeof(Tuples))};
  if (!document->values) return SQLITE_NOMEM;
  for (int i = 0; i < catalog->count; i++)
    document->values[i].width = catalog->at[i]->field_count;
  return SQLITE_OK;
}

void document_clear(Document *document) {
  for (int i = 0; document->values && i < document->catalog->count; i++)
    tuples_clear(&document->values[i]);
  sqlite3_free(document->values);
  ref_map_clear(&document->listed);
  ref_list_clear(&document->roots);
  ref_map_clear(&document->links);
  override_list_clear(&document->overrides);
  *document = (Document){0};
}

static int packed_item_size(const Field *field) {
  return field->keyed ? sizeof(Item) : sizeof(Ref);
}

/* Makes a BLOB of ITEMS the value at POSITION of the last of TUPLES. Its bytes are not aligned. */
static int pack_items(Tuples *tuples, int position, const Field *field, const ItemList *items) {
  if (items->count > INT_MAX / (int)sizeof(Item)) return SQLITE_TOOBIG;
  int size = packed_item_size(field);
  Value packed = {.type = SQLITE_BLOB, .size = items->count * size, .bytes = (char *)items->at};
  TRY(tuples_set(tuples, tuples->count - 1, position, &packed));
  char *room = (char *)tuples_value(tuples, tuples->count - 1, position).bytes;
  for (int i = 0; i < items->count; i++, room += size) {
    Item item = items->at[i];
    if (field->keyed) TRY(tuples_keep(tuples, &item.key));
    memcpy(room, field->keyed ? (void *)&item : &item.ref, (size_t)size);
  }
  return SQLITE_OK;
}

static int unpack_items(const Field *field, const Value *packed, ItemList *items) {
  int size = packed_item_size(field);
  const char *room = packed->bytes;
  for (int i = 0; i < packed->size / size; i++, room += size) {
    Item item = {i};
    memcpy(field->keyed ? (void *)&item : &item.ref, room, (size_t)size);
    TRY(item_list_add(items, item));
  }
  return SQLITE_OK;
}

int document_add(Document *document, Ref ref, const Record *record, bool is_outside) {
  static const Value absent[POOL_MOST_FIELDS];
  const Pool *type = record->type;
  Tuples *tuples = &document->values[type->index];
  DocumentObject *object;
  bool added;
  assert(type->field_count <= POOL_MOST_FIELDS);
  TRY(REF_MAP_ADD(&document->listed, ref, &object, &added));
  if (!added) return fail(pool_connection(type), "it is listed twice");
  *object = (DocumentObject){ref, tuples->count, pool_number(type), is_outside};
  TRY(tuples_append(tuples, absent));
  for (int i = 0; i < type->field_count; i++) {
    const Cell *cell = &record->cells[i];
    TRY(type->fields[i]->list && cell->items.count > 0
            ? pack_items(tuples, i, type->fields[i], &cell->items)
            : tuples_set(tuples, object->row, i, &cell->value));
  }
  return SQLITE_OK;
}

int document_load(const Document *document, const DocumentObject *object, Record *record) {
  const Pool *type = document_type(document, object);
  TRY(record_reuse(record, type));
  for (int i = 0; i < type->field_count; i++) {
    Cell *cell = &record->cells[i];
    Value value = tuples_value(&document->values[type->index], object->row, i);
    bool has_items = type->fields[i]->list && value.type == SQLITE_BLOB;
    cell->value = has_items ? value_null() : value;
    if (has_items) TRY(unpack_items(type->fields[i], &value, &cell->items));
  }
  return SQLITE_OK;
}
