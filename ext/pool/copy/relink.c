/* Decides where each ref of a copy points: as its row is written, or in phase 4 of a step. */
#include "pool/copy/copy.h"
#include "pool/copy/markers.h"
#include "pool/store/objects.h"

Fallback copy_fallback(OnCopy rule, const Field *field) {
  if (edge_in_copy(field, rule) != EDGE_KEPT) return FALLBACK_NULL;
  return field->not_null ? FALLBACK_KEEP : FALLBACK_KEEP_ALIVE;
}

/*
** Makes the placeholder that the copy HOLDER gets for TARGET. It is a ref of family 0, whose slot
** is one more than TARGET's index in `placeholder_targets`, and whose generation is FALLBACK.
** relink_ref reads both back once the hooks have run.
*/
static int make_placeholder(Copy *copy, Ref holder, Fallback fallback, Ref target,
                            Ref *placeholder) {
  TRY(ref_set_add(&copy->placeholder_targets, target));
  *placeholder = ref_make(ref_map_index(&copy->placeholder_targets, target) + 1, 0, (int)fallback);
  RefList *holders = &copy->with_placeholders;
  if (holders->count && holders->at[holders->count - 1] == holder) return SQLITE_OK;
  return ref_list_add(holders, holder);
}

static bool is_placeholder(const Copy *copy, Ref ref) {
  return ref_family(ref) == 0 && ref_slot(ref) >= 1 &&
         ref_slot(ref) <= copy->placeholder_targets.count;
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

int copy_resolve(CopyStep *step, Ref holder, Fallback fallback, Ref target, Ref *resolved) {
  Copy *copy = step->copy;
  const CopyEntry *entry = copy_find(copy, target);
  if (entry && entry_has_copy(entry)) {
    *resolved = entry->made;
    return SQLITE_OK;
  }
  /* An entry with no type is dead, so no hook can copy it. */
  if (copy->open_hooks > 0 && (!entry || entry->type)) {
    return make_placeholder(copy, holder, fallback, target, resolved);
  }
  if (fallback == FALLBACK_KEEP_ALIVE) return keep_if_alive(step, target, resolved);
  *resolved = fallback == FALLBACK_KEEP ? target : 0;
  return SQLITE_OK;
}

/* One copy whose refs are being relinked. */
typedef struct Relinking {
  CopyStep *step;
  Object made;
  Record changes;          /* the fields of `made` in which a ref changes */
  bool by_hook;            /* an on_copy hook made it */
  RefMap weak_in_original; /* if `by_hook`: the targets of the original's weak refs */
} Relinking;

static int relink_ref(Relinking *relinking, const Field *field, Ref *ref) {
  CopyStep *step = relinking->step;
  const Copy *copy = step->copy;
  if (is_placeholder(copy, *ref)) {
    return copy_resolve(step, relinking->made.ref, ref_generation(*ref),
                        ref_map_ref(&copy->placeholder_targets, (int)ref_slot(*ref) - 1), ref);
  }
  if (!relinking->by_hook || field->kind != FIELD_WEAK) return SQLITE_OK;
  /*
  ** A weak ref is resolved if its target is an original, or if the hook may have taken it from the
  ** original's own weak refs. Any other is the hook's own choice, and stays.
  */
  if (!copy_find(copy, *ref) && !ref_map_find(&relinking->weak_in_original, *ref)) {
    return SQLITE_OK;
  }
  OnCopy rule = copy_rule(copy->options, relinking->made.type, field);
  return copy_resolve(step, relinking->made.ref, copy_fallback(rule, field), *ref, ref);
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
    const Field *field = type->fields[i];
    if (field->kind != FIELD_VALUE && !field->inverse_name) TRY(relink_field(relinking, field));
  }
  return markers_explain(store->connection, object_update_as(store, CAUSE_RELINK, &relinking->made,
                                                             &relinking->changes));
}

/* Relinks MADE, unless a hook has removed it. ORIGINAL is 0 unless a hook made that copy. */
static int relink_copy(CopyStep *step, Ref made, Ref original) {
  Relinking relinking = {step, .by_hook = original != 0};
  TRY(object_find(step->copy->store, made, &relinking.made));
  if (!relinking.made.type || !relinking.made.type->has_refs) return SQLITE_OK;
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

/*
** A hook may put a `copy = share` object in its copy without calling deep_copy on it. This makes
** such objects their own copies, so that weak refs to them stay.
*/
static int note_what_hooks_shared(Copy *copy) {
  for (int i = 0; i < copy->registered.count; i++) {
    Ref made = copy_find(copy, copy->registered.at[i])->made;
    TRY(visit_edges_of(copy->store, made, note_shared_target, copy));
  }
  return SQLITE_OK;
}

/*
** Relinks the copies in `with_placeholders` from index FIRST on. One that still needs a placeholder
** is appended again by make_placeholder, and only those stay in the list.
*/
static int relink_placeholders(CopyStep *step, int first) {
  RefList *copies = &step->copy->with_placeholders;
  int end = copies->count;
  if (end <= first) return SQLITE_OK;
  /* make_placeholder does not repeat the list's last ref, so end the old part with a 0. */
  TRY(ref_list_add(copies, 0));
  for (int i = first; i < end; i++)
    TRY(relink_copy(step, copies->at[i], 0));
  int waiting = copies->count - (end + 1);
  assert(waiting == 0 || step->copy->open_hooks > 0);
  memmove(copies->at + first, copies->at + end + 1, (size_t)waiting * sizeof(Ref));
  copies->count = first + waiting;
  return SQLITE_OK;
}

int copy_relink(CopyStep *step, int first) {
  Copy *copy = step->copy;
  if (copy->open_hooks == 0) TRY(note_what_hooks_shared(copy));
  TRY(relink_placeholders(step, first));
  if (copy->open_hooks > 0) return SQLITE_OK;
  for (int i = 0; i < copy->registered.count; i++) {
    const CopyEntry *entry = copy_find(copy, copy->registered.at[i]);
    if (entry->made != entry->ref) TRY(relink_copy(step, entry->made, entry->ref));
  }
  copy->registered.count = 0;
  return SQLITE_OK;
}
