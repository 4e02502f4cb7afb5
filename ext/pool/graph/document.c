/*
** A document is read a level at a time, each part from its own text. It nests six deep whatever
** the graph, so every byte is parsed a fixed number of times. The order of members does not
** matter.
**
** A "group" is one entry of "pools": a pool's name, its fields and its objects. See format.h.
*/
#include "pool/graph/document.h"

#include "base/json_keys.h"
#include "base/memory.h"
#include "base/name.h"
#include "pool/dynamic/invariants.h"
#include "pool/graph/format.h"

static bool is_text(const Value *value, const char *text) {
  Value expected = value_text(text);
  return value_identical(value, &expected);
}

typedef struct DocumentReader {
  Connection *connection;
  const Catalog *catalog;
  Document *document;

  /* The group that is being read. */
  const Pool *pool;
  bool *declared; /* by Field.index: whether the pool's "fields" has it */

  /* The object that is being read. */
  Record record;
  Ref ref;        /* 0 until its "ref" has come */
  int next_field; /* tried first for the next member, since export writes fields in order */
} DocumentReader;

/* Reads one list: [ref, ...] or, if it is keyed, [[key, ref], ...]. */
typedef struct ItemsReader {
  Connection *connection;
  bool is_keyed;
  ItemList *items;
  Item item; /* the one that is being read */
  int parts; /* how many members of its [key, ref] have come */
} ItemsReader;

static int read_element_part(void *context, const JsonMember *member) {
  ItemsReader *reader = context;
  Item *item = &reader->item;
  if (reader->parts++ > 0) return ref_from_value(reader->connection, &member->value, &item->ref);
  TRY(format_read_value(reader->connection, member, &item->key));
  if (item->key.type == SQLITE_TEXT) return SQLITE_OK;
  bool is_index = member->kind == JSON_SCALAR && value_whole_number(&item->key, &item->position);
  value_clear(&item->key);
  return is_index ? SQLITE_OK : fail(reader->connection, "a key must be text or an integer");
}

static int read_item(void *context, const JsonMember *member) {
  ItemsReader *reader = context;
  reader->item = (Item){.position = reader->items->count};
  reader->parts = 0;
  int rc;
  if (reader->is_keyed) {
    rc = json_visit_member(reader->connection, member, JSON_ARRAY, "an element", read_element_part,
                           reader);
    if (rc == SQLITE_OK && reader->parts != 2) {
      rc = fail(reader->connection, "an element must be a key and a ref");
    }
  } else {
    rc = ref_from_value(reader->connection, &member->value, &reader->item.ref);
  }
  if (rc == SQLITE_OK) return item_list_add(reader->items, reader->item);
  value_clear(&reader->item.key);
  return rc;
}

static int read_cell(DocumentReader *reader, const Field *field, const JsonMember *member) {
  Cell *cell = &reader->record.cells[field->index];
  if (cell_is_given(cell)) return fail(reader->connection, "it is given twice");
  if (!reader->pool->dynamic && !reader->declared[field->index]) {
    return fail(reader->connection, "it is missing from \"fields\"");
  }
  if (field->kind == FIELD_VALUE) {
    return format_read_value(reader->connection, member, &cell->value);
  }
  cell->value = value_null();
  if (field->list) {
    ItemsReader list = {reader->connection, field->keyed, &cell->items};
    return json_visit_member(reader->connection, member, JSON_ARRAY, "a list", read_item, &list);
  }
  Ref ref;
  TRY(ref_from_value(reader->connection, &member->value, &ref));
  cell->value = ref_value(ref);
  return SQLITE_OK;
}

static int read_object_member(void *context, const JsonMember *member) {
  DocumentReader *reader = context;
  const Pool *pool = reader->pool;
  if (is_text(&member->key, "ref") && !reader->ref) {
    return ref_from_value(reader->connection, &member->value, &reader->ref);
  }
  const Field *field = NULL;
  if (reader->next_field < pool->field_count) field = pool->fields[reader->next_field];
  if (!field || !is_text(&member->key, field->name)) TRY(pool_field(pool, &member->key, &field));
  reader->next_field = field->index + 1;
  int rc = read_cell(reader, field, member);
  if (rc == SQLITE_ERROR) error_prefix(reader->connection, rc, "%s", field->name);
  return rc;
}

