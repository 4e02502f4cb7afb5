/* Parses the JSON text of an exported graph: see format.h. */
#ifndef COPYEXT_POOL_GRAPH_DOCUMENT_READ_H
#define COPYEXT_POOL_GRAPH_DOCUMENT_READ_H

#include "pool/graph/document.h"

/* JSON is TEXT or a BLOB. The caller zeroes DOCUMENT, and clears it whatever the result. */
int document_read(const Catalog *catalog, const Value *json, Document *document);

#endif
