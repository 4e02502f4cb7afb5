/* The passes of copyext_check that compare the catalog with the tables that are there. */
#ifndef COPYEXT_POOL_STORE_CHECK_SCHEMA_H
#define COPYEXT_POOL_STORE_CHECK_SCHEMA_H

#include "pool/store/check/checker.h"

/* POOL's virtual table and shadow tables. */
int check_declared(Checker *checker, const Pool *pool);

/* The catalog's own tables, and what belongs to no pool that it lists. */
int check_catalog_tables(Checker *checker);

#endif
