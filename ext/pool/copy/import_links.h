/*
** Makes an import's new objects members of instances, as the document's "links" say.
**
** An origin is an object of the document, and so needs a "counterpart" in this database. That is
** its new object or its stand-in, if it has one. Otherwise it is what has the same position in the
** counterpart of its holder or, with the option "same_database", the object that has its ref.
*/
#ifndef COPYEXT_POOL_COPY_IMPORT_LINKS_H
#define COPYEXT_POOL_COPY_IMPORT_LINKS_H

#include "pool/copy/match.h"

/* Before the import marks: has "match" look for the templates, which no field need refer to. */
int import_links_match(Matcher *matcher);

/* Once the objects are written, and before any hook runs. */
int import_links_write(Copy *copy, const Document *document);

#endif
