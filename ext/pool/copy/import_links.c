#include "pool/copy/import_links.h"

#include "pool/copy/deep.h"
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
  RefMap instances; /* of ImportedInstance */
  RefMap roots;     /* the new roots of instances */
  OriginList rows;
} ImportLinker;

int import_links_match(Matcher *matcher) {
  const RefMap *links = &matcher->document->links;
  for (int i = 0; i < links->count && matcher->copy->options->link != LINK_FALSE; i++)
    TRY(matcher_find(matcher, ((const Origin *)ref_map_at(links, i))->origin));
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

static int pair_field_by_position(ImportLinker *linker, const Object *holder, const Field *field,
                                  const Cell *listed) {
  Cell found = {0};
  int rc = object_read_cell(linker->store, holder, field, &found);
  int count = have_same_positions(listed, &found) ? cell_ref_count(listed, field) : 0;
  for (int i = 0; i < count && rc == SQLITE_OK; i++) {
    Ref ref = cell_ref_at(listed, field, i), here = cell_ref_at(&found, field, i);
    if (ref && here && !ref_map_find(&linker->positions, ref))
      rc = ref_pairs_add(&linker->positions, ref, here);
  }
  cell_clear(&found);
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
  ref_map_clear(&linker.instances);
  ref_map_clear(&linker.roots);
  origin_list_clear(&linker.rows);
  return rc;
}
