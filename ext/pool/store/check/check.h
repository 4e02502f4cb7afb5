/* Looks for damage in the tables that hold pools. It trusts none of them, and writes nothing. */
#ifndef COPYEXT_POOL_STORE_CHECK_CHECK_H
#define COPYEXT_POOL_STORE_CHECK_CHECK_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* What is wrong with a dynamic value, worded to follow its name; or NULL. dynamic/ knows that. */
typedef const char *ValueJudge(const Catalog *catalog, const Record *record);

/*
** Checks the pool NAME or, given NULL, every pool of STORE, which need not have been entered.
** *FINDINGS has a line for each, or is NULL if all is well; the caller frees it. Damage is a
** finding, never an error.
*/
int check_pools(Store *store, const char *name, ValueJudge *judge_value, char **findings);

#endif
