/*
** The tables of one database and the foreign keys between them, as SQLite's pragmas give them.
**
** Nothing here depends on a call's options or on any row, and the later stages see all of it as
** const. A connection keeps it, with the statements that were made from it, until the schema
** changes. The columns of a table are read only when they are first asked for, since calls meet few
** of the tables of a large schema.
*/
#ifndef COPYEXT_ROWS_SCHEMA_SCHEMA_H
#define COPYEXT_ROWS_SCHEMA_SCHEMA_H

#include "base/statements.h"
#include "base/value.h"
#include "rows/schema/pool_names.h"

/* SQLite's affinities. INTEGER and NUMERIC store values alike, so both are PREFERS_NUMBER. */
typedef enum ColumnAffinity {
  PREFERS_NOTHING,
  PREFERS_TEXT,
  PREFERS_NUMBER,
  PREFERS_REAL
} ColumnAffinity;

typedef struct TableColumn {
  const char *name;
  int number; /* its index in its table's `columns` */
  ColumnAffinity affinity;
  const char *default_sql; /* the text of its DEFAULT, if `has_default` */
  bool not_null, has_default, generated;
  bool declared_blob;  /* its declared type is exactly BLOB */
  bool default_varies; /* its DEFAULT calls a function, so it may well differ for each row */
  bool in_key;         /* it is part of the primary key, or is the rowid */
  bool leads_index;    /* it is the first column of an index */
} TableColumn;

/* Some columns of one table, in the order of a key. */
typedef struct ColumnSet {
  int count;
  const TableColumn **at;
  const char **collations; /* those of an index; NULL where the columns' own apply */
} ColumnSet;

/* A UNIQUE index, a primary key or the rowid. */
typedef struct UniqueIndex {
  const struct UniqueIndex *next;
  const char *name;  /* NULL for the rowid */
  ColumnSet columns; /* without its expressions */
  bool partial, has_expression;
} UniqueIndex;

typedef enum TableKind {
  TABLE_ORDINARY,
  TABLE_OF_SQLITE,
  TABLE_VIEW,
  TABLE_VIRTUAL,
  TABLE_SHADOW /* SQLite knows it as the storage of a virtual table */
} TableKind;

typedef struct Table {
  const char *name;
  int number; /* its index in its schema's `tables` */
  const Connection *connection;
  TableKind kind;
  bool without_rowid, strict;

  /* These are zero until row_schema_read_keys. */
  bool has_triggers;                     /* TEMP ones included */
  bool is_filled_by_trigger;             /* some trigger has an INSERT into it */
  const struct ForeignKey *foreign_keys; /* those whose child this is, in an array */
  int foreign_key_count;
  const struct ForeignKey *referring_keys; /* those whose parent this is, chained by `sibling` */

  /* These are zero until row_schema_read_columns. */
  const char *quoted_name;
  bool may_store_pools;       /* it is named after a virtual table, or after copyext */
  const TableColumn *columns; /* a rowid that no column stands for comes last */
  int column_count;
  bool has_hidden_rowid;
  ColumnSet key;      /* how users name a row: the primary key, else the rowid */
  ColumnSet identity; /* how SQLite finds a row: the rowid, else the primary key */
  const UniqueIndex *uniques;
} Table;

typedef enum DeleteAction {
  DELETE_IS_REFUSED, /* NO ACTION or RESTRICT */
  DELETE_CASCADES,
  DELETE_SETS_KEY /* SET NULL or SET DEFAULT */
} DeleteAction;

typedef struct ForeignKey {
  const Table *child;
  const Table *parent; /* NULL if the key names no ordinary table */
  DeleteAction on_delete;
  bool restricts, sets_default; /* that action is RESTRICT, or SET DEFAULT */
  int width;
  const char **from_names;          /* the child's columns */
  const char **to_names;            /* the parent's; NULL for its primary key */
  const struct ForeignKey *sibling; /* the next that has the same parent */
} ForeignKey;

