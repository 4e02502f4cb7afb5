#include "pool/dynamic/content.h"

#include "base/name.h"
#include "pool/dynamic/unpack.h"
#include "pool/store/items.h"
#include "pool/store/objects.h"

void content_clear(Content *content) {
  value_clear(&content->value);
  item_list_clear(&content->elements);
  *content = (Content){0};
}

void content_from_member(const JsonMember *member, Content *content) {
  *content = (Content){.kind = unpack_kind(member)};
  *(kind_is_container(content->kind) ? &content->document : &content->value) =
      value_borrow(&member->value);
}

int content_from_value(Connection *connection, const Value *value, Content *content) {
  JsonMember member = {.value = value_borrow(value)};
  *content = (Content){0};
  if (value->json) TRY(json_kind(connection, value, "the value", &member.kind));
  bool is_json_scalar = value->json && (member.kind == JSON_SCALAR || member.kind == JSON_BOOLEAN);
  if (is_json_scalar) TRY(json_scalar(connection, value, &member.value));
  content_from_member(&member, content);
  if (is_json_scalar) content->value = member.value;
  return SQLITE_OK;
}

/*
** Leaves CAST absent if casting VALUE to TYPE loses anything. The comparison in the SQL gives
** VALUE the affinity of TYPE, so '7' passes as an integer, and '7a' and 7.5 do not.
*/
static int cast_exactly(Connection *connection, const Value *value, const char *type, Value *cast) {
  sqlite3_stmt *stmt;
  TRY(statement_open(connection->statements,
                     SQL("SELECT CAST(?1 AS %s) WHERE CAST(?1 AS %s) = ?1", type, type), &stmt));
  int rc = value_bind(stmt, 1, value);
  if (statement_next(connection, stmt, &rc)) rc = value_view_column(stmt, 0, cast);
  if (rc == SQLITE_OK) rc = value_keep(cast);
  return statement_close(stmt, rc);
}

/* Leaves TRUTH absent unless VALUE is 0, 1, false or true. */
static void read_boolean(const Value *value, Value *truth) {
  static const char *const words[] = {"false", "true", NULL};
  i64 number;
  if (!value_whole_number(value, &number)) {
    number = value->type == SQLITE_TEXT ? name_index(words, value->bytes, value->size) : -1;
  }
  if (number == 0 || number == 1) *truth = value_integer(number);
}

static int read_typed_target(Store *store, const Value *value, Ref *target) {
  Object object;
  TRY(ref_from_value(store->connection, value, target));
  TRY(object_require(store, *target, &object));
  if (!object.type->dynamic) return SQLITE_OK;
  return fail(store->connection,
              "a ref value points at an object of a typed pool, and %lld is of %s; to share a "
              "dynamic value use bind_keyed",
              *target, object.type->name);
}

static int read_container(Connection *connection, const Value *value, Content *content) {
  if (value_is_null(value)) return SQLITE_OK;
  content->document = value_borrow(value);
  return json_expect(connection, value, content->kind == KIND_ARRAY ? JSON_ARRAY : JSON_OBJECT,
                     "the value");
}

int content_from_typed(Store *store, DynamicKind kind, const Value *value, Content *content) {
  *content = (Content){.kind = kind};
  Value *scalar = &content->value;
  if (kind_is_container(kind)) return read_container(store->connection, value, content);
  if (kind == KIND_REF) return read_typed_target(store, value, &content->target);
  if (kind == dynamic_kind_of_scalar(value)) {
    *scalar = value_borrow(value);
    return SQLITE_OK;
  }
  if (kind == KIND_BOOLEAN) {
    read_boolean(value, scalar);
  } else if (kind != KIND_UNDEF) {
    TRY(cast_exactly(store->connection, value, dynamic_kind_name(kind), scalar));
  }
  if (scalar->type != VALUE_ABSENT) return SQLITE_OK;
  ValueLabel label;
  return fail(store->connection, "%s is not a value of type %s; set type too, or set it to NULL",
              value_label(value, &label), dynamic_kind_name(kind));
}

int content_from_object(Store *store, const Object *source, Content *content) {
  Dynamic dynamic;
  *content = (Content){0};
  TRY(dynamic_read(store, source->ref, &dynamic, &content->value));
  content->kind = dynamic.kind;
  if (dynamic.kind == KIND_REF) {
    value_clear(&content->value);
    content->target = dynamic.target;
  }
  if (!kind_is_container(dynamic.kind)) return SQLITE_OK;
  return items_load(dynamic_elements(source->type), source->ref, &content->elements);
}

/* A Content in the form that the store takes. It has only views, so it needs no clearing. */
typedef struct ContentRecord {
  Record record;
  Cell cells[DYNAMIC_ELEMENTS + 1];
} ContentRecord;

static const Record *content_record(const Content *content, const Pool *pool, ContentRecord *view) {
  *view = (ContentRecord){{.type = pool, .cells = view->cells, .allows_dead = true}};
  Value value = value_borrow(&content->value);
  if (value_is_null(&value)) value = content->kind == KIND_ARRAY ? value_integer(0) : value_null();
  view->cells[DYNAMIC_TYPE].value = value_text(dynamic_kind_name(content->kind));
  view->cells[DYNAMIC_VALUE].value = value;
  view->cells[DYNAMIC_TARGET].value = ref_value(content->target);
  view->cells[DYNAMIC_ELEMENTS] = (Cell){value_null(), content->elements};
  return &view->record;
}

static int content_unpack(Store *store, const Object *container, const Content *content) {
  if (value_is_null(&content->document)) return SQLITE_OK;
  return unpack_json(store, container, &content->document);
}

int content_add(Store *store, const Pool *pool, const Content *content, Ref *ref) {
  ContentRecord view;
  TRY(object_add(store, content_record(content, pool, &view), ref));
  return content_unpack(store, &(Object){*ref, pool}, content);
}

int content_assign(Store *store, const Dynamic *target, const Content *content) {
  ContentRecord view;
  const Record *record = content_record(content, target->object.type, &view);
  /* The ref fields are left out where they stay as they are. */
  if (content->kind == KIND_HASH ? target->kind == KIND_HASH : content->target == target->target) {
    view.cells[DYNAMIC_TARGET] = (Cell){0};
  }
  if (!kind_is_container(target->kind) && content->elements.count == 0) {
    view.cells[DYNAMIC_ELEMENTS] = (Cell){0};
  }
  TRY(object_update(store, &target->object, record));
  return content_unpack(store, &target->object, content);
}
