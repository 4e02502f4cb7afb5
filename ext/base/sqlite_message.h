/*
** The only code that depends on the wording of SQLite's own error messages. SQLite gives some facts
** in no other way, and promises no wording, so tests/base/sqlite_message.test checks each text.
**
** Unless it says otherwise, a function here reads the message that CONNECTION holds for RC.
*/
#ifndef COPYEXT_BASE_SQLITE_MESSAGE_H
#define COPYEXT_BASE_SQLITE_MESSAGE_H

#include "base/connection.h"

/* Why SQLite would not compile a statement. */
typedef enum CompileFailure {
  FAILURE_NO_SUCH_COLUMN,
  FAILURE_VIEW_NOT_WRITABLE, /* the view has no INSTEAD OF trigger */
  FAILURE_UNSAFE_USE         /* the schema uses a function or a virtual table that it may not */
} CompileFailure;

bool sqlite_message_says(const Connection *connection, int rc, CompileFailure failure);

/* Whether an interrupt stopped the last call on DB, for a call that returns only SQLITE_ERROR. */
bool sqlite_message_is_interrupt(sqlite3 *db);

/* Whether a foreign key failed, RESTRICT included, or a CASCADE ran deeper than SQLite allows. */
bool sqlite_message_is_foreign_key(const Connection *connection, int rc);

bool sqlite_message_is_check(const Connection *connection, int rc);

/* Whether a UNIQUE index on expressions failed, and is called INDEX. */
bool sqlite_message_names_index(const Connection *connection, int rc, const char *index);

/* The name of column number INDEX of KEY, or NULL after the last. */
typedef const char *KeyColumnName(const void *key, int index);

/* Whether a UNIQUE or PRIMARY KEY of TABLE failed, and has just the columns of KEY, in order. */
bool sqlite_message_names_columns(const Connection *connection, int rc, const char *table,
                                  KeyColumnName *column_name, const void *key);

/* In a failed constraint, turns each "name_SUFFIX.column" into "name.column". */
void sqlite_message_drop_table_suffix(Connection *connection, int rc, const char *suffix);

/* Turns "error in view v after rename: ..." into "error in view v without COLUMN: ...". */
void sqlite_message_reword_rename_as_drop(Connection *connection, int rc, const char *column);

#endif
