/* Reads the rows that a call starts from. docs/reference/row-options.md gives their forms. */
#ifndef COPYEXT_ROWS_RULES_ROOTS_H
#define COPYEXT_ROWS_RULES_ROOTS_H

#include "rows/rules/rules.h"

/*
** Opens the *SCHEMA of the database that ROOTS, a JSON object, are in. *TABLE is the first that
** they name, or NULL.
*/
int roots_open_schema(RowSchemas *schemas, const Value *roots, RowSchema **schema,
                      const Table **table);

/* Records ROOTS in RULES. They may come to no table at all. */
int roots_read(RowRules *rules, const Value *roots);

/* Records the one root that has KEY in the table that TYPED names. */
int roots_read_one(RowRules *rules, const Value *typed, const Value *key);

#endif
