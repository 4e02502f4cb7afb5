/*
** An exported graph, read into memory and checked against the pools that are to receive it. Its
** refs are those of the exporting database. Here they may find nothing, or another object.
**
** An "outside" object is one that the document only names: by its ref, and perhaps by the values of
** its UNIQUE fields. document_read.h fills a Document.
*/
#ifndef COPYEXT_POOL_GRAPH_DOCUMENT_H
#define COPYEXT_POOL_GRAPH_DOCUMENT_H

#include "base/ref_map.h"
#include "base/tuples.h"
#include "pool/schema/catalog.h"
#include "pool/store/origins.h"
#include "pool/store/overrides.h"
#include "pool/store/record.h"

typedef struct DocumentObject {
  Ref ref;
  int row; /* its tuple in Document.values */
  PoolNumber type;
  bool is_outside;
} DocumentObject;

typedef struct Document {
  const Catalog *catalog;
  int version;
  RefList roots;
  bool is_array;  /* "root" is an array, and not one ref */
  RefMap listed;  /* of DocumentObject */
  Tuples *values; /* by Pool.index: a tuple for each object, with a value for each field */
  RefMap links;   /* of Origin, without `leads` */
  OverrideList overrides;
} Document;

/* The caller clears DOCUMENT whatever the result. document_clear accepts a zeroed one too. */
int document_init(Document *document, const Catalog *catalog);
void document_clear(Document *document);

/* Lists the object REF, with a copy of the fields that RECORD gives. */
int document_add(Document *document, Ref ref, const Record *record, bool is_outside);

/* NULL if the document does not list REF. */
static inline const DocumentObject *document_find(const Document *document, Ref ref) {
  return ref_map_find(&document->listed, ref);
}

/* NULL if OBJECT is. */
static inline const Pool *document_type(const Document *document, const DocumentObject *object) {
  return object ? catalog_numbered(document->catalog, object->type) : NULL;
}

/* A view of FIELD, which is no list. It is absent if the document omits it. */
static inline Value document_value(const Document *document, const DocumentObject *object,
                                   const Field *field) {
  assert(!field->list);
  return tuples_value(&document->values[object->type - 1], object->row, field->index);
}

/* Fills RECORD, which is zeroed or in use, with views of OBJECT's fields. The caller clears it. */
int document_load(const Document *document, const DocumentObject *object, Record *record);

#endif
