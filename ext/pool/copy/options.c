#include "pool/copy/options.h"

#include "base/json_read.h"
#include "base/memory.h"
#include "base/name.h"

enum { COPY_OPTION_SET, COPY_OPTION_KEEP, COPY_OPTION_NULL, COPY_OPTION_MAP };

typedef struct OptionReader {
  const Catalog *catalog;
  CopyOptions *options;
  unsigned seen;
  OnCopy rule; /* of the list being read */
} OptionReader;

static int read_override(void *context, const JsonMember *member) {
  OptionReader *reader = context;
  Connection *connection = reader->catalog->connection;
  CopyOptions *options = reader->options;
  RuleOverride override = {.rule = reader->rule};
  TRY(catalog_field(reader->catalog, &member->value, &override.pool, &override.field));
  const char *label = override.field->label;
  if (override.rule == ON_COPY_KEEP && override.field->kind == FIELD_VALUE) {
    return fail(connection, "\"keep\" is for REF and WEAK fields, and %s is neither", label);
  }
  for (int i = 0; i < options->count; i++) {
    if (options->at[i].pool != override.pool || options->at[i].field != override.field) continue;
    if (options->at[i].rule == override.rule) return SQLITE_OK;
    return fail(connection, "%s is in both \"keep\" and \"null\"", label);
  }
  TRY(ARRAY_RESERVE(options));
  options->at[options->count++] = override;
  return SQLITE_OK;
}

static int read_option(void *context, const JsonMember *member) {
  static const char *const names[] = {"set", "keep", "null", "map", NULL};
  OptionReader *reader = context;
  Connection *connection = reader->catalog->connection;
  ValueLabel label;
  int option = name_index(names, member->key.bytes, member->key.size);
  if (option < 0) {
    return fail(connection, "unknown option %s; use set, keep, null or map",
                value_label(&member->key, &label));
  }
  if (reader->seen & 1U << option) return fail(connection, "\"%s\" is given twice", names[option]);
  reader->seen |= 1U << option;
  if (value_is_null(&member->value)) return SQLITE_OK;

  if (option == COPY_OPTION_KEEP || option == COPY_OPTION_NULL) {
    reader->rule = option == COPY_OPTION_KEEP ? ON_COPY_KEEP : ON_COPY_NULL;
    if (member->kind != JSON_ARRAY) return read_override(reader, member); /* a list of one */
    return json_visit(connection, &member->value, JSON_ARRAY, names[option], read_override, reader);
  }
  if (member->kind != JSON_OBJECT) {
    return fail(connection, "\"%s\" must be a JSON object, not %s", names[option],
                value_label(&member->value, &label));
  }
  Value *object = option == COPY_OPTION_SET ? &reader->options->set : &reader->options->map;
  *object = value_borrow(&member->value);
  return value_keep(object);
}

int copy_options_parse(const Catalog *catalog, const Value *json, CopyOptions *options) {
  if (value_is_null(json)) return SQLITE_OK;
  return json_visit(catalog->connection, json, JSON_OBJECT, "options", read_option,
                    &(OptionReader){catalog, options});
}

void copy_options_clear(CopyOptions *options) {
  value_clear(&options->set);
  value_clear(&options->map);
  sqlite3_free(options->at);
}

OnCopy copy_rule(const CopyOptions *options, const Pool *type, const Field *field) {
  for (; options; options = options->outer) {
    const RuleOverride *nearest = NULL;
    for (int i = 0; i < options->count; i++) {
      const RuleOverride *override = &options->at[i];
      if (override->field != field || !pool_is_a(type, override->pool)) continue;
      if (!nearest || pool_is_a(override->pool, nearest->pool)) nearest = override;
    }
    if (nearest) return nearest->rule;
  }
  return field->on_copy;
}
