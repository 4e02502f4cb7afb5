/* The rules that a declaration must meet beyond its grammar, as far as they need no other pool. */
#include "pool/schema/declaration.h"

const Field *declaration_field(const Declaration *declaration, const char *normal_name) {
  for (int i = 0; i < declaration->fields.count; i++) {
    const Field *field = &declaration->fields.at[i];
    if (sqlite3_stricmp(field->normal_name, normal_name) == 0) return field;
  }
  return NULL;
}

static int check_on_copy(Connection *connection, const Field *field) {
  if (field->on_copy == ON_COPY_KEEP && field->kind == FIELD_VALUE) {
    return fail(connection, "ON COPY KEEP is for REF and WEAK fields; a value is kept anyway");
  }
  if (field->on_copy == ON_COPY_SUFFIX && field->kind != FIELD_VALUE) {
    return fail(connection, "ON COPY SUFFIX is for text, not for a ref");
  }
  bool gets_null =
      field->on_copy == ON_COPY_NULL || (field->on_copy == ON_COPY_DEFAULT && !field->has_default);
  if (gets_null && field->not_null) {
    return fail(connection, "it is NOT NULL, but ON COPY would give every copy NULL");
  }
  return SQLITE_OK;
}

static int check_inverse(Connection *connection, const Field *field) {
  if (field->kind != FIELD_WEAK || field->list) {
    return fail(connection, "INVERSE is for a single WEAK ref, as in WEAK node INVERSE children");
  }
  if (field->not_null) {
    return fail(connection, "an INVERSE cannot be NOT NULL, since nothing holds a new copy");
  }
  if (field->has_default || field->on_copy != ON_COPY_FOLLOW) {
    return fail(connection, "an INVERSE takes no %s, since its value is derived",
                field->has_default ? "DEFAULT" : "ON COPY");
  }
  return SQLITE_OK;
}

int declaration_check_markers(Connection *connection, Field *field) {
  TRY(check_on_copy(connection, field));
  if (field->clears_dead && field->not_null) {
    return fail(connection, "it is NOT NULL, but ON REMOVE NULL would make it NULL");
  }
  field->indexed |= field->clears_dead || field->inverse_name;
  if (!field->inverse_name) return SQLITE_OK;
  TRY(check_inverse(connection, field));
  field->on_copy = ON_COPY_NULL; /* a copy's own is derived once the copy is written */
  field->clears_dead = false;    /* a holder that is removed holds nothing */
  return SQLITE_OK;
}

static int resolve_key_list(Connection *connection, const Declaration *declaration,
                            const KeyList *keys, const char *word) {
  for (int i = 0; i < keys->count; i++) {
    for (int j = 0; j < keys->at[i].count; j++) {
      KeyPart *part = &keys->at[i].at[j];
      part->field = declaration_field(declaration, part->name);
      if (part->field && !part->field->list) continue;
      return fail(connection, "%s names %s, which is %s", word, part->name,
                  part->field ? "a list" : "not a field that this pool declares");
    }
  }
  return SQLITE_OK;
}

int declaration_resolve_keys(Connection *connection, Declaration *declaration) {
  TRY(resolve_key_list(connection, declaration, &declaration->keys, "UNIQUE"));
  return resolve_key_list(connection, declaration, &declaration->indexes, "INDEX");
}
