/* The passes of copyext_check over the refs in fields, and the holder counts that they imply. */
#ifndef COPYEXT_POOL_STORE_CHECK_REFS_H
#define COPYEXT_POOL_STORE_CHECK_REFS_H

#include "pool/store/check/checker.h"

/* Checks LEVEL's ref fields. If `only` is another pool, it just counts the refs into that one. */
int check_refs(Checker *checker, const Pool *level);

/* Compares the recorded counts of ROOT's family with `tally`, which check_refs has filled. */
int check_holders(Checker *checker, const Pool *root);

#endif
