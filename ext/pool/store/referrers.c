#include "pool/store/referrers.h"

#include "base/memory.h"
#include "pool/store/access.h"
#include "pool/store/find.h"
#include "pool/store/internal/item_sql.h"

enum { REFERRER_HOLDER, REFERRER_TARGET, REFERRER_POSITION, REFERRER_KEY };

/* SHAPE is the SQL that follows the ref's column in the WHERE clause: "= +?1" or "NOTNULL". */
static void write_referrers(sqlite3_str *sql, const void *owner, const char *shape) {
  const Field *field = owner;
  const Pool *level = field->owner;
  if (field->list) {
    sqlite3_str_appendall(sql, "SELECT holder, item, ");
    items_write_position(sql, level);
    sqlite3_str_appendf(sql,
                        ", %s FROM %s AS i WHERE field = %d AND item %s"
                        " ORDER BY holder, field, i.position",
                        items_spelled_key(level), level->shadow[SHADOW_ITEMS], field->list_number,
                        shape);
  } else {
    sqlite3_str_appendf(sql, "SELECT ref, r.%s, 0, NULL FROM %s AS r WHERE r.%s %s ORDER BY ref",
                        field->column, level->shadow[SHADOW_ROWS], field->column, shape);
  }
}

int referrers_in_field(Store *store, const Field *field, Ref target, EdgeVisitor *visitor,
                       void *context) {
  sqlite3_stmt *stmt;
  TRY(statement_open_shaped(field->owner->statements, write_referrers, field,
                            target ? "= +?1" : "NOTNULL", &stmt));
  int rc = target ? sqlite3_bind_int64(stmt, 1, target) : SQLITE_OK;
  while (statement_next(store->connection, stmt, &rc)) {
    Object holder = {sqlite3_column_int64(stmt, REFERRER_HOLDER), field->owner};
    Edge edge = {&holder, field, sqlite3_column_int64(stmt, REFERRER_TARGET),
                 .position = sqlite3_column_int64(stmt, REFERRER_POSITION)};
    if (sqlite3_column_type(stmt, REFERRER_KEY) == SQLITE_TEXT) {
      rc = value_view_column(stmt, REFERRER_KEY, &edge.key);
    }
    if (rc == SQLITE_OK) rc = visitor(context, &edge);
  }
  return statement_close(stmt, rc);
}

typedef struct ReferrerLoader {
  Store *store;
  Referrers *referrers;
} ReferrerLoader;

static int load_referrer(void *context, const Edge *edge) {
  const ReferrerLoader *loader = context;
  Referrers *referrers = loader->referrers;
  bool consumed;
  TRY(access_edge_is_consumed(loader->store, edge, &consumed));
  if (consumed) return SQLITE_OK;
  TRY(ARRAY_RESERVE(referrers));
  referrers->at[referrers->count++] = (Referrer){edge->holder->ref, edge->position};
  return SQLITE_OK;
}

int referrers_load(Store *store, const Field *field, Ref target, Referrers *referrers) {
  if (!target) return SQLITE_OK; /* a damaged row's ref, which must not stand for every target */
  return referrers_in_field(store, field, target, load_referrer,
                            &(ReferrerLoader){store, referrers});
}

typedef struct ReferrerSearch {
  Store *store;
  EdgeVisitor *visitor;
  void *context;
} ReferrerSearch;

static int visit_referring_edge(void *context, const Edge *found) {
  const ReferrerSearch *search = context;
  Object holder;
  Edge edge = *found;
  edge.holder = &holder;
  TRY(object_require(search->store, found->holder->ref, &holder));
  if (found->field->hidden) TRY(access_check(search->store, &holder, NULL, INTENT_READ));
  return search->visitor(search->context, &edge);
}

int referrers_visit(Store *store, Ref target, EdgeVisitor *visitor, void *context) {
  const Catalog *catalog = store->catalog;
  const Pool *family = catalog_family(catalog, target);
  ReferrerSearch search = {store, visitor, context};
  for (int i = 0; target && i < catalog->count; i++) {
    const Pool *level = catalog->at[i];
    for (int j = 0; j < level->declaration.fields.count; j++) {
      const Field *field = &level->declaration.fields.at[j];
      /* If TARGET's pool was dropped, nothing tells which fields took it, so all are searched. */
      if (family ? !field_reaches_family(field, family) : field->kind == FIELD_VALUE) continue;
      if (!field->hidden) TRY(access_check_column(store, level, field, NULL));
      TRY(referrers_in_field(store, field, target, visit_referring_edge, &search));
    }
  }
  return SQLITE_OK;
}