/* Moves the reader's record into the document, under the reader's ref. */
static int list_object(DocumentReader *reader) {
  Document *document = reader->document;
  Ref *entry;
  bool added;
  if (!reader->ref) return fail(reader->connection, "an object has no \"ref\"");
  TRY(ARRAY_RESERVE(&document->records));
  TRY(REF_MAP_ADD(&document->listed, reader->ref, &entry, &added));
  if (!added) return fail(reader->connection, "it is listed twice");
  document->records.at[document->records.count++] = reader->record;
  reader->record = (Record){0};
  assert(document->records.count == document->listed.count);
  return SQLITE_OK;
}

static int read_group_object(void *context, const JsonMember *member) {
  DocumentReader *reader = context;
  reader->ref = 0;
  reader->next_field = 0;
  int rc = record_init(&reader->record, reader->pool);
  if (rc == SQLITE_OK) {
    rc = json_visit_member(reader->connection, member, JSON_OBJECT, "an object", read_object_member,
                           reader);
  }
  const char *fault = NULL;
  if (rc == SQLITE_OK) fault = invariants_of_value(&reader->record);
  if (rc == SQLITE_OK) rc = fault ? fail(reader->connection, "it %s", fault) : list_object(reader);
  record_clear(&reader->record);
  if (rc == SQLITE_ERROR && reader->ref) {
    error_prefix(reader->connection, rc, "object %lld", reader->ref);
  }
  return rc;
}

static int read_outside_ref(void *context, const JsonMember *member) {
  DocumentReader *reader = context;
  TRY(ref_from_value(reader->connection, &member->value, &reader->ref));
  reader->record = (Record){reader->pool};
  int rc = list_object(reader);
  if (rc == SQLITE_ERROR) error_prefix(reader->connection, rc, "\"outside\"");
  return rc;
}

/* Reads one member of "fields". A kind that differs here would silently turn refs into numbers. */
static int read_field_kind(void *context, const JsonMember *member) {
  DocumentReader *reader = context;
  const Field *field;
  TRY(pool_field(reader->pool, &member->key, &field));
  reader->declared[field->index] = true;
  const Value *kind = &member->value;
  if (kind->type == SQLITE_TEXT &&
      name_matches(format_field_kind(field), kind->bytes, kind->size)) {
    return SQLITE_OK;
  }
  ValueLabel label;
  return fail(reader->connection, "%s is '%s' here, and %s in the document", field->name,
              format_field_kind(field), value_label(kind, &label));
}

enum { GROUP_NAME, GROUP_FIELDS, GROUP_DYNAMIC, GROUP_OBJECTS, GROUP_OUTSIDE };

static int read_group_contents(DocumentReader *reader, const JsonMember *members) {
  if (members[GROUP_OUTSIDE].value.type != VALUE_ABSENT) {
    TRY(json_visit_member(reader->connection, &members[GROUP_OUTSIDE], JSON_ARRAY, "\"outside\"",
                          read_outside_ref, reader));
    if (members[GROUP_OBJECTS].value.type == VALUE_ABSENT) return SQLITE_OK;
  }
  const JsonMember *flag = &members[GROUP_DYNAMIC];
  bool is_dynamic = flag->kind == JSON_BOOLEAN && flag->value.integer;
  if (is_dynamic != reader->pool->dynamic) {
    return fail(reader->connection, "it is dynamic %s",
                is_dynamic ? "in the document, and not here" : "here, and not in the document");
  }
  if (!is_dynamic) {
    TRY(json_visit_member(reader->connection, &members[GROUP_FIELDS], JSON_OBJECT, "\"fields\"",
                          read_field_kind, reader));
  }
  return json_visit_member(reader->connection, &members[GROUP_OBJECTS], JSON_ARRAY, "\"objects\"",
                           read_group_object, reader);
}

