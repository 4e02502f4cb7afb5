/* What the SQL functions on ordinary rows share. */
#ifndef COPYEXT_API_ROW_CALL_H
#define COPYEXT_API_ROW_CALL_H

#include "api/call.h"
#include "rows/job.h"

/* The request of a call whose arguments are `roots [, options]`. */
RowRequest row_request_of(Call *call, RowPurpose purpose);

/* The same for `table, key [, options]`. */
RowRequest row_request_of_one(Call *call);

/* What a new connection starts with: no schema yet, and the means to recognise its pools. */
RowSchemas row_schemas_for(Extension *extension);

/* Refuses a call that writes, if triggers have nested too many. */
int row_call_check_depth(Call *call);

#endif
