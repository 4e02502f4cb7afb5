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

/* Makes *PACKED a BLOB of ITEMS that lasts as long as TUPLES. */
static int pack_items(Tuples *tuples, const Field *field, const ItemList *items, Value *packed) {
  if (items->count == 0) return SQLITE_OK;
  if (items->count > INT_MAX / (int)sizeof(Item)) return SQLITE_TOOBIG;
  *packed = (Value){.type = SQLITE_BLOB,
                    .size = items->count * packed_item_size(field),
                    .bytes = (const char *)items->at};
  TRY(tuples_keep(tuples, packed));
  void *room = (void *)packed->bytes;
  for (int i = 0; i < items->count; i++) {
    if (field->keyed) {
      TRY(tuples_keep(tuples, &((Item *)room)[i].key));
    } else {
      ((Ref *)room)[i] = items->at[i].ref;
    }
  }
  return SQLITE_OK;
}

static int unpack_items(const Field *field, const Value *packed, ItemList *items) {
  const void *room = packed->bytes;
  for (int i = 0; i < packed->size / packed_item_size(field); i++) {
    TRY(item_list_add(items,
                      field->keyed ? ((const Item *)room)[i] : (Item){i, ((const Ref *)room)[i]}));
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
  Value *values = tuples->at[object->row];
  for (int i = 0; i < type->field_count; i++) {
    values[i] = record->cells[i].value;
    TRY(type->fields[i]->list
            ? pack_items(tuples, type->fields[i], &record->cells[i].items, &values[i])
            : tuples_keep(tuples, &values[i]));
  }
  return SQLITE_OK;
}

int document_load(const Document *document, const DocumentObject *object, Record *record) {
  const Pool *type = document_type(document, object);
  const Value *values = document->values[type->index].at[object->row];
  TRY(record_reuse(record, type));
  for (int i = 0; i < type->field_count; i++) {
    Cell *cell = &record->cells[i];
    bool has_items = type->fields[i]->list && values[i].type == SQLITE_BLOB;
    cell->value = has_items ? value_null() : values[i];
    if (has_items) TRY(unpack_items(type->fields[i], &values[i], &cell->items));
  }
  return SQLITE_OK;
}
