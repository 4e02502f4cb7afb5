/* Learns a schema from SQLite's pragmas. A table's details are read only if the copy meets it. */
#ifndef COPYEXT_ROWS_DISCOVER_H
#define COPYEXT_ROWS_DISCOVER_H

#include "rows/job.h"

/* Finds the table that TYPED names, as SQL would, and lists the tables of its schema. */
int discover_root(RowJob *job, const Value *typed);

/* Lists the schema's foreign keys, and notes which tables have triggers. */
int discover_links(RowJob *job);

/* Reads TABLE's columns and keys, once. Refuses what is not an ordinary table. */
int discover_table(RowJob *job, Table *table);

/* Adds a link, with room for WIDTH columns. If CHILD is loaded, call discover_link_start next. */
int discover_add_link(RowJob *job, Table *child, Table *parent, int width, TableLink **link);

/* Fills in `from`, and `to` if those columns are a key of the parent. */
int discover_link_start(RowJob *job, TableLink *link);
int discover_link_end(RowJob *job, TableLink *link);

#endif
