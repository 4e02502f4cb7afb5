/* Reads the members "links" and "overrides" of a document, which carry its instances. */
#ifndef COPYEXT_POOL_GRAPH_DOCUMENT_LINKS_H
#define COPYEXT_POOL_GRAPH_DOCUMENT_LINKS_H

#include "base/json_read.h"
#include "pool/graph/document.h"

/* Each reads the array that is STREAM's member. */
int document_read_links(Document *document, JsonStream *stream);
int document_read_overrides(Document *document, JsonStream *stream);

/* Once all is read: checks both against the objects, and gives fields their names here. */
int document_check_links(Document *document);

#endif
