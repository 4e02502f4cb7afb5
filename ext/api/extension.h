/* One loading of copyext into one connection, and the parts of the interface that it registers. */
#ifndef COPYEXT_API_EXTENSION_H
#define COPYEXT_API_EXTENSION_H

#include "pool/store/store.h"

/* Each function and module holds a reference, since SQLite destroys them in no promised order. */
typedef struct Extension {
  Connection connection;
  Stores stores;
  int references;
  int calls; /* under way, nested */
} Extension;

Extension *extension_retain(Extension *extension);
void extension_release(void *pointer);

/* Registers MODULE, whose xConnect will get EXTENSION. */
int extension_add_module(Extension *extension, const char *name, const sqlite3_module *module);

int copy_map_table_register(Extension *extension);
int pool_table_register(Extension *extension);

#endif
