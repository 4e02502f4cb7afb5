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

/* The columns beyond holder, field, position and item, each after a comma, for LEVEL's items. */
static inline const char *items_key_columns(const Pool *level) {
  return level->has_keyed_items ? ", key, spelling" : "";
}

/* An expression for an item's key as it was spelled. */
static inline const char *items_spelled_key(const Pool *level) {
  return level->has_keyed_items ? "coalesce(spelling, key)" : "NULL";
}

#endif
