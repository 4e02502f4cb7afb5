/* Reads the options of a call on rows. */
#ifndef COPYEXT_ROWS_RULES_OPTIONS_H
#define COPYEXT_ROWS_RULES_OPTIONS_H

#include "rows/rules/rules.h"

/* Records OPTIONS, a JSON object or NULL, in the tables, columns and links of RULES. */
int row_options_read(RowRules *rules, const Value *options);

#endif
