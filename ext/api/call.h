/*
** SQL functions and table-valued functions, described by tables. call.c does what they have in
** common: it counts arguments, picks the store, makes a writer atomic and words the error.
*/
#ifndef COPYEXT_API_CALL_H
#define COPYEXT_API_CALL_H

#include "api/extension.h"

typedef struct Report Report;

typedef struct Call {
  const struct Function *function;
  Extension *extension;
  Connection *connection;
  Store *store; /* entered, if the function has READS or WRITES */
  int argc;
  const Value *argv;        /* views; a few absent ones follow, for arguments that were left out */
  Value result;             /* of a scalar function: absent gives NULL */
  Report *report;           /* of a table-valued one */
  sqlite3_context *context; /* NULL for a table-valued one */
} Call;

typedef enum FunctionFlag {
  READS = 1 << 0,
  WRITES = 1 << 1,
  NEEDS_TRANSACTION = 1 << 2, /* one that lasts beyond the call */
  INNOCUOUS = 1 << 3,
  DIRECT_ONLY = 1 << 4,
  DETERMINISTIC = 1 << 5
} FunctionFlag;

enum { ANY_NUMBER = 1 << 20 };

typedef struct Function {
  const char *name;
  const char *usage; /* its arguments, as the manual writes them */
  int least, most;   /* arguments */
  int flags;
  int (*run)(Call *call);
  /* For a table-valued function, its columns and then its arguments as HIDDEN ones. */
  const char *columns;
} Function;

/* Each topic has a table of its own, which ends with a zeroed entry. */
extern const Function object_functions[], copy_functions[], type_functions[], own_functions[],
    dynamic_functions[], row_functions[], graph_functions[], connection_functions[];

int function_register(Extension *extension, const Function *function);
int report_register(Extension *extension, const Function *function);

/* Runs CALL, which has its function and extension, on ARGV. */
int call_run(Call *call, int argc, sqlite3_value **argv);

/*
** Appends to a table-valued function's result a copy of ROW, which has a value for each column.
** Gives SQLITE_DONE once the statement's LIMIT is met, which the function passes up like an error.
*/
int report_add(Report *report, const Value *row);

/* Sets the store of a call that has neither READS nor WRITES, and does not enter it. */
int call_choose_store(Call *call);

/*
** Argument number INDEX, which may be a loan: as a ref, 0 for NULL; as what that finds, if
*anything;
** and as the object that it must find.
*/
int call_ref(Call *call, int index, Ref *ref);
int call_find(Call *call, int index, Object *object);
int call_object(Call *call, int index, Object *object);

/* The same for a ref or a JSON array of them. The caller clears ROOTS whatever the result. */
int call_roots(Call *call, int index, RefList *roots, bool *is_array);

/* Sets the result to a copy of TEXT, which may be NULL. */
int call_return_text(Call *call, const char *text);

/* The error for arguments that do not fit the function's usage. */
int call_refuse_usage(Call *call);

#endif
