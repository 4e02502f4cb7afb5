/*
** One copy of rows of ordinary tables. It goes through these stages, a file each, and each fills
** in its own part of the structures below:
**
**   discover    the tables, their keys and the links between them, from SQLite's pragmas
**   request     the caller's options
**   ownership   which links are followed; from the schema and the options, never from the data
**   gather      the rows, read into memory before anything is written, and where their links lead
**   within      drops the rows that "within" rules out
**   rules       where each column's new value comes from
**   sequence    an order that puts a row after the rows it points at
**   insert      the copies, with the values that remap works out
*/
#ifndef COPYEXT_ROWS_JOB_H
#define COPYEXT_ROWS_JOB_H

#include "base/index_list.h"
#include "base/statements.h"
#include "base/tuples.h"

typedef struct Table Table;
typedef struct TableLink TableLink;

typedef enum ColumnAffinity {
  PREFERS_NOTHING,
  PREFERS_TEXT,
  PREFERS_NUMBER,
  PREFERS_REAL
} ColumnAffinity;

typedef enum ColumnRule {
  COLUMN_KEPT, /* or remapped, if a link says so */
  COLUMN_DEFAULT,
  COLUMN_UUID,
  COLUMN_NEXT,
  COLUMN_VALUE,
  COLUMN_PREFIX,
  COLUMN_SUFFIX
} ColumnRule;

/* Hands out the next integers of a column: a row gets `base` plus its rank among the originals. */
typedef struct KeyCounter {
  int *ranks, *rows;  /* the rank of each row, and the row of each rank */
  int count, waiting; /* all ranks below `waiting` have their integer */
  bool started;
  i64 base, highest;
} KeyCounter;

typedef struct TableColumn {
  const char *name;
  ColumnAffinity affinity;
  bool not_null, has_default, generated, declared_blob;
  bool default_varies; /* it calls a function, so it may well differ for each row */
  bool in_key;         /* part of the primary key, or the rowid */
  bool linked;         /* some link starts here */
  int foreign_keys;    /* how many of those the schema declares */

  ColumnRule rule;
  Value argument; /* of the rule */
  Value set;      /* for the root's copy, or absent */

  bool referenced; /* a link between copied tables ends here */
  bool changes;    /* a copy's value may differ from its original's */
  int slot;        /* among the table's new values, or -1 */
  KeyCounter counter;
} TableColumn;

typedef struct ColumnSet {
  int count;
  TableColumn **at;
  const char **collations; /* those of an index; NULL where the columns' own apply */
} ColumnSet;

typedef struct UniqueIndex {
  struct UniqueIndex *next;
  const char *name;
  ColumnSet columns; /* without its expressions */
  bool partial, has_expression;
} UniqueIndex;

typedef struct FilterTerm {
  struct FilterTerm *next;
  const TableColumn *column;
  int first, end; /* its values, among the job's constants */
  bool takes_null;
} FilterTerm;

typedef struct RowFilter {
  const Table *table;
  FilterTerm *terms;
  int count;
  struct FilterRun *run;
} RowFilter;

/* What the pools say of a table. */
typedef enum PoolClaim { POOLS_CLAIM_NOTHING, POOLS_CLAIM_STORAGE, POOLS_CLAIM_POOL } PoolClaim;
typedef int PoolClaimFinder(void *context, const char *schema, const char *table, PoolClaim *claim);

typedef enum RowStanding {
  ROW_LEFT_OUT,
  ROW_PARENT, /* copied because of "parents"; it owns nothing */
  ROW_OWNED
} RowStanding;

typedef struct RowNote {
  TableLink *via; /* what brought it in; NULL for the root */
  int position;   /* among its table's copied rows, in the order of the originals */
  uint8_t standing;
  uint8_t mark; /* for whichever stage is running */
  bool wanted;  /* it passes its table's "where" */
  bool placed;  /* its copy is written, or comes earlier in the statement being made */
} RowNote;

struct Table {
  const char *name;
  const char *kind; /* NULL for an ordinary table, else what it is instead */
  bool without_rowid, strict;
  bool is_virtual, is_shadow;
  TableLink *links; /* those that start here, chained by `sibling` */

