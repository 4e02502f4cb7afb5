#include "pool/copy/options.h"

#include "base/json_keys.h"
#include "base/memory.h"

typedef struct OptionReader {
  const Catalog *catalog;
  CopyOptions *options;
} OptionReader;

int copy_options_add_override(CopyOptions *options, RuleOverride override) {
  TRY(ARRAY_RESERVE(options));
  options->at[options->count++] = override;
  return SQLITE_OK;
}

static int read_override(const OptionReader *reader, const JsonMember *member, OnCopy rule) {
  Connection *connection = reader->catalog->connection;
  CopyOptions *options = reader->options;
  RuleOverride override = {.rule = rule};
  TRY(catalog_field(reader->catalog, &member->value, &override.pool, &override.field));
  const char *label = override.field->label;
  if (override.rule == ON_COPY_KEEP && override.field->kind == FIELD_VALUE) {
    return fail(connection, "%s is neither a REF nor a WEAK field", label);
  }
  if (override.rule == ON_COPY_KEEP && override.field->inverse_name) {
    return fail(connection, "%s is an INVERSE, so it cannot be kept; give it in \"set\"", label);
  }
  for (int i = 0; i < options->count; i++) {
    if (options->at[i].pool != override.pool || options->at[i].field != override.field) continue;
    if (options->at[i].rule == override.rule) return SQLITE_OK;
    return fail(connection, "%s is in \"keep\" too", label);
  }
  return copy_options_add_override(options, override);
}

static int read_kept_field(void *reader, const JsonMember *member) {
  return read_override(reader, member, ON_COPY_KEEP);
}

static int read_nulled_field(void *reader, const JsonMember *member) {
  return read_override(reader, member, ON_COPY_NULL);
}

int copy_options_parse(const Catalog *catalog, const Value *json, CopyOptions *options) {
  enum { SET, KEEP, NULLED, MAP, LINK, MATCH, SAME, END };
  const JsonKey keys[] = {[SET] = {"set", KEY_TAKES_OBJECT},
                          [KEEP] = {"keep", .each = read_kept_field},
                          [NULLED] = {"null", .each = read_nulled_field},
                          [MAP] = {"map", KEY_TAKES_OBJECT},
                          [LINK] = {"link", KEY_TAKES_BOOLEAN},
                          [MATCH] = {options->is_import ? "match" : NULL, KEY_TAKES_OBJECT},
                          [SAME] = {"same_database", KEY_TAKES_BOOLEAN},
                          [END] = {0}};
  if (value_is_null(json)) return SQLITE_OK;
  Connection *connection = catalog->connection;
  JsonMember object = json_object_argument(json);
  JsonKeyValues given = {keys};
  int rc = json_keys_read(connection, &object, "options", &given);
  if (rc == SQLITE_OK) rc = json_keys_visit(connection, &given, &(OptionReader){catalog, options});
  options->set = json_keys_take(&given, SET);
  options->map = json_keys_take(&given, MAP);
  options->match = json_keys_take(&given, MATCH);
  options->same_database = given.at[SAME].kind == JSON_BOOLEAN && given.at[SAME].value.integer;
  Value link = json_keys_take(&given, LINK);
  if (link.type == SQLITE_INTEGER) options->link = link.integer ? LINK_TRUE : LINK_FALSE;
  value_clear(&link);
  json_keys_clear(&given);
  return rc;
}

void copy_options_clear(CopyOptions *options) {
  value_clear(&options->set);
  value_clear(&options->map);
  value_clear(&options->match);
  sqlite3_free(options->at);
}

const RuleOverride *copy_override(const CopyOptions *options, const Pool *type,
                                  const Field *field) {
  for (; options; options = options->outer) {
    const RuleOverride *nearest = NULL;
    for (int i = 0; i < options->count; i++) {
      const RuleOverride *override = &options->at[i];
      if (override->field != field || !pool_is_a(type, override->pool)) continue;
      if (!nearest || pool_is_a(override->pool, nearest->pool)) nearest = override;
    }
    if (nearest) return nearest;
  }
  return NULL;
}

OnCopy copy_rule(const CopyOptions *options, const Pool *type, const Field *field) {
  const RuleOverride *override = copy_override(options, type, field);
  return override ? override->rule : field->on_copy;
}
