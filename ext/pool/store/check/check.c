/*
** Each table is scanned a fixed number of times, and no ref is followed further than one step, so
** no damage can send the check round in a circle. shadow.h, slots.h and holders.h state the rules.
*/
#include "pool/store/check/check.h"

#include "base/memory.h"
#include "pool/store/access.h"
#include "pool/store/check/schema.h"
#include "pool/store/check/values.h"
#include "pool/store/find.h"
#include "pool/store/pools.h"
#include "pool/store/referrers.h"

static int read_watermark(Checker *checker, const Pool *root, i64 *watermark) {
  Ints row;
  TRY(statement_run(root->statements,
                    SQL("SELECT watermark, typeof(watermark) = 'integer'"
                        " FROM \"%w\".copyext_families WHERE id = ?1",
                        root->schema),
                    INTS(root->family), &row));
  *watermark = row.at[0];
  if (row.at[1] && row.at[0] >= root->first_slot - 1 && row.at[0] <= REF_LAST_SLOT) {
    return SQLITE_OK;
  }
  *watermark = REF_LAST_SLOT;
  return check_report(checker, "its watermark is not a slot from %lld to %d", root->first_slot - 1,
                      REF_LAST_SLOT);
}

/* Live and free slots come merged, in order. Only up to the watermark may one be neither. */
static int check_slots(Checker *checker, const Pool *root) {
  static const char *const twice[] = {"has two objects", "is both live and free", "is free twice"};
  i64 watermark, last = 0;
  bool last_was_free = false;
  TRY(read_watermark(checker, root, &watermark));
  sqlite3_stmt *stmt;
  int rc = statement_prepare(checker->store->connection, &stmt,
                             "SELECT ref, 0 FROM %s UNION ALL SELECT ref, 1 FROM %s ORDER BY 1",
                             root->shadow[SHADOW_ROWS], root->shadow[SHADOW_FREE]);
  while (statement_next(checker->store->connection, stmt, &rc)) {
    Ref ref = sqlite3_column_int64(stmt, 0);
    bool is_free = sqlite3_column_int(stmt, 1);
    if (!ref_is_valid(ref) || catalog_family(checker->store->catalog, ref) != root) {
      rc = check_report(checker, "%s %lld, which is not a ref of this pool",
                        is_free ? "the free list has" : "there is an object", ref);
      continue;
    }
    i64 slot = ref_slot(ref), expected = (last > watermark ? last : watermark) + 1;
    if (slot == last) {
      rc = check_report(checker, "slot %lld %s", slot, twice[is_free + last_was_free]);
    } else if (slot == expected + 1) {
      rc = check_report(checker, "slot %lld is neither live nor free", expected);
    } else if (slot > expected) {
      rc =
          check_report(checker, "slots %lld to %lld are neither live nor free", expected, slot - 1);
    } else if (is_free && ref_generation(ref) == 0) {
      rc = check_report(checker, "free slot %lld would issue its first ref again", slot);
    }
    last = slot;
    last_was_free = is_free;
  }
  sqlite3_finalize(stmt);
  return rc;
}

/* The "$type" of POOL and of each of its subtypes, for an IN clause. */
static int list_type_codes(const Catalog *catalog, const Pool *pool, char **codes) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text, "%lld", pool_type_code(pool));
  for (int i = pool->index + 1; i < catalog->count; i++) {
    if (pool_is_a(catalog->at[i], pool)) sqlite3_str_appendf(text, ", %lld", catalog->at[i]->id);
  }
  return memory_finish_text(text, codes);
}

static int check_level_rows(Checker *checker, const Pool *level, const char *codes) {
  const char *base = level->root->shadow[SHADOW_ROWS], *own = level->shadow[SHADOW_ROWS];
  if (!level->parent) {
    return check_none(checker, "object %s has the unknown type %s",
                      "SELECT ref, quote(r.\"$type\") FROM %s AS r"
                      " WHERE r.\"$type\" IN (%s) IS NOT 1",
                      base, codes);
  }
  TRY(check_none(checker, "object %s has no row for this pool's own fields",
                 "SELECT ref FROM %s AS r WHERE r.\"$type\" IN (%s)"
                 " AND NOT EXISTS(SELECT 1 FROM %s AS own WHERE own.ref = r.ref)",
                 base, codes, own));
  return check_none(checker, "row %s belongs to no object of this type",
                    "SELECT ref FROM %s AS own WHERE NOT EXISTS"
                    "(SELECT 1 FROM %s AS r WHERE r.ref = own.ref AND r.\"$type\" IN (%s))",
                    own, base, codes);
}

