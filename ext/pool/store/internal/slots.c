#include "pool/store/internal/slots.h"

#include "pool/store/scans.h"

static int slots_note_reused(Store *store, const Pool *root, Ref ref) {
  if (ref_is_valid(ref) && catalog_family(store->catalog, ref) == root) {
    return scans_note_reused(store, ref);
  }
  return fail_with(store->connection, SQLITE_CORRUPT_VTAB,
                   "the free slots of pool %s include %lld, which is not its ref", root->name, ref);
}

/* Reads the lowest free slots, up to COUNT of them. */
static int read_free_slots(Store *store, const Pool *root, Ref *refs, int count, int *found) {
  sqlite3_stmt *stmt;
  int rc = statement_open(root->statements,
                          SQL("SELECT ref FROM %s ORDER BY ref", root->shadow[SHADOW_FREE]), &stmt);
  for (*found = 0; *found < count && statement_next(store->connection, stmt, &rc); ++*found)
    refs[*found] = sqlite3_column_int64(stmt, 0);
  sqlite3_reset(stmt);
  return rc;
}

static int delete_free_slot(const Pool *root, Ref ref) {
  return statement_run(root->statements,
                       SQL("DELETE FROM %s WHERE ref = ?1", root->shadow[SHADOW_FREE]), INTS(ref),
                       NULL);
}

static int take_free_slots(Store *store, const Pool *root, Ref *refs, int count, int *taken) {
  TRY(read_free_slots(store, root, refs, count, taken));
  for (int i = 0; i < *taken; i++)
    TRY(slots_note_reused(store, root, refs[i]));
  if (*taken == 0) return SQLITE_OK;
  if (count == 1) return delete_free_slot(root, refs[0]);
  /* If every free slot was taken, leave out the WHERE, so that SQLite frees whole pages at once. */
  const char *format = *taken < count ? "DELETE FROM %s" : "DELETE FROM %s WHERE ref <= ?1";
  return statement_run(root->statements, SQL(format, root->shadow[SHADOW_FREE]),
                       INTS(refs[*taken - 1]), NULL);
}

/* The slot before the next new one, if none is free. */
static int read_last_slot(const Pool *root, i64 *last) {
  enum { LAST_LIVE, WATERMARK };
  Ints row;
  TRY(statement_run(root->statements,
                    SQL("SELECT (SELECT ref FROM %s ORDER BY ref DESC), watermark"
                        " FROM \"%w\".copyext_families WHERE id = ?1",
                        root->shadow[SHADOW_ROWS], root->schema),
                    INTS(root->family), &row));
  *last = root->first_slot - 1;
  if (*last < row.at[WATERMARK]) *last = row.at[WATERMARK];
  if (*last < ref_slot(row.at[LAST_LIVE])) *last = ref_slot(row.at[LAST_LIVE]);
  return SQLITE_OK;
}

/* Gives the REFS of the COUNT slots after LAST. */
static int number_new_slots(Store *store, const Pool *root, i64 last, Ref *refs, int count) {
  if (last > REF_LAST_SLOT - count) {
    return fail(store->connection, "pool %s has used all of its %d slots", root->name,
                REF_LAST_SLOT);
  }
  for (int i = 0; i < count; i++)
    refs[i] = ref_make(++last, root->family, 0);
  scans_note_new_slots(store, refs[0]);
  return SQLITE_OK;
}

int slots_take(Store *store, const Pool *root, Ref *refs, int count) {
  int taken;
  i64 last;
  assert(store->write_depth > 0 && !root->parent && count > 0);
  TRY(take_free_slots(store, root, refs, count, &taken));
  if (taken == count) return SQLITE_OK;
  TRY(read_last_slot(root, &last));
  if (taken > 0 && last < ref_slot(refs[taken - 1])) last = ref_slot(refs[taken - 1]);
  return number_new_slots(store, root, last, refs + taken, count - taken);
}

/* Reads twice as far ahead each time, so that a short streak reads little that it does not use. */
static int read_ahead(Store *store, const Pool *root) {
  SlotBuffer *buffer = &store->slots;
  TRY(slot_buffer_pay(buffer));
  int wanted = buffer->ahead_count > 0 ? 2 * buffer->ahead_count : 1, found;
  if (wanted > SLOT_BUFFER_SIZE) wanted = SLOT_BUFFER_SIZE;
  slots_forget_peeked(store);
  TRY(read_free_slots(store, root, buffer->ahead, wanted, &found));
  buffer->ahead_count = found;
  return SQLITE_OK;
}

int slots_peek(Store *store, const Pool *root, Ref *ref) {
  SlotBuffer *buffer = &store->slots;
  assert(buffer->is_watched);
  if (buffer->ahead_used == buffer->ahead_count && !buffer->new_slot) TRY(read_ahead(store, root));
  if (buffer->ahead_used < buffer->ahead_count) {
    *ref = buffer->ahead[buffer->ahead_used];
    return slots_note_reused(store, root, *ref);
  }
  i64 last = buffer->new_slot - 1;
  if (!buffer->new_slot) TRY(read_last_slot(root, &last));
  TRY(number_new_slots(store, root, last, ref, 1));
  buffer->new_slot = last + 1;
  return SQLITE_OK;
}

int slots_take_peeked(Store *store, const Pool *root, bool may_owe) {
  SlotBuffer *buffer = &store->slots;
  if (buffer->new_slot) {
    buffer->new_slot++;
    return SQLITE_OK;
  }
  assert(buffer->ahead_used < buffer->ahead_count);
  Ref ref = buffer->ahead[buffer->ahead_used++];
  return may_owe ? slot_buffer_owe_taken(buffer, ref) : delete_free_slot(root, ref);
}

void slots_forget_peeked(Store *store) {
  store->slots.ahead_count = store->slots.ahead_used = 0;
  store->slots.new_slot = 0;
}

static int slots_raise_watermark(const Pool *root, i64 slot) {
  return statement_run(
      root->statements,
      SQL("UPDATE \"%w\".copyext_families SET watermark = max(watermark, ?2) WHERE id = ?1",
          root->schema),
      INTS(root->family, slot), NULL);
}

static Ref next_generation(const Pool *root, Ref ref) {
  return ref_make(ref_slot(ref), root->family, ref_generation(ref) + 1);
}

int slots_free(const Pool *root, Ref ref) {
  if (ref_generation(ref) == REF_LAST_GENERATION) return slots_raise_watermark(root, ref_slot(ref));
  return statement_run(root->statements,
                       SQL("INSERT INTO %s VALUES(?1)", root->shadow[SHADOW_FREE]),
                       INTS(next_generation(root, ref)), NULL);
}

int slots_free_later(Store *store, const Pool *root, Ref ref) {
  assert(store->slots.root == root);
  if (ref_generation(ref) == REF_LAST_GENERATION) return slots_free(root, ref);
  return slot_buffer_owe_freed(&store->slots, next_generation(root, ref));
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
