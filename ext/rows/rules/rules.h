/*
** What a call's roots and options say, and what follows from them and the schema: which tables are
** taken, which links are followed, and the rule for each column. No row is read to decide any of
** it.
**
** A link is a foreign key, or a reference that the option "references" describes. Its child is the
** table that has the referring columns, and its parent is the table that they refer to. A link is
** "embedded" if its keys lie inside the JSON or the text of a column, any number to a row.
**
** The rules know only the tables and links that the call meets, so that others cost it nothing.
** rules_start makes them, roots.h and options.h add to them, and ownership.h draws the conclusions.
*/
#ifndef COPYEXT_ROWS_RULES_RULES_H
#define COPYEXT_ROWS_RULES_RULES_H

#include "base/callers.h"
#include "base/tuples.h"
#include "rows/schema/schema.h"

typedef struct TableRules TableRules;
typedef struct Labels Labels;
typedef struct Embedding Embedding;

/* One column of a "where". A row passes if the column has one of the term's values. */
typedef struct FilterTerm {
  const struct FilterTerm *next;
  const TableColumn *column;
  int first, end;  /* its values are the rules' `values` from `first` to before `end` */
  bool takes_null; /* one of them is NULL */
} FilterTerm;

/* A "where". A row passes if it passes every term, or the condition. */
typedef struct RowFilter {
  int number; /* below the rules' `filter_count` */
  const Table *table;
  const FilterTerm *terms;
  int term_count;
  const char *condition; /* in SQL and in parentheses; or NULL */
} RowFilter;

/* Where a copy gets the value of a column. */
typedef enum ColumnRule {
  COLUMN_KEPT, /* from the original, or from the copy of the row that a link points at */
  COLUMN_DEFAULT,
  COLUMN_UUID,
  COLUMN_NEXT,
  COLUMN_RANDOM,
  COLUMN_VALUE,
  COLUMN_PREFIX,
  COLUMN_SUFFIX,
  COLUMN_SQL
} ColumnRule;

typedef struct ColumnRules {
  ColumnRule rule;  /* from "columns" */
  Value argument;   /* of the rule: the value, the prefix, the suffix or the SQL in parentheses */
  ColumnSet scope;  /* for COLUMN_NEXT: it counts among the rows that are alike in these columns */
  Value set;        /* from "set", for the copy of a root; or absent */
  bool is_linked;   /* it is a referring column of some link */
  int foreign_keys; /* how many of those links are foreign keys */
  bool is_examined; /* a caller that writes nothing will look at its values: see RowExtent */
} ColumnRules;

typedef enum LinkChoice { LINK_UNDECIDED, LINK_FOLLOW, LINK_SKIP } LinkChoice;

/* How "follow" or "skip" named a link. A later member is more specific, and wins. */
typedef enum LinkNaming { NAMED_NOWHERE, NAMED_BY_TABLE, NAMED_BY_COLUMN } LinkNaming;

typedef struct TableLink {
  int number;                /* below the rules' `link_count` */
  struct TableLink *next;    /* among all the links */
  struct TableLink *sibling; /* the next that has the same child */
  TableRules *child;
  TableRules *parent;            /* NULL if a foreign key names no ordinary table */
  const ForeignKey *foreign_key; /* NULL for a reference */
  const Embedding *embedding;    /* NULL unless the link is embedded */
  int width;                     /* how many columns each end has */
  const char **from_names;
  const char **to_names; /* NULL for the parent's primary key */
  ColumnSet from;        /* empty until the child is opened */
  ColumnSet to;          /* a unique key of the parent, once rules_resolve_link has found one */

  /* From the options. */
  const RowFilter *filter; /* a reference holds only for the child's rows that pass; or NULL */
  LinkNaming naming;
  LinkChoice choice; /* which of "follow" and "skip" named it */
  bool takes_parent; /* "parents" or "parts" names it */
  bool takes_part;   /* "parts" does */

  /* From ownership.h. */
  bool is_followed;         /* the rows that refer to an owned row through it are owned */
  bool is_followed_for_all; /* and so are those that refer to a row that "parents" took */
  bool is_redundant;        /* it need not be decided, since its child is taken by other means */
  bool is_ambiguous;        /* it had to be decided and was not; ownership_widen followed it */

  /* From reading.h. */
  bool is_traced; /* its parents are read, to find out which of them are left behind */
  bool prunes;    /* a row that points through it at one that is left behind is left behind too */
} TableLink;

/* The option "match", for one table. */
typedef enum RowMatch {
  MATCH_UNSAID,
  MATCH_NEVER,
  MATCH_BY_UNIQUE_KEYS,
  MATCH_BY_COLUMNS
} RowMatch;

/* An entry of a call's roots. */
typedef struct RootRows {
  struct RootRows *next;
  TableRules *table;
  const RowFilter *filter; /* the roots are the rows that pass; NULL if `keys` names them */
  Tuples keys;
} RootRows;

