#include "pool/copy/import_links.h"

#include "pool/copy/deep.h"
#include "pool/copy/misplaced.h"
#include "pool/graph/export_links.h"
#include "pool/store/read.h"

/* One instance of the document. */
typedef struct ImportedInstance {
  Ref ref;
  Ref made;             /* or 0 if it gives no instance here */
  Ref template;         /* the counterpart of its root's origin */
  bool template_is_new; /* this import made that */
  RefMap origins;       /* the counterparts that have a member so far */
} ImportedInstance;

typedef struct ImportLinker {
  Copy *copy;
  Store *store;
  const Document *document;
  RefMap positions; /* of RefPair: the stand-ins, and the counterparts found beneath them */
  RefMap guessed;   /* of RefPair, the other way round: those that depend on the order of a list */
  RefMap instances; /* of ImportedInstance */
  RefMap roots;     /* the new roots of instances */
  OriginList rows;
} ImportLinker;

int import_links_match(Matcher *matcher) {
  const RefMap *links = &matcher->document->links;
  const OverrideList *overrides = &matcher->document->overrides;
  if (matcher->copy->options->link == LINK_FALSE) return SQLITE_OK;
  for (int i = 0; i < links->count; i++)
    TRY(matcher_find(matcher, ((const Origin *)ref_map_at(links, i))->origin));
  for (int i = 0; i < overrides->count; i++) {
    if (override_names_lost_origin(&overrides->at[i]))
      TRY(matcher_find(matcher, overrides->at[i].item));
  }
  return SQLITE_OK;
}

/* The new object or the stand-in of the document's REF, if its entry is in STATE; or else 0. */
static Ref imported_as(const ImportLinker *linker, Ref ref, CopyState state) {
  const CopyEntry *entry = copy_find(linker->copy, ref);
  return entry && entry->state == state ? entry->made : 0;
}

/* Lists of different lengths, or with other keys, say nothing of which item is which. */
static bool have_same_positions(const Cell *listed, const Cell *found) {
  if (listed->items.count != found->items.count) return false;
  for (int i = 0; i < listed->items.count; i++) {
    const Value *key = &listed->items.at[i].key;
    if (key->type == SQLITE_TEXT && !value_identical(key, &found->items.at[i].key)) return false;
  }
  return true;
}

/* One field of an object of a template, as the document lists it and as it is found here. */
typedef struct FieldPairing {
  const Field *field;
  const Cell *listed;
  Cell found;
  bool is_guess;  /* a pair that is made here may be wrong: a list above may have another order */
  RefMap here;    /* the refs in `found` */
  RefMap settled; /* those of them that an item of `listed` is paired with already */
} FieldPairing;

static Ref paired_with(const ImportLinker *linker, Ref ref) {
  const RefPair *pair = ref_map_find(&linker->positions, ref);
  return pair ? pair->made : 0;
}

static int find_settled_items(const ImportLinker *linker, FieldPairing *pairing) {
  const ItemList *listed = &pairing->listed->items, *found = &pairing->found.items;
  for (int i = 0; i < found->count; i++) {
    if (found->at[i].ref) TRY(ref_set_add(&pairing->here, found->at[i].ref));
  }
  for (int i = 0; i < listed->count; i++) {
    Ref partner = paired_with(linker, listed->at[i].ref);
    if (ref_map_find(&pairing->here, partner)) TRY(ref_set_add(&pairing->settled, partner));
  }
  return SQLITE_OK;
}

/*
** In a typed list, the items that "map" or "match" has paired may be anywhere. The rest go in
** order.
*/
static int pair_in_order(ImportLinker *linker, FieldPairing *pairing) {
  const Field *field = pairing->field;
  int count = cell_ref_count(pairing->listed, field);
  if (field->list && !field->keyed) TRY(find_settled_items(linker, pairing));
  for (int i = 0, next = 0; i < count; i++) {
    Ref ref = cell_ref_at(pairing->listed, field, i), partner = paired_with(linker, ref);
    if (ref_map_find(&pairing->settled, partner)) continue;
    while (next < count &&
           ref_map_find(&pairing->settled, cell_ref_at(&pairing->found, field, next)))
      next++;
    Ref here = next < count ? cell_ref_at(&pairing->found, field, next++) : 0;
    if (!ref || !here || partner) continue;
    TRY(ref_pairs_add(&linker->positions, ref, here));
    if (pairing->is_guess) TRY(ref_pairs_add(&linker->guessed, here, ref));
  }
  return SQLITE_OK;
}

