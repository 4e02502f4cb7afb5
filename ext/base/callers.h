/*
** Works out who may have called a function: the application, or SQL that a database file stores.
**
** SQLite does not tell. But SQL must spell a function's name to call it, and must spell the name of
** a view to read it or of a table to fire its triggers. So we follow names, from the text of the
** running statements through the stored SQL that they lead to. This may find a caller that did not
** call, such as a trigger whose WHEN is false, and it goes by the schema as it is now.
** If it finds no caller at all, the call must be refused.
*/
#ifndef COPYEXT_BASE_CALLERS_H
#define COPYEXT_BASE_CALLERS_H

#include "base/connection.h"

typedef struct FunctionName {
  const char *name; /* which must outlive the connection */
  bool is_table;    /* it is table-valued, so it needs no parentheses and may follow "schema." */
} FunctionName;

/* Who may have called. The names in `databases` are valid until the next callers_find. */
typedef struct Callers {
  bool application;         /* a statement or a TEMP object calls it, and names no database */
  bool stored;              /* SQL that is stored in one of the databases below calls it */
  const char *databases[2]; /* the first two that store a call, or are named as in `b.pool_list` */
} Callers;

/*
** Finds who may be calling FUNCTION. USUAL is the database on which the application's own call
** would act, or NULL. If FUNCTION is scalar and every other database file is known not to store
** its name, the answer is "the application", and the running statements are not read.
*/
int callers_find(Connection *connection, const FunctionName *function, const char *usual,
                 Callers *callers);

void callers_free_memos(Connection *connection);

#endif
