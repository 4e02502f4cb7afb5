/* What the SQL functions on ordinary rows share. */
#ifndef COPYEXT_API_ROW_CALL_H
#define COPYEXT_API_ROW_CALL_H

#include "api/call.h"
#include "rows/job.h"
#include "rows/target/left_out.h"

/* The request of a call whose arguments are `roots [, options]`. */
RowRequest row_request_of(Call *call, RowPurpose purpose);

/* The same for `table, key [, options]`. */
RowRequest row_request_of_one(Call *call);

/* Tells rows/, which does not know of pools, which names belong to them. */
PoolNames row_pool_names(Extension *extension);

/* Refuses a call that writes, if triggers have nested too many. */
int row_call_check_depth(Call *call);

#endif
