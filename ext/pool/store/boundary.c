#include "pool/store/boundary.h"

#include "pool/store/referrers.h"

int boundary_check(const Field *field, const Pool *target) {
  const Pool *owner = field->owner;
  if (field->kind != FIELD_STRONG || owner->is_unrecorded == target->is_unrecorded) {
    return SQLITE_OK;
  }
  return fail(pool_connection(owner),
              "%s cannot hold objects of %s, since only pool %s has history = no; use a WEAK ref",
              field->hidden ? owner->name : field->label, target->name,
              (owner->is_unrecorded ? owner : target)->name);
}

int boundary_check_declared(const Catalog *catalog) {
  for (int i = 0; i < catalog->count; i++) {
    const Declaration *own = &catalog->at[i]->declaration;
    for (int j = 0; j < own->fields.count; j++) {
      const Field *field = &own->fields.at[j];
      if (field->target) TRY(boundary_check(field, field->target));
    }
  }
  return SQLITE_OK;
}

static int check_stored_edge(void *catalog, const Edge *edge) {
  const Pool *family = catalog_family(catalog, edge->target);
  return family ? boundary_check(edge->field, family) : SQLITE_OK;
}

int boundary_check_stored(Store *store) {
  for (int i = 0; i < store->catalog->count; i++) {
    const Declaration *own = &store->catalog->at[i]->declaration;
    for (int j = 0; j < own->fields.count; j++) {
      const Field *field = &own->fields.at[j];
      if (field->kind != FIELD_STRONG || field->target_name) continue;
      TRY(referrers_in_field(store, field, 0, check_stored_edge, store->catalog));
    }
  }
  return SQLITE_OK;
}
