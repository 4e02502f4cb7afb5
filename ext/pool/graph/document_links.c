#include "pool/graph/document_links.h"

#include "base/json_keys.h"
#include "base/memory.h"
#include "pool/graph/format.h"
#include "pool/store/items.h"

enum { LINK_REF, LINK_INSTANCE, LINK_ORIGIN };
enum { EDIT_KEY_REF, EDIT_KEY_KIND, EDIT_KEY_POOL, EDIT_KEY_FIELD, EDIT_KEY_ITEM, EDIT_KEY_VALUE };

/* Reads one entry of either array. */
typedef struct LinkReader {
  Document *document;
  JsonStream *stream;
  JsonKeyValues given;
} LinkReader;

/* A member may be a tagged value, as the key of a hash is if it has a NUL. */
static int read_link_member(void *context, const JsonMember *member) {
  LinkReader *reader = context;
  int key;
  TRY(json_keys_add(&reader->given, member, &key));
  if (key < 0) return json_keys_check(reader->stream->connection, &reader->given);
  value_clear(&reader->given.at[key].value);
  return format_read_value(reader->stream, &reader->given.at[key].value);
}

static int read_link_ref(const LinkReader *reader, int key, bool is_needed, Ref *ref) {
  Connection *connection = reader->stream->connection;
  const Value *value = &reader->given.at[key].value;
  *ref = 0;
  if (!value_is_null(value)) return ref_from_value(connection, value, ref);
  if (!is_needed) return SQLITE_OK;
  return fail(connection, "\"%s\" is missing", reader->given.keys[key].name);
}

static int add_document_link(LinkReader *reader) {
  Origin row = {0}, *link;
  bool added;
  TRY(read_link_ref(reader, LINK_REF, true, &row.ref));
  TRY(read_link_ref(reader, LINK_INSTANCE, true, &row.instance));
  TRY(read_link_ref(reader, LINK_ORIGIN, true, &row.origin));
  TRY(REF_MAP_ADD(&reader->document->links, row.ref, &link, &added));
  *link = row;
  return added ? SQLITE_OK : fail(reader->stream->connection, "%lld is linked twice", row.ref);
}

static int read_override_kind(const LinkReader *reader, OverrideKind *kind) {
  const Value *given = &reader->given.at[EDIT_KEY_KIND].value;
  for (*kind = OVERRIDE_FIELD; *kind <= OVERRIDE_MAPPED; ++*kind) {
    Value name = value_text(format_override_kind(*kind));
    if (value_identical(given, &name)) return SQLITE_OK;
  }
  if (value_is_null(given)) return fail(reader->stream->connection, "\"kind\" is missing");
  ValueLabel label;
  return fail(reader->stream->connection, "%s is no kind of override", value_label(given, &label));
}

static int add_document_override(LinkReader *reader) {
  OverrideList *overrides = &reader->document->overrides;
  Override row = {0};
  TRY(read_link_ref(reader, EDIT_KEY_REF, true, &row.ref));
  TRY(read_override_kind(reader, &row.kind));
  if (row.kind == OVERRIDE_KEEP || row.kind == OVERRIDE_NULL) {
    const Pool *pool;
    TRY(catalog_pool(reader->document->catalog, &reader->given.at[EDIT_KEY_POOL].value, &pool));
    row.item = pool->id;
  } else {
    TRY(read_link_ref(reader, EDIT_KEY_ITEM, false, &row.item));
  }
  TRY(ARRAY_RESERVE(overrides));
  row.field = json_keys_take(&reader->given, EDIT_KEY_FIELD);
  row.value = json_keys_take(&reader->given, EDIT_KEY_VALUE);
  overrides->at[overrides->count++] = row;
  return SQLITE_OK;
}

