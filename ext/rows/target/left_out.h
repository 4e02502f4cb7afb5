/* Decides what an empty target does not get: pools, and all that would not work without them. */
#ifndef COPYEXT_ROWS_TARGET_LEFT_OUT_H
#define COPYEXT_ROWS_TARGET_LEFT_OUT_H

#include "rows/schema/pool_names.h"
#include "rows/target/definitions.h"

/* Sets each `is_left_out`. */
int definitions_leave_out_pools(Definitions *all, const PoolNames *pools);

#endif
