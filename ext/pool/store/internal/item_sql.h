/* What the statements on P_poolitems have in common. */
#ifndef COPYEXT_POOL_STORE_INTERNAL_ITEM_SQL_H
#define COPYEXT_POOL_STORE_INTERNAL_ITEM_SQL_H

#include "pool/store/record.h"

/* ?1 and ?2 of each statement pick one list of one object. */
#define OF_LIST " WHERE holder = +?1 AND field = +?2"

static inline const char *items_table(const Field *field) {
  return field->owner->shadow[SHADOW_ITEMS];
}

/* Runs FORMAT, whose %s is the table, on HOLDER's list FIELD. THIRD and FOURTH are ?3 and ?4. */
static inline int items_run(const Field *field, const char *format, Ref holder, i64 third,
                            i64 fourth, Ints *row) {
  return statement_run(field->owner->statements, SQL(format, items_table(field)),
                       INTS(holder, field->list_number, third, fourth), row);
}

static inline int items_open(const Field *field, const Sql *sql, Ref holder, sqlite3_stmt **stmt) {
  TRY(statement_open(field->owner->statements, sql, stmt));
  sqlite3_bind_int64(*stmt, 1, holder);
  return sqlite3_bind_int(*stmt, 2, field->list_number);
}

/*
** In a pool with `arrays = deque`, an array may have an "offset": what its stored positions exceed
** its indexes by. The offset is the position of a row in list OFFSET_LIST. Changing it shifts all
** the elements at once. Only statements on P_poolitems know of it: an Item's position is the index.
*/
#define OFFSET_LIST "1"

static inline int items_offset(const Field *field, Ref holder, i64 *offset) {
  Ints row = {{0}};
  if (field->owner->has_deques) {
    TRY(items_run(field, "SELECT position FROM %s WHERE holder = ?1 AND field = " OFFSET_LIST,
                  holder, 0, 0, &row));
  }
  *offset = row.at[0] % POSITION_LIMIT; /* so that a damaged file causes no overflow */
  return SQLITE_OK;
}

/* POSITION plus OFFSET. One past the limit, such as the open end of a range, stays as it is. */
static inline i64 position_plus(i64 position, i64 offset) {
  return position > -2 * POSITION_LIMIT && position < 2 * POSITION_LIMIT ? position + offset
                                                                         : position;
}

/* Appends an expression for the position, as an Item has it, of the row `i` of LEVEL's items. */
static inline void items_write_position(sqlite3_str *sql, const Pool *level) {
  sqlite3_str_appendall(sql, "i.position");
  if (!level->has_deques) return;
  sqlite3_str_appendf(sql,
                      " - coalesce((SELECT o.position FROM %s AS o"
                      " WHERE o.holder = i.holder AND o.field = " OFFSET_LIST "), 0)",
                      level->shadow[SHADOW_ITEMS]);
}

/* The columns beyond holder, field, position and item, each after a comma, for LEVEL's items. */
static inline const char *items_key_columns(const Pool *level) {
  return level->has_keyed_items ? ", key, spelling" : "";
}

/* An expression for an item's key as it was spelled. */
static inline const char *items_spelled_key(const Pool *level) {
  return level->has_keyed_items ? "coalesce(spelling, key)" : "NULL";
}

#endif
