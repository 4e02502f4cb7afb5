/*
** A "pass" reads the document as one stream, from its start to its end. One pass is enough for what
** graph_export writes. But members may come in any order, and "objects" cannot be read before
** "fields", nor that before "name", nor any before "version". A member that comes too early is "put
** off" to the next pass, so there are at most four.
**
** A "group" is one entry of "pools": a pool's name, its fields and its objects.
*/
#include "pool/graph/document_read.h"

#include "base/json_keys.h"
#include "base/memory.h"
#include "base/name.h"
#include "pool/dynamic/invariants.h"
#include "pool/graph/document_links.h"
#include "pool/graph/format.h"

enum { TOP_FORMAT, TOP_VERSION, TOP_ROOT, TOP_POOLS, TOP_LINKS, TOP_OVERRIDES };
enum { GROUP_NAME, GROUP_FIELDS, GROUP_DYNAMIC, GROUP_OBJECTS, GROUP_OUTSIDE };

/* What the passes so far have learnt of a group. */
typedef struct Group {
  const Pool *pool;
  bool *declared;    /* by Field.index: whether "fields" has it. NULL until that is read */
  bool is_dynamic;   /* it says "dynamic": true */
  bool lacks_fields; /* a pass has come to its end, and found no "fields" */
  bool has_objects, has_outside; /* these members have been read */
} Group;

typedef struct DocumentReader {
  Connection *connection;
  Document *document;
  JsonStream stream;
  bool has_put_off; /* this pass left a member for the next */
  bool has_roots;
  int passes; /* how many have begun */
  struct {
    Group *at;
    int count, capacity;
  } groups;
  Group *group; /* the one that is being read */

  /* The object that is being read. */
  Record record;
  Ref ref;        /* 0 until its "ref" has come */
  int next_field; /* tried first for the next member, since export writes fields in order */
} DocumentReader;

static bool is_text(const Value *value, const char *text) {
  Value expected = value_text(text);
  return value_identical(value, &expected);
}

/* Reads one list: [ref, ...] or, if it is keyed, [[key, ref], ...]. */
typedef struct ItemsReader {
  JsonStream *stream;
  bool is_keyed;
  ItemList *items;
  Item item; /* the one that is being read */
  int parts; /* how many members of its [key, ref] have come */
} ItemsReader;

static int read_element_part(void *context, const JsonMember *member) {
  ItemsReader *reader = context;
  Connection *connection = reader->stream->connection;
  Item *item = &reader->item;
  bool is_scalar = member->kind == JSON_SCALAR;
  if (reader->parts++ > 0) return ref_from_value(connection, &member->value, &item->ref);
  TRY(format_read_value(reader->stream, &item->key));
  if (item->key.type == SQLITE_TEXT) return SQLITE_OK;
  bool is_index = is_scalar && value_whole_number(&item->key, &item->position);
  value_clear(&item->key);
  return is_index ? SQLITE_OK : fail(connection, "a key must be text or an integer");
}

static int read_item(void *context, const JsonMember *member) {
  ItemsReader *reader = context;
  Connection *connection = reader->stream->connection;
  int index = reader->items->count;
  reader->item = (Item){.position = reader->is_keyed ? index : position_of_index(index)};
  reader->parts = 0;
  int rc;
  if (reader->is_keyed) {
    rc = json_stream_visit(reader->stream, JSON_ARRAY, "an element", read_element_part, reader);
    if (rc == SQLITE_OK && reader->parts != 2) {
      rc = fail(connection, "an element must be a key and a ref");
    }
  } else {
    rc = ref_from_value(connection, &member->value, &reader->item.ref);
  }
  if (rc == SQLITE_OK) return item_list_add(reader->items, reader->item);
  value_clear(&reader->item.key);
  return rc;
}

