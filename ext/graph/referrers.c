#include "graph/referrers.h"

#include "store/items.h"

enum { REFERRER_HOLDER, REFERRER_TARGET, REFERRER_POSITION, REFERRER_KEY };

/* SHAPE is the test that the ref must pass. */
static void write_referrers(sqlite3_str *sql, const void *owner, const char *shape) {
  const Field *field = owner;
  const Pool *level = field->owner;
  if (field->list) {
    sqlite3_str_appendf(sql,
                        "SELECT holder, item, position, %s FROM %s WHERE field = %d AND item %s"
                        " ORDER BY holder, field, position",
                        items_spelled_key(level), level->shadow[SHADOW_ITEMS], field->list_number,
                        shape);
  } else {
    sqlite3_str_appendf(sql, "SELECT ref, r.%s, 0, NULL FROM %s AS r WHERE r.%s %s ORDER BY ref",
                        field->column, level->shadow[SHADOW_ROWS], field->column, shape);
  }
}

int referrers_in_field(Store *store, const Field *field, Ref target, EdgeVisitor *visitor,
                       void *context) {
  sqlite3_stmt *stmt;
  TRY(statement_open_shaped(field->owner->statements, write_referrers, field,
                            target ? "= ?1" : "NOTNULL", &stmt));
  int rc = target ? sqlite3_bind_int64(stmt, 1, target) : SQLITE_OK;
  while (statement_next(store->connection, stmt, &rc)) {
    Object holder = {sqlite3_column_int64(stmt, REFERRER_HOLDER), field->owner};
    Edge edge = {&holder, field, sqlite3_column_int64(stmt, REFERRER_TARGET),
                 .position = sqlite3_column_int64(stmt, REFERRER_POSITION)};
    if (sqlite3_column_type(stmt, REFERRER_KEY) == SQLITE_TEXT) {
      rc = value_view_column(stmt, REFERRER_KEY, &edge.key);
    }
    if (rc == SQLITE_OK) rc = visitor(context, &edge);
  }
  return statement_close(stmt, rc);
}
