/*
** Each new value has exactly one holder, its container, and nothing else can refer to it yet. So
** the values are added as a batch (see store/batch.h), each with a holder count of 1.
*/
#include "pool/dynamic/unpack.h"

#include "base/memory.h"
#include "pool/store/batch.h"

/* A container whose elements are still coming. */
typedef struct OpenContainer {
  i64 node; /* its JsonNode.id */
  Ref ref;
  i64 count; /* of its elements so far */
  bool is_array;
} OpenContainer;

typedef struct Unpacker {
  Store *store;
  const Object *root;
  Ref *refs; /* reserved, one for each node below the root */
  int refs_used, ref_count;
  OpenContainer *at; /* from the root down to the last one begun */
  int count, capacity;
} Unpacker;

DynamicKind unpack_kind(const JsonMember *member) {
  switch (member->kind) {
  case JSON_BOOLEAN: return KIND_BOOLEAN;
  case JSON_ARRAY: return KIND_ARRAY;
  case JSON_OBJECT: return KIND_HASH;
  default: return dynamic_kind_of_scalar(&member->value);
  }
}

static int unpack_open(Unpacker *unpacker, const JsonNode *node, Ref ref) {
  if (unpacker->count == DYNAMIC_MOST_JSON_DEPTH) {
    return fail(unpacker->store->connection, "the JSON nests more than %d deep",
                DYNAMIC_MOST_JSON_DEPTH);
  }
  TRY(ARRAY_RESERVE(unpacker));
  unpacker->at[unpacker->count++] =
      (OpenContainer){node->id, ref, .is_array = node->member.kind == JSON_ARRAY};
  return SQLITE_OK;
}

static int unpack_close(Unpacker *unpacker) {
  assert(unpacker->count > 0);
  const OpenContainer *open = &unpacker->at[--unpacker->count];
  if (!open->is_array || open->count == 0) return SQLITE_OK;
  return dynamic_set_length(unpacker->store, &(Object){open->ref, unpacker->root->type},
                            open->count);
}

static int unpack_element(Unpacker *unpacker, const JsonMember *member, Ref ref) {
  Connection *connection = unpacker->store->connection;
  OpenContainer *holder = &unpacker->at[unpacker->count - 1];
  Item item = {.position = holder->count++, .ref = ref};
  if (holder->is_array) {
    TRY(dynamic_check_length(connection, holder->count));
  } else {
    item.key = value_borrow(&member->key);
  }
  int rc =
      batch_add_item(unpacker->store, holder->ref, dynamic_elements(unpacker->root->type), &item);
  if (rc != SQLITE_CONSTRAINT_UNIQUE) return rc;
  ValueLabel label;
  return fail(connection, "the key %s comes twice in one JSON object; keys match under Unicode NFC",
              value_label(&member->key, &label));
}

static int unpack_node(void *context, const JsonNode *node) {
  Unpacker *unpacker = context;
  if (unpacker->count == 0) return unpack_open(unpacker, node, unpacker->root->ref);
  while (unpacker->count > 1 && unpacker->at[unpacker->count - 1].node != node->parent)
    TRY(unpack_close(unpacker));
  if (unpacker->refs_used == unpacker->ref_count) return SQLITE_INTERNAL;

  const Pool *pool = unpacker->root->type;
  Ref ref = unpacker->refs[unpacker->refs_used++];
  DynamicKind kind = unpack_kind(&node->member);
  Cell cells[DYNAMIC_ELEMENTS + 1] = {
      [DYNAMIC_TYPE] = {value_text(dynamic_kind_name(kind))},
      [DYNAMIC_VALUE] = {kind == KIND_ARRAY ? value_integer(0) : node->member.value}};
  TRY(batch_add(unpacker->store, ref, &(Record){.type = pool, .cells = cells}, 1));
  TRY(unpack_element(unpacker, &node->member, ref));
  return kind_is_container(kind) ? unpack_open(unpacker, node, ref) : SQLITE_OK;
}

int unpack_json(Store *store, const Object *container, const Value *document) {
  Unpacker unpacker = {store, container};
  TRY(json_count_descendants(store->connection, document, &unpacker.ref_count));
  if (unpacker.ref_count == 0) return SQLITE_OK;
  unpacker.refs = memory_zeroed(unpacker.ref_count, sizeof *unpacker.refs);
  if (!unpacker.refs) return SQLITE_NOMEM;
  int rc = batch_reserve(store, container->type, unpacker.refs, unpacker.ref_count);
  if (rc == SQLITE_OK) rc = json_visit_tree(store->connection, document, unpack_node, &unpacker);
  while (rc == SQLITE_OK && unpacker.count > 0)
    rc = unpack_close(&unpacker);
  sqlite3_free(unpacker.refs);
  sqlite3_free(unpacker.at);
  return rc;
}
