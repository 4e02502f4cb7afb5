#include "pool/store/internal/positions.h"

#include "pool/store/changes.h"
#include "pool/store/internal/item_rows.h"
#include "pool/store/internal/item_sql.h"
#include "pool/store/items.h"

enum {
  /*
  ** A new item takes only this much of a wide gap. Halving would use the gap up in 20 inserts at
  ** one index. Inserts each after the last use up the narrow gap, but then move only one item.
  */
  MOST_OF_A_GAP = 256,
  /*
  ** N items are spread out only if that leaves N times this between them. So the more an insert
  ** moves, the longer until the next must, as in Dietz and Sleator's order maintenance.
  */
  GAP_FOR_EACH_MOVED = 64
};

/* No number of writes takes a position this far, and the arithmetic below would overflow. */
static int check_position(const Field *field, Ref holder, i64 position) {
  if (position > -POSITION_LIMIT && position < POSITION_LIMIT) return SQLITE_OK;
  return fail_with(pool_connection(field->owner), SQLITE_CORRUPT_VTAB,
                   "%s of %lld has an item at the impossible position %lld", field->label, holder,
                   position);
}

int positions_at_end(const Field *field, Ref holder, i64 end, i64 *position) {
  TRY(check_position(field, holder, end));
  *position = end < 0 || end >= POSITIONS_WITHOUT_GAPS ? end + POSITION_GAP - 1 : end;
  return SQLITE_OK;
}

/* Reads the fewest items after PREVIOUS that can be spread out, with a new one, *GAP apart. */
static int read_crowded(const Field *field, Ref holder, i64 previous, ItemList *crowded, i64 *gap) {
  sqlite3_stmt *stmt;
  TRY(items_open(field,
                 SQL("SELECT position, item FROM %s" OF_LIST
                     " AND position > +?3 ORDER BY position",
                     items_table(field)),
                 holder, &stmt));
  int rc = sqlite3_bind_int64(stmt, 3, previous);
  *gap = POSITION_GAP; /* if the list ends first */
  while (statement_next(pool_connection(field->owner), stmt, &rc)) {
    Item item = {sqlite3_column_int64(stmt, 0), sqlite3_column_int64(stmt, 1)};
    rc = check_position(field, holder, item.position);
    if (rc != SQLITE_OK) break;
    i64 even_gap = (item.position - previous) / (crowded->count + 2);
    if (even_gap > (i64)GAP_FOR_EACH_MOVED * crowded->count) {
      *gap = even_gap;
      break;
    }
    rc = item_list_add(crowded, item);
  }
  return statement_close(stmt, rc);
}

/* Moves the CROWDED items, to leave the first of the places after PREVIOUS for a new one. */
static int spread_out(Store *store, const Object *holder, const Field *field, i64 previous,
                      ItemList *crowded, i64 gap) {
  if (crowded->count == 0) return SQLITE_OK;
  i64 last = crowded->at[crowded->count - 1].position;
  for (int i = 0; i < crowded->count; i++)
    crowded->at[i].position = previous + (i + 2) * gap;
  if (last < crowded->at[crowded->count - 1].position)
    last = crowded->at[crowded->count - 1].position;
  TRY(CHANGES_REPORT(store, holder, CHANGE_POSITIONS, .field = field, .first = previous + 1,
                     .last = last));
  TRY(items_delete_between(field, holder->ref, previous + 1, last));
  return items_put_all(field, holder->ref, crowded);
}

int positions_before(Store *store, const Object *holder, const Field *field, i64 next,
                     i64 *position) {
  enum { HAS_PREVIOUS, PREVIOUS };
  assert(field->list && !field->keyed);
  Ints row;
  TRY(items_run(field, "SELECT 1, position FROM %s" OF_LIST " AND position < +?3 ORDER BY 2 DESC",
                holder->ref, next, 0, &row));
  i64 previous = row.at[PREVIOUS];
  TRY(check_position(field, holder->ref, next));
  TRY(check_position(field, holder->ref, previous));
  i64 half = (next - previous) / 2;
  *position = next - (!row.at[HAS_PREVIOUS]  ? POSITION_GAP
                      : half < MOST_OF_A_GAP ? half
                                             : MOST_OF_A_GAP);
  if (*position != next) return SQLITE_OK;

  ItemList crowded = {0};
  i64 gap = 0;
  int rc = read_crowded(field, holder->ref, previous, &crowded, &gap);
  if (rc == SQLITE_OK) rc = spread_out(store, holder, field, previous, &crowded, gap);
  item_list_clear(&crowded);
  *position = previous + gap;
  return rc;
}
