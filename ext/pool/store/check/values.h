/* The pass of copyext_check over the values, keys and namespaces of a dynamic pool. */
#ifndef COPYEXT_POOL_STORE_CHECK_VALUES_H
#define COPYEXT_POOL_STORE_CHECK_VALUES_H

#include "pool/store/check/checker.h"

int check_dynamic(Checker *checker, const Pool *pool);

#endif
