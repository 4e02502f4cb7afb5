/* The virtual table modules `pool` and `dynamic_pool`. */
#ifndef COPYEXT_POOL_VTAB_MODULE_H
#define COPYEXT_POOL_VTAB_MODULE_H

#include "pool/store/stores.h"

int pool_table_register(Stores *stores);

#endif
