/* pool_alter: changes a pool's declaration and keeps its objects. */
#ifndef COPYEXT_POOL_ALTER_ALTER_H
#define COPYEXT_POOL_ALTER_ALTER_H

#include "pool/store/store.h"

/*
** Applies REQUEST to the pool that a user's NAME means, all or nothing. The store must not have
** been entered: this enters it twice, before and after the catalog changes.
*/
int alter_pool(Store *store, const Value *name, const char *request);

#endif
