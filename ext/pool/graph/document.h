/* An exported graph, read into memory and checked against the pools that are to receive it. */
#ifndef COPYEXT_POOL_GRAPH_DOCUMENT_H
#define COPYEXT_POOL_GRAPH_DOCUMENT_H

#include "base/ref_map.h"
#include "pool/schema/catalog.h"
#include "pool/store/record.h"

/* Its refs are those of the exporting database. Here they may find nothing, or another object. */
typedef struct Document {
  RefList roots;
  bool is_array; /* "root" is an array, and not one ref */
  RefMap listed; /* the bare ref of each object, those in "outside" included */
  struct {
    Record *at; /* in the order of `listed`. That of an outside object has no cells */
    int count, capacity;
  } records;
} Document;

/* The caller zeroes DOCUMENT, and clears it whatever the result. */
int document_read(const Catalog *catalog, const Value *json, Document *document);
void document_clear(Document *document);

/* NULL if the document does not list REF. */
static inline Record *document_find(const Document *document, Ref ref) {
  int index = ref_map_index(&document->listed, ref);
  return index < 0 ? NULL : &document->records.at[index];
}

#endif
