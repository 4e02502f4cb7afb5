/*
** The tables of one database and the foreign keys between them, as SQLite's pragmas give them.
**
** Nothing here depends on a call's options or on any row, and the later stages see all of it as
** const. Each fact is read at most once. The columns of a table are read only when they are first
** asked for, since a call meets few of the tables of a large schema.
*/
#ifndef COPYEXT_ROWS_SCHEMA_SCHEMA_H
#define COPYEXT_ROWS_SCHEMA_SCHEMA_H

#include "base/connection.h"
#include "base/value.h"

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
  bool not_null, has_default, generated;
  bool declared_blob;  /* its declared type is exactly BLOB */
  bool default_varies; /* its DEFAULT calls a function, so it may well differ for each row */
  bool in_key;         /* it is part of the primary key, or is the rowid */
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
  bool has_triggers; /* TEMP ones included; set by row_schema_read_keys */

  /* These are zero until row_schema_read_columns. */
  const TableColumn *columns; /* a rowid that no column stands for comes last */
  int column_count;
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
  int width;
  const char **from_names; /* the child's columns */
  const char **to_names;   /* the parent's; NULL for its primary key */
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

  struct SchemaReader *reader; /* private to this folder */
} RowSchema;

/* Tells which tables store pools. This folder cannot include the pools', so its caller does. */
typedef struct PoolStorage {
  int (*has_table)(void *context, const char *schema, const char *table, bool *found);
  void *context;
} PoolStorage;

/*
** Finds the *TABLE that a user's TYPED name means, as SQL would, and lists the tables of its
** database. Call row_schema_clear whatever the result.
*/
int row_schema_open(RowSchema *schema, Connection *connection, PoolStorage pools,
                    const Value *typed, const Table **table);
void row_schema_clear(RowSchema *schema);

/* Reads the foreign keys, the triggers and the encoding. A writer takes its lock before this. */
int row_schema_read_keys(RowSchema *schema);

/* Reads TABLE's columns and indexes, unless that is done. Refuses any kind but TABLE_ORDINARY. */
int row_schema_read_columns(const RowSchema *schema, const Table *table);

/* The same, but it also refuses the storage of pools, which may look like an ordinary table. */
int row_schema_require_table(const RowSchema *schema, const Table *table);

/* The table or the column of exactly this NAME, in any ASCII case; or NULL. */
const Table *row_schema_table(const RowSchema *schema, const char *name);
const TableColumn *table_column_named(const Table *table, const char *name);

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

static inline bool column_is_rowid(const Table *table, const TableColumn *column) {
  return !table->without_rowid && column == table->identity.at[0];
}

#endif
