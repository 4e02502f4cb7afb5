/*
** copyext_run, a table that takes rows and stores nothing:
**
**     INSERT INTO copyext_run SELECT deep_copy(ref) FROM npc;
**
** Hosts see an INSERT, so they run it once and in a transaction. SQLite gives an INSERT ... SELECT
** a statement journal, so all its calls succeed or none does.
*/
#ifndef COPYEXT_BASE_RUN_TABLE_H
#define COPYEXT_BASE_RUN_TABLE_H

#include "base/connection.h"

int run_table_register(Connection *connection);

#endif
