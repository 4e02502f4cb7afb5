/*
** The stores of a connection, and on which of them a call acts.
**
** One integer can name an object in each of two files, so a call must not act on the wrong one. The
** application's calls go to the store that it chose, and calls from a stored trigger or view go to
** that file's own. A ref that comes straight from a pool's table says where it is from.
*/
#ifndef COPYEXT_POOL_STORE_STORES_H
#define COPYEXT_POOL_STORE_STORES_H

#include "base/callers.h"
#include "pool/store/store.h"

/* The store of SCHEMA. It lasts as long as the schema is attached. */
int stores_find(Stores *stores, const char *schema, Store **found);

/* The store on which this call of FUNCTION acts. */
int stores_choose(Stores *stores, const FunctionName *function, Store **store);

/* Gives the application's calls to the schema NAME or, given NULL, to the one that has pools. */
int stores_use(Stores *stores, const Value *name);

/* Whether ARGUMENT has the `ref_subtype` of another store than STORE. SQLite may drop a subtype. */
bool store_ref_is_foreign(const Store *store, sqlite3_value *argument);

void stores_clear(Stores *stores);

#endif