static int read_link_entry(LinkReader *reader, const JsonKey *keys, int (*add)(LinkReader *)) {
  reader->given = (JsonKeyValues){keys, .is_document = true};
  int rc = json_stream_visit(reader->stream, JSON_OBJECT, "an entry", read_link_member, reader);
  if (rc == SQLITE_OK) rc = add(reader);
  json_keys_clear(&reader->given);
  return rc;
}

static int visit_document_link(void *reader, const JsonMember *member) {
  static const JsonKey keys[] = {{"ref"}, {"instance"}, {"origin"}, {0}};
  return read_link_entry(reader, keys, add_document_link);
}

static int visit_document_override(void *reader, const JsonMember *member) {
  static const JsonKey keys[] = {{"ref"}, {"kind"}, {"pool"}, {"field"}, {"item"}, {"value"}, {0}};
  return read_link_entry(reader, keys, add_document_override);
}

static int read_link_array(LinkReader reader, const char *name, JsonVisitor *visitor) {
  int rc = json_stream_visit(reader.stream, JSON_ARRAY, "it", visitor, &reader);
  if (rc == SQLITE_ERROR) error_prefix(reader.stream->connection, rc, "\"%s\"", name);
  return rc;
}

int document_read_links(Document *document, JsonStream *stream) {
  return read_link_array((LinkReader){document, stream}, "links", visit_document_link);
}

int document_read_overrides(Document *document, JsonStream *stream) {
  return read_link_array((LinkReader){document, stream}, "overrides", visit_document_override);
}

static int check_document_link(const Document *document, const Origin *link) {
  Connection *connection = document->catalog->connection;
  const DocumentObject *object = document_find(document, link->ref);
  const Origin *root = ref_map_find(&document->links, link->instance);
  if (!object || object->is_outside) {
    return fail(connection, "\"links\" has %lld, which is not among the objects", link->ref);
  }
  if (root && root->instance == root->ref) return SQLITE_OK;
  return fail(connection, "\"links\" puts %lld in instance %lld, whose root it lacks", link->ref,
              link->instance);
}

/* Replaces ROW's field, which is as the document spells it, with the form that is stored. */
static int normalize_override_field(const Catalog *catalog, const Pool *type, Override *row) {
  Value normal = {0};
  const Field *field;
  if (row->kind == OVERRIDE_KEY) {
    if (row->field.type != SQLITE_TEXT) return fail(catalog->connection, "its key must be text");
    TRY(items_normalize_key(catalog->connection, &row->field, &normal));
    TRY(value_keep(&normal));
  } else if (row->kind == OVERRIDE_KEEP || row->kind == OVERRIDE_NULL) {
    TRY(pool_field(override_pool(row, catalog), &row->field, &field));
    normal = value_text(field->normal_name);
  } else if (override_is_about_field(row)) {
    TRY(pool_field(type, &row->field, &field));
    normal = value_text(field->normal_name);
  }
  value_clear(&row->field);
  row->field = normal;
  return SQLITE_OK;
}

static int check_document_override(const Document *document, Override *row) {
  const Catalog *catalog = document->catalog;
  const Origin *link = ref_map_find(&document->links, row->ref);
  if (!link) return fail(catalog->connection, "\"links\" lacks that object");
  const Pool *type = document_type(document, document_find(document, row->ref));
  TRY(normalize_override_field(catalog, type, row));
  if (override_fits(catalog, row, type, link->instance == link->ref)) return SQLITE_OK;
  return fail(catalog->connection, "it is malformed, or does not fit a %s", type->name);
}

int document_check_links(Document *document) {
  for (int i = 0; i < document->links.count; i++)
    TRY(check_document_link(document, ref_map_at(&document->links, i)));
  for (int i = 0; i < document->overrides.count; i++) {
    Override *row = &document->overrides.at[i];
    int rc = check_document_override(document, row);
    if (rc == SQLITE_ERROR) {
      error_prefix(document->catalog->connection, rc, "the override \"%s\" of %lld",
                   format_override_kind(row->kind), row->ref);
    }
    TRY(rc);
  }
  return SQLITE_OK;
}
