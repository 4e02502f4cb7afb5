#include "pool/graph/reach.h"

#include "base/name.h"
#include "base/text.h"
#include "pool/dynamic/dynamic.h"
#include "pool/dynamic/edge_label.h"
#include "pool/graph/walk.h"
#include "pool/schema/edge_role.h"
#include "pool/store/access.h"

typedef struct ReachEntry {
  Ref ref;
  Ref holder; /* by which it was first met; 0 for a root */
  int depth;
  Value label; /* of that edge */
} ReachEntry;

typedef struct Reach {
  Walk walk; /* of ReachEntry */

  /* What ALONG names. These are zeroed if every strong ref is followed. */
  const Pool *pool;
  const Field *field; /* in a dynamic pool, its `elements` */
  Value place;        /* the field's name, or the key in NFC */
  i64 position;       /* the index that the key means in the current array, or negative */
} Reach;

static int reach_choose_field(Reach *reach, const Value *along) {
  const Catalog *catalog = reach->walk.edges.store->catalog;
  for (int i = 0; along->type == SQLITE_TEXT && i < catalog->count; i++) {
    const Pool *pool = catalog->at[i];
    for (int dot = 0; pool->dynamic && dot < along->size; dot++) {
      if (along->bytes[dot] != '.' || !name_matches(pool->name, along->bytes, dot)) continue;
      Value key = {SQLITE_TEXT, .size = along->size - dot - 1, .bytes = along->bytes + dot + 1};
      reach->pool = pool;
      reach->field = dynamic_elements(pool);
      return text_normalize(catalog->connection, &key, "the key", &reach->place);
    }
  }
  TRY(catalog_field(catalog, along, &reach->pool, &reach->field));
  if (edge_in_walk(reach->field) == EDGE_NONE) {
    return fail(catalog->connection, "%s leads nowhere, since it is not a REF or WEAK field",
                reach->field->label);
  }
  reach->place = access_place(reach->field);
  reach->walk.edges.weak_too = true;
  return SQLITE_OK;
}

static int reach_meet(Reach *reach, const Edge *edge, int depth) {
  ReachEntry *entry;
  bool added;
  TRY(WALK_MEET(&reach->walk, edge->target, &entry, &added));
  if (!added) return SQLITE_OK;
  *entry = (ReachEntry){edge->target, edge->holder->ref, depth, edge_name(edge)};
  bool views_row = edge->key.type == SQLITE_TEXT;
  return views_row ? value_keep(&entry->label) : SQLITE_OK;
}

static int reach_follows(const Reach *reach, const Edge *edge, bool *follows) {
  *follows = edge->target && (!reach->field || edge->field == reach->field);
  if (!*follows || !reach->field || !reach->field->keyed) return SQLITE_OK;
  if (edge->key.type != SQLITE_TEXT) {
    *follows = edge->position == reach->position;
    return SQLITE_OK;
  }
  Value key;
  TRY(text_normalize(reach->walk.edges.store->connection, &edge->key, "a key", &key));
  *follows = value_identical(&key, &reach->place);
  value_clear(&key);
  return SQLITE_OK;
}

static int reach_edge(void *context, const Edge *edge) {
  Reach *reach = context;
  bool follows;
  TRY(reach_follows(reach, edge, &follows));
  const ReachEntry *holder = walk_current(&reach->walk);
  return follows ? reach_meet(reach, edge, holder->depth + 1) : SQLITE_OK;
}

/* If OBJECT is an array and the key PLACE spells an integer, turns PLACE into that index. */
static int reach_choose_index(Reach *reach, const Object *object, Value *place) {
  i64 index;
  Dynamic array;
  reach->position = -1;
  if (!reach->field->keyed || !value_whole_number(place, &index)) return SQLITE_OK;
  TRY(dynamic_peek(reach->walk.edges.store, object->ref, &array, NULL));
  if (array.kind != KIND_ARRAY) return SQLITE_OK;
  reach->position = index < 0 ? index + array.length : index;
  *place = value_integer(reach->position);
  return SQLITE_OK;
}

static int reach_follow_edges(Reach *reach, const Object *object) {
  if (!reach->field) return walk_edges(&reach->walk, object, reach_edge, reach);
  if (!pool_is_a(object->type, reach->pool)) return SQLITE_OK;
  Value place = value_borrow(&reach->place);
  TRY(reach_choose_index(reach, object, &place));
  TRY(access_check(reach->walk.edges.store, object, &place, INTENT_READ));
  return edges_visit(&reach->walk.edges, object, reach_edge, reach);
}

int reach_visit(Store *store, const RefList *roots, const Value *along, ReachVisitor *visitor,
                void *context) {
  Reach reach = {WALK_OVER(store, ReachEntry)};
  int rc = value_is_null(along) ? SQLITE_OK : reach_choose_field(&reach, along);
  if (rc == SQLITE_OK) rc = walk_meet_roots(&reach.walk, roots);
  Object object;
  while (walk_next(&reach.walk, &object, &rc)) {
    const ReachEntry *entry = walk_current(&reach.walk);
    rc = visitor(context, &(Reached){object, entry->depth, entry->holder, entry->label});
    if (rc == SQLITE_OK) rc = reach_follow_edges(&reach, &object);
  }
  for (int i = 0; i < reach.walk.met.count; i++)
    value_clear(&((ReachEntry *)ref_map_at(&reach.walk.met, i))->label);
  value_clear(&reach.place);
  walk_clear(&reach.walk);
  return rc;
}
