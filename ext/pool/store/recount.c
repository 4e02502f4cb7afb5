#include "pool/store/recount.h"

#include "pool/store/internal/counts.h"
#include "pool/store/internal/links.h"

/* Counts in TALLY each ref that FIELD has in any object. A value that is no ref is an error. */
static int tally_field(Connection *connection, const Field *field, RefMap *tally) {
  const Pool *owner = field->owner;
  sqlite3_stmt *stmt;
  int rc = field->list
               ? statement_prepare(connection, &stmt, "SELECT item FROM %s WHERE field = %d",
                                   owner->shadow[SHADOW_ITEMS], field->list_number)
               : statement_prepare(connection, &stmt, "SELECT r.%s FROM %s AS r", field->column,
                                   owner->shadow[SHADOW_ROWS]);
  while (statement_next(connection, stmt, &rc)) {
    Value value;
    Ref ref = 0;
    rc = value_view_column(stmt, 0, &value);
    if (rc == SQLITE_OK) rc = ref_from_value(connection, &value, &ref);
    if (rc == SQLITE_OK && ref) rc = ref_counts_add(tally, ref, 1);
  }
  sqlite3_finalize(stmt);
  if (rc == SQLITE_ERROR) error_prefix(connection, rc, "%s", field->label);
  return field_explain_target(field, rc);
}

static bool fields_link_alike(const Field *before, const Field *after) {
  return before && after && before->kind == after->kind &&
         (!after->target_name || sqlite3_stricmp(before->target_name, after->target_name) == 0);
}

/*
** Checks and counts every ref in FIELD. A dead ref is allowed in a strong field only if it
** WAS_STRONG. A weak ref may name an object that is yet to be added, which would then have a holder
** that was never counted.
*/
static int attach_all(Store *store, const Field *field, bool was_strong) {
  Field as_weak = *field; /* to check the pool of dead refs, which allows_dead would skip */
  as_weak.kind = FIELD_WEAK;
  RefMap tally = {0};
  int rc = tally_field(store->connection, field, &tally);
  for (int i = 0; i < tally.count && rc == SQLITE_OK; i++) {
    const RefCount *target = ref_map_at(&tally, i);
    if (was_strong) rc = link_attach(store, &as_weak, target->ref, 0, false);
    if (rc == SQLITE_OK) rc = link_attach(store, field, target->ref, target->count, was_strong);
  }
  ref_map_clear(&tally);
  return rc;
}

int recount_check_unique(Store *store, const Pool *root) {
  Ints row;
  TRY(statement_run(
      root->statements,
      SQL("SELECT ref, holders FROM %s WHERE holders > 1", root->shadow[SHADOW_HOLDERS]), NULL,
      &row));
  if (!row.at[0]) return SQLITE_OK;
  return fail_with(store->connection, SQLITE_CONSTRAINT,
                   "%s %lld has %lld holders, and lifetime = unique allows one", root->name,
                   row.at[0], row.at[1]);
}

int recount_begin(Store *store, const Field *before, const Field *after, Recount *recount) {
  *recount = (Recount){.is_needed = !fields_link_alike(before, after),
                       .was_strong = before && before->kind == FIELD_STRONG};
  if (!recount->is_needed || !recount->was_strong) return SQLITE_OK;
  return tally_field(store->connection, before, &recount->released);
}

int recount_finish(Store *store, const Field *after, const Recount *recount) {
  assert(store->write_depth > 0);
  if (recount->is_needed && after && after->kind != FIELD_VALUE) {
    TRY(attach_all(store, after, recount->was_strong));
  }
  for (int i = 0; i < recount->released.count; i++) {
    const RefCount *target = ref_map_at(&recount->released, i);
    TRY(counts_add(store, target->ref, -target->count));
  }
  return SQLITE_OK;
}

void recount_clear(Recount *recount) {
  ref_map_clear(&recount->released);
}
