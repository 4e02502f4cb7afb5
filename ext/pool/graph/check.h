/* Looks for damage in the tables that hold pools. It trusts none of them, and writes nothing. */
#ifndef COPYEXT_POOL_GRAPH_CHECK_H
#define COPYEXT_POOL_GRAPH_CHECK_H

#include "pool/store/store.h"

/*
** Checks the pool NAME or, given NULL, every pool of STORE, which need not have been entered.
** *FINDINGS has a line for each, or is NULL if all is well; the caller frees it. Damage is a
** finding, never an error.
*/
int check_pools(Store *store, const char *name, char **findings);

#endif
