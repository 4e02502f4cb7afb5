/*
** What the calls on rows share. Each folder here is a stage, and includes only those before it:
**
**   schema/   the tables and foreign keys of a database, whatever the options
**   rules/    the options, and which links are followed because of them
**   select/   the rows that the roots and the rules lead to
**   write/    the copies of those rows
**   remove/   or else their removal
**
** A RowJob takes a call through the first three. row_copy.c then writes the selection,
** row_removal.c removes it, and row_plan.c and row_walk.c describe it.
*/
#ifndef COPYEXT_ROWS_JOB_H
#define COPYEXT_ROWS_JOB_H

#include "rows/rules/labels.h"
#include "rows/rules/options.h"
#include "rows/select/selection.h"

typedef enum RowPurpose {
  PURPOSE_COPY,
  PURPOSE_REMOVAL,
  PURPOSE_EITHER /* the call writes nothing, and the option "remove" says which it describes */
} RowPurpose;

/* The arguments of a call. */
typedef struct RowRequest {
  RowSchemas *schemas;
  FunctionName function;
  RowPurpose purpose;
  const Value *roots; /* a JSON object; or NULL, and then the next two name one row */
  const Value *table, *key;
  const Value *options;
} RowRequest;

typedef struct RowJob {
  const RowRequest *request;
  Connection *connection;
  Labels labels;
  RowOptions options;
  RowSchema *schema;  /* of the roots' database, as it was before any lock was taken */
  const Table *table; /* the first that the roots name, in `schema`; or NULL */
  bool is_removal;
  bool awaits_references; /* the caller may set it: see RowRules */
  const char *into;       /* the database that gets the copies, if it is another; or NULL */
  RowDatabase source;
  RowRules rules;
  RowSelection selection;
} RowJob;

/* Finds the databases, and leaves no statement running. Call row_job_end whatever the result. */
int row_job_start(RowJob *job, const RowRequest *request);

/* Reads the roots and the options, and decides which links are certain to be followed. */
int row_job_decide(RowJob *job);

/* Starts over with other OPTIONS, which must last. The schema and the rows stay as they were. */
int row_job_decide_again(RowJob *job, const Value *options);

/* Makes the selection under the rules as they stand. There must be none yet. */
int row_job_select(RowJob *job, RowExtent extent);

/* The first of those, or both, for a call that must refuse if some link is ambiguous. */
int row_job_decide_certain(RowJob *job);
int row_job_select_certain(RowJob *job, RowExtent extent);

/* Frees JOB, and passes RC on. */
int row_job_end(RowJob *job, int rc);

#endif