static int read_cell(DocumentReader *reader, const Field *field, const JsonMember *member) {
  const Group *group = reader->group;
  Cell *cell = &reader->record.cells[field->index];
  if (cell_is_given(cell)) return fail(reader->connection, "it is given twice");
  if (!group->pool->dynamic && !group->declared[field->index]) {
    return fail(reader->connection, "it is missing from \"fields\"");
  }
  if (field->kind == FIELD_VALUE) return format_read_value(&reader->stream, &cell->value);
  cell->value = value_null();
  if (field->list) {
    ItemsReader list = {&reader->stream, field->keyed, &cell->items};
    return json_stream_visit(&reader->stream, JSON_ARRAY, "a list", read_item, &list);
  }
  Ref ref;
  TRY(ref_from_value(reader->connection, &member->value, &ref));
  cell->value = ref_value(ref);
  return SQLITE_OK;
}

static int read_object_member(void *context, const JsonMember *member) {
  DocumentReader *reader = context;
  const Pool *pool = reader->group->pool;
  if (!reader->ref && is_text(&member->key, "ref")) {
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

/* Fills the reader's `ref` and `record`. An outside object may be given by its ref alone. */
static int read_object_contents(DocumentReader *reader, const JsonMember *member, bool is_outside) {
  if (is_outside && (member->kind != JSON_OBJECT || reader->document->version < 2)) {
    return ref_from_value(reader->connection, &member->value, &reader->ref);
  }
  if (!reader->group->pool->dynamic && !reader->group->declared) {
    return fail(reader->connection, "\"fields\" is missing");
  }
  TRY(json_stream_visit(&reader->stream, JSON_OBJECT, "an object", read_object_member, reader));
  const char *fault = is_outside ? NULL : invariants_of_value(&reader->record);
  return fault ? fail(reader->connection, "it %s", fault) : SQLITE_OK;
}

static int read_listed_object(DocumentReader *reader, const JsonMember *member, bool is_outside) {
  reader->ref = 0;
  reader->next_field = 0;
  int rc = record_reuse(&reader->record, reader->group->pool);
  if (rc == SQLITE_OK) rc = read_object_contents(reader, member, is_outside);
  if (rc == SQLITE_OK && !reader->ref) rc = fail(reader->connection, "an object has no \"ref\"");
  if (rc == SQLITE_OK)
    rc = document_add(reader->document, reader->ref, &reader->record, is_outside);
  if (rc == SQLITE_ERROR && reader->ref) {
    error_prefix(reader->connection, rc, "object %lld", reader->ref);
  }
  return rc;
}

static int read_inside_object(void *reader, const JsonMember *member) {
  return read_listed_object(reader, member, false);
}

static int read_outside_object(void *context, const JsonMember *member) {
  DocumentReader *reader = context;
  int rc = read_listed_object(reader, member, true);
  if (rc == SQLITE_ERROR) error_prefix(reader->connection, rc, "\"outside\"");
  return rc;
}

/* Reads one member of "fields". A kind that differs here would silently turn refs into numbers. */
static int read_field_kind(void *context, const JsonMember *member) {
  DocumentReader *reader = context;
  const Field *field;
  TRY(pool_field(reader->group->pool, &member->key, &field));
  reader->group->declared[field->index] = true;
  const Value *kind = &member->value;
  if (kind->type == SQLITE_TEXT &&
      name_matches(format_field_kind(field), kind->bytes, kind->size)) {
    return SQLITE_OK;
  }
  ValueLabel label;
  return fail(reader->connection, "%s is '%s' here, and %s in the document", field->name,
              format_field_kind(field), value_label(kind, &label));
}

/* The members of the top object or of a group, as far as this pass has come. */
typedef struct MembersReader {
  DocumentReader *reader;
  JsonKeyValues given;
} MembersReader;

static bool is_given(const MembersReader *members, int key) {
  return members->given.at[key].value.type != VALUE_ABSENT;
}

static int put_off(DocumentReader *reader) {
  reader->has_put_off = true;
  return SQLITE_OK;
}

static int read_group_fields(DocumentReader *reader) {
  Group *group = reader->group;
  if (!group->pool) return put_off(reader);
  if (group->declared || group->pool->dynamic) return SQLITE_OK;
  group->declared = memory_zeroed(group->pool->field_count, sizeof *group->declared);
  if (!group->declared) return SQLITE_NOMEM;
  return json_stream_visit(&reader->stream, JSON_OBJECT, "\"fields\"", read_field_kind, reader);
}

static int read_group_objects(const MembersReader *members, bool is_outside) {
  DocumentReader *reader = members->reader;
  Group *group = reader->group;
  bool *is_read = is_outside ? &group->has_outside : &group->has_objects;
  if (*is_read) return SQLITE_OK;
  bool is_described = group->pool && (group->pool->dynamic ? group->is_dynamic : !!group->declared);
  /* Bare refs need no "fields". In format 2, only a whole pass shows that none is to come. */
  bool has_bare_refs =
      is_outside && group->pool &&
      (reader->document->version < 2 || group->pool->dynamic || group->lacks_fields);
  if (!is_described && !has_bare_refs) return put_off(reader);
  *is_read = true;
  return json_stream_visit(&reader->stream, JSON_ARRAY, is_outside ? "\"outside\"" : "\"objects\"",
                           is_outside ? read_outside_object : read_inside_object, reader);
}

static int read_group_member(void *context, const JsonMember *member) {
  MembersReader *members = context;
  DocumentReader *reader = members->reader;
  int key;
  TRY(json_keys_add(&members->given, member, &key));
  switch (key) {
  case GROUP_NAME:
    if (value_is_null(&member->value)) return SQLITE_OK;
    return catalog_pool(reader->document->catalog, &member->value, &reader->group->pool);
  case GROUP_FIELDS: return read_group_fields(reader);
  case GROUP_DYNAMIC:
    reader->group->is_dynamic = member->kind == JSON_BOOLEAN && member->value.integer;
    return SQLITE_OK;
  case GROUP_OBJECTS: return read_group_objects(members, false);
  case GROUP_OUTSIDE: return read_group_objects(members, true);
  default: return json_keys_check(reader->connection, &members->given);
  }
}

/* Refuses a group that lacks a member, so that nothing is put off for ever. */
static int check_group(const MembersReader *members) {
  Connection *connection = members->reader->connection;
  Group *group = members->reader->group;
  if (!group->pool) return fail(connection, "a pool has no \"name\"");
  group->lacks_fields = !is_given(members, GROUP_FIELDS);
  if (is_given(members, GROUP_OUTSIDE) && !is_given(members, GROUP_OBJECTS)) return SQLITE_OK;
  if (group->is_dynamic != group->pool->dynamic) {
    return fail(connection, "it is dynamic %s",
                group->is_dynamic ? "in the document, and not here"
                                  : "here, and not in the document");
  }
  if (!group->is_dynamic && group->lacks_fields) return fail(connection, "\"fields\" is missing");
  return is_given(members, GROUP_OBJECTS) ? SQLITE_OK : fail(connection, "\"objects\" is missing");
}

static int read_group(void *context, const JsonMember *member) {
  static const JsonKey keys[] = {{"name"}, {"fields"}, {"dynamic"}, {"objects"}, {"outside"}, {0}};
  DocumentReader *reader = context;
  i64 number = member->key.integer;
  if (number == reader->groups.count) {
    TRY(ARRAY_RESERVE(&reader->groups));
    reader->groups.at[reader->groups.count++] = (Group){0};
  }
  assert(number >= 0 && number < reader->groups.count);
  reader->group = &reader->groups.at[number];
  MembersReader members = {reader, {keys, .is_document = true}};
  int rc = json_stream_visit(&reader->stream, JSON_OBJECT, "a pool", read_group_member, &members);
  if (rc == SQLITE_OK) rc = check_group(&members);
  json_keys_clear(&members.given);
  if (rc == SQLITE_ERROR && reader->group->pool) {
    error_prefix(reader->connection, rc, "pool %s", reader->group->pool->name);
  }
  return rc;
}

static int read_document_root(void *context, const JsonMember *member) {
  DocumentReader *reader = context;
  Ref ref;
  int rc = ref_from_value(reader->connection, &member->value, &ref);
  if (rc == SQLITE_ERROR) error_prefix(reader->connection, rc, "\"root\"");
  return rc == SQLITE_OK ? ref_list_add(&reader->document->roots, ref) : rc;
}

static int read_document_roots(DocumentReader *reader, const JsonMember *member) {
  if (reader->has_roots || value_is_null(&member->value)) return SQLITE_OK;
  reader->has_roots = true;
  reader->document->is_array = member->kind == JSON_ARRAY;
  if (member->kind != JSON_ARRAY) return read_document_root(reader, member);
  return json_stream_visit(&reader->stream, JSON_ARRAY, "\"root\"", read_document_root, reader);
}

/* The version is checked before all else, since a later format may have other members. */
static int read_version(const MembersReader *top) {
  Connection *connection = top->reader->connection;
  const JsonMember *members = top->given.at;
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
  top->reader->document->version = (int)version;
  return SQLITE_OK;
}

static int read_top_member(void *context, const JsonMember *member) {
  MembersReader *top = context;
  DocumentReader *reader = top->reader;
  int key;
  TRY(json_keys_add(&top->given, member, &key));
  if (key == TOP_LINKS && reader->passes == 1) {
    return document_read_links(reader->document, &reader->stream);
  }
  if (key == TOP_OVERRIDES && reader->passes == 1) {
    return document_read_overrides(reader->document, &reader->stream);
  }
  if (key != TOP_ROOT && key != TOP_POOLS) return SQLITE_OK;
  if (is_given(top, TOP_FORMAT) && is_given(top, TOP_VERSION)) TRY(read_version(top));
  if (!reader->document->version) return put_off(reader);
  if (key == TOP_ROOT) return read_document_roots(reader, member);
  return json_stream_visit(&reader->stream, JSON_ARRAY, "\"pools\"", read_group, reader);
}

static int check_top(const MembersReader *top) {
  Connection *connection = top->reader->connection;
  TRY(read_version(top));
  TRY(json_keys_check(connection, &top->given));
  if (top->reader->document->version < 2 && is_given(top, TOP_LINKS)) {
    return fail(connection, "a document with \"links\" must have \"version\": 2");
  }
  if (value_is_null(&top->given.at[TOP_ROOT].value)) return fail(connection, "\"root\" is missing");
  return is_given(top, TOP_POOLS) ? SQLITE_OK : fail(connection, "\"pools\" is missing");
}

static int read_pass(DocumentReader *reader, const Value *json) {
  static const JsonKey keys[] = {{"format"}, {"version"},   {"root"}, {"pools"},
                                 {"links"},  {"overrides"}, {0}};
  static const char what[] = "the document";
  MembersReader top = {reader, {keys, .is_document = true}};
  reader->has_put_off = false;
  int rc = json_stream_open(reader->connection, json, what, &reader->stream);
  if (rc == SQLITE_OK) {
    rc = json_stream_visit(&reader->stream, JSON_OBJECT, what, read_top_member, &top);
  }
  rc = json_stream_close(&reader->stream, rc);
  if (rc == SQLITE_OK) rc = check_top(&top);
  json_keys_clear(&top.given);
  return rc;
}

int document_read(const Catalog *catalog, const Value *json, Document *document) {
  DocumentReader reader = {catalog->connection, document, .has_put_off = true};
  /* readfile() gives a BLOB, which is the document's text whatever the database's encoding. */
  Value text = value_borrow(json);
  int rc = document_init(document, catalog);
  if (rc == SQLITE_OK && text.type == SQLITE_BLOB) rc = value_keep(&text);
  if (text.type == SQLITE_BLOB) text.type = SQLITE_TEXT;
  while (rc == SQLITE_OK && reader.has_put_off) {
    reader.passes++;
    assert(reader.passes <= 4);
    rc = read_pass(&reader, &text);
  }
  if (rc == SQLITE_OK) rc = document_check_links(document);
  for (int i = 0; i < reader.groups.count; i++)
    sqlite3_free(reader.groups.at[i].declared);
  sqlite3_free(reader.groups.at);
  record_clear(&reader.record);
  value_clear(&text);
  return rc;
}
