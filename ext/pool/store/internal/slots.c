#include "pool/store/internal/slots.h"

#include "pool/store/scans.h"

static int slots_note_taken(Store *store, const Pool *root, Ref ref) {
  if (ref_is_valid(ref) && catalog_family(store->catalog, ref) == root) {
    return scans_note_reused(store, ref);
  }
  return fail_with(store->connection, SQLITE_CORRUPT_VTAB,
                   "the free slots of pool %s include %lld, which is not its ref", root->name, ref);
}

static int take_free_slots(Store *store, const Pool *root, Ref *refs, int count, int *taken) {
  const char *free_table = root->shadow[SHADOW_FREE];
  sqlite3_stmt *stmt;
  int rc =
      statement_open(root->statements, SQL("SELECT ref FROM %s ORDER BY ref", free_table), &stmt);
  for (*taken = 0; *taken < count && statement_next(store->connection, stmt, &rc); ++*taken) {
    refs[*taken] = sqlite3_column_int64(stmt, 0);
    rc = slots_note_taken(store, root, refs[*taken]);
  }
  sqlite3_reset(stmt);
  if (rc != SQLITE_OK || *taken == 0) return rc;
  /* If every free slot was taken, leave out the WHERE, so that SQLite frees whole pages at once. */
  const char *format = *taken < count ? "DELETE FROM %s"
                       : count == 1   ? "DELETE FROM %s WHERE ref = ?1"
                                      : "DELETE FROM %s WHERE ref <= ?1";
  return statement_run(root->statements, SQL(format, free_table), INTS(refs[*taken - 1]), NULL);
}

int slots_take(Store *store, const Pool *root, Ref *refs, int count) {
  int taken;
  assert(store->write_depth > 0 && !root->parent && count > 0);
  TRY(take_free_slots(store, root, refs, count, &taken));
  if (taken == count) return SQLITE_OK;

  enum { LAST_LIVE, WATERMARK };
  Ints row;
  TRY(statement_run(root->statements,
                    SQL("SELECT (SELECT ref FROM %s ORDER BY ref DESC), watermark"
                        " FROM \"%w\".copyext_families WHERE id = ?1",
                        root->shadow[SHADOW_ROWS], root->schema),
                    INTS(root->family), &row));
  i64 last = root->first_slot - 1;
  if (last < row.at[WATERMARK]) last = row.at[WATERMARK];
  if (last < ref_slot(row.at[LAST_LIVE])) last = ref_slot(row.at[LAST_LIVE]);
  if (taken > 0 && last < ref_slot(refs[taken - 1])) last = ref_slot(refs[taken - 1]);
  if (last > REF_LAST_SLOT - (count - taken)) {
    return fail(store->connection, "pool %s has used all of its %d slots", root->name,
                REF_LAST_SLOT);
  }
  scans_note_new_slots(store, ref_make(last + 1, root->family, 0));
  while (taken < count)
    refs[taken++] = ref_make(++last, root->family, 0);
  return SQLITE_OK;
}

static int slots_raise_watermark(const Pool *root, i64 slot) {
  return statement_run(
      root->statements,
      SQL("UPDATE \"%w\".copyext_families SET watermark = max(watermark, ?2) WHERE id = ?1",
          root->schema),
      INTS(root->family, slot), NULL);
}

int slots_free(const Pool *root, Ref ref) {
  if (ref_generation(ref) == REF_LAST_GENERATION) return slots_raise_watermark(root, ref_slot(ref));
  return statement_run(root->statements,
                       SQL("INSERT INTO %s VALUES(?1)", root->shadow[SHADOW_FREE]),
                       INTS(ref_make(ref_slot(ref), root->family, ref_generation(ref) + 1)), NULL);
}

int slots_keep(const Pool *root, Ref ref) {
  return slots_raise_watermark(root, ref_slot(ref));
}

int slots_is_kept(const Pool *root, Ref ref, bool *is_kept) {
  Ints row;
  TRY(statement_run(
      root->statements,
      SQL("SELECT NOT EXISTS(SELECT 1 FROM %s WHERE ref BETWEEN ?1 AND ?2)"
          " AND NOT EXISTS(SELECT 1 FROM %s WHERE ref BETWEEN ?1 AND ?2)"
          " AND ?3 <= watermark FROM \"%w\".copyext_families WHERE id = ?4",
          root->shadow[SHADOW_ROWS], root->shadow[SHADOW_FREE], root->schema),
      INTS(ref - ref_generation(ref), ref | REF_LAST_GENERATION, ref_slot(ref), root->family),
      &row));
  *is_kept = row.at[0] != 0;
  return SQLITE_OK;
}

int slots_retire_all(const Pool *root) {
  Ints row;
  TRY(statement_run(root->statements,
                    SQL("SELECT (SELECT max(ref) FROM %s), (SELECT max(ref) FROM %s)",
                        root->shadow[SHADOW_ROWS], root->shadow[SHADOW_FREE]),
                    NULL, &row));
  return slots_raise_watermark(root, ref_slot(row.at[0] > row.at[1] ? row.at[0] : row.at[1]));
}

int slots_retire_family(const Pool *root) {
  return slots_raise_watermark(root, REF_LAST_SLOT);
}
