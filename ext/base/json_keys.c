#include "base/json_keys.h"

#include "base/memory.h"
#include "base/name.h"

/* The index of TYPED in GIVEN's `keys`, or -1. */
static int known_key_index(const JsonKeyValues *given, const Value *typed) {
  for (int i = 0; given->keys[i].name; i++) {
    assert(i < JSON_MOST_KEYS);
    Value name = value_text(given->keys[i].name);
    if (given->is_document ? value_identical(&name, typed)
                           : name_matches(name.bytes, typed->bytes, typed->size)) {
      return i;
    }
  }
  return -1;
}

/* SQL has no booleans, so json_object('link', TRUE) gives the number 1. */
static JsonKind kind_for_key(const JsonKey *key, const JsonMember *member) {
  const Value *value = &member->value;
  bool is_bit = value->type == SQLITE_INTEGER && (value->integer == 0 || value->integer == 1);
  return key->takes == KEY_TAKES_BOOLEAN && is_bit ? JSON_BOOLEAN : member->kind;
}

int json_keys_add(JsonKeyValues *given, const JsonMember *member, int *index) {
  *index = known_key_index(given, &member->key);
  if (*index >= 0 && given->at[*index].value.type == VALUE_ABSENT) {
    given->at[*index] = (JsonMember){.value = value_borrow(&member->value),
                                     .kind = kind_for_key(&given->keys[*index], member)};
    return value_keep(&given->at[*index].value);
  }
  *index = -1;
  if (given->refused_key.type != VALUE_ABSENT) return SQLITE_OK;
  given->refused_key = value_borrow(&member->key);
  return value_keep(&given->refused_key);
}

static int collect_key_value(void *given, const JsonMember *member) {
  int index;
  return json_keys_add(given, member, &index);
}

int json_keys_collect(Connection *connection, const JsonMember *object, const char *what,
                      JsonKeyValues *given) {
  return json_visit_member(connection, object, JSON_OBJECT, what, collect_key_value, given);
}

static int refuse_unknown_or_repeated_key(Connection *connection, const JsonKeyValues *given) {
  const JsonKey *keys = given->keys;
  int index = known_key_index(given, &given->refused_key);
  if (index >= 0) return fail(connection, "\"%s\" is given twice", keys[index].name);

  sqlite3_str *text = sqlite3_str_new(NULL);
  for (int i = 0; keys[i].name; i++)
    sqlite3_str_appendf(text, "%s%s", i == 0 ? "" : keys[i + 1].name ? ", " : " or ", keys[i].name);
  char *choices;
  TRY(memory_finish_text(text, &choices));
  ValueLabel label;
  return fail(connection, "unknown %s %s; use %z", given->is_document ? "member" : "option",
              value_label(&given->refused_key, &label), choices);
}

/* What an error should say that MEMBER must be, or NULL if MEMBER is what its key TAKES. */
static const char *wanted_instead(KeyTakes takes, const JsonMember *member) {
  if (value_is_null(&member->value)) return NULL;
  bool is_text = member->kind == JSON_SCALAR && member->value.type == SQLITE_TEXT;
  switch (takes) {
  case KEY_TAKES_OBJECT: return member->kind == JSON_OBJECT ? NULL : "a JSON object";
  case KEY_TAKES_BOOLEAN: return member->kind == JSON_BOOLEAN ? NULL : "true or false";
  case KEY_TAKES_TEXT: return is_text ? NULL : "text";
  default: return NULL;
  }
}

int json_keys_check(Connection *connection, const JsonKeyValues *given) {
  if (given->refused_key.type != VALUE_ABSENT)
    return refuse_unknown_or_repeated_key(connection, given);
  for (int i = 0; given->keys[i].name; i++) {
    const char *wanted = wanted_instead(given->keys[i].takes, &given->at[i]);
    if (!wanted) continue;
    ValueLabel label;
    return fail(connection, "\"%s\" must be %s, not %s", given->keys[i].name, wanted,
                value_label(&given->at[i].value, &label));
  }
  return SQLITE_OK;
}

int json_keys_read(Connection *connection, const JsonMember *object, const char *what,
                   JsonKeyValues *given) {
  TRY(json_keys_collect(connection, object, what, given));
  return json_keys_check(connection, given);
}

int json_keys_visit(Connection *connection, const JsonKeyValues *given, void *context) {
  for (int i = 0; given->keys[i].name; i++) {
    const JsonKey *key = &given->keys[i];
    const JsonMember *member = &given->at[i];
    if (!key->each || value_is_null(&member->value)) continue;
    int rc = key->takes == KEY_TAKES_OBJECT
                 ? json_visit_member(connection, member, JSON_OBJECT, key->name, key->each, context)
                 : json_visit_list(connection, member, key->each, context);
    if (rc == SQLITE_ERROR) error_prefix(connection, rc, "\"%s\"", key->name);
    TRY(rc);
  }
  return SQLITE_OK;
}

Value json_keys_take(JsonKeyValues *given, int index) {
  Value value = given->at[index].value;
  given->at[index].value = (Value){0};
  return value_is_null(&value) ? (Value){0} : value;
}

void json_keys_clear(JsonKeyValues *given) {
  for (int i = 0; given->keys[i].name; i++)
    value_clear(&given->at[i].value);
  value_clear(&given->refused_key);
}
