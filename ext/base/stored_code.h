/* The SQL that each attached database stores: its views, triggers and table definitions. */
#ifndef COPYEXT_BASE_STORED_CODE_H
#define COPYEXT_BASE_STORED_CODE_H

#include "base/arena.h"
#include "base/statements.h"

typedef enum StoredKind { STORED_TABLE, STORED_VIEW, STORED_TRIGGER } StoredKind;

typedef struct StoredObject {
  StoredKind kind;
  const char *table; /* its own name or, for a trigger, that of its table or view */
  const char *sql;
} StoredObject;

/* An answer of stored_code_has_name. */
typedef struct NameSought {
  const char *name;
  bool found;
} NameSought;

/* The stored SQL of one database. */
typedef struct StoredCode {
  struct StoredCode *next;
  char *schema;
  Statements *statements;
  bool is_stale;         /* the objects must be loaded again */
  bool is_unsure;        /* the file may have changed, and has not been read to find out */
  unsigned data_version; /* of the file, at the last look */
  Arena arena;           /* holds the objects' text */
  StoredObject *at;
  int count, capacity;
  struct {
    NameSought *at;
    int count, capacity;
  } sought; /* the answers that stored_code_has_name has given */
} StoredCode;

/*
** The SQL that SCHEMA stores. This takes no new lock, since the file may have nothing to do with
** the call. So if no statement has the file open, *FOUND may be `is_unsure`.
*/
int stored_code_read(Connection *connection, const char *schema, StoredCode **found);

/* Makes CODE sure, by reading the file. That may free its objects, as stored_code_read may. */
int stored_code_refresh(Connection *connection, StoredCode *code);

/* Whether NAME, which must outlive the connection, is a token of any object's SQL. */
int stored_code_has_name(StoredCode *code, const char *name, bool *found);

void stored_code_free_all(Connection *connection);

#endif
