#include "pool/dynamic/scopes.h"

#include "base/text.h"
#include "pool/dynamic/content.h"
#include "pool/store/holders.h"
#include "pool/store/namespaces.h"
#include "pool/store/read.h"

int scope_add(Store *store, const Pool *pool, Ref outer, Ref *scope) {
  Dynamic hash;
  TRY(dynamic_peek(store, outer, &hash, NULL));
  if (outer && !hash.object.type) return object_refuse_missing(store, outer);
  if (outer && hash.kind != KIND_HASH) {
    return fail(store->connection,
                "the outer scope must be a scope, a namespace or another hash, "
                "and %s %lld is not",
                hash.object.type->name, outer);
  }
  TRY(content_add(store, pool, &(Content){.kind = KIND_HASH, .target = outer}, scope));
  return holders_retain(store, &(Object){*scope, pool});
}

/* A namespace that was released counts as missing, even if it is alive: it may go at any time. */
static int namespace_named(Store *store, const Pool *pool, const Value *name, bool creates,
                           Ref *ref) {
  Object object;
  Holders holders = {0};
  TRY(namespaces_find(pool, name, ref));
  TRY(object_find(store, *ref, &object));
  if (object.type) TRY(holders_read(&object, &holders));
  if (holders.retains > 0) return SQLITE_OK;
  *ref = 0;
  if (!creates) return SQLITE_OK;
  TRY(scope_add(store, pool, 0, ref));
  return namespaces_put(store, pool, name, *ref);
}

int namespace_find(Store *store, const Pool *pool, const Value *name, bool creates, Ref *ref) {
  *ref = 0;
  if (name->type != SQLITE_TEXT) {
    ValueLabel label;
    return fail(store->connection, "the name of a namespace is text, not %s",
                value_label(name, &label));
  }
  Value normal;
  TRY(text_normalize(store->connection, name, "the name of the namespace", &normal));
  int rc = namespace_named(store, pool, &normal, creates, ref);
  value_clear(&normal);
  return rc;
}
