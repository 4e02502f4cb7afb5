/* Decides where each ref of a copy points, at once or when the hooks have run. */
#include "pool/copy/copy.h"
#include "pool/copy/markers.h"
#include "pool/store/objects.h"

Fallback copy_fallback(OnCopy rule, const Field *field) {
  if (edge_in_copy(field, rule) != EDGE_KEPT) return FALLBACK_NULL;
  return field->not_null ? FALLBACK_KEEP : FALLBACK_KEEP_ALIVE;
}

/*
** A placeholder is a ref of family 0. Its slot is one more than TARGET's index in `awaited`, and
*its
** generation is the Fallback. relink_ref reads both back once the hooks have run.
*/
static int make_placeholder(CopyStep *step, Fallback fallback, Ref target, Ref *placeholder) {
  Copy *copy = step->copy;
  TRY(ref_set_add(&copy->awaited, target));
  *placeholder = ref_make(ref_map_index(&copy->awaited, target) + 1, 0, (int)fallback);
  const RefList *unfinished = &copy->unfinished;
  if (unfinished->count && unfinished->at[unfinished->count - 1] == step->holder) return SQLITE_OK;
  return ref_list_add(&copy->unfinished, step->holder);
}

static bool is_placeholder(const Copy *copy, Ref ref) {
  return ref_family(ref) == 0 && ref_slot(ref) >= 1 && ref_slot(ref) <= copy->awaited.count;
}

static int keep_if_alive(CopyStep *step, Ref target, Ref *resolved) {
  KeptTarget *kept;
  TRY(REF_MAP_ADD(&step->kept, target, &kept, NULL));
  if (!kept->is_looked_up) {
    Object object;
    TRY(object_find(step->copy->store, target, &object));
    kept->is_looked_up = true;
    kept->is_alive = object.type != NULL;
  }
  *resolved = kept->is_alive ? target : 0;
  return SQLITE_OK;
}

int copy_resolve(CopyStep *step, Fallback fallback, Ref target, Ref *resolved) {
  const Copy *copy = step->copy;
  const CopyEntry *entry = copy_find(copy, target);
  if (entry && entry_has_copy(entry)) {
    *resolved = entry->made;
    return SQLITE_OK;
  }
  if (copy->open_hooks > 0 && (!entry || entry->type)) {
    return make_placeholder(step, fallback, target, resolved);
  }
  if (fallback == FALLBACK_KEEP_ALIVE) return keep_if_alive(step, target, resolved);
  *resolved = fallback == FALLBACK_KEEP ? target : 0;
  return SQLITE_OK;
}

/* One copy whose refs are being relinked. */
typedef struct Relinking {
  CopyStep *step;
  Object made;
  Record changes;
  bool by_hook;
  RefMap weak_in_original; /* only if BY_HOOK */
} Relinking;

static int relink_ref(Relinking *relinking, const Field *field, Ref *ref) {
  CopyStep *step = relinking->step;
  const Copy *copy = step->copy;
  if (is_placeholder(copy, *ref)) {
    return copy_resolve(step, ref_generation(*ref),
                        ref_map_ref(&copy->awaited, (int)ref_slot(*ref) - 1), ref);
  }
  if (!relinking->by_hook || field->kind != FIELD_WEAK) return SQLITE_OK;
  /* A weak ref to anything else is the hook's own choice. */
  if (!copy_find(copy, *ref) && !ref_map_find(&relinking->weak_in_original, *ref)) {
    return SQLITE_OK;
  }
  OnCopy rule = copy_rule(copy->options, relinking->made.type, field);
  return copy_resolve(step, copy_fallback(rule, field), *ref, ref);
}

static int relink_field(Relinking *relinking, const Field *field) {
  Cell *cell = &relinking->changes.cells[field->index];
  bool changed = false;
  TRY(object_peek_cell(relinking->made.ref, field, cell));
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Ref ref = cell_ref_at(cell, field, i);
    if (ref) TRY(relink_ref(relinking, field, &ref));
    changed |= ref != cell_ref_at(cell, field, i);
    cell_set_ref_at(cell, field, i, ref);
  }
  if (!changed) cell_clear(cell);
  return SQLITE_OK;
}

