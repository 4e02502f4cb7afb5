/* The pass of copyext_check over what format 2 derives: indexes, ON REMOVE and INVERSE. */
#ifndef COPYEXT_POOL_STORE_CHECK_DERIVED_H
#define COPYEXT_POOL_STORE_CHECK_DERIVED_H

#include "pool/store/check/checker.h"

int check_derived(Checker *checker, const Pool *level);

#endif
