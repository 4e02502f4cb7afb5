/*
** Runs the passes of copyext_check, and has those over slots, rows, items and accesses.
**
** Each table is scanned a fixed number of times, and no ref is followed further than one step, so
** no damage can make the check loop. shadow.h, slots.h and holders.h state the rules that it
** checks.
*/
#include "pool/store/check/check.h"

#include "base/memory.h"
#include "pool/store/check/derived.h"
#include "pool/store/check/instances.h"
#include "pool/store/check/refs.h"
#include "pool/store/check/schema.h"
#include "pool/store/check/values.h"
#include "pool/store/internal/item_sql.h"
#include "pool/store/pools.h"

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

/* Each slot must be live or free, and not both. Only one up to the watermark may be neither. */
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
    return check_report_rows(checker, "object %s has the unknown type %s",
                             "SELECT ref, quote(r.\"$type\") FROM %s AS r"
                             " WHERE r.\"$type\" IN (%s) IS NOT 1",
                             base, codes);
  }
  TRY(check_report_rows(checker, "object %s has no row for this pool's own fields",
                        "SELECT ref FROM %s AS r WHERE r.\"$type\" IN (%s)"
                        " AND NOT EXISTS(SELECT 1 FROM %s AS own WHERE own.ref = r.ref)",
                        base, codes, own));
  return check_report_rows(checker, "row %s belongs to no object of this type",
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
  TRY(check_report_rows(checker, "there are items of %s, which is no object of this pool",
                        "SELECT quote(holder) FROM %s AS i GROUP BY holder"
                        " HAVING NOT EXISTS(SELECT 1 FROM %s AS r WHERE r.ref = i.holder)",
                        items, level->shadow[SHADOW_ROWS]));
  TRY(check_report_rows(checker, "object %s has items in list number %s, which is not declared",
                        "SELECT quote(holder), quote(field) FROM %s GROUP BY holder, field"
                        " HAVING typeof(field) <> 'integer' OR field NOT BETWEEN 0 AND %d"
                        " AND NOT (%d AND field = " OFFSET_LIST
                        " AND count(*) = 1 AND item ISNULL)",
                        items, level->own_lists - 1, level->has_deques));
  return check_report_rows(checker, "object %s has an item at %s, which is not a position",
                           "SELECT quote(holder), quote(position) FROM %s"
                           " WHERE typeof(position) <> 'integer'",
                           items);
}

static int check_accesses_of(Checker *checker, const Pool *root) {
  if (!checker->store->may_have_accesses) {
    return check_report_rows(checker, "an access to %s has outlived its transaction",
                             "SELECT quote(ref) FROM \"%w\".copyext_accesses WHERE family = %d",
                             root->schema, root->family);
  }
  return check_report_rows(checker, "an access is open on %s, which is not alive",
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
                {check_dynamic, SCOPE_EACH_ROOT},  {check_accesses_of, SCOPE_EACH_ROOT},
                {check_derived, SCOPE_EACH_POOL}};
  const Catalog *catalog = checker->store->catalog;
  for (int pass = 0; pass < COUNT_OF(passes); pass++) {
    CheckScope scope = passes[pass].scope;
    for (int i = 0; i < catalog->count; i++) {
      const Pool *pool = catalog->at[i];
      if (scope == SCOPE_EACH_ROOT && pool->parent) continue;
      if (scope != SCOPE_WHOLE_SCHEMA && checker->only && pool != checker->only) continue;
      checker->pool = pool;
      checker->subject = pool->name;
      TRY(check_report_error(checker, passes[pass].run(checker, pool)));
    }
  }
  if (checker->only) return SQLITE_OK;
  TRY(check_catalog_tables(checker));
  if (catalog->count > 0) TRY(check_report_error(checker, check_instances(checker)));
  for (ListenerId id = 0; id < LISTENER_COUNT; id++) {
    const Listener *listener = checker->store->stores->listeners[id];
    if (listener && listener->check)
      TRY(check_report_error(checker, listener->check(checker->store)));
  }
  return SQLITE_OK;
}

static int check_store(Checker *checker, const char *name) {
  /* An edit of copyext_pools does not change the schema, so force a reload of the catalog. */
  if (!name) checker->store->catalog_is_stale = true;
  TRY(store_enter(checker->store));
  int rc = name ? pools_find(checker->store, name, &checker->only) : SQLITE_OK;
  if (rc == SQLITE_OK) rc = check_catalog(checker);
  store_leave(checker->store);
  return rc;
}

int check_pools(Store *store, const char *name, ValueFaultFinder *find_value_fault,
                char **findings) {
  Checker checker = {store, find_value_fault, .subject = name ? name : store->schema,
                     .findings = sqlite3_str_new(NULL)};
  int rc = check_report_error(&checker, check_store(&checker, name));
  if (rc == SQLITE_OK || rc == SQLITE_DONE) rc = sqlite3_str_errcode(checker.findings);
  ref_map_clear(&checker.tally);
  *findings = sqlite3_str_finish(checker.findings);
  if (rc == SQLITE_OK && checker.count > 0) return SQLITE_OK;
  sqlite3_free(*findings);
  *findings = NULL;
  return rc;
}
