#include "pool/graph/export_options.h"

#include "base/json_keys.h"
#include "base/memory.h"

static int choices_add(Choices *choices, Choice choice) {
  TRY(ARRAY_RESERVE(choices));
  choices->at[choices->count++] = choice;
  return SQLITE_OK;
}

bool choices_have(const Choices *choices, const Pool *type, const Field *field) {
  for (int i = 0; i < choices->count; i++) {
    if (choices->at[i].field == field && pool_is_a(type, choices->at[i].pool)) return true;
  }
  return false;
}

int export_read_nulled(void *context, const JsonMember *member) {
  ExportOptions *options = context;
  Choice choice;
  TRY(catalog_field(options->catalog, &member->value, &choice.pool, &choice.field));
  return choices_add(&options->nulled, choice);
}

/* A pool's name may have a dot in it, so the text is first tried as that. */
int export_read_outside(void *context, const JsonMember *member) {
  ExportOptions *options = context;
  Connection *connection = options->catalog->connection;
  const Value *name = &member->value;
  Choice choice = {0};
  int rc = catalog_pool(options->catalog, name, &choice.pool);
  if (rc == SQLITE_OK) return choices_add(&options->outside, choice);
  if (name->type != SQLITE_TEXT || !strchr(name->bytes, '.')) return rc;
  error_clear(connection);
  TRY(catalog_field(options->catalog, name, &choice.pool, &choice.field));
  if (choice.field->kind == FIELD_VALUE) {
    return fail(connection, "%s is neither a REF nor a WEAK field; \"null\" leaves a value out",
                choice.field->label);
  }
  return choices_add(&options->outside, choice);
}

int export_options_parse(const Catalog *catalog, const Value *json, ExportOptions *options) {
  enum { NULLED, OUTSIDE, LINK, END };
  static const JsonKey keys[] = {[NULLED] = {"null", .each = export_read_nulled},
                                 [OUTSIDE] = {"outside", .each = export_read_outside},
                                 [LINK] = {"link", KEY_TAKES_BOOLEAN},
                                 [END] = {0}};
  *options = (ExportOptions){catalog};
  if (value_is_null(json)) return SQLITE_OK;
  JsonMember object = json_object_argument(json);
  JsonKeyValues given = {keys};
  int rc = json_keys_read(catalog->connection, &object, "options", &given);
  if (rc == SQLITE_OK) rc = json_keys_visit(catalog->connection, &given, options);
  options->link = given.at[LINK].kind == JSON_BOOLEAN && given.at[LINK].value.integer;
  json_keys_clear(&given);
  return rc;
}

void export_options_clear(ExportOptions *options) {
  sqlite3_free(options->nulled.at);
  sqlite3_free(options->outside.at);
}
