/* Decides where each ref of a copy points, at once or when the hooks have run. */
#include "pool/copy/copy.h"
#include "pool/copy/markers.h"
#include "pool/store/objects.h"

enum { KEPT_UNKNOWN, KEPT_ALIVE, KEPT_DEAD };

Fallback copy_fallback(OnCopy rule, const Field *field) {
  if (rule != ON_COPY_KEEP) return FALLBACK_NULL;
  return field->not_null ? FALLBACK_KEEP : FALLBACK_KEEP_ALIVE;
}

/* Its slot leads back to the target, and its generation is the fallback. */
static int make_placeholder(CopyStep *step, Fallback fallback, Ref target, Ref *placeholder) {
  Copy *copy = step->copy;
  RefEntry *awaited;
  TRY(ref_map_add(&copy->awaited, target, &awaited, NULL));
  *placeholder = ref_make(awaited - copy->awaited.at + 1, 0, (int)fallback);
  const RefList *unfinished = &copy->unfinished;
  if (unfinished->count && unfinished->at[unfinished->count - 1] == step->holder) return SQLITE_OK;
  return ref_list_add(&copy->unfinished, step->holder);
}

static bool is_placeholder(const Copy *copy, Ref ref) {
  return ref_family(ref) == 0 && ref_slot(ref) >= 1 && ref_slot(ref) <= copy->awaited.count;
}

static int keep_if_alive(CopyStep *step, Ref target, Ref *resolved) {
  RefEntry *kept;
  TRY(ref_map_add(&step->kept, target, &kept, NULL));
  if (kept->state == KEPT_UNKNOWN) {
    Object object;
    TRY(object_find(step->copy->store, target, &object));
    kept->state = object.type ? KEPT_ALIVE : KEPT_DEAD;
  }
  *resolved = kept->state == KEPT_ALIVE ? target : 0;
  return SQLITE_OK;
}

int copy_resolve(CopyStep *step, Fallback fallback, Ref target, Ref *resolved) {
  const Copy *copy = step->copy;
  const RefEntry *entry = ref_map_find(&copy->walk.met, target);
  if (entry && entry_has_copy(entry)) {
    *resolved = entry->value;
    return SQLITE_OK;
  }
  if (copy->open_hooks > 0 && (!entry || entry->type)) {
    return make_placeholder(step, fallback, target, resolved);
  }
  if (fallback == FALLBACK_KEEP_ALIVE) return keep_if_alive(step, target, resolved);
  *resolved = fallback == FALLBACK_KEEP ? target : 0;
  return SQLITE_OK;
}

/* One copy whose refs are being mended. */
typedef struct Mending {
  CopyStep *step;
  Object made;
  Record changes;
  bool by_hook;
  RefMap weak_in_original; /* only if BY_HOOK */
} Mending;

static int mend_ref(Mending *mending, const Field *field, Ref *ref) {
  CopyStep *step = mending->step;
  const Copy *copy = step->copy;
  if (is_placeholder(copy, *ref)) {
    return copy_resolve(step, ref_generation(*ref), copy->awaited.at[ref_slot(*ref) - 1].ref, ref);
  }
  if (!mending->by_hook || field->kind != FIELD_WEAK) return SQLITE_OK;
  /* A weak ref to anything else is the hook's own choice. */
  if (!ref_map_find(&copy->walk.met, *ref) && !ref_map_find(&mending->weak_in_original, *ref)) {
    return SQLITE_OK;
  }
  OnCopy rule = copy_rule(copy->options, mending->made.type, field);
  return copy_resolve(step, copy_fallback(rule, field), *ref, ref);
}

static int mend_field(Mending *mending, const Field *field) {
  Cell *cell = &mending->changes.cells[field->index];
  bool changed = false;
  TRY(object_peek_cell(mending->made.ref, field, cell));
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Ref ref = cell_ref_at(cell, field, i);
    if (ref) TRY(mend_ref(mending, field, &ref));
    changed |= ref != cell_ref_at(cell, field, i);
    cell_set_ref_at(cell, field, i, ref);
  }
  if (!changed) cell_clear(cell);
  return SQLITE_OK;
}

static int note_weak_target(void *targets, const Edge *edge) {
  RefEntry *entry;
  return edge->field->kind == FIELD_WEAK ? ref_map_add(targets, edge->target, &entry, NULL)
                                         : SQLITE_OK;
}

static int visit_edges_of(Store *store, Ref ref, EdgeVisitor *visitor, void *context) {
  EdgeReader reader = {store, .weak_too = true};
  Object object;
  int rc = edges_find(&reader, ref, &object);
  if (rc == SQLITE_OK && object.type) rc = edges_visit(&reader, &object, visitor, context);
  edge_reader_close(&reader);
  return rc;
}

static int mend_fields(Mending *mending, Ref original) {
  Store *store = mending->step->copy->store;
  const Pool *type = mending->made.type;
  TRY(record_init(&mending->changes, type));
  mending->changes.allows_dead = true;
  if (original) TRY(visit_edges_of(store, original, note_weak_target, &mending->weak_in_original));
  for (int i = 0; i < type->field_count; i++) {
    if (type->fields[i]->kind != FIELD_VALUE) TRY(mend_field(mending, type->fields[i]));
  }
  return markers_explain(store->connection,
                         object_update(store, &mending->made, &mending->changes));
}

/* ORIGINAL is given if a hook made the copy. A hook may also have removed it. */
static int mend_copy(CopyStep *step, Ref made, Ref original) {
  Mending mending = {step, .by_hook = original != 0};
  TRY(object_find(step->copy->store, made, &mending.made));
  if (!mending.made.type || !mending.made.type->has_refs) return SQLITE_OK;
  step->holder = made;
  int rc = mend_fields(&mending, original);
  record_clear(&mending.changes);
  ref_map_clear(&mending.weak_in_original);
  return rc;
}

static int note_shared_target(void *context, const Edge *edge) {
  Copy *copy = context;
  if (edge->field->kind != FIELD_STRONG || ref_map_find(&copy->walk.met, edge->target)) {
    return SQLITE_OK;
  }
  Object target;
  TRY(object_find(copy->store, edge->target, &target));
  if (!target.type || target.type->copy != COPY_SHARE) return SQLITE_OK;
  RefEntry *entry;
  TRY(walk_meet(&copy->walk, target.ref, &entry, NULL));
  *entry = (RefEntry){target.ref, target.ref, .state = STATE_SHARED};
  entry_set_type(entry, target.type);
  return SQLITE_OK;
}

/* A hook may put a `share` object in its copy without deep_copy. Weak refs to it stay even so. */
static int note_what_hooks_shared(Copy *copy) {
  for (int i = 0; i < copy->registered.count; i++) {
    Ref made = ref_map_find(&copy->walk.met, copy->registered.at[i])->value;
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
      TRY(mend_copy(step, unfinished->at[i], 0));
    int waiting = unfinished->count - (end + 1);
    memmove(unfinished->at + first, unfinished->at + end + 1, (size_t)waiting * sizeof(Ref));
    unfinished->count = first + waiting;
  }
  if (copy->open_hooks > 0) return SQLITE_OK;
  for (int i = 0; i < copy->registered.count; i++) {
    const RefEntry *entry = ref_map_find(&copy->walk.met, copy->registered.at[i]);
    if (entry->value != entry->ref) TRY(mend_copy(step, entry->value, entry->ref));
  }
  copy->registered.count = 0;
  return SQLITE_OK;
}
