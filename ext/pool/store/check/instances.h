/* The pass of copyext_check over the links and overrides of instances. */
#ifndef COPYEXT_POOL_STORE_CHECK_INSTANCES_H
#define COPYEXT_POOL_STORE_CHECK_INSTANCES_H

#include "pool/store/check/checker.h"

int check_instances(Checker *checker);

#endif
