#include "pool/store/check/derived.h"

#include "pool/schema/ref_fields.h"
#include "pool/store/access.h"
#include "pool/store/find.h"
#include "pool/store/internal/inverses.h"
#include "pool/store/internal/shadow.h"
#include "pool/store/ref_indexes.h"
#include "pool/store/referrers.h"

/* Frees NAME. */
static int check_index_exists(Checker *checker, char *name) {
  if (!name) return SQLITE_NOMEM;
  int rc = check_report_rows(checker, "its index %s is missing",
                             "SELECT %Q WHERE NOT EXISTS(SELECT 1 FROM \"%w\".sqlite_schema"
                             " WHERE type = 'index' AND name = %Q)",
                             name, checker->store->schema, name);
  sqlite3_free(name);
  return rc;
}

static int check_indexes(Checker *checker, const Pool *level) {
  const Declaration *own = &level->declaration;
  for (int i = 0; i < own->indexes.count; i++)
    TRY(check_index_exists(checker, shadow_key_index_name(level, i)));
  for (int i = 0; i < own->fields.count; i++) {
    char *name;
    if (!field_has_ref_index(&own->fields.at[i])) continue;
    TRY(ref_index_name(&own->fields.at[i], &name));
    TRY(check_index_exists(checker, name));
  }
  return SQLITE_OK;
}

static int check_target_alive(void *context, const Edge *edge) {
  Checker *checker = context;
  Object target;
  bool consumed;
  if (!ref_is_valid(edge->target)) return SQLITE_OK; /* a finding of check_refs */
  TRY(object_find(checker->store, edge->target, &target));
  if (target.type) return SQLITE_OK;
  TRY(access_edge_is_consumed(checker->store, edge, &consumed));
  if (consumed) return SQLITE_OK;
  return check_report(checker, "%s of %lld has the dead ref %lld, despite ON REMOVE",
                      edge->field->name, edge->holder->ref, edge->target);
}

static int report_inverse(void *checker, const Field *inverse, Ref ref, const char *fault) {
  return check_report(checker, "%s of %lld %s", inverse->name, ref, fault);
}

int check_derived(Checker *checker, const Pool *level) {
  Store *store = checker->store;
  TRY(check_indexes(checker, level));
  if (level->declaration.format == STORAGE_FORMAT_1) return SQLITE_OK;
  TRY(check_report_rows(checker, "it needs a later storage format than %s, which the file has",
                        "SELECT version FROM \"%w\".copyext_format WHERE version < %d",
                        level->schema, level->declaration.format));
  if (store->write_depth > 0) return SQLITE_OK; /* upkeep is complete only between writes */
  for (int i = 0; i < level->declaration.fields.count; i++) {
    const Field *field = &level->declaration.fields.at[i];
    if (field->clears_dead) TRY(referrers_in_field(store, field, 0, check_target_alive, checker));
    if (!field->inverse_name) continue;
    TRY(ref_fields_check_inverse(field));
    TRY(inverses_visit_faults(store, field, report_inverse, checker));
  }
  return SQLITE_OK;
}