static int check_level(Checker *checker, const Pool *level) {
  char *codes;
  TRY(list_type_codes(checker->store->catalog, level, &codes));
  int rc = check_level_rows(checker, level, codes);
  sqlite3_free(codes);
  return rc;
}

static int check_items(Checker *checker, const Pool *level) {
  const char *items = level->shadow[SHADOW_ITEMS];
  if (!items) return SQLITE_OK;
  TRY(check_none(checker, "there are items of %s, which is no object of this pool",
                 "SELECT quote(holder) FROM %s AS i GROUP BY holder"
                 " HAVING NOT EXISTS(SELECT 1 FROM %s AS r WHERE r.ref = i.holder)",
                 items, level->shadow[SHADOW_ROWS]));
  TRY(check_none(checker, "object %s has items in list number %s, which is not declared",
                 "SELECT quote(holder), quote(field) FROM %s GROUP BY holder, field"
                 " HAVING typeof(field) <> 'integer' OR field NOT BETWEEN 0 AND %d",
                 items, level->own_lists - 1));
  return check_none(checker, "object %s has an item at %s, which is not a position",
                    "SELECT quote(holder), quote(position) FROM %s"
                    " WHERE typeof(position) <> 'integer'",
                    items);
}

/* Edges are read as integers, which would pass off '524288x' or 0 as something else. */
static int check_ref_values(Checker *checker, const Field *field) {
  const char *column = field->list ? "item" : field->column;
  char list[40] = "";
  if (field->list) sqlite3_snprintf(sizeof list, list, "field = %d AND", field->list_number);
  return check_none(checker, "%s is %s, which is not a ref",
                    "SELECT %Q || ' of ' || quote(%s), substr(quote(r.%s), 1, 40) FROM %s AS r"
                    " WHERE %s r.%s NOTNULL"
                    " AND (typeof(r.%s) <> 'integer' OR r.%s >> %d NOT BETWEEN 1 AND %d)",
                    field->name, field->list ? "holder" : "ref", column,
                    field->owner->shadow[field->list ? SHADOW_ITEMS : SHADOW_ROWS], list, column,
                    column, column, REF_SLOT_SHIFT, REF_LAST_SLOT);
}

/* Otherwise a later object would get REF, and a holder that it knows nothing of. */
static int slot_is_past(const Pool *root, Ref ref, bool *past) {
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
static int judge_target(Store *store, const Edge *edge, const char **fault) {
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
    TRY(slot_is_past(family, edge->target, &past));
    if (!past) *fault = "is neither alive nor removed";
  }
  return SQLITE_OK;
}

