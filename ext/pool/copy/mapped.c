/* The options "map" and "same_database", which give existing objects as the copies of originals. */
#include "base/json_read.h"
#include "pool/copy/copy.h"
#include "pool/store/find.h"

typedef struct MapReader {
  Copy *copy;
  const Document *document; /* in an import; otherwise NULL */
} MapReader;

/*
** Finds the type of ORIGINAL, and checks that MADE is of that type or a subtype. If ORIGINAL is
** dead, or is not in the document, *TYPE is that of MADE.
*/
static int type_of_original(const MapReader *reader, Ref original, const Object *made,
                            const Pool **type) {
  Store *store = reader->copy->store;
  if (reader->document) {
    const Pool *listed = document_type(reader->document, document_find(reader->document, original));
    *type = listed ? listed : made->type;
    if (pool_is_a(made->type, *type)) return SQLITE_OK;
    return fail(store->connection, "%s %lld cannot stand for the document's %s %lld",
                made->type->name, made->ref, (*type)->name, original);
  }
  Object found;
  TRY(object_find(store, original, &found));
  *type = found.type ? found.type : made->type;
  if (ref_family(original) == ref_family(made->ref) && pool_is_a(made->type, *type))
    return SQLITE_OK;
  return fail(store->connection, "%s %lld cannot stand for %lld, which is of another pool",
              made->type->name, made->ref, original);
}

static int add_mapped_pair(void *context, const JsonMember *member) {
  const MapReader *reader = context;
  Store *store = reader->copy->store;
  Ref original;
  Object made;
  const Pool *type;
  TRY(ref_from_value(store->connection, &member->key, &original));
  TRY(ref_from_value(store->connection, &member->value, &made.ref));
  TRY(object_require(store, made.ref, &made));
  TRY(type_of_original(reader, original, &made, &type));
  CopyEntry *entry;
  bool added;
  TRY(WALK_MEET(&reader->copy->walk, original, &entry, &added));
  if (!added) {
    if (entry_has_copy(entry) && entry->made == made.ref) return SQLITE_OK;
    return fail(store->connection, "%lld has another copy already", original);
  }
  entry_set_copy(entry, type, STATE_MAPPED, made.ref);
  return SQLITE_OK;
}

int copy_add_outside(Copy *copy, const Document *document) {
  for (int i = 0; copy->options->same_database && i < document->listed.count; i++) {
    const DocumentObject *object = ref_map_at(&document->listed, i);
    if (!object->is_outside || copy_find(copy, object->ref)) continue;
    const Pool *type = document_type(document, object);
    Object found;
    TRY(object_find(copy->store, object->ref, &found));
    if (!found.type || found.type->root != type->root) continue;
    CopyEntry *entry;
    TRY(WALK_MEET(&copy->walk, object->ref, &entry, NULL));
    entry_set_copy(entry, found.type, STATE_MAPPED, object->ref);
  }
  return SQLITE_OK;
}

int copy_add_mapped(Copy *copy, const Document *document) {
  const Value *map = &copy->options->map;
  if (value_is_null(map)) return SQLITE_OK;
  Connection *connection = copy->store->connection;
  int rc =
      json_visit(connection, map, JSON_OBJECT, "it", add_mapped_pair, &(MapReader){copy, document});
  if (rc == SQLITE_ERROR) error_prefix(connection, rc, "\"map\"");
  return rc;
}