static int pair_field_by_position(ImportLinker *linker, const Object *holder, const Field *field,
                                  const Cell *listed) {
  FieldPairing pairing = {field, listed};
  pairing.is_guess = (listed->items.count > 1 && listed->items.at[0].key.type != SQLITE_TEXT) ||
                     ref_map_find(&linker->guessed, holder->ref);
  int rc = object_read_cell(linker->store, holder, field, &pairing.found);
  if (rc == SQLITE_OK && have_same_positions(listed, &pairing.found))
    rc = pair_in_order(linker, &pairing);
  cell_clear(&pairing.found);
  ref_map_clear(&pairing.here);
  ref_map_clear(&pairing.settled);
  return rc;
}

static int pair_by_shape(ImportLinker *linker, RefPair pair, Record *listed) {
  const DocumentObject *object = document_find(linker->document, pair.ref);
  Object holder;
  TRY(object_find(linker->store, pair.made, &holder));
  if (!object || !holder.type) return SQLITE_OK;
  TRY(document_load(linker->document, object, listed));
  for (int i = 0; i < listed->type->field_count; i++) {
    const Field *field = listed->type->fields[i];
    if (field_is_in_shape(field) && pool_is_a(holder.type, field->owner))
      TRY(pair_field_by_position(linker, &holder, field, &listed->cells[i]));
  }
  return SQLITE_OK;
}

static int find_counterparts(ImportLinker *linker) {
  const Copy *copy = linker->copy;
  for (int i = 0; i < copy->walk.met.count; i++) {
    const CopyEntry *entry = copy_entry(copy, i);
    if (entry->state == STATE_MAPPED)
      TRY(ref_pairs_add(&linker->positions, entry->ref, entry->made));
  }
  if (copy->options->same_database) return SQLITE_OK;
  Record listed = {0};
  int rc = SQLITE_OK;
  for (int i = 0; i < linker->positions.count && rc == SQLITE_OK; i++)
    rc = pair_by_shape(linker, *(const RefPair *)ref_map_at(&linker->positions, i), &listed);
  record_clear(&listed);
  return rc;
}

/* The counterpart of ORIGIN, or 0. A template that was here before holds nothing that is new. */
static Ref counterpart_of(const ImportLinker *linker, Ref origin, bool template_is_new) {
  Ref made = imported_as(linker, origin, STATE_WRITTEN);
  const RefPair *pair = ref_map_find(&linker->positions, origin);
  if (made && template_is_new) return made;
  return pair ? pair->made : linker->copy->options->same_database ? origin : 0;
}

static const char *listed_type_name(const ImportLinker *linker, Ref ref) {
  const Pool *type = document_type(linker->document, document_find(linker->document, ref));
  return type ? type->name : "object";
}

static int find_template(ImportLinker *linker, const Origin *root) {
  ImportedInstance *instance;
  Object template;
  TRY(REF_MAP_ADD(&linker->instances, root->ref, &instance, NULL));
  Ref made = imported_as(linker, root->ref, STATE_WRITTEN);
  if (!made) return SQLITE_OK;
  instance->template = counterpart_of(linker, root->origin, true);
  instance->template_is_new = imported_as(linker, root->origin, STATE_WRITTEN) != 0;
  TRY(object_find(linker->store, instance->template, &template));
  if (template.type) {
    instance->made = made;
    return ref_set_add(&linker->roots, made);
  }
  if (linker->copy->options->link != LINK_TRUE) return SQLITE_OK;
  return fail(linker->store->connection,
              "the template of instance %lld, the document's %s %lld, is not here; find it with "
              "\"match\", \"map\" or \"same_database\"",
              root->ref, listed_type_name(linker, root->origin), root->origin);
}

/* A member that "map" or "match" replaced stands for its origin, as in a linked deep_copy. */
static int link_imported(ImportLinker *linker, const Origin *link) {
  ImportedInstance *instance = ref_map_find(&linker->instances, link->instance);
  Ref made = imported_as(linker, link->ref, STATE_WRITTEN);
  Ref stand_in = imported_as(linker, link->ref, STATE_MAPPED);
  if (!instance->made || (!made && !stand_in)) return SQLITE_OK;
  Ref origin = counterpart_of(linker, link->origin, instance->template_is_new);
  if (stand_in) {
    Override row = {instance->made, OVERRIDE_MAPPED, .item = origin, value_integer(stand_in)};
    return origin ? overrides_put(linker->store, &row) : SQLITE_OK;
  }
  if (!origin || origin == made || ref_family(origin) != ref_family(made) ||
      ref_map_find(&instance->origins, origin)) {
    return fail(linker->store->connection,
                "template %lld has no place for the document's %s %lld: it has another shape, or "
                "the instance was not up to date; name its origin, %lld, in \"map\", or give "
                "\"link\": false",
                instance->template, listed_type_name(linker, link->ref), link->ref, link->origin);
  }
  TRY(ref_set_add(&instance->origins, origin));
  Origin nested;
  TRY(origin_find(linker->store, origin, &nested));
  bool leads = made == instance->made || nested.instance == origin ||
               ref_map_find(&linker->roots, origin) != NULL;
  return origin_list_add(&linker->rows, (Origin){made, instance->made, origin, leads});
}