static int check_edge(void *context, const Edge *edge) {
  Checker *checker = context;
  const Pool *only = checker->only;
  if (!ref_is_valid(edge->target)) return SQLITE_OK;
  if (!only || only == edge->field->owner) {
    const char *fault;
    int rc = judge_target(checker->store, edge, &fault);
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

/* Of another pool than the one being checked, this only counts the refs into that one. */
static int check_refs(Checker *checker, const Pool *level) {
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

static int check_holders(Checker *checker, const Pool *root) {
  Connection *connection = checker->store->connection;
  const char *rows = root->shadow[SHADOW_ROWS], *holders = root->shadow[SHADOW_HOLDERS];
  TRY(check_none(checker, "object %s has %s for \"$held\", which is neither 0 nor 1",
                 "SELECT ref, quote(r.\"$held\") FROM %s AS r WHERE r.\"$held\" IN (0, 1) IS NOT 1",
                 rows));
  TRY(check_none(checker, "there is a holder count for %s, which is not a held object",
                 "SELECT ref FROM %s AS h WHERE NOT EXISTS"
                 "(SELECT 1 FROM %s AS r WHERE r.ref = h.ref AND r.\"$held\")",
                 holders, rows));
  TRY(check_none(checker, "object %s has an impossible count of %s",
                 "SELECT ref, quote(holders) || ' holders and ' || quote(retains) || ' retains'"
                 " FROM %s WHERE typeof(holders) <> 'integer' OR typeof(retains) <> 'integer'"
                 " OR retains NOT BETWEEN 0 AND holders OR (holders < 2 AND retains = 0)",
                 holders));
  /* Until the outermost write ends, a unique object may be on its way between two holders. */
  if (root->lifetime == LIFE_UNIQUE && checker->store->write_depth == 0) {
    TRY(check_none(checker, "object %s is unique, and has %s holders",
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

static int check_accesses_of(Checker *checker, const Pool *root) {
  if (!checker->store->may_have_accesses) {
    return check_none(checker, "an access to %s has outlived its transaction",
                      "SELECT quote(ref) FROM \"%w\".copyext_accesses WHERE family = %d",
                      root->schema, root->family);
  }
  return check_none(checker, "an access is open on %s, which is not alive",
                    "SELECT quote(ref) FROM \"%w\".copyext_accesses AS a WHERE family = %d"
                    " AND NOT EXISTS(SELECT 1 FROM %s AS r WHERE r.ref = a.ref)",
                    root->schema, root->family, root->shadow[SHADOW_ROWS]);
}

typedef enum CheckScope { SCOPE_EACH_POOL, SCOPE_EACH_ROOT, SCOPE_WHOLE_SCHEMA } CheckScope;

static int check_catalog(Checker *checker) {
  static const struct {
    int (*run)(Checker *checker, const Pool *pool);
    CheckScope scope;
  } passes[] = {{check_declared, SCOPE_EACH_POOL}, {check_slots, SCOPE_EACH_ROOT},
                {check_level, SCOPE_EACH_POOL},    {check_items, SCOPE_EACH_POOL},
                {check_refs, SCOPE_WHOLE_SCHEMA},  {check_holders, SCOPE_EACH_ROOT},
                {check_dynamic, SCOPE_EACH_ROOT},  {check_accesses_of, SCOPE_EACH_ROOT}};
  const Catalog *catalog = checker->store->catalog;
  for (int pass = 0; pass < COUNT_OF(passes); pass++) {
    CheckScope scope = passes[pass].scope;
    for (int i = 0; i < catalog->count; i++) {
      const Pool *pool = catalog->at[i];
      if (scope == SCOPE_EACH_ROOT && pool->parent) continue;
      if (scope != SCOPE_WHOLE_SCHEMA && checker->only && pool != checker->only) continue;
      checker->pool = pool;
      checker->subject = pool->name;
      TRY(check_absorb(checker, passes[pass].run(checker, pool)));
    }
  }
  return checker->only ? SQLITE_OK : check_strays(checker);
}

static int check_store(Checker *checker, const char *name) {
  /* Damage to copyext_pools is no DDL, so the catalog in memory may not show it. */
  if (!name) checker->store->catalog_is_stale = true;
  TRY(store_enter(checker->store));
  int rc = name ? pools_find(checker->store, name, &checker->only) : SQLITE_OK;
  if (rc == SQLITE_OK) rc = check_catalog(checker);
  store_leave(checker->store);
  return rc;
}

int check_pools(Store *store, const char *name, ValueJudge *judge_value, char **findings) {
  Checker checker = {store, judge_value, .subject = name ? name : store->schema,
                     .findings = sqlite3_str_new(NULL)};
  int rc = check_absorb(&checker, check_store(&checker, name));
  if (rc == SQLITE_OK || rc == SQLITE_DONE) rc = sqlite3_str_errcode(checker.findings);
  ref_map_clear(&checker.tally);
  *findings = sqlite3_str_finish(checker.findings);
  if (rc == SQLITE_OK && checker.count > 0) return SQLITE_OK;
  sqlite3_free(*findings);
  *findings = NULL;
  return rc;
}
