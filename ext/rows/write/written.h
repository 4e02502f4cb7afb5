/*
** The writer's state, which only the files of this folder share. It has a WrittenTable for each
** table that gets copies or counterparts or is seeded, and a WrittenLink for each of their links
** that has targets.
**
** A "counterpart" is an existing row that stands in for a copy. The new value of a column is
** "stored" for every row if another row or copy_map may need it. Other new values are worked out as
** their row is written, and then forgotten.
*/
#ifndef COPYEXT_ROWS_WRITE_WRITTEN_H
#define COPYEXT_ROWS_WRITE_WRITTEN_H

#include "rows/write/writer.h"

typedef struct WrittenLink WrittenLink;
typedef struct WrittenColumn WrittenColumn;

/* A link that gives a column the new value of a column of its parent. */
typedef struct ColumnSource {
  struct ColumnSource *next;
  WrittenLink *link;
  WrittenColumn *column; /* the parent's */
} ColumnSource;

struct WrittenColumn {
  const TableColumn *column; /* of the destination */
  const ColumnRules *rules;
  int position;       /* of the original's value in a tuple; -1 if the source has no such column */
  bool in_source_key; /* copy_map shows it */
  bool is_inherited;  /* see column_is_inherited */

  /* From changes.c. */
  ColumnRule rule;       /* that of `rules`, or the one chosen for a key that has none */
  bool is_referenced;    /* a link that is remapped ends here */
  bool changes;          /* a copy's value may differ from its original's */
  ColumnSource *sources; /* those through plain links */
  ColumnSource *embedded_sources;
  int slot; /* its position in the table's `stored`, or -1 */

  struct NextIntegers *integers;    /* for COLUMN_NEXT, once one is handed out: see next.c */
  struct ExpressionRun *expression; /* for COLUMN_SQL, once it has run: see expressions.c */
  int result; /* for COLUMN_SQL, if it is not stored: its position in the table's `results` */
};

typedef struct WrittenColumns {
  int count;
  WrittenColumn **at;
} WrittenColumns;

typedef enum RowState {
  ROW_WAITS,       /* it is to be copied, if its role says so */
  ROW_UNDECIDED,   /* "match" has not looked for a counterpart yet */
  ROW_LOOKS_AGAIN, /* it has found none, and must look once more when its turn comes */
  ROW_DROPPED,     /* only rows that have counterparts needed it */
  ROW_PLACED,      /* its copy is written, or comes earlier in the statement being run */
  ROW_HAS_COUNTERPART
} RowState;

typedef struct WrittenTable {
  const Table *table; /* of the destination */
  SelectedTable *originals;
  WrittenColumn *columns; /* one for each of the table's columns */
  WrittenColumn *columns_end;
  WrittenColumns key;      /* the source's key, in the destination */
  WrittenColumns identity; /* the destination's */
  WrittenLink *links;      /* those whose child this is, chained by `sibling` */
  bool has_set;            /* "set" gives some column a value */
  IndexList rows;          /* see rows_to_copy. It borrows the originals' `order` at first */
  uint8_t *states;         /* a RowState for each of the originals' rows */

  /* From changes.c. */
  bool has_counterparts; /* "map" or "match" may give it some */
  Tuples stored;         /* for each row; a value is absent until it is known */
  bool is_read_back;     /* a new value that others need is known only once its row is stored */
  bool has_affix;        /* some column has a prefix or a suffix */

  struct RowMatchKey *match_keys; /* see match.c */
  struct Seedings *seedings;      /* see seeded.c */

  /* The values of the rules that are SQL, apart from those that are stored. */
  i64 *result_records; /* for each row, where the spool has them */
  Value *results;      /* those of the row that is being worked on */
  int result_count;

  Value *copy;                 /* for each column, what the row that is being written gets */
  const char *insert_texts[8]; /* see insert.c */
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
  const SelectedLink *selected;
  WrittenLink *sibling;
  WrittenTable *child;
  WrittenTable *parent; /* NULL if the writer has no such table */
  WrittenColumns from;
  WrittenColumns to; /* empty if there is no `parent` */

  /* From stand_in.c. */
  StandIn stand_in;
  bool *takes_stand_in; /* for each of `from`; NULL unless the stand-in has to be replaced */

  IndexList to_repoint;                  /* the child's rows whose copies hold that stand-in */
  const char *repoint_text, *reset_text; /* for query_open */
};

typedef struct WrittenRow {
  int table; /* an index into the writer's `tables` */
  int index;
} WrittenRow;

typedef struct RowWriter {
  Connection *connection;
  RowDatabase *database; /* the destination */
  RowSelection *selection;
  const RowRules *rules;
  Labels *labels;
  Arena arena; /* holds all that the writer points at */
  WrittenTable *tables, *tables_end;
  WrittenLink *links, *links_end;
  bool fires_triggers; /* a table that gets a copy has a trigger */
  WrittenRow *order;   /* see order.h */
  int order_count;
  CopyMap *map;
  bool evaluates; /* a rule that is SQL is running, and copy_of may make keys */
  struct RandomValues *random_values;

  /* These belong to the row that is being worked on. */
  RowTuple original;
  Arena row_bytes; /* of its new values */
  SpoolBuffer results_buffer;
} RowWriter;

