#include "pool/schema/ref_fields.h"

#include "base/memory.h"

static int field_list_add(FieldList *list, const Field *field) {
  TRY(ARRAY_RESERVE(list));
  list->at[list->count++] = field;
  return SQLITE_OK;
}

/* The field that INVERSE names in its target pool, which may have inherited it. */
static const Field *named_by_inverse(const Field *inverse) {
  const Field *field = NULL;
  for (const Pool *level = inverse->target; level && !field; level = level->parent)
    field = declaration_field(&level->declaration, inverse->inverse_name);
  return field;
}

/* Why INVERSE cannot be the inverse of FIELD, worded to follow "which"; or NULL if it can. */
static const char *inverse_obstacle(const Field *inverse, const Field *field) {
  const Pool *owner = inverse->owner;
  if (!field || field->hidden) return "does not exist";
  if (field->kind == FIELD_VALUE) return "is neither a REF nor a WEAK field";
  if (field->inverse_name) return "is itself an INVERSE";
  if (field->owner != inverse->target) return "is inherited; name the pool that declares it";
  if (field_accepts(field, owner) || (field->target && pool_is_a(field->target, owner)))
    return NULL;
  return "takes refs of another pool";
}

int ref_fields_check_inverse(const Field *inverse) {
  if (inverse->inverse_of || !inverse->target) return SQLITE_OK;
  return fail(pool_connection(inverse->owner), "%s is the INVERSE of %s.%s, which %s",
              inverse->label, inverse->target->name, inverse->inverse_name,
              inverse_obstacle(inverse, named_by_inverse(inverse)));
}

static int resolve_inverse(Catalog *catalog, Field *inverse) {
  const Field *field = named_by_inverse(inverse);
  if (!inverse_obstacle(inverse, field)) {
    Declaration *declaration = &catalog->at[field->owner->index]->declaration;
    declaration->fields.at[field - declaration->fields.at].has_inverse = true;
    inverse->inverse_of = field;
  }
  return field_list_add(&catalog->inverses, inverse);
}

static int resolve_on_remove(Catalog *catalog, const Field *field) {
  for (int i = 0; i < catalog->count; i++) {
    Pool *pool = catalog->at[i];
    if (pool->parent || !field_reaches_family(field, pool)) continue;
    TRY(field_list_add(&pool->cleared_from, field));
  }
  return SQLITE_OK;
}

int ref_fields_resolve(Catalog *catalog) {
  bool all_fit = false; /* a strong field takes any object */
  for (int i = 0; i < catalog->count; i++) {
    Declaration *declaration = &catalog->at[i]->declaration;
    for (int j = 0; j < declaration->fields.count; j++) {
      Field *field = &declaration->fields.at[j];
      if (field->target_name) field->target = catalog_find(catalog, field->target_name);
      if (field->kind != FIELD_STRONG) continue;
      all_fit |= !field->target_name;
      if (field->target) catalog->at[field->target->root->index]->fits_a_strong_field = true;
    }
  }
  for (int i = 0; i < catalog->count; i++) {
    catalog->at[i]->fits_a_strong_field |= all_fit;
    Declaration *declaration = &catalog->at[i]->declaration;
    if (declaration->format == STORAGE_FORMAT_1) continue;
    for (int j = 0; j < declaration->fields.count; j++) {
      Field *field = &declaration->fields.at[j];
      if (field->inverse_name) TRY(resolve_inverse(catalog, field));
      if (field->clears_dead) TRY(resolve_on_remove(catalog, field));
    }
  }
  return SQLITE_OK;
}
