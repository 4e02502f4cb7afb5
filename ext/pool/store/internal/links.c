#include "pool/store/internal/links.h"

#include "pool/store/boundary.h"
#include "pool/store/find.h"
#include "pool/store/internal/counts.h"
#include "pool/store/upkeep.h"

static int refuse_type(Store *store, const Field *field, Ref ref, const Pool *type) {
  if (!field->target) {
    error_set(store->connection, "%s takes refs of pool %s, which does not exist", field->label,
              field->target_name);
    return field_explain_target(field, SQLITE_ERROR);
  }
  return fail(store->connection, "%s takes refs of pool %s, and %lld is of pool %s", field->label,
              field->target_name, ref, type->name);
}

int link_attach(Store *store, const Field *field, Ref ref, i64 count, bool allows_dead) {
  assert(field->kind != FIELD_VALUE && count >= 0);
  if (!ref) return SQLITE_OK;
  if (field->has_inverse) TRY(upkeep_note_moved(store, ref));
  Object target;
  TRY(object_find(store, ref, &target));
  if (target.type) {
    if (!field_accepts(field, target.type)) return refuse_type(store, field, ref, target.type);
    if (field->kind == FIELD_WEAK) return SQLITE_OK;
    TRY(boundary_check(field, target.type));
    return counts_change(store, &target, (Holders){count, 0});
  }
  /* In a running copy, a ref of family 0 is a placeholder, which must stay until it is relinked. */
  if (field->clears_dead && (ref_family(ref) || !store->copy)) TRY(upkeep_note_dead(store, ref));
  if (allows_dead) return SQLITE_OK;
  /* A dead ref has no type to check, only a family, and not even that once its pool is dropped. */
  const Pool *family = catalog_family(store->catalog, ref);
  if (family && field->target_name && (!field->target || field->target->root != family)) {
    return refuse_type(store, field, ref, family);
  }
  if (field->kind == FIELD_WEAK) return SQLITE_OK;
  int rc = object_refuse_missing(store, ref);
  if (rc == SQLITE_ERROR)
    error_prefix(store->connection, rc, "%s needs a live object", field->label);
  return field_explain_target(field, rc);
}

static inline int detach_many(Store *store, const Field *field, Ref target, i64 count) {
  if (field->has_inverse) TRY(upkeep_note_moved(store, target));
  return field->kind == FIELD_STRONG ? counts_add(store, target, -count) : SQLITE_OK;
}

int link_detach(Store *store, const Field *field, Ref target) {
  return target ? detach_many(store, field, target, 1) : SQLITE_OK;
}

/* How often one ref is in a list, after a change as against before it. */
typedef struct LinkChange {
  Ref ref;
  i64 gained;     /* how many more times the list holds it; negative if fewer */
  bool was_there; /* the old list has it, so it may be dead */
} LinkChange;

/* Each ref gains CHANGE for each time that CELL has it. */
static int tally_refs(RefMap *tally, const Field *field, const Cell *cell, int change,
                      bool is_old) {
  for (int i = 0; cell && i < cell_ref_count(cell, field); i++) {
    if (!cell_ref_at(cell, field, i)) continue;
    LinkChange *entry;
    TRY(REF_MAP_ADD(tally, cell_ref_at(cell, field, i), &entry, NULL));
    entry->gained += change;
    entry->was_there |= is_old;
  }
  return SQLITE_OK;
}

/* Only net changes are written, so that reordering a long list touches no holder count. */
static int replace_list(Store *store, const Field *field, const Cell *before, const Cell *after,
                        bool was_consumed, bool allows_dead) {
  RefMap tally = {0};
  int rc = tally_refs(&tally, field, before, was_consumed ? 0 : -1, true);
  if (rc == SQLITE_OK) rc = tally_refs(&tally, field, after, 1, false);
  for (int i = 0; i < tally.count && rc == SQLITE_OK; i++) {
    const LinkChange *entry = ref_map_at(&tally, i);
    if (entry->gained > 0) {
      rc = link_attach(store, field, entry->ref, entry->gained, allows_dead || entry->was_there);
    } else if (entry->gained < 0) {
      rc = detach_many(store, field, entry->ref, -entry->gained);
    }
  }
  ref_map_clear(&tally);
  return rc;
}

int links_replace(Store *store, const Field *field, const Cell *before, const Cell *after,
                  bool was_consumed, bool allows_dead) {
  if (field->list) return replace_list(store, field, before, after, was_consumed, allows_dead);
  Ref old_ref = before ? cell_ref(before) : 0, new_ref = after ? cell_ref(after) : 0;
  if (old_ref == new_ref && !was_consumed) return SQLITE_OK;
  TRY(link_attach(store, field, new_ref, 1, allows_dead || old_ref == new_ref));
  return was_consumed ? SQLITE_OK : link_detach(store, field, old_ref);
}
