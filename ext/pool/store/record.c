#include "pool/store/record.h"

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/memory.h"

int item_list_add(ItemList *items, Item item) {
  int rc = ARRAY_RESERVE(items);
  if (rc == SQLITE_OK) {
    items->at[items->count++] = item;
  } else {
    value_clear(&item.key);
  }
  return rc;
}

void item_list_clear(ItemList *items) {
  for (int i = 0; i < items->count; i++)
    value_clear(&items->at[i].key);
  sqlite3_free(items->at);
  *items = (ItemList){0};
}

bool cells_identical(const Cell *a, const Cell *b) {
  if (a->items.count != b->items.count) return false;
  for (int i = 0; i < a->items.count; i++) {
    const Item *one = &a->items.at[i], *other = &b->items.at[i];
    if (one->ref != other->ref || !value_identical(&one->key, &other->key)) return false;
  }
  return value_identical(&a->value, &b->value);
}

bool cells_stored_alike(const Cell *a, const Cell *b, const Field *field) {
  if (!cells_identical(a, b)) return false;
  for (int i = 0; field->keyed && i < a->items.count; i++) {
    if (a->items.at[i].position != b->items.at[i].position) return false;
  }
  return true;
}

void cell_clear(Cell *cell) {
  value_clear(&cell->value);
  item_list_clear(&cell->items);
}

void cell_set_ref_at(Cell *cell, const Field *field, int index, Ref ref) {
  assert(field->kind != FIELD_VALUE && index >= 0 && index < cell_ref_count(cell, field));
  if (field->list) {
    cell->items.at[index].ref = ref;
  } else {
    value_clear(&cell->value);
    cell->value = ref_value(ref);
  }
}

int cell_get(const Cell *cell, const Field *field, Value *value) {
  if (!field->list) {
    *value = value_borrow(&cell->value);
    return SQLITE_OK;
  }
  sqlite3_str *json = sqlite3_str_new(pool_connection(field->owner)->db);
  sqlite3_str_appendchar(json, 1, '[');
  for (int i = 0; i < cell->items.count; i++)
    json_write_ref(json, cell->items.at[i].ref);
  sqlite3_str_appendchar(json, 1, ']');
  return json_finish(json, SQLITE_OK, value);
}

int record_init(Record *record, const Pool *type) {
  *record = (Record){.type = type, .cells = memory_zeroed(type->field_count, sizeof(Cell))};
  return record->cells ? SQLITE_OK : SQLITE_NOMEM;
}

void record_clear(Record *record) {
  for (int i = 0; record->cells && i < record->type->field_count; i++)
    cell_clear(&record->cells[i]);
  sqlite3_free(record->cells);
  index_list_clear(&record->unique_suffixed);
  *record = (Record){0};
}

int record_reuse(Record *record, const Pool *type) {
  if (!record->cells || record->type != type) {
    record_clear(record);
    return record_init(record, type);
  }
  for (Cell *cell = record->cells; cell < record->cells + type->field_count; cell++) {
    value_clear(&cell->value);
    while (cell->items.count > 0)
      value_clear(&cell->items.at[--cell->items.count].key);
  }
  if (record->unique_suffixed.at) index_list_clear(&record->unique_suffixed);
  *record = (Record){type, record->cells};
  return SQLITE_OK;
}

static Connection *record_connection(const Record *record) {
  return pool_connection(record->type);
}

typedef struct ListReader {
  Connection *connection;
  ItemList *items;
} ListReader;

static int read_list_item(void *context, const JsonMember *member) {
  ListReader *reader = context;
  Item item = {.position = position_of_index(reader->items->count)};
  TRY(ref_from_value(reader->connection, &member->value, &item.ref));
  return item_list_add(reader->items, item);
}

/*
** Whether VALUE may be a BLOB that is spelled as a JSON object. It may for a field whose type says
** BLOB, and for a field with no type if VALUE is known to be JSON.
*/
static bool field_takes_json_blob(const Field *field, const Value *value) {
  return sqlite3_strlike("%BLOB%", field->type, 0) == 0 || (value->json && !*field->type);
}

static int cell_set(Connection *connection, Cell *cell, const Field *field, const Value *value) {
  cell->value = value_null();
  if (value_is_null(value)) return SQLITE_OK;
  if (field->list) {
    return json_visit(connection, value, JSON_ARRAY, "a list", read_list_item,
                      &(ListReader){connection, &cell->items});
  }
  if (field->kind != FIELD_VALUE) {
    Ref ref;
    TRY(ref_from_value(connection, value, &ref));
    cell->value = ref_value(ref);
    return SQLITE_OK;
  }
  cell->value = value_borrow(value);
  cell->value.json = false;
  if (value->type != SQLITE_TEXT) return SQLITE_OK;
  if (value->bytes[strspn(value->bytes, " \t\r\n")] != '{') return SQLITE_OK;
  return field_takes_json_blob(field, value) ? json_unwrap_blob(connection, &cell->value)
                                             : SQLITE_OK;
}

int record_set(Record *record, const Field *field, const Value *value) {
  assert(pool_is_a(record->type, field->owner));
  Cell *cell = &record->cells[field->index];
  cell_clear(cell);
  int rc = cell_set(record_connection(record), cell, field, value);
  if (rc == SQLITE_ERROR) error_prefix(record_connection(record), rc, "%s", field->label);
  return field_explain_target(field, rc);
}

static int record_set_once(Record *record, const Value *name, const Value *value,
                           const Field **field) {
  TRY(pool_field(record->type, name, field));
  if (cell_is_given(&record->cells[(*field)->index])) {
    return fail(record_connection(record), "%s is given twice", (*field)->label);
  }
  return record_set(record, *field, value);
}

int record_set_pairs(Record *record, const Value *pairs, int count) {
  const Field *field;
  assert(count % 2 == 0);
  for (int i = 0; i < count; i += 2)
    TRY(record_set_once(record, &pairs[i], &pairs[i + 1], &field));
  return SQLITE_OK;
}

static int read_record_member(void *context, const JsonMember *member) {
  Record *record = context;
  const Field *field;
  TRY(record_set_once(record, &member->key, &member->value, &field));
  return value_keep(&record->cells[field->index].value);
}

int record_set_json(Record *record, const Value *object, const char *what) {
  return json_visit(record_connection(record), object, JSON_OBJECT, what, read_record_member,
                    record);
}

int record_from_arguments(Record *record, const Pool *type, const Value *given, int count) {
  TRY(record_init(record, type));
  return count == 1 ? record_set_json(record, given, "a lone argument after the pool")
                    : record_set_pairs(record, given, count);
}

int record_get(const Record *record, const Field *field, Value *value) {
  return cell_get(&record->cells[field->index], field, value);
}

int record_to_json(const Record *record, Value *document) {
  Connection *connection = record_connection(record);
  sqlite3_str *json = sqlite3_str_new(connection->db);
  sqlite3_str_appendchar(json, 1, '{');
  int rc = SQLITE_OK;
  for (int i = 0; i < record->type->field_count && rc == SQLITE_OK; i++) {
    const Field *field = record->type->fields[i];
    Value name = value_text(field->name), value = {0};
    rc = json_write_key(connection, json, &name);
    if (rc == SQLITE_OK) rc = record_get(record, field, &value);
    if (rc == SQLITE_OK) rc = json_write_value(connection, json, &value);
    value_clear(&value);
  }
  sqlite3_str_appendchar(json, 1, '}');
  return json_finish(json, rc, document);
}
