/* Reads the options of a call on rows. */
#ifndef COPYEXT_ROWS_RULES_OPTIONS_H
#define COPYEXT_ROWS_RULES_OPTIONS_H

#include "base/json_keys.h"
#include "rows/rules/rules.h"

/* The options, split into their keys. Two of them are needed before the schema is. */
typedef struct RowOptions {
  JsonKeyValues given;
  const Value *into; /* the database, as it was typed; or NULL */
  bool removes;      /* "remove" is true */
} RowOptions;

/* TEXT is a JSON object or NULL. Call row_options_clear whatever the result. */
int row_options_open(Connection *connection, const Value *text, RowOptions *options);
void row_options_clear(RowOptions *options);

/* Records OPTIONS in the tables, columns and links of RULES, which has its roots. */
int row_options_read(RowRules *rules, const RowOptions *options);

#endif
