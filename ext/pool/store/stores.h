/*
** The stores of a connection (stores.c), and on which of them a call acts (choose.c).
**
** One integer can be a ref in each of two files, so a call must not act on the wrong one. A call
** from the application goes to the schema named by pool_use, or else to the only one that has
** pools. A call from a stored trigger or view goes to the file that stores it. As a further check,
** a ref read from a pool's table carries its store's `ref_subtype`.
*/
#ifndef COPYEXT_POOL_STORE_STORES_H
#define COPYEXT_POOL_STORE_STORES_H

#include "base/callers.h"
#include "pool/store/store.h"

/* The store of SCHEMA. It lasts as long as the schema is attached. */
int stores_find(Stores *stores, const char *schema, Store **found);

/* The store on which this call of FUNCTION acts. */
int stores_choose(Stores *stores, const FunctionName *function, Store **store);

/* For pool_use: sends the application's calls to the schema NAME. An SQL NULL undoes that. */
int stores_use(Stores *stores, const Value *name);

/*
** Whether ARGUMENT is known to be a ref that was read from another store than STORE. False proves
** nothing, since SQLite drops the subtype of a value that it stores or sorts.
*/
bool store_ref_is_foreign(const Store *store, sqlite3_value *argument);

void stores_clear(Stores *stores);

#endif
