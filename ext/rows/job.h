/*
** What the calls on rows share. Each folder here is a stage, and includes only those before it:
**
**   schema/   the tables and foreign keys of a database, whatever the options
**   rules/    the options, and which links are followed because of them
**   select/   the rows that the roots and the rules lead to
**   write/    the copies of those rows
**
** A RowJob takes a call through the first three. row_copy.c then writes the selection, and
** row_plan.c describes it.
*/
#ifndef COPYEXT_ROWS_JOB_H
#define COPYEXT_ROWS_JOB_H

#include "rows/rules/labels.h"
#include "rows/select/selection.h"

/* The arguments of a call. */
typedef struct RowRequest {
  const Value *table, *key, *options;
  PoolStorage pools;
} RowRequest;

typedef struct RowJob {
  const RowRequest *request;
  Labels labels;
  RowSchema schema;
  const Table *root_table;
  RowDatabase source;
  RowRules rules;
  RowSelection selection;
  int root; /* the index of the root among the selected rows of its table */
} RowJob;

/* Finds the root's table and its database. Call row_job_end whatever the result. */
int row_job_start(RowJob *job, Connection *connection, const RowRequest *request);

/* Reads the foreign keys and the options, and decides which links are certain to be followed. */
int row_job_decide(RowJob *job);

/* Makes the selection under the rules as they stand. There must be none yet. */
int row_job_select(RowJob *job);

/* Frees JOB, and passes RC on. */
int row_job_end(RowJob *job, int rc);

#endif
