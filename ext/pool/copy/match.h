/*
** The option "match" of graph_import, which finds existing objects to stand for a document's.
**
** A "key" is a list of fields of one pool. An object of the document "matches" the existing object
** that has the same values in all the fields of a key. NULL equals nothing. A ref field has the
** same value if its target is mapped or matched to the object that the existing one refers to.
*/
#ifndef COPYEXT_POOL_COPY_MATCH_H
#define COPYEXT_POOL_COPY_MATCH_H

#include "pool/copy/copy.h"

typedef struct Matcher {
  Copy *copy;
  const Document *document;
  struct {
    struct MatchKey *at;
    int count, capacity;
  } keys;
  RefMap tried;    /* of bare refs: the objects whose search has begun */
  RefList waiting; /* a stack of those whose search waits for that of a target */
} Matcher;

/* Reads the option from COPY's options. The caller clears MATCHER whatever the result. */
int matcher_init(Matcher *matcher, Copy *copy, const Document *document);
void matcher_clear(Matcher *matcher);

/*
** If the document's object REF has a match, pairs the two in the Copy as "map" would. Call it
** before the import writes, so that no new object is found.
*/
int matcher_find(Matcher *matcher, Ref ref);

#endif
