/*
** The writer's state, which only the files of this folder share. It has a WrittenTable for each
** table that is taken, and a WrittenLink for each link that has targets.
*/
#ifndef COPYEXT_ROWS_WRITE_WRITTEN_H
#define COPYEXT_ROWS_WRITE_WRITTEN_H

#include "rows/write/writer.h"

typedef struct WrittenLink WrittenLink;

typedef struct WrittenColumn {
  const TableColumn *column; /* of the destination */
  const ColumnRules *rules;
  int position; /* of the original's value, in a tuple of the selection */

  /* From changes.c. */
  ColumnRule rule;    /* that of `rules`, or the one chosen for a key that has none */
  bool is_referenced; /* a link that is remapped ends here */
  bool changes;       /* a copy's value may differ from its original's */
  int slot;           /* its index among a row's `new_values`; -1 unless it changes */

  struct NextIntegers *integers; /* for COLUMN_NEXT, once one is handed out: see new_values.c */
} WrittenColumn;

typedef struct WrittenColumns {
  int count;
  WrittenColumn **at;
} WrittenColumns;

typedef struct WrittenTable {
  const Table *table; /* of the destination */
  const SelectedTable *originals;
  WrittenColumn *columns; /* one for each of the table's columns */
  WrittenColumn *columns_end;
  WrittenColumns key, identity; /* as in Table */
  WrittenLink *links;           /* those whose child this is, chained by `sibling` */
  bool has_set;                 /* "set" gives some column a value */

  /* From changes.c. */
  int slot_count;
  Value *new_values; /* `slot_count` for each row, absent until they are known */
  bool is_read_back; /* a new value that others need is known only once its row is stored */

  /* For each row: its copy is written, or comes earlier in the statement being made. */
  bool *is_placed;
  int map_section; /* its index among the sections of key_map.c */
} WrittenTable;

/* What a copy holds in a link for as long as the copy that it should point at does not exist. */
typedef enum StandIn {
  STAND_IN_NONE,    /* nothing would do, so the other copy must be written first */
  STAND_IN_NEW_KEY, /* the other copy's key: it is known in advance, and nothing checks it */
  STAND_IN_NULL,    /* NULL, until repoint.c replaces it */
  STAND_IN_ORIGINAL /* the original's value, likewise */
} StandIn;

struct WrittenLink {
  const TableLink *link;
  const int *targets; /* as in RowSelection */
  WrittenLink *sibling;
  WrittenTable *child;
  WrittenTable *parent; /* NULL if that table is not taken */
  WrittenColumns from;
  WrittenColumns to; /* empty if no row of the parent is copied, so that nothing is remapped */

  /* From changes.c. */
  StandIn stand_in;
  bool *takes_stand_in; /* for each of `from`; NULL unless the stand-in has to be replaced */

  IndexList to_repoint; /* the child's rows whose copies hold that stand-in */
};

typedef struct RowWriter {
  Connection *connection;
  RowDatabase *database; /* the destination's */
  const char *atomic_target;
  Labels *labels;
  Arena arena;                       /* holds all that the writer points at */
  Tuples bytes;                      /* has no tuples, and only keeps the bytes of new values */
  WrittenTable *tables, *tables_end; /* the roots' table is first */
  WrittenLink *links, *links_end;
  bool fires_triggers; /* a table that gets a copy has a trigger */
  CopyMap *map;
} RowWriter;

typedef struct WrittenRow {
  WrittenTable *table;
  int index;
} WrittenRow;

/* Fills in WRITER, but for its `map` and what changes.c decides. Clear it whatever the result. */
int row_writer_start(RowWriter *writer, const RowDestination *destination,
                     const RowSelection *selection);
void row_writer_clear(RowWriter *writer);

/* COLUMN as a message names it. */
const char *written_label(const RowWriter *writer, const WrittenTable *table,
                          const WrittenColumn *column);

/* The rows of TABLE to copy, in the order of the originals. */
static inline const IndexList *rows_to_copy(const WrittenTable *table) {
  return &table->originals->order;
}

static inline bool row_is_root(const WrittenTable *table, int row) {
  return table->originals->rows.at[row].role == ROW_ROOT;
}

static inline bool row_is_set(const WrittenTable *table, int row) {
  return table->has_set && row_is_root(table, row);
}

static inline const Value *original_value(const WrittenTable *table, int row,
                                          const WrittenColumn *column) {
  return &table->originals->tuples.at[row][column->position];
}

static inline Value *new_value(const WrittenTable *table, int row, const WrittenColumn *column) {
  assert(column->slot >= 0 && column->slot < table->slot_count);
  return &table->new_values[(i64)row * table->slot_count + column->slot];
}

/* What ROW's copy has in COLUMN. Absent if that is not known yet. */
static inline const Value *copied_value(const WrittenTable *table, int row,
                                        const WrittenColumn *column) {
  return column->slot < 0 ? original_value(table, row, column) : new_value(table, row, column);
}

/* The position of COLUMN in SET, or -1. */
static inline int written_position(const WrittenColumns *set, const WrittenColumn *column) {
  for (int i = 0; i < set->count; i++) {
    if (set->at[i] == column) return i;
  }
  return -1;
}

/* Column number I of an index of TABLE. */
static inline const WrittenColumn *indexed_column(const WrittenTable *table,
                                                  const UniqueIndex *unique, int i) {
  return &table->columns[unique->columns.at[i]->number];
}

static inline bool column_is_set(const WrittenTable *table, int row, const WrittenColumn *column) {
  return row_is_set(table, row) && column->rules->set.type != VALUE_ABSENT;
}

/* Whether "set" or a rule, rather than the original or a link, gives ROW's copy its COLUMN. */
static inline bool column_is_given(const WrittenTable *table, int row,
                                   const WrittenColumn *column) {
  return column->rule != COLUMN_KEPT || column_is_set(table, row, column);
}

/* Whether copy_map, or the copy of another row, needs to know the new value of COLUMN. */
static inline bool column_is_needed(const WrittenColumn *column) {
  return column->column->in_key || column->is_referenced;
}

static inline bool column_has_affix(const WrittenColumn *column) {
  return column->rule == COLUMN_PREFIX || column->rule == COLUMN_SUFFIX;
}

/* The parent's column whose new value COLUMN gets when LINK is pointed at a copy; or NULL. */
static inline WrittenColumn *link_source_of(const WrittenLink *link, const WrittenColumn *column) {
  int position = link->to.count > 0 ? written_position(&link->from, column) : -1;
  return position >= 0 && link->to.at[position]->changes ? link->to.at[position] : NULL;
}

#endif
