/* Settles where each new value comes from, and refuses a copy that could not hold together. */
#ifndef COPYEXT_ROWS_RULES_H
#define COPYEXT_ROWS_RULES_H

#include "rows/job.h"

/* Needs the gathered rows. Leaves every table with room for its new values. */
int rules_settle(RowJob *job);

/* Refuses a copy whose key is NULL. Of a DEFAULT, that is known only once the row is stored. */
int rules_check_keys(RowJob *job);

/* Option text that would give COLUMN a new value, for an error to end with. */
const char *rules_advice(RowJob *job, const Table *table, const TableColumn *column);

bool copy_fires_triggers(const RowJob *job);

/* Whether pointing LINK at a copy changes COLUMN. */
bool link_moves(const TableLink *link, const TableColumn *column);

static inline bool column_is_set(const RowJob *job, const Table *table, int row,
                                 const TableColumn *column) {
  return table == job->root && row == 0 && column->set.type != VALUE_ABSENT;
}

/* Whether "set" or a rule, rather than the original or a link, gives ROW's copy its COLUMN. */
static inline bool column_is_given(const RowJob *job, const Table *table, int row,
                                   const TableColumn *column) {
  return column->rule != COLUMN_KEPT || column_is_set(job, table, row, column);
}

static inline bool rule_is_affix(ColumnRule rule) {
  return rule == COLUMN_PREFIX || rule == COLUMN_SUFFIX;
}

/* Whether a copy's key, or another row's copy, needs to know the new value of COLUMN. */
static inline bool column_is_needed(const TableColumn *column) {
  return column->in_key || column->referenced;
}

#endif
