#include "pool/store/internal/dead_refs.h"

#include "pool/store/access.h"
#include "pool/store/changes.h"
#include "pool/store/find.h"
#include "pool/store/internal/item_rows.h"
#include "pool/store/internal/rows.h"
#include "pool/store/internal/shadow.h"
#include "pool/store/referrers.h"

static void write_clear(sqlite3_str *sql, const void *owner, const char *shape) {
  const Field *field = owner;
  if (field->list) {
    sqlite3_str_appendf(sql, "DELETE FROM %s WHERE field = %d AND unlikely(item = ?1)",
                        field->owner->shadow[SHADOW_ITEMS], field->list_number);
  } else {
    sqlite3_str_appendf(sql, "UPDATE %s AS r SET %s = NULL WHERE unlikely(r.%s = ?1)",
                        field->owner->shadow[SHADOW_ROWS], field->column, field->column);
  }
}

static int clear_all_at_once(Store *store, const Field *field, Ref dead) {
  sqlite3_stmt *stmt;
  TRY(statement_open_shaped(field->owner->statements, write_clear, field, "", &stmt));
  sqlite3_bind_int64(stmt, 1, dead);
  return statement_close(stmt, statement_finish(store->connection, stmt));
}

static int clear_one(Store *store, const Field *field, const Referrer *referrer, Ref dead) {
  Object holder;
  TRY(object_find(store, referrer->holder, &holder));
  if (!holder.type) return SQLITE_OK; /* it is being added, and upkeep_finish will come to it */
  TRY(access_check_field(store, &holder, field, INTENT_MODIFY));
  if (field->list) {
    Item item = {.position = referrer->position, .ref = dead};
    TRY(CHANGES_REPORT(store, &holder, CHANGE_TAKE, .field = field, .item = &item));
    return items_delete(field, holder.ref, item.position);
  }
  Value null = value_null();
  TRY(changes_report_field(store, &holder, field, null));
  return rows_update_field(field, holder.ref, &null);
}

static int clear_one_by_one(Store *store, const Field *field, Ref dead) {
  Referrers referrers = {0};
  int rc = referrers_load(store, field, dead, &referrers);
  for (int i = 0; i < referrers.count && rc == SQLITE_OK; i++)
    rc = clear_one(store, field, &referrers.at[i], dead);
  sqlite3_free(referrers.at);
  return rc;
}

static int clear_from_field(Store *store, const Field *field, Ref dead) {
  if (field->owner == store->dropping) return SQLITE_OK;
  bool is_watched = store->may_have_accesses || changes_are_heard(store, field->owner);
  int rc = (is_watched ? clear_one_by_one : clear_all_at_once)(store, field, dead);
  if (rc != SQLITE_ERROR && (rc & 0xff) != SQLITE_CONSTRAINT) return rc;
  shadow_reword_error(store->connection, rc);
  error_prefix(store->connection, rc, "ON REMOVE cannot take %lld out of %s", dead, field->label);
  return rc;
}

/* For a ref whose pool has been dropped, or never was: any field may have it. */
static int clear_from_every_field(Store *store, Ref dead) {
  for (int i = 0; i < store->catalog->count; i++) {
    const Declaration *declaration = &store->catalog->at[i]->declaration;
    for (int j = 0; j < declaration->fields.count; j++) {
      const Field *field = &declaration->fields.at[j];
      if (field->clears_dead) TRY(clear_from_field(store, field, dead));
    }
  }
  return SQLITE_OK;
}

int dead_refs_clear(Store *store, Ref dead) {
  const Pool *root = catalog_family(store->catalog, dead);
  if (!root) return clear_from_every_field(store, dead);
  for (int i = 0; i < root->cleared_from.count; i++)
    TRY(clear_from_field(store, root->cleared_from.at[i], dead));
  return SQLITE_OK;
}