static Ref imported_or_mapped(const ImportLinker *linker, Ref ref) {
  const CopyEntry *entry = copy_find(linker->copy, ref);
  return entry && entry_has_copy(entry) ? entry->made : 0;
}

/* An override is dropped if it is about an object that has no part in this database. */
static int import_override(const ImportLinker *linker, Override row) {
  const Origin *link = ref_map_find(&linker->document->links, row.ref);
  const ImportedInstance *instance = ref_map_find(&linker->instances, link->instance);
  row.ref = imported_as(linker, row.ref, STATE_WRITTEN);
  if (!instance->made || !row.ref) return SQLITE_OK;
  if (row.item && row.kind != OVERRIDE_KEEP && row.kind != OVERRIDE_NULL) {
    Ref origin = row.kind == OVERRIDE_ADDED
                     ? 0
                     : counterpart_of(linker, row.item, instance->template_is_new);
    row.item = origin ? origin : imported_or_mapped(linker, row.item);
    if (!row.item) return SQLITE_OK;
  }
  if (row.kind == OVERRIDE_MAPPED) {
    row.value = value_integer(imported_or_mapped(linker, row.value.integer));
    if (!row.value.integer) return SQLITE_OK;
  }
  return overrides_put(linker->store, &row);
}

static int check_guessed_origins(const ImportLinker *linker, const ImportedInstance *instance) {
  Misplaced misplaced;
  if (!instance->made) return SQLITE_OK;
  TRY(misplaced_find(linker->store, instance->made, &linker->guessed, &misplaced));
  if (!misplaced.origin) return SQLITE_OK;
  Ref listed = ((const RefPair *)ref_map_find(&linker->guessed, misplaced.origin))->made;
  return fail(linker->store->connection,
              "template %lld seems to have another order here: the document's %s %lld is in the "
              "place of %lld, but is more like %lld; name the right one in \"map\", as in "
              "{\"%lld\": %lld}, or give \"link\": false",
              instance->template, listed_type_name(linker, listed), listed, misplaced.origin,
              misplaced.likelier, listed, misplaced.likelier);
}

static int link_imported_instances(ImportLinker *linker) {
  const Document *document = linker->document;
  TRY(find_counterparts(linker));
  for (int i = 0; i < document->links.count; i++) {
    const Origin *link = ref_map_at(&document->links, i);
    if (link->ref == link->instance) TRY(find_template(linker, link));
  }
  if (linker->roots.count == 0) return SQLITE_OK;
  TRY(origins_create_tables(linker->store));
  for (int i = 0; i < document->links.count; i++)
    TRY(link_imported(linker, ref_map_at(&document->links, i)));
  TRY(origins_add(linker->store, &linker->rows));
  for (int i = 0; i < document->overrides.count; i++)
    TRY(import_override(linker, document->overrides.at[i]));
  for (int i = 0; i < linker->instances.count; i++)
    TRY(check_guessed_origins(linker, ref_map_at(&linker->instances, i)));
  for (int i = 0; i < linker->roots.count; i++)
    TRY(copy_link_rules(linker->copy, ref_map_ref(&linker->roots, i)));
  return SQLITE_OK;
}

int import_links_write(Copy *copy, const Document *document) {
  if (document->links.count == 0 || copy->options->link == LINK_FALSE) return SQLITE_OK;
  ImportLinker linker = {copy, copy->store, document};
  int rc = link_imported_instances(&linker);
  for (int i = 0; i < linker.instances.count; i++)
    ref_map_clear(&((ImportedInstance *)ref_map_at(&linker.instances, i))->origins);
  ref_map_clear(&linker.positions);
  ref_map_clear(&linker.guessed);
  ref_map_clear(&linker.instances);
  ref_map_clear(&linker.roots);
  origin_list_clear(&linker.rows);
  return rc;
}
