/* Tables, columns, links and keys as users write them: reading such names, and writing them. */
#ifndef COPYEXT_ROWS_LABELS_H
#define COPYEXT_ROWS_LABELS_H

#include "rows/job.h"

/* TYPED is "table" or "table.column". *COLUMN is NULL for the first. The table is loaded. */
int label_parse(RowJob *job, const Value *typed, Table **table, TableColumn **column);

/* The column of TABLE that TYPED names, with or without the table in front. */
int label_parse_column(RowJob *job, Table *table, const Value *typed, TableColumn **column);

/* Whether an option that names COLUMN means LINK. A key of that column alone hides wider ones. */
bool label_means_link(const TableColumn *column, const TableLink *link);

/*
** These give text that lasts as long as JOB and that label_parse reads back. Without memory they
** give "", and mark the job as failed. label_as_json is for the advice in an error alone.
*/
const char *label_of_column(RowJob *job, const Table *table, const TableColumn *column);
const char *label_of_link(RowJob *job, const TableLink *link);
const char *label_as_json(RowJob *job, const char *label);

/* Reads a key of WIDTH values, a JSON array if they are several, and appends it to KEYS. */
int key_parse(Connection *connection, const Value *typed, Tuples *keys);

/* The reverse. *KEY may be a view of VALUES. */
int key_format(Connection *connection, const Value *values, int width, Value *key);

#endif
