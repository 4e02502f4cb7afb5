/*
** The SQL functions, scalar and table-valued. Each *_functions.c describes some in an array of
** Function. call.c does what they have in common: it counts the arguments, chooses and enters the
** store, makes a writer atomic and reports the error.
*/
#ifndef COPYEXT_API_CALL_H
#define COPYEXT_API_CALL_H

#include "api/extension.h"
#include "base/table_function.h"
#include "base/token.h"
#include "pool/store/simple.h"

/* One call of a function. */
typedef struct Call {
  const struct Function *function;
  Extension *extension;
  Connection *connection;
  Store *store; /* entered, if the function has READS or WRITES */
  int argc;
  const Value *argv;        /* views; a few absent ones follow, for arguments that were left out */
  Value result;             /* of a scalar function: absent gives NULL */
  ResultRows *rows;         /* the result of a table-valued one */
  sqlite3_context *context; /* NULL for a table-valued one */
} Call;

typedef enum FunctionFlag {
  READS = 1 << 0,             /* it reads pools */
  WRITES = 1 << 1,            /* it writes pools, all or nothing */
  NEEDS_TRANSACTION = 1 << 2, /* it needs a write transaction that outlasts the call */
  INNOCUOUS = 1 << 3,         /* this and the next two stand for SQLite's flags of those names */
  DIRECT_ONLY = 1 << 4,
  DETERMINISTIC = 1 << 5
} FunctionFlag;

enum { ANY_NUMBER = 1 << 20 };

typedef struct Function {
  const char *name;
  const char *usage; /* its arguments, as the manual writes them */
  int least, most;   /* how many arguments it takes */
  int flags;
  int (*run)(Call *call);
  /* NULL for a scalar function. Otherwise its result columns, then its arguments as HIDDEN ones. */
  const char *columns;
  /* May be NULL. At a simple_moment, it is tried first. It sets *DONE if `run` is not needed. */
  int (*run_simply)(Call *call, SimpleCaller caller, bool *done);
} Function;

/* Each topic has a table of its own, which ends with a zeroed entry. */
extern const Function object_functions[], copy_functions[], type_functions[], own_functions[],
    dynamic_functions[], row_functions[], row_advice_functions[], graph_functions[],
    history_functions[], instance_functions[], connection_functions[];

int function_register(Extension *extension, const Function *function);

/* Whether NAME is that of a function that reads or writes pools. */
bool function_uses_pools(Token name);

static inline FunctionName call_function_name(const Call *call) {
  return (FunctionName){call->function->name, .is_table = call->function->columns != NULL};
}

/* Sets the store of a call that has neither READS nor WRITES, and does not enter it. */
int call_choose_store(Call *call);

/*
** These read argument number INDEX, which is a ref, a loan or NULL.
**
**   call_ref     gives the ref, dead or alive, or 0 for NULL.
**   call_find    gives the object, which has no type if the ref finds nothing.
**   call_object  gives the object, and fails if the ref finds nothing.
*/
int call_ref(Call *call, int index, Ref *ref);
int call_find(Call *call, int index, Object *object);
int call_object(Call *call, int index, Object *object);

/* As call_ref, for one ref or a JSON array of them. The caller clears ROOTS in any case. */
int call_roots(Call *call, int index, RefList *roots, bool *is_array);

/* Sets the result to a copy of TEXT, which may be NULL. */
int call_return_text(Call *call, const char *text);

/* The error for arguments that do not fit the function's usage. */
int call_refuse_usage(Call *call);

#endif