typedef struct RowSchema {
  const char *name;    /* of the database, such as "main" */
  const Table *tables; /* views too; sorted by name */
  int table_count;
  bool has_sequences; /* some table has had AUTOINCREMENT, so sqlite_sequence exists */

  /* These are zero until row_schema_read_keys. */
  const ForeignKey *foreign_keys; /* by child, and then in the order of their declaration */
  int foreign_key_count;
  bool is_utf16;

  Statements *statements;      /* those on its tables */
  struct SchemaReader *reader; /* private to this folder */
} RowSchema;

/* The schemas that one connection keeps. */
typedef struct RowSchemas {
  Connection *connection;
  PoolNames pools;
  RowSchema *first; /* of a list */
} RowSchemas;

void row_schemas_clear(RowSchemas *schemas);

/*
** Gives the present schema of an attached DATABASE, with a reference for the caller to release. If
** SNAPSHOT is given, it gets a running statement, which keeps other connections from changing what
** is read until the caller closes it. Both are NULL after a failure.
*/
int row_schema_open(RowSchemas *schemas, const char *database, RowSchema **schema,
                    sqlite3_stmt **snapshot);
void row_schema_release(RowSchema *schema);

/* The same, for the database of the *TABLE that a user's TYPED name means, as SQL would find it. */
int row_schema_open_for(RowSchemas *schemas, const Value *typed, RowSchema **schema,
                        const Table **table);

/* The name of the attached database that the SIZE bytes at TYPED mean, or NULL. */
const char *database_typed(const Connection *connection, const char *typed, int size);

/* Gives *KEPT a copy of TEXT that lasts as long as SCHEMA, at one address for equal texts. */
int row_schema_keep_text(const RowSchema *schema, const Value *text, const char **kept);

/* Reads the foreign keys, the triggers and the encoding, unless that is done. */
int row_schema_read_keys(RowSchema *schema);

/*
** Reads TABLE's columns and indexes, unless that is done. It refuses all but an ordinary table and
** a full-text table that stores its own content.
*/
int row_schema_read_columns(const RowSchema *schema, const Table *table);

/* The error for a TABLE that is not ordinary. */
int row_schema_refuse_kind(const RowSchema *schema, const Table *table);

/* As row_schema_read_columns, but it also refuses the storage of pools, which may look ordinary. */
int row_schema_require_table(const RowSchema *schema, const Table *table);

/* Whether TABLE is the storage of a pool, or one of copyext's own tables. */
int row_schema_stores_pools(const RowSchema *schema, const Table *table, bool *is_storage);

/* The table or the column of exactly this NAME, in any ASCII case; or NULL. */
const Table *row_schema_table(const RowSchema *schema, const char *name);
const TableColumn *table_column_named(const Table *table, const char *name);

/* The table that the SIZE bytes at TYPED mean, perhaps with this database in front; or NULL. */
const Table *row_schema_typed_table(const RowSchema *schema, const char *typed, int size);

/* Whether no two rows of TABLE can have the same values in the columns of SET. */
bool table_is_unique_in(const Table *table, const ColumnSet *set);

/* Whether UNIQUE may depend on columns that it does not list. */
bool unique_hides_columns(const UniqueIndex *unique);

/* The error for a schema whose parts, read one after another, do not agree. */
int row_schema_refuse_changed(const RowSchema *schema, const Table *table);

/* The position of COLUMN in SET, or -1. */
static inline int column_position(const ColumnSet *set, const TableColumn *column) {
  for (int i = 0; i < set->count; i++) {
    if (set->at[i] == column) return i;
  }
  return -1;
}

/* Whether COLUMN is a rowid that no declared column stands for. */
static inline bool column_is_hidden(const Table *table, const TableColumn *column) {
  return table->has_hidden_rowid && column->number == table->column_count - 1;
}

static inline bool column_is_rowid(const Table *table, const TableColumn *column) {
  return !table->without_rowid && column == table->identity.at[0];
}

#endif
