/*
** What a call's options say, and what follows from them and the schema: which tables are taken,
** which links are followed, and the rule for each column. No row is read to decide any of it.
**
** A link is a foreign key, or a reference that the option "references" describes. Its child is the
** table that has the referring columns, and its parent is the table that they refer to.
**
** rules_start makes the rules, options.h adds the options, and ownership.h draws the conclusions.
*/
#ifndef COPYEXT_ROWS_RULES_RULES_H
#define COPYEXT_ROWS_RULES_RULES_H

#include "base/tuples.h"
#include "rows/schema/schema.h"

typedef struct TableRules TableRules;
typedef struct Labels Labels;

/* One column of a "where". A row passes if the column has one of the term's values. */
typedef struct FilterTerm {
  const struct FilterTerm *next;
  const TableColumn *column;
  int first, end;  /* its values are the rules' `values` from `first` to before `end` */
  bool takes_null; /* one of them is NULL */
} FilterTerm;

/* A "where". A row passes if it passes every term. */
typedef struct RowFilter {
  int number; /* below the rules' `filter_count` */
  const Table *table;
  const FilterTerm *terms;
  int term_count;
} RowFilter;

/* Where a copy gets the value of a column. */
typedef enum ColumnRule {
  COLUMN_KEPT, /* from the original, or from the copy of the row that a link points at */
  COLUMN_DEFAULT,
  COLUMN_UUID,
  COLUMN_NEXT,
  COLUMN_VALUE,
  COLUMN_PREFIX,
  COLUMN_SUFFIX
} ColumnRule;

typedef struct ColumnRules {
  ColumnRule rule;  /* from "columns" */
  Value argument;   /* of the rule: the value, the prefix or the suffix */
  Value set;        /* from "set", for the copy of a root; or absent */
  bool is_linked;   /* it is a referring column of some link */
  int foreign_keys; /* how many of those links are foreign keys */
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
  int width;                     /* how many columns each end has */
  const char **from_names;
  const char **to_names; /* NULL for the parent's primary key */
  ColumnSet from;        /* empty until the child is opened */
  ColumnSet to;          /* a unique key of the parent, once rules_resolve_link has found one */

  /* From the options. */
  const RowFilter *filter; /* a reference holds only for the child's rows that pass; or NULL */
  LinkNaming naming;
  LinkChoice choice; /* which of "follow" and "skip" named it */
  bool takes_parent; /* "parents" names it */

  /* From ownership.h. */
  bool is_followed;         /* the rows that refer to an owned row through it are owned */
  bool is_followed_for_all; /* and so are those that refer to a row that "parents" took */
  bool is_redundant;        /* it need not be decided, since its child is taken by other means */
  bool is_ambiguous;        /* it had to be decided and was not; ownership_widen followed it */
} TableLink;

struct TableRules {
  const Table *table;
  TableLink *links;     /* those whose child this is, chained by `sibling` */
  ColumnRules *columns; /* one for each of the table's columns; NULL until it is opened */

  /* From the options. */
  const RowFilter *filter; /* from "where"; or NULL */
  bool is_within;          /* "within" names it */
  bool is_named_in_skip;   /* "skip" names it, or one of its links */

  /* From ownership.h. */
  bool is_taken;    /* some of its rows may be selected, whether as owned rows or as parents */
  bool is_owned;    /* some may be selected as owned rows */
  bool is_kept_out; /* "skip" names it, and nothing else takes it */
  TableRules *next_taken;
};

typedef struct RowRules {
  Connection *connection;
  const RowSchema *schema;
  Labels *labels;     /* for messages, here and in the later stages */
  Arena arena;        /* holds all that the rules point at */
  TableRules *tables; /* one for each of the schema's tables, in the same order */
  TableRules *root;   /* the roots' table, and the head of the chain of `next_taken` */
  TableLink *links;   /* the foreign keys and then the references, chained by `next` */
  TableLink *last_link;
  int link_count, filter_count;
  LinkChoice wildcard; /* which of "follow" and "skip" has "*" */
  Tuples values;       /* the filters' values, one a tuple. It also keeps the bytes of all others */
} RowRules;

/* Makes a link of each foreign key of SCHEMA. Call rules_clear whatever the result. */
int rules_start(RowRules *rules, Labels *labels, const RowSchema *schema, const Table *root);
void rules_clear(RowRules *rules);

/* Gives TABLE its `columns`, and its links their `from`. Refuses all but the user's own tables. */
int rules_open_table(RowRules *rules, TableRules *table);

/* Adds *LINK, with the `child`, `parent`, `foreign_key`, `width` and names that MODEL has. */
int rules_add_link(RowRules *rules, const TableLink *model, TableLink **link);

/* Opens both of LINK's tables, and fills in `to` if those columns are unique. */
int rules_resolve_link(RowRules *rules, TableLink *link);

/* Whether the later stages must know which row each of LINK's selected children points at. */
bool link_needs_targets(const TableLink *link);

static inline bool link_is_resolved(const TableLink *link) {
  return link->to.count > 0;
}

static inline bool link_ends_at_rowid(const TableLink *link) {
  assert(link_is_resolved(link));
  return link->width == 1 && column_is_rowid(link->parent->table, link->to.at[0]);
}

static inline ColumnRules *column_rules(const TableRules *table, const TableColumn *column) {
  assert(table->columns && column == &table->table->columns[column->number]);
  return &table->columns[column->number];
}

#endif
