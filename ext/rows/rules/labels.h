/* Tables, columns and links as users write them, such as `card.board_id`: reading, and writing. */
#ifndef COPYEXT_ROWS_RULES_LABELS_H
#define COPYEXT_ROWS_RULES_LABELS_H

#include "base/json_read.h"
#include "rows/rules/rules.h"

/* TYPED is "table" or "table.column". *COLUMN is NULL for the first. The table gets opened. */
int label_parse(RowRules *rules, const Value *typed, TableRules **table,
                const TableColumn **column);

/* The same, for a TYPED that must be a table alone, or that must have a column. */
int label_parse_table(RowRules *rules, const Value *typed, TableRules **table);
int label_parse_table_column(RowRules *rules, const Value *typed, TableRules **table,
                             const TableColumn **column);

/*
** The column of TABLE that TYPED names, with or without the table in front. The first gives NULL.
*/
const TableColumn *label_find_column(const Table *table, const char *typed, int size);
int label_parse_column(RowRules *rules, const Table *table, const Value *typed,
                       const TableColumn **column);

/* The columns of TABLE that LIST names: an array, or one name. */
int label_parse_columns(RowRules *rules, const Table *table, const JsonMember *list,
                        ColumnSet *set);

/* Whether TYPED is "*". */
bool label_is_wildcard(const Value *typed);

/*
** Whether an option that names COLUMN means LINK. If COLUMN is a link by itself, the option does
** not mean the links of several columns that include it.
*/
bool label_means_link(const TableColumn *column, const TableLink *link);

/*
** Holds the pieces of a call's messages. So that pieces can be nested in one expression, the
** functions that write them do not return a failure. They give "", and labels_finish reports it.
*/
struct Labels {
  Connection *connection;
  Arena arena;
  int json_failure;         /* the code with which label_as_json failed, or SQLITE_OK */
  const char *json_message; /* and its message, or NULL */
};

/* These give text that label_parse reads back. */
const char *label_part(Labels *labels, const char *name);
const char *label_of_column(Labels *labels, const Table *table, const TableColumn *column);
const char *label_of_link(Labels *labels, const TableLink *link);

/* The row of TABLE that has the values KEY, such as `card 7`. */
const char *label_of_row(Labels *labels, const Table *table, const Value *key);

/* LABEL as a JSON string. Use it only in the message of an error. */
const char *label_as_json(Labels *labels, const char *label);

/* Frees LABELS. Passes RC on, unless a piece of its message could not be written. */
int labels_finish(Labels *labels, int rc);

#endif