/* Fills in WRITER's tables and links. Clear it whatever the result. */
int row_writer_start(RowWriter *writer, RowDatabase *destination, RowSelection *selection);
void row_writer_clear(RowWriter *writer);

/* Whether some column has RULE. */
bool writer_uses_rule(const RowWriter *writer, ColumnRule rule);

/* Makes ROW of TABLE the one that is being worked on. */
int row_writer_load(RowWriter *writer, const WrittenTable *table, int row);

/* The column of TABLE that has the values of a COLUMN of the source, or NULL. */
WrittenColumn *written_column(const WrittenTable *table, const TableColumn *column);

/* The same for a SET, all of whose columns the destination must have. */
int written_columns(RowWriter *writer, const WrittenTable *table, const ColumnSet *set,
                    WrittenColumns *written);

/* COLUMN as a message names it. */
const char *written_label(const RowWriter *writer, const WrittenTable *table,
                          const WrittenColumn *column);

/* The original of ROW as a message names it. */
static inline const char *written_row_label(const RowWriter *writer, const WrittenTable *table,
                                            int row) {
  return selection_label(writer->selection, table->originals, row);
}

/* The rows of TABLE to copy, in the order of the originals. */
static inline const IndexList *rows_to_copy(const WrittenTable *table) {
  return &table->rows;
}

/* Whether each of TABLE's copies needs a statement of its own. */
static inline bool table_is_written_singly(const WrittenTable *table) {
  return table->table->has_triggers || table->is_read_back || table->has_affix;
}

/* Whether TABLE may get other rows than its copies while they are written. */
static inline bool triggers_may_fill(const RowWriter *writer, const WrittenTable *table) {
  return writer->fires_triggers && table->table->is_filled_by_trigger;
}

static inline bool row_is_root(const WrittenTable *table, int row) {
  return table->originals->rows.at[row].role == ROW_ROOT;
}

static inline bool row_is_set(const WrittenTable *table, int row) {
  return table->has_set && row_is_root(table, row);
}

/* Whether the destination has the row that stands for ROW, so that a link can point at it. */
static inline bool row_is_there(const WrittenTable *table, int row) {
  return table->states[row] >= ROW_PLACED;
}

/* The target of ROW through a plain LINK. */
static inline int link_target(const WrittenLink *link, int row) {
  assert(!link->link->embedding);
  return link->selected->targets.at[row];
}

/* What the original whose tuple is TUPLE has in COLUMN. */
static inline Value original_in(const RowTuple *tuple, const WrittenColumn *column) {
  return column->position < 0 ? value_null() : tuple->at[column->position];
}

/* The same for any ROW, but absent unless the selection holds COLUMN in memory. */
static inline Value held_original(const WrittenTable *table, int row, const WrittenColumn *column) {
  const Tuples *held = &table->originals->held;
  if (column->position < 0) return value_null();
  return column->position < held->width ? tuples_value(held, row, column->position) : (Value){0};
}

/* Absent if COLUMN is not stored, or if its value for ROW is not known yet. */
static inline Value stored_value(const WrittenTable *table, int row, const WrittenColumn *column) {
  return column->slot < 0 ? (Value){0} : tuples_value(&table->stored, row, column->slot);
}

/*
** What ROW's copy has in COLUMN, if that is in memory. It is if the row is there and it is needed.
*/
static inline Value known_value(const WrittenTable *table, int row, const WrittenColumn *column) {
  return column->changes ? stored_value(table, row, column) : held_original(table, row, column);
}

/* If COLUMN is stored, this stores *VALUE and makes it a view that lasts. */
static inline int store_value(WrittenTable *table, int row, const WrittenColumn *column,
                              Value *value) {
  if (column->slot < 0) return SQLITE_OK;
  TRY(tuples_set(&table->stored, row, column->slot, value));
  *value = stored_value(table, row, column);
  return SQLITE_OK;
}

/* Hands the bytes that VALUE owns to the row that is being worked on, and leaves it a view. */
static inline int keep_for_row(RowWriter *writer, Value *value) {
  if (value->owned && !arena_own(&writer->row_bytes, (char *)value->bytes)) *value = (Value){0};
  value->owned = false;
  return arena_status(&writer->row_bytes);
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

/* Of two collations that one column has in UNIQUE indexes, the one to obey. KNOWN may be NULL. */
static inline const char *looser_collation(const char *known, const char *other) {
  bool yields = !known || sqlite3_stricmp(known, "BINARY") == 0;
  return yields || sqlite3_stricmp(other, "NOCASE") == 0 ? other : known;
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
  return column->column->in_key || column->in_source_key || column->is_referenced;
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
