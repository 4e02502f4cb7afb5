/* Loads the two sides of a diff as nodes. */
#include "pool/diff/state.h"
#include "pool/graph/document_read.h"
#include "pool/schema/edge_role.h"
#include "pool/store/read.h"

bool diff_skips(const Diff *diff, const Pool *type, const Field *field) {
  if (field->inverse_name || choices_have(&diff->options.nulled, type, field)) return true;
  /* An export does not write these. */
  return diff->has_document &&
         (field->on_copy == ON_COPY_NULL || field->on_copy == ON_COPY_DEFAULT);
}

/*
** Within the pools, both sides see a shared object as it is now, so it cannot differ from itself.
*/
static Tier tier_of_shared(const Diff *diff) {
  return diff->has_document ? TIER_SHARED : TIER_OUTSIDE;
}

static Tier tier_of_field(const Diff *diff, const Pool *type, const Field *field) {
  EdgeRole role = edge_in_removal(field);
  if (role == EDGE_WEAK || choices_have(&diff->options.outside, type, field)) return TIER_OUTSIDE;
  return role == EDGE_KEPT ? tier_of_shared(diff) : TIER_OWN;
}

bool diff_follows(const Diff *diff, const Pool *type, const Field *field) {
  return tier_of_field(diff, type, field) == TIER_OWN;
}

/* TIER is that of the edge which leads to NODE. A root is the graph's own whatever its TYPE. */
static Tier tier_of_node(const Diff *diff, const DiffNode *node, const Pool *type, Tier tier) {
  if (node->home.holder == TOP_NODE) return TIER_OWN;
  if (tier == TIER_OUTSIDE || choices_have(&diff->options.outside, type, NULL)) return TIER_OUTSIDE;
  return pool_is_shared(type) ? tier_of_shared(diff) : tier;
}

/* Of an outside object only the UNIQUE fields are read, and only if a ref cannot identify it. */
static int load_stored_node(const Diff *diff, DiffNode *node, Tier tier) {
  Object object;
  TRY(object_find(diff->store, node->ref, &object));
  node->is_dead = !object.type;
  if (node->is_dead) return SQLITE_OK;
  node->tier = (uint8_t)tier_of_node(diff, node, object.type, tier);
  if (node->tier != TIER_OUTSIDE) return object_load(diff->store, &object, &node->record);
  TRY(record_init(&node->record, object.type));
  for (int i = 0; !diff->same_refs && i < object.type->field_count; i++) {
    const Field *field = object.type->fields[i];
    if (field_is_unique(field))
      TRY(object_read_cell(diff->store, &object, field, &node->record.cells[i]));
  }
  return SQLITE_OK;
}

static int load_document_node(const Diff *diff, const Document *document, DiffNode *node,
                              Tier tier) {
  const DocumentObject *object = document_find(document, node->ref);
  const DiffPlace *home = &node->home;
  if (!object && home->field->kind == FIELD_WEAK) return SQLITE_OK;
  if (!object) {
    return fail(diff->store->connection, "%s refers to %lld, which the document lacks",
                home->field->label, node->ref);
  }
  TRY(document_load(document, object, &node->record));
  if (!object->is_outside) node->tier = (uint8_t)tier_of_node(diff, node, node->record.type, tier);
  return SQLITE_OK;
}

static int meet_node(Diff *diff, int side, Ref ref, const DiffPlace *place, Tier tier) {
  DiffSide *own = &diff->sides[side];
  DiffNode *node;
  bool added;
  TRY(REF_MAP_ADD(&own->nodes, ref, &node, &added));
  if (!added) return SQLITE_OK;
  const DiffNode *holder = diff_node(diff, side, place->holder);
  *node = (DiffNode){ref, .home = *place, .depth = holder->depth + 1, .partner = NO_INDEX,
                     .tier = TIER_OUTSIDE};
  node->path_head = node->depth > PATH_END_STEPS ? holder->path_head : own->nodes.count - 1;
  return own->is_document ? load_document_node(diff, &own->document, node, tier)
                          : load_stored_node(diff, node, tier);
}

/* Meets the targets of those fields of node HOLDER that lead to TIER. */
static int meet_targets(Diff *diff, int side, int holder, Tier tier) {
  const DiffNode node = *diff_node(diff, side, holder);
  const Pool *type = node.record.type;
  if (node.tier == TIER_OUTSIDE || node.tier > tier) return SQLITE_OK;
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    const Cell *cell = &node.record.cells[i];
    if (field->kind == FIELD_VALUE || diff_skips(diff, type, field)) continue;
    Tier field_tier = tier_of_field(diff, type, field);
    if ((field_tier > node.tier ? field_tier : node.tier) != tier) continue;
    for (int j = 0; j < cell_ref_count(cell, field); j++) {
      Ref ref = cell_ref_at(cell, field, j);
      if (ref)
        TRY(meet_node(diff, side, ref, &(DiffPlace){holder, field, diff_edge_key(cell, field, j)},
                      tier));
    }
  }
  return SQLITE_OK;
}

static int load_side(Diff *diff, int side, const RefList *roots) {
  DiffNode *top;
  TRY(REF_MAP_ADD(&diff->sides[side].nodes, 0, &top, NULL));
  *top = (DiffNode){.home = {NO_INDEX}, .partner = TOP_NODE};
  TRY(record_init(&top->record, &diff->top_type));
  Cell *cell = top->record.cells;
  cell->value = diff->top_field.list ? value_null() : ref_value(roots->at[0]);
  for (int i = 0; diff->top_field.list && i < roots->count; i++)
    TRY(item_list_add(&cell->items, (Item){i, roots->at[i]}));
  for (Tier tier = TIER_OWN; tier <= TIER_OUTSIDE; tier++) {
    for (int i = 0; i < diff->sides[side].nodes.count; i++)
      TRY(meet_targets(diff, side, i, tier));
  }
  return SQLITE_OK;
}

int diff_load(Diff *diff, const DiffSource *sources) {
  const RefList *roots[2];
  diff->top_field =
      (Field){.kind = FIELD_STRONG, .owner = &diff->top_type, .label = "\"root\"", .hidden = true};
  diff->top_fields[0] = &diff->top_field;
  diff->top_type = (Pool){.fields = diff->top_fields, .field_count = 1};
  for (int side = BEFORE; side <= AFTER; side++) {
    Document *document = &diff->sides[side].document;
    const DiffSource *source = &sources[side];
    diff->sides[side].is_document = source->document != NULL;
    int rc = source->document ? document_read(diff->store->catalog, source->document, document)
                              : SQLITE_OK;
    if (rc == SQLITE_ERROR)
      error_prefix(diff->store->connection, rc, side == BEFORE ? "before" : "after");
    TRY(rc);
    roots[side] = source->document ? &document->roots : &source->roots;
    diff->top_field.list |= source->document ? document->is_array : source->is_array;
  }
  TRY(load_side(diff, BEFORE, roots[BEFORE]));
  return load_side(diff, AFTER, roots[AFTER]);
}

void diff_unload(Diff *diff) {
  for (int side = BEFORE; side <= AFTER; side++) {
    for (int i = 0; i < diff->sides[side].nodes.count; i++)
      record_clear(&diff_node(diff, side, i)->record);
    ref_map_clear(&diff->sides[side].nodes);
    document_clear(&diff->sides[side].document);
  }
}
