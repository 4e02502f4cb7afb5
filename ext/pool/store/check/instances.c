/* Until the next refresh, an origin may be dead, and a list may lack an item that has marks. */
#include "pool/store/check/instances.h"

#include "pool/store/find.h"
#include "pool/store/origins.h"
#include "pool/store/overrides.h"

static int check_link_rows(Checker *checker) {
  const char *schema = checker->store->schema;
  TRY(check_report_rows(checker, "the link of %s is malformed",
                        "SELECT ref FROM \"%w\".copyext_links WHERE typeof(instance) <> 'integer'"
                        " OR typeof(origin) <> 'integer' OR origin = ref OR leads NOT IN (0, 1)"
                        " OR origin >> %d & %d <> ref >> %d & %d OR ref = instance AND NOT leads",
                        schema, REF_GENERATION_BITS, REF_LAST_FAMILY, REF_GENERATION_BITS,
                        REF_LAST_FAMILY));
  TRY(check_report_rows(
      checker, "%s is linked to instance %s, which is none",
      "SELECT ref, quote(instance) FROM \"%w\".copyext_links AS l WHERE NOT EXISTS"
      "(SELECT 1 FROM \"%w\".copyext_links WHERE ref = l.instance"
      " AND instance = ref)",
      schema, schema));
  TRY(check_report_rows(checker, "instance %s has two copies of %s",
                        "SELECT quote(instance), quote(origin) FROM \"%w\".copyext_links"
                        " GROUP BY instance, origin HAVING count(*) > 1",
                        schema));
  return check_report_rows(checker, "there are overrides of %s, which is not linked",
                           "SELECT DISTINCT quote(ref) FROM \"%w\".copyext_overrides AS o WHERE"
                           " NOT EXISTS(SELECT 1 FROM \"%w\".copyext_links WHERE ref = o.ref)",
                           schema, schema);
}

static int check_overrides_of(Checker *checker, const Object *member, bool is_root) {
  OverrideList rows = {0};
  int rc = overrides_of_member(checker->store, member->ref, &rows);
  for (int i = 0; i < rows.count && rc == SQLITE_OK; i++) {
    const Override *row = &rows.at[i];
    if (override_fits(checker->store->catalog, row, member->type, is_root)) continue;
    ValueLabel label;
    rc = check_report(checker, "the override of kind %d on %s does not fit %s %lld", row->kind,
                      value_label(&row->field, &label), member->type->name, member->ref);
  }
  override_list_clear(&rows);
  return rc;
}

static int check_linked_object(Checker *checker, Ref ref, Ref instance, Ref origin) {
  Object object, template;
  TRY(object_find(checker->store, ref, &object));
  if (!object.type) return check_report(checker, "%lld is linked, and is not alive", ref);
  if (ref == instance) TRY(object_find(checker->store, origin, &template));
  if (ref == instance && !template.type) {
    TRY(check_report(checker, "the template of instance %lld is not alive", ref));
  }
  return check_overrides_of(checker, &object, ref == instance);
}

int check_instances(Checker *checker) {
  Store *store = checker->store;
  checker->subject = store->schema;
  if (!origins_are_stored(store)) {
    return check_report_rows(checker, "there is a table copyext_overrides, but no copyext_links",
                             "SELECT 1 FROM \"%w\".sqlite_schema, \"%w\".copyext_format"
                             " WHERE name = 'copyext_overrides' AND version > 1",
                             store->schema, store->schema);
  }
  TRY(check_link_rows(checker));
  sqlite3_stmt *stmt;
  int rc =
      statement_prepare(store->connection, &stmt,
                        "SELECT ref, instance, origin FROM \"%w\".copyext_links", store->schema);
  while (statement_next(store->connection, stmt, &rc)) {
    rc = check_linked_object(checker, sqlite3_column_int64(stmt, 0), sqlite3_column_int64(stmt, 1),
                             sqlite3_column_int64(stmt, 2));
  }
  sqlite3_finalize(stmt);
  return rc;
}
