/*
** The rows that a call acts on: its roots, and all that the rules take with them. Making a
** selection writes nothing.
**
** A row is found by its identity and read once, as a "tuple" of its columns in three parts:
**
**   held     its identity, its key, and the columns that links refer to or that "next" sorts by.
**            They stay in memory
**   links    the other columns that refer to rows, and those that the caller examines
**   values   the rest, which only a copy reads
**
** The last two go into a spool. So memory does not grow with the size of the values, and a copy
** gets each row as it was when the call began. From here on a row is named by its table and its
** index among that table's `rows`.
*/
#ifndef COPYEXT_ROWS_SELECT_SELECTION_H
#define COPYEXT_ROWS_SELECT_SELECTION_H

#include "base/index_list.h"
#include "base/spool.h"
#include "rows/select/query.h"

/* Why a row is selected. If several reasons hold, it has the one that comes last here. */
typedef enum RowRole {
  ROW_LEFT_OUT, /* it was read, and there is no reason yet, or "within" or "prune" removed it */
  ROW_NEEDED,   /* a copy in another database would point at it */
  ROW_PARENT,   /* "parents" took it */
  ROW_PART,     /* "parts" took it */
  ROW_OWNED,    /* it refers to a selected row through a link that is followed */
  ROW_ROOT,
  ROW_MAPPED /* "map" gives it a counterpart, so it is not copied and brings nothing in */
} RowRole;

typedef struct SelectedRow {
  uint64_t record : 40;     /* its offset in the spool */
  uint64_t via : 19;        /* see selected_via */
  uint64_t is_upward : 1;   /* `via` took it as the link's parent, not as its child */
  uint64_t is_excluded : 1; /* the options keep it out, so it is an error to need it */
  uint64_t role : 3;
} SelectedRow;

/* How much of a tuple is read. After READ_KEYS, the links may have no targets. */
typedef enum RowExtent { READ_KEYS, READ_LINKS, READ_VALUES } RowExtent;

typedef struct SelectedTable {
  const TableRules *rules;
  ColumnSet columns; /* those of a tuple, which starts with the identity */
  int links_end;     /* the position after its second part. The first is as wide as `held` */
  int *positions;    /* by TableColumn.number; -1 for a column that is not read */
  Tuples held; /* of the rows that were read. Those that "map" names are first, in its order */
  struct {
    SelectedRow *at; /* one for each of `held` */
    int count, capacity;
  } rows;
  IndexList order; /* the rows that are neither left out nor mapped, sorted by identity */
} SelectedTable;

/* The target of an edge is the index of a selected or mapped row of the parent, or one of these. */
enum {
  TARGET_NONE = -1,     /* the key is NULL, or the reference does not hold for this row */
  TARGET_OUTSIDE = -2,  /* it is not selected. An integer is not looked up, except for "into" */
  TARGET_DANGLING = -3, /* no row has that key */
  TARGET_UNKNOWN = -4   /* only while the selection is being made */
};

/*
** An "edge" is one key in one row of a link's child. In a plain link, a row's edge has the row's
** own index. In an embedded link a row has any number, in the order of its text.
*/
typedef struct SelectedLink {
  const TableLink *link;
  SelectedTable *child;  /* NULL unless link_needs_targets */
  SelectedTable *parent; /* NULL unless that table is read too */
  IndexList targets;     /* for each edge */
  IndexList first_edges; /* embedded only: for each row; TARGET_UNKNOWN until its text is read */
  IndexList edge_rows;   /* embedded only: the row of each edge */
  const char *texts[2];  /* for query_open: the lookups of a parent's identity and of its tuple */
} SelectedLink;

typedef struct RowSelection {
  RowDatabase *source;
  const RowRules *rules;
  RowExtent extent;
  Arena arena;
  Spool spool;
  SelectedTable *tables;          /* by TableRules.number; zeroed for those that are not read */
  SelectedLink *links;            /* by TableLink.number */
  int table_count, link_count;    /* the rules may meet more later */
  struct FilterRun **filter_runs; /* by RowFilter.number: see filter.h */
  int last_root;                  /* the row of the last root that was named by its key */
} RowSelection;

/* Selects the roots of RULES and all that they bring with them. Clear it whatever the result. */
int selection_make(RowSelection *selection, RowDatabase *source, const RowRules *rules,
                   RowExtent extent);
void selection_clear(RowSelection *selection);

/* A tuple that was read back. A zeroed one is empty, and it can be used again for any table. */
typedef struct RowTuple {
  Value *at; /* views, valid until it is next used */
  int capacity;
  SpoolBuffer links, values;
} RowTuple;

int selection_read(RowSelection *selection, const SelectedTable *table, int row, RowExtent extent,
                   RowTuple *tuple);
void row_tuple_clear(RowTuple *tuple);

/* Whether the row of TABLE that has IDENTITY is selected, and neither left out nor mapped. */
int selection_has_row(SelectedTable *table, const Value *identity, bool *has);

/* The key of ROW as users write it. The caller clears it. */
int selection_key(const RowSelection *selection, const SelectedTable *table, int row, Value *key);

/* ROW as a message names it, such as `card 7`. It lasts as long as the labels of the call. */
const char *selection_label(const RowSelection *selection, const SelectedTable *table, int row);

/* The error for a ROW that is needed and excluded. */
int selection_refuse_excluded(const RowSelection *selection, const SelectedTable *table, int row);

static inline SelectedTable *selected_table(const RowSelection *selection,
                                            const TableRules *table) {
  assert(table->is_read && table->number < selection->table_count);
  return &selection->tables[table->number];
}

/* NULL unless LINK has targets. */
static inline SelectedLink *selected_link(const RowSelection *selection, const TableLink *link) {
  if (link->number >= selection->link_count) return NULL;
  return selection->links[link->number].child ? &selection->links[link->number] : NULL;
}

/* The link that took ROW first; NULL for a root. */
static inline const TableLink *selected_via(const RowSelection *selection, const SelectedRow *row) {
  return row->via ? selection->links[row->via - 1].link : NULL;
}

/* The position of COLUMN in a tuple of TABLE. */
static inline int tuple_position(const SelectedTable *table, const TableColumn *column) {
  assert(table->positions[column->number] >= 0);
  return table->positions[column->number];
}

/* The edges of a row are those from `first` to before `end`. */
typedef struct EdgeRange {
  int first, end;
} EdgeRange;

static inline EdgeRange edges_of_row(const SelectedLink *link, int row) {
  if (!link->link->embedding) return (EdgeRange){row, row + 1};
  EdgeRange edges = {link->first_edges.at[row], link->first_edges.at[row]};
  while (edges.end >= 0 && edges.end < link->edge_rows.count &&
         link->edge_rows.at[edges.end] == row)
    edges.end++;
  return edges;
}

static inline int row_of_edge(const SelectedLink *link, int edge) {
  return link->link->embedding ? link->edge_rows.at[edge] : edge;
}

static inline bool role_is_copied(RowRole role) {
  return role != ROW_LEFT_OUT && role != ROW_MAPPED;
}

/* Whether a row of ROLE brings in what refers to it through any link that is followed. */
static inline bool role_owns(RowRole role) {
  return role >= ROW_PART && role != ROW_MAPPED;
}

/* The same, for one LINK. */
static inline bool role_owns_through(RowRole role, const TableLink *link) {
  return role_owns(role) || (role == ROW_PARENT && link->is_followed_for_all);
}

#endif
