/*
** The tables, indexes, views and triggers of one database, ready to be created in another.
**
** A definition is one row of sqlite_schema. Its SQL comes from a file and is not trusted, so it is
** used only if it has the form that SQLite stores: it then creates one object and runs no query.
*/
#ifndef COPYEXT_ROWS_TARGET_DEFINITIONS_H
#define COPYEXT_ROWS_TARGET_DEFINITIONS_H

#include "base/connection.h"
#include "base/token.h"

typedef enum DefinitionKind {
  DEFINES_TABLE,
  DEFINES_VIRTUAL_TABLE,
  DEFINES_UNIQUE_INDEX,
  DEFINES_INDEX,
  DEFINES_VIEW,
  DEFINES_TRIGGER
} DefinitionKind;

typedef struct Definition {
  DefinitionKind kind;
  const char *name;
  const char *table; /* its own name or, for an index or a trigger, that of its table or view */
  Token spelling;    /* its name as its SQL has it. The rest of the SQL follows */
  bool is_left_out;  /* it belongs to pools, or depends on something that does */
} Definition;

typedef struct Definitions {
  Connection *connection;
  const char *schema; /* the database that they were read from */
  Arena arena;        /* holds their text */
  Definition *at;     /* in the order of their creation, without SQLite's own */
  int count, capacity;
} Definitions;

/* Call definitions_clear whatever the result. */
int definitions_read(Definitions *all, Connection *connection, const char *schema);
void definitions_clear(Definitions *all);

/* The table or view that TOKEN names, or NULL. */
const Definition *definitions_table(const Definitions *all, Token token);

/* Whether DEFINITION is a virtual table of MODULE. */
bool definition_uses_module(const Definition *definition, const char *module);

/* The value of an FTS table's option `content`. It is a TOKEN_END if there is no such option. */
Token definition_content(const Definition *definition);

/* Whether SEARCH is a full-text table that can be filled from that content. */
bool definition_can_be_rebuilt(const Definitions *all, const Definition *search);

/* Creates the object of DEFINITION in the database TARGET. */
int definition_create(const Definitions *all, const Definition *definition, const char *target);

#endif
