/*
** The readers of single options, which options.c and roots.c share. Each `option_read_` function is
** a JsonVisitor whose context is the RowRules.
*/
#ifndef COPYEXT_ROWS_RULES_READERS_H
#define COPYEXT_ROWS_RULES_READERS_H

#include "base/json_keys.h"
#include "rows/rules/labels.h"

JsonVisitor option_read_reference, option_read_where, option_read_set, option_read_column_rule,
    option_read_map, option_read_match;

/* MEMBER's value for a column, lasting as long as RULES. Arrays and objects are their JSON text. */
int option_keep_value(RowRules *rules, const JsonMember *member, Value *kept);

/* Reads a "where" for TABLE: an object of values, or a condition in SQL. */
int option_read_filter(RowRules *rules, const Table *table, const JsonMember *member,
                       const RowFilter **filter);

/* A filter that every row of TABLE passes. NULL without memory. */
RowFilter *option_new_filter(RowRules *rules, const Table *table);

/*
** Accepts TEXT as one SQL expression on a row of TABLE, and gives it in parentheses. It refuses SQL
** unless the application itself is surely the caller.
*/
int option_read_sql(RowRules *rules, const Table *table, const Value *text, const char **sql);

/* Appends to KEYS the key that MEMBER is, which has as many values as each of KEYS. */
int option_read_key(Connection *connection, const JsonMember *member, Tuples *keys);

#endif