static int note_weak_target(void *targets, const Edge *edge) {
  return edge->field->kind == FIELD_WEAK ? ref_set_add(targets, edge->target) : SQLITE_OK;
}

static int visit_edges_of(Store *store, Ref ref, EdgeVisitor *visitor, void *context) {
  EdgeReader reader = {store, .weak_too = true};
  Object object;
  int rc = edges_find(&reader, ref, &object);
  if (rc == SQLITE_OK && object.type) rc = edges_visit(&reader, &object, visitor, context);
  edge_reader_close(&reader);
  return rc;
}

static int relink_fields(Relinking *relinking, Ref original) {
  Store *store = relinking->step->copy->store;
  const Pool *type = relinking->made.type;
  TRY(record_init(&relinking->changes, type));
  relinking->changes.allows_dead = true;
  if (original)
    TRY(visit_edges_of(store, original, note_weak_target, &relinking->weak_in_original));
  for (int i = 0; i < type->field_count; i++) {
    if (type->fields[i]->kind != FIELD_VALUE) TRY(relink_field(relinking, type->fields[i]));
  }
  return markers_explain(store->connection,
                         object_update(store, &relinking->made, &relinking->changes));
}

/* ORIGINAL is given if a hook made the copy. A hook may also have removed it. */
static int relink_copy(CopyStep *step, Ref made, Ref original) {
  Relinking relinking = {step, .by_hook = original != 0};
  TRY(object_find(step->copy->store, made, &relinking.made));
  if (!relinking.made.type || !relinking.made.type->has_refs) return SQLITE_OK;
  step->holder = made;
  int rc = relink_fields(&relinking, original);
  record_clear(&relinking.changes);
  ref_map_clear(&relinking.weak_in_original);
  return rc;
}

static int note_shared_target(void *context, const Edge *edge) {
  Copy *copy = context;
  if (edge->field->kind != FIELD_STRONG || copy_find(copy, edge->target)) {
    return SQLITE_OK;
  }
  Object target;
  TRY(object_find(copy->store, edge->target, &target));
  if (!target.type || !pool_is_shared(target.type)) return SQLITE_OK;
  CopyEntry *entry;
  TRY(WALK_MEET(&copy->walk, target.ref, &entry, NULL));
  entry_set_copy(entry, target.type, STATE_SHARED, target.ref);
  return SQLITE_OK;
}

/* A hook may put a `share` object in its copy without deep_copy. Weak refs to it stay even so. */
static int note_what_hooks_shared(Copy *copy) {
  for (int i = 0; i < copy->registered.count; i++) {
    Ref made = copy_find(copy, copy->registered.at[i])->made;
    TRY(visit_edges_of(copy->store, made, note_shared_target, copy));
  }
  return SQLITE_OK;
}

int copy_relink(CopyStep *step, int first) {
  Copy *copy = step->copy;
  RefList *unfinished = &copy->unfinished;
  if (copy->open_hooks == 0) TRY(note_what_hooks_shared(copy));
  /* A copy that must wait longer joins the list again, behind a 0 that keeps it apart. */
  int end = unfinished->count;
  if (end > first) {
    TRY(ref_list_add(unfinished, 0));
    for (int i = first; i < end; i++)
      TRY(relink_copy(step, unfinished->at[i], 0));
    int waiting = unfinished->count - (end + 1);
    memmove(unfinished->at + first, unfinished->at + end + 1, (size_t)waiting * sizeof(Ref));
    unfinished->count = first + waiting;
  }
  if (copy->open_hooks > 0) return SQLITE_OK;
  for (int i = 0; i < copy->registered.count; i++) {
    const CopyEntry *entry = copy_find(copy, copy->registered.at[i]);
    if (entry->made != entry->ref) TRY(relink_copy(step, entry->made, entry->ref));
  }
  copy->registered.count = 0;
  return SQLITE_OK;
}
