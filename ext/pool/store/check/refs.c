#include "pool/store/check/refs.h"

#include "pool/store/access.h"
#include "pool/store/find.h"
#include "pool/store/referrers.h"

/* Checks that FIELD's values are refs. check_edge cannot: it would read '524288x' as 524288. */
static int check_ref_values(Checker *checker, const Field *field) {
  const char *column = field->list ? "item" : field->column;
  char list[40] = "";
  if (field->list) sqlite3_snprintf(sizeof list, list, "field = %d AND", field->list_number);
  return check_report_rows(
      checker, "%s is %s, which is not a ref",
      "SELECT %Q || ' of ' || quote(%s), substr(quote(r.%s), 1, 40) FROM %s AS r"
      " WHERE %s r.%s NOTNULL"
      " AND (typeof(r.%s) <> 'integer' OR r.%s >> %d NOT BETWEEN 1 AND %d)",
      field->name, field->list ? "holder" : "ref", column,
      field->owner->shadow[field->list ? SHADOW_ITEMS : SHADOW_ROWS], list, column, column, column,
      REF_SLOT_SHIFT, REF_LAST_SLOT);
}

/*
** Whether the slot of REF, which finds nothing, has moved on to a later generation or is retired.
** If not, a later object would get REF, and with it a holder that is not in its count.
*/
static int ref_was_removed(const Pool *root, Ref ref, bool *past) {
  Ints row;
  TRY(statement_run(
      root->statements,
      SQL("SELECT coalesce((SELECT ref > ?1 FROM %s WHERE ref BETWEEN ?2 AND ?2 + ?3),"
          " (SELECT ref > ?1 FROM %s WHERE ref BETWEEN ?2 AND ?2 + ?3), -1),"
          " watermark FROM \"%w\".copyext_families WHERE id = ?4",
          root->shadow[SHADOW_ROWS], root->shadow[SHADOW_FREE], root->schema),
      INTS(ref, ref - ref_generation(ref), REF_LAST_GENERATION, root->family), &row));
  *past = row.at[0] < 0 ? ref_slot(ref) <= row.at[1] : row.at[0];
  return SQLITE_OK;
}

/* What is wrong with EDGE's target, to follow "which", or NULL. */
static int find_target_fault(Store *store, const Edge *edge, const char **fault) {
  const Field *field = edge->field;
  const Pool *family = catalog_family(store->catalog, edge->target);
  *fault = NULL;
  if (ref_family(edge->target) == 0 && !store->copy) *fault = "an unfinished copy left behind";
  if (!family) return SQLITE_OK;
  Object target;
  TRY(object_find(store, edge->target, &target));
  if (target.type ? !field_accepts(field, target.type) : !field_reaches_family(field, family)) {
    *fault = "is of the wrong pool";
  } else if (!target.type && field->kind == FIELD_STRONG) {
    bool past;
    TRY(ref_was_removed(family, edge->target, &past));
    if (!past) *fault = "is neither alive nor removed";
  }
  return SQLITE_OK;
}

/* Checks EDGE's target, and counts a strong edge in `tally` for check_holders. */
static int check_edge(void *context, const Edge *edge) {
  Checker *checker = context;
  const Pool *only = checker->only;
  if (!ref_is_valid(edge->target)) return SQLITE_OK;
  if (!only || only == edge->field->owner) {
    const char *fault;
    int rc = find_target_fault(checker->store, edge, &fault);
    if (rc == SQLITE_OK && fault) {
      rc = check_report(checker, "%s of %lld refers to %lld, which %s", edge->field->name,
                        edge->holder->ref, edge->target, fault);
    }
    /* A target that cannot be read is a finding of its own pool. */
    if (rc != SQLITE_ERROR && rc != SQLITE_CORRUPT_VTAB) TRY(rc);
    error_clear(checker->store->connection);
  }
  if (edge->field->kind != FIELD_STRONG) return SQLITE_OK;
  if (only && (only->parent || only->family != ref_family(edge->target))) return SQLITE_OK;
  bool consumed;
  TRY(access_edge_is_consumed(checker->store, edge, &consumed));
  return ref_counts_add(&checker->tally, edge->target, !consumed);
}

int check_refs(Checker *checker, const Pool *level) {
  const Pool *only = checker->only;
  for (int i = 0; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (field->kind == FIELD_VALUE) continue;
    if (!only || only == level) {
      TRY(check_ref_values(checker, field));
    } else if (field->kind != FIELD_STRONG || !field_reaches_family(field, only)) {
      continue;
    }
    TRY(referrers_in_field(checker->store, field, 0, check_edge, checker));
  }
  return SQLITE_OK;
}

static int check_count(Checker *checker, Ref ref, i64 recorded) {
  const RefCount *entry = ref_map_find(&checker->tally, ref);
  i64 found = entry ? entry->count : 0;
  if (found == recorded) return SQLITE_OK;
  return check_report(checker, "object %lld has %lld strong ref%s to it, and its count says %lld",
                      ref, found, found == 1 ? "" : "s", recorded);
}

int check_holders(Checker *checker, const Pool *root) {
  Connection *connection = checker->store->connection;
  const char *rows = root->shadow[SHADOW_ROWS], *holders = root->shadow[SHADOW_HOLDERS];
  TRY(check_report_rows(
      checker, "object %s has %s for \"$held\", which is neither 0 nor 1",
      "SELECT ref, quote(r.\"$held\") FROM %s AS r WHERE r.\"$held\" IN (0, 1) IS NOT 1", rows));
  TRY(check_report_rows(checker, "there is a holder count for %s, which is not a held object",
                        "SELECT ref FROM %s AS h WHERE NOT EXISTS"
                        "(SELECT 1 FROM %s AS r WHERE r.ref = h.ref AND r.\"$held\")",
                        holders, rows));
  TRY(check_report_rows(
      checker, "object %s has an impossible count of %s",
      "SELECT ref, quote(holders) || ' holders and ' || quote(retains) || ' retains'"
      " FROM %s WHERE typeof(holders) <> 'integer' OR typeof(retains) <> 'integer'"
      " OR retains NOT BETWEEN 0 AND holders OR (holders < 2 AND retains = 0)",
      holders));
  /* Until the outermost write ends, a unique object may be on its way between two holders. */
  if (root->lifetime == LIFE_UNIQUE && checker->store->write_depth == 0) {
    TRY(check_report_rows(checker, "object %s is unique, and has %s holders",
                          "SELECT ref, holders FROM %s WHERE holders > 1", holders));
  }
  /* A subquery always seeks, where a join would trust what ANALYZE saw long ago. */
  sqlite3_stmt *stmt;
  int rc = statement_prepare(connection, &stmt,
                             "SELECT r.ref, coalesce((SELECT holders - retains FROM %s"
                             " WHERE ref = r.ref), r.\"$held\" <> 0) FROM %s AS r",
                             holders, rows);
  while (statement_next(connection, stmt, &rc))
    rc = check_count(checker, sqlite3_column_int64(stmt, 0), sqlite3_column_int64(stmt, 1));
  sqlite3_finalize(stmt);
  return rc;
}