static int read_group_members(DocumentReader *reader, const JsonKeyValues *given) {
  const Value *name = &given->at[GROUP_NAME].value;
  if (value_is_null(name)) return fail(reader->connection, "a pool has no \"name\"");
  TRY(catalog_pool(reader->catalog, name, &reader->pool));
  reader->declared = memory_zeroed(reader->pool->field_count, sizeof *reader->declared);
  if (!reader->declared) return SQLITE_NOMEM;
  int rc = read_group_contents(reader, given->at);
  sqlite3_free(reader->declared);
  if (rc == SQLITE_ERROR) error_prefix(reader->connection, rc, "pool %s", reader->pool->name);
  return rc;
}

static int read_group(void *context, const JsonMember *member) {
  static const JsonKey keys[] = {{"name"}, {"fields"}, {"dynamic"}, {"objects"}, {"outside"}, {0}};
  DocumentReader *reader = context;
  JsonKeyValues given = {keys, .is_document = true};
  int rc = json_keys_read(reader->connection, member, "a pool", &given);
  if (rc == SQLITE_OK) rc = read_group_members(reader, &given);
  json_keys_clear(&given);
  return rc;
}

static int read_document_root(void *context, const JsonMember *member) {
  DocumentReader *reader = context;
  Ref ref;
  int rc = ref_from_value(reader->connection, &member->value, &ref);
  if (rc == SQLITE_ERROR) error_prefix(reader->connection, rc, "\"root\"");
  return rc == SQLITE_OK ? ref_list_add(&reader->document->roots, ref) : rc;
}

enum { TOP_FORMAT, TOP_VERSION, TOP_ROOT, TOP_POOLS };

/* The version is checked first, since a later format may have other members. */
static int read_top_members(DocumentReader *reader, const JsonKeyValues *given) {
  Connection *connection = reader->connection;
  const JsonMember *members = given->at, *root = &members[TOP_ROOT];
  i64 version;
  if (!is_text(&members[TOP_FORMAT].value, EXPORT_FORMAT_NAME)) {
    return fail(connection, "the document is not from graph_export: it lacks \"format\": \"%s\"",
                EXPORT_FORMAT_NAME);
  }
  if (members[TOP_VERSION].kind != JSON_SCALAR ||
      !value_whole_number(&members[TOP_VERSION].value, &version) || version < 1) {
    return fail(connection, "the document's \"version\" must be a whole number from 1");
  }
  if (version > EXPORT_FORMAT) {
    return fail(connection,
                "the document is in export format %lld, and this copyext reads up to format %d; "
                "load a newer copyext",
                version, EXPORT_FORMAT);
  }
  TRY(json_keys_check(connection, given));
  if (value_is_null(&root->value)) return fail(connection, "\"root\" is missing");
  reader->document->is_array = root->kind == JSON_ARRAY;
  TRY(json_visit_list(connection, root, read_document_root, reader));
  return json_visit_member(reader->connection, &members[TOP_POOLS], JSON_ARRAY, "\"pools\"",
                           read_group, reader);
}

int document_read(const Catalog *catalog, const Value *json, Document *document) {
  static const JsonKey keys[] = {{"format"}, {"version"}, {"root"}, {"pools"}, {0}};
  DocumentReader reader = {catalog->connection, catalog, document};
  JsonMember object = json_object_argument(json);
  JsonKeyValues given = {keys, .is_document = true};
  int rc = json_keys_collect(reader.connection, &object, "the document", &given);
  if (rc == SQLITE_OK) rc = read_top_members(&reader, &given);
  json_keys_clear(&given);
  return rc;
}

void document_clear(Document *document) {
  for (int i = 0; i < document->records.count; i++)
    record_clear(&document->records.at[i]);
  sqlite3_free(document->records.at);
  ref_map_clear(&document->listed);
  ref_list_clear(&document->roots);
}
