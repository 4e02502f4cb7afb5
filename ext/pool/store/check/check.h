/* Looks for damage in the tables that hold pools. It trusts none of them, and writes nothing. */
#ifndef COPYEXT_POOL_STORE_CHECK_CHECK_H
#define COPYEXT_POOL_STORE_CHECK_CHECK_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/*
** Says what is wrong with a dynamic value, worded to follow "value 123", or returns NULL. The
** caller supplies it, since the rules are in dynamic/, which the store cannot include.
*/
typedef const char *ValueFaultFinder(const Catalog *catalog, const Record *record);

/*
** Checks the pool NAME or, given NULL, every pool of STORE, which need not have been entered.
** *FINDINGS has one line for each fault found, or is NULL if all is well; the caller frees it.
** Damage is a finding, never an error.
*/
int check_pools(Store *store, const char *name, ValueFaultFinder *find_value_fault,
                char **findings);

#endif