struct TableRules {
  const Table *table;
  TableRules *next;     /* among all the tables that the rules know */
  TableLink *links;     /* those whose child this is, chained by `sibling` */
  ColumnRules *columns; /* one for each of the table's columns; NULL until it is opened */
  int number;           /* below the rules' `table_count` */
  bool has_all_links;   /* each of its foreign keys is among `links` */

  /* From the roots and the options. */
  bool has_roots, has_roots_by_key, has_only_roots;
  const RowFilter *filter; /* from "where"; or NULL */
  Tuples map;              /* from "map": the key of an original, and then of its counterpart */
  ColumnSet match_columns;
  RowMatch match;
  bool is_within, is_seeded; /* that option names it */
  bool is_named_in_follow;   /* "follow" names it, or one of its links */
  bool is_named_in_skip;     /* "skip" names it, or one of its links */
  bool is_skipped_whole;     /* "skip" names the table itself */
  bool awaits_reference;     /* an option names a link that it lacks: see `awaits_references` */

  /* From ownership.h. */
  bool is_taken;    /* some of its rows may be selected, whether as owned rows or as parents */
  bool is_owned;    /* some may be selected as owned rows */
  bool is_kept_out; /* "skip" names it, and nothing else takes it */
  const TableRules *origin; /* the table of the roots through which it was first taken */
  TableRules *next_taken;

  /* From reading.h. */
  bool is_read; /* a selection may hold some of its rows */
  TableRules *next_read;
};

typedef struct RowRules {
  Connection *connection;
  const RowSchema *schema;
  Labels *labels;     /* for messages, here and in the later stages */
  Arena arena;        /* holds all that the rules point at */
  TableRules *tables; /* those that the call has met, chained by `next` */
  TableRules *root;   /* the first table of the roots. It heads `next_taken` and `next_read` */
  RootRows *roots;
  TableLink *links; /* the foreign keys and then the references, chained by `next` */
  int table_count, link_count, filter_count;
  Tuples values; /* the filters' values, one a tuple. It also keeps the bytes of all others */

  /* The caller sets these, and the options may change the last three. */
  FunctionName function;  /* the SQL function that was called */
  bool awaits_references; /* an option may name a link that no reference describes yet */
  bool leaves_database;   /* the copies go "into" another */
  bool is_removal;        /* the rows are chosen to be removed, so "parents" takes none */
  bool prunes;
  bool keeps_keys; /* "keys" is "same" */

  /* From the options. */
  LinkChoice wildcard; /* which of "follow" and "skip" has "*" */
  bool matches_all;    /* "match" has "*" */
  struct WildcardRule *wildcard_rules;
} RowRules;

/* Call rules_clear afterwards. */
void rules_start(RowRules *rules, Labels *labels, const RowSchema *schema);
void rules_clear(RowRules *rules);

/* The rules of a TABLE of the schema, which are made if they are new. NULL without memory. */
TableRules *rules_table(RowRules *rules, const Table *table);

/*
** These make links of the foreign keys that TABLE has, and of those of each table that refers to
** it.
*/
int rules_list_links(RowRules *rules, TableRules *table);
int rules_list_referrers(RowRules *rules, const TableRules *table);

/* Gives TABLE its `columns`, and its links their `from`. Refuses all but the user's own tables. */
int rules_open_table(RowRules *rules, TableRules *table);

/* Adds *LINK, a copy of MODEL, which has what is known before any option. */
int rules_add_link(RowRules *rules, const TableLink *model, TableLink **link);

/* Opens both of LINK's tables, and fills in `to` if those columns are unique. */
int rules_resolve_link(RowRules *rules, TableLink *link);

/* The error for a LINK that cannot be resolved. */
int rules_refuse_unresolved(const RowRules *rules, const TableLink *link);

/* Whether the later stages must know which row each of LINK's selected children points at. */
bool link_needs_targets(const TableLink *link);

static inline bool link_is_resolved(const TableLink *link) {
  return link->to.count > 0;
}

static inline bool link_ends_at_rowid(const TableLink *link) {
  assert(link_is_resolved(link));
  return link->width == 1 && column_is_rowid(link->parent->table, link->to.at[0]);
}

/* Whether deleting a row's parent would delete the row. A part is not its referrer's owner. */
static inline bool link_passes_deletion(const TableLink *link) {
  return link->foreign_key && link->parent && link->foreign_key->on_delete == DELETE_CASCADES &&
         !link->takes_part;
}

/* Whether a removal must look for rows that stay, and that have a selected row as a part. */
static inline bool link_may_share_parts(const RowRules *rules, const TableLink *link) {
  return rules->is_removal && link->takes_part && link->parent && link->parent->is_owned;
}

/* Whether "skip" names LINK as "table.column". */
static inline bool link_is_skipped_by_name(const TableLink *link) {
  return link->naming == NAMED_BY_COLUMN && link->choice == LINK_SKIP;
}

static inline bool table_is_matched(const RowRules *rules, const TableRules *table) {
  return table->match == MATCH_UNSAID ? rules->matches_all : table->match != MATCH_NEVER;
}

static inline ColumnRules *column_rules(const TableRules *table, const TableColumn *column) {
  assert(table->columns && column == &table->table->columns[column->number]);
  return &table->columns[column->number];
}

#endif
