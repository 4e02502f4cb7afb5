/*
** What to do about a copy that would have the values of another row in a unique index. Errors and
** row_advice both ask here, so they agree.
**
** A remedy must be right even if nobody thinks about it. So it never clears a value or leaves a row
** out, and it changes a value only where any new one will do: a name, a token or a running number.
*/
#ifndef COPYEXT_ROWS_RULES_REMEDY_H
#define COPYEXT_ROWS_RULES_REMEDY_H

#include "rows/rules/labels.h"

typedef struct Collision {
  const TableRules *table;
  ColumnSet columns;         /* in which the copy must differ; see remedy_index_columns */
  const UniqueIndex *unique; /* NULL if the columns need new values for another reason */
  bool is_lone_root;         /* only the root is copied in this table, so "set" would do */
  bool is_pointed_at;        /* the row is copied only because another points at it */
  bool is_under_counterpart; /* one of the columns points at a row that "map" or "match" gives */
  /* Gives the original's value in one of `columns`. */
  Value (*original)(const void *row, const TableColumn *column);
  const void *row;
} Collision;

/* Its texts last as long as the labels of the call. */
typedef struct Remedy {
  const char *options;       /* the members of a JSON object; NULL if nothing is safe */
  const char *advice;        /* the end of a message: `give {...}` */
  const TableColumn *column; /* that gets a rule; or NULL */
  const char *rule; /* a member of "columns", with an open place if nothing is safe; or NULL */
} Remedy;

Remedy remedy_for_collision(const RowRules *rules, const Collision *collision);

/* The same, for a TABLE of which a trigger has already added the row. */
Remedy remedy_for_seeded(const RowRules *rules, const TableRules *table);

/*
** The columns of TABLE that UNIQUE lists, or that its expressions name. UNIQUE is an index in
** DATABASE, on a table of the same name. *COLUMNS lasts as long as the labels.
*/
int remedy_index_columns(const RowRules *rules, const Table *table, const char *database,
                         const UniqueIndex *unique, ColumnSet *columns);

/* LIST, which is NULL at first, and then COLUMN's name as a JSON string. */
const char *remedy_append_column(Labels *labels, const char *list, const TableColumn *column);

#endif