  bool loaded; /* only then is this group filled in */
  bool has_triggers;
  TableColumn *columns; /* a rowid that no column stands for comes last */
  int column_count;
  ColumnSet key;      /* as users know a row: the primary key, else the rowid */
  ColumnSet identity; /* as SQLite does: the rowid, else the primary key */
  UniqueIndex *uniques;

  RowFilter *filter; /* "where", or NULL */
  bool within, named_in_skip;

  bool copied, owned, skipped;
  Table *next_copied;

  Tuples rows; /* the identity, then every column */
  struct {
    RowNote *at;
    int count, capacity;
  } notes;
  IndexList owned_rows; /* in the order in which they became so */
  IndexList order;      /* the rows to copy, in the order of the originals */
  bool finished;        /* for whichever stage is running */

  int slot_count;
  Value *made;     /* `slot_count` new values for each row, absent until they are known */
  bool read_back;  /* some new value that others need is known only once it is stored */
  int map_section; /* in the copy's map */
};

typedef enum LinkVerdict { LINK_OPEN, LINK_FOLLOW, LINK_SKIP } LinkVerdict;
typedef enum LinkNaming { NAMED_NOWHERE, NAMED_BY_TABLE, NAMED_BY_COLUMN } LinkNaming;

/* What a link's target is when it is not the index of a copied row. */
enum { TARGET_NONE = -1, TARGET_OUTSIDE = -2 };

/* What a copy holds in a link until the copy that it should point at exists. */
typedef enum StandIn { STAND_IN_NONE, STAND_IN_NULL, STAND_IN_ORIGINAL } StandIn;

/* A foreign key, declared or given in "references". */
struct TableLink {
  TableLink *next, *sibling;
  Table *child, *parent; /* the parent is NULL if the schema names one that is not there */
  bool declared;
  LinkVerdict on_delete; /* what the schema says of ownership */
  int width;
  const char **from_names, **to_names; /* the latter is NULL for the parent's primary key */
  ColumnSet from, to;                  /* `to` is empty until it is resolved, or if it is no key */
  RowFilter *filter;

  LinkVerdict choice;
  LinkNaming naming;
  bool copies_parent;

  bool follows, ambiguous;
  bool settled;      /* its table comes in by other means */
  bool past_parents; /* it is followed from rows that own nothing, too */

  struct Referrers *referrers;
  int followed, climbed; /* how many of the parent's rows, and of the child's, are dealt with */
  int *targets;          /* for each row of the child, if the link can matter to a copy */

  bool writes_ahead; /* a copy may point at one that is written later */
  StandIn stand_in;
  bool *waits; /* which of its columns take the stand-in */
  IndexList to_repoint;
};

/* The root is row 0 of its table. */
typedef struct RowJob {
  Connection *connection;
  Statements *statements;
  Arena arena;
  const char *schema;
  Table *tables; /* all of that schema, by name */
  int table_count;
  Table *root; /* and the first of the copied tables */
  TableLink *links, **links_end;
  bool has_sequences, enforces_links, is_utf16;
  PoolClaimFinder *find_claim;
  void *claim_context;
  LinkVerdict wildcard;
  bool root_is_set;
  Tuples constants;  /* of the filters */
  int advice_status; /* a failure in writing an error's advice, which then replaces that error */
  const char *advice_error;
} RowJob;

typedef struct TableRow {
  Table *table;
  int index;
} TableRow;

static inline const Value *original_value(const Table *table, int row, const TableColumn *column) {
  return &table->rows.at[row][table->identity.count + (column - table->columns)];
}

/* COLUMN must have a slot. */
static inline Value *made_value(const Table *table, int row, const TableColumn *column) {
  return &table->made[(i64)row * table->slot_count + column->slot];
}

static inline const Value *copied_value(const Table *table, int row, const TableColumn *column) {
  return column->slot < 0 ? original_value(table, row, column) : made_value(table, row, column);
}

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

static inline bool link_ends_at_rowid(const TableLink *link) {
  return link->width == 1 && column_is_rowid(link->parent, link->to.at[0]);
}

/* The copied row of LINK's parent that ROW points at, or a negative number. */
static inline int link_target(const TableLink *link, int row) {
  return link->targets ? link->targets[row] : TARGET_NONE;
}

#endif
