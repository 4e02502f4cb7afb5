/*
** Makes copies members of instances (store/origins.h). With "link": true, the origin of each copy
** is its original. Otherwise an instance whose root was copied is "carried": the copy of each
** member gets that member's origin and overrides.
*/
#include "pool/copy/copy.h"
#include "pool/store/find.h"
#include "pool/store/origins.h"
#include "pool/store/overrides.h"

typedef struct Linker {
  CopyStep *step;
  Copy *copy;
  Store *store;
  int first;            /* the index of the first entry to link */
  OriginList originals; /* the rows of those originals that are members themselves */
  OriginList made;      /* the rows for the copies */
  bool ran_hooks;       /* so a copy may have been removed, or be an object that is not new */
  RefMap hook_made;     /* the copies that hooks registered, as far as they are in `made` */
} Linker;

static int refuse_unlinkable(const Copy *copy, const CopyEntry *root, const char *reason) {
  return fail(copy->store->connection, "%s %lld %s, so it cannot be the template of an instance",
              entry_type(copy, root)->name, root->ref, reason);
}

int copy_check_linkable(const CopyStep *step) {
  const Copy *copy = step->copy;
  if (copy->options->link != LINK_TRUE || copy->options->instance) return SQLITE_OK;
  const CopyEntry *root = copy_find(copy, step->roots->at[0]);
  if (root->state == STATE_TO_SHARE) return refuse_unlinkable(copy, root, "is shared");
  return root->state == STATE_MAPPED ? refuse_unlinkable(copy, root, "is in \"map\"") : SQLITE_OK;
}

static Ref new_copy_of(const Linker *linker, Ref original) {
  const CopyEntry *entry = copy_find(linker->copy, original);
  return entry && entry_has_new_copy(entry) ? entry->made : 0;
}

/* Adds ROW, for ENTRY's copy, unless a hook has removed that copy or reused a member for it. */
static int link_copy(Linker *linker, const CopyEntry *entry, Origin row, bool *is_linked) {
  *is_linked = false;
  if (linker->ran_hooks) {
    Object made;
    Origin former;
    TRY(object_find(linker->store, row.ref, &made));
    TRY(origin_find(linker->store, row.ref, &former));
    if (!made.type || former.instance || ref_map_find(&linker->hook_made, row.ref))
      return SQLITE_OK;
    /* What a hook copied for itself is a member only if something holds it. */
    if (!made.held && entry >= copy_entry(linker->copy, linker->step->end)) return SQLITE_OK;
    TRY(ref_set_add(&linker->hook_made, row.ref));
  }
  *is_linked = true;
  return origin_list_add(&linker->made, row);
}

static int put_mapped(const Linker *linker, Ref instance, Ref original, Ref made) {
  return overrides_put(linker->store, &(Override){instance, OVERRIDE_MAPPED, .item = original,
                                                  .value = value_integer(made)});
}

int copy_link_rules(const Copy *copy, Ref instance) {
  for (int i = 0; i < copy->options->count; i++) {
    const RuleOverride *rule = &copy->options->at[i];
    bool keeps = rule->rule == ON_COPY_KEEP;
    if (rule->field->inverse_name) continue;
    Override row = override_of_field(instance, keeps ? OVERRIDE_NULL : OVERRIDE_KEEP, rule->field,
                                     rule->pool->id);
    TRY(overrides_delete(copy->store, &row));
    row.kind = keeps ? OVERRIDE_KEEP : OVERRIDE_NULL;
    TRY(overrides_put(copy->store, &row));
  }
  return SQLITE_OK;
}

/* One new member, whose original's edges are being searched for targets that "map" gave. */
typedef struct MappedEdges {
  const Linker *linker;
  const Origin *member;
} MappedEdges;

static int note_mapped_edge(void *context, const Edge *edge) {
  const Linker *linker = ((const MappedEdges *)context)->linker;
  const Origin *member = ((const MappedEdges *)context)->member;
  const CopyOptions *options = linker->copy->options;
  const Field *field = edge->field;
  const CopyEntry *target = edge->target ? copy_find(linker->copy, edge->target) : NULL;
  if (!target || target->state != STATE_MAPPED) return SQLITE_OK;
  if (edge_in_copy(field, copy_rule(options, edge->holder->type, field)) == EDGE_NONE) {
    return SQLITE_OK;
  }
  Origin in_template = {.origin = target->ref};
  if (options->link != LINK_TRUE) TRY(origin_find(linker->store, target->ref, &in_template));
  Ref original = in_template.origin ? in_template.origin : target->ref;
  TRY(put_mapped(linker, member->instance, original, target->made));
  if (field->list) return SQLITE_OK;
  Override local = override_of_field(member->ref, OVERRIDE_LOCAL, field, 0);
  return overrides_put(linker->store, &local);
}

static int note_mapped_edges(const Linker *linker, Ref original, const Origin *member) {
  if (value_is_null(&linker->copy->options->map)) return SQLITE_OK;
  EdgeReader reader = {linker->store, .weak_too = true};
  Object object;
  int rc = edges_find(&reader, original, &object);
  if (rc == SQLITE_OK && object.type && object.type->copy == COPY_FIELDS) {
    rc = edges_visit(&reader, &object, note_mapped_edge, &(MappedEdges){linker, member});
  }
  edge_reader_close(&reader);
  return rc;
}

static int link_to_original(Linker *linker, const CopyEntry *entry, Ref instance, bool leads) {
  Origin row = {entry->made, instance, entry->ref, leads || entry->made == instance};
  bool is_linked = false;
  if (entry_has_new_copy(entry)) TRY(link_copy(linker, entry, row, &is_linked));
  if (is_linked) return note_mapped_edges(linker, entry->ref, &row);
  if (entry->state != STATE_REGISTERED) return SQLITE_OK;
  if (entry->made == instance) {
    return refuse_unlinkable(linker->copy, entry, "gets no new copy from its hook");
  }
  return put_mapped(linker, instance, entry->ref, entry->made);
}

static int link_to_originals(Linker *linker) {
  Copy *copy = linker->copy;
  Ref instance = copy->options->instance;
  if (!instance) {
    instance = copy_find(copy, linker->step->roots->at[0])->made;
    TRY(copy_link_rules(copy, instance));
  }
  RefMap nested = {0}; /* the originals that are the roots of instances */
  int rc = SQLITE_OK;
  for (int i = 0; i < linker->originals.count && rc == SQLITE_OK; i++) {
    const Origin *row = &linker->originals.at[i];
    if (row->ref == row->instance) rc = ref_set_add(&nested, row->ref);
  }
  for (int i = linker->first; i < copy->walk.met.count && rc == SQLITE_OK; i++) {
    const CopyEntry *entry = copy_entry(copy, i);
    if (!entry_has_copy(entry)) continue;
    rc = link_to_original(linker, entry, instance,
                          nested.count && ref_map_find(&nested, entry->ref));
  }
  ref_map_clear(&nested);
  return rc;
}

/* An instance that is being carried. */
typedef struct Carried {
  Ref ref;
  Ref made;
  bool with_template; /* its template was copied too, and the copy follows that one */
} Carried;

static Ref carried_origin(const Linker *linker, const Carried *carried, Ref origin) {
  Ref made = carried->with_template ? new_copy_of(linker, origin) : 0;
  return made ? made : origin;
}

static int carry_override(const Linker *linker, const Carried *carried, Override row) {
  const CopyEntry *member = copy_find(linker->copy, row.ref);
  if (!member || !entry_has_new_copy(member)) return SQLITE_OK;
  if (linker->ran_hooks && !ref_map_find(&linker->hook_made, member->made)) return SQLITE_OK;
  row.ref = member->made;
  if (row.kind == OVERRIDE_ADDED) {
    const CopyEntry *item = copy_find(linker->copy, row.item);
    if (item && entry_has_copy(item)) row.item = item->made;
  } else if (row.kind == OVERRIDE_REMOVED || row.kind == OVERRIDE_DELETED ||
             row.kind == OVERRIDE_MAPPED) {
    row.item = carried_origin(linker, carried, row.item);
  }
  Ref given = row.kind == OVERRIDE_MAPPED ? new_copy_of(linker, row.value.integer) : 0;
  if (given) row.value = value_integer(given);
  return overrides_put(linker->store, &row);
}

static int carry_overrides(const Linker *linker, const Carried *carried) {
  OverrideList rows = {0};
  int rc = overrides_of_instance(linker->store, carried->ref, &rows);
  for (int i = 0; i < rows.count && rc == SQLITE_OK; i++)
    rc = carry_override(linker, carried, rows.at[i]);
  override_list_clear(&rows);
  return rc == SQLITE_OK ? copy_link_rules(linker->copy, carried->made) : rc;
}

static int carry_member(Linker *linker, const Carried *carried, const Origin *member,
                        bool *is_linked) {
  const CopyEntry *entry = copy_find(linker->copy, member->ref);
  *is_linked = false;
  if (!entry_has_new_copy(entry)) return SQLITE_OK;
  Origin row = {entry->made, carried->made, carried_origin(linker, carried, member->origin),
                member->leads};
  TRY(link_copy(linker, entry, row, is_linked));
  return *is_linked ? note_mapped_edges(linker, entry->ref, &row) : SQLITE_OK;
}

static int carry_instances(Linker *linker, RefMap *instances) {
  const OriginList *members = &linker->originals;
  bool is_linked;
  for (int i = 0; i < members->count; i++) {
    const Origin *root = &members->at[i];
    if (root->ref != root->instance) continue;
    Carried carried = {root->ref, new_copy_of(linker, root->ref),
                       new_copy_of(linker, root->origin) != 0};
    TRY(carry_member(linker, &carried, root, &is_linked));
    if (!is_linked) continue;
    Carried *entry;
    TRY(REF_MAP_ADD(instances, root->ref, &entry, NULL));
    *entry = carried;
  }
  for (int i = 0; i < members->count; i++) {
    const Origin *member = &members->at[i];
    const Carried *carried = ref_map_find(instances, member->instance);
    if (carried && member->ref != carried->ref)
      TRY(carry_member(linker, carried, member, &is_linked));
  }
  for (int i = 0; i < instances->count; i++)
    TRY(carry_overrides(linker, ref_map_at(instances, i)));
  return SQLITE_OK;
}

int copy_link(CopyStep *step) {
  Copy *copy = step->copy;
  Linker linker = {step, copy, copy->store, .first = copy->linked_end};
  assert(copy->open_hooks == 0);
  copy->linked_end = copy->walk.met.count;
  if (!origins_are_stored(copy->store) || copy->options->link == LINK_FALSE) return SQLITE_OK;
  for (int i = linker.first; i < copy->walk.met.count; i++)
    linker.ran_hooks |= copy_entry(copy, i)->state == STATE_REGISTERED;
  RefMap carried = {0};
  int rc = origins_find_all(copy->store, &copy->walk.met, linker.first, &linker.originals);
  if (rc == SQLITE_OK) {
    rc = copy->options->link == LINK_TRUE ? link_to_originals(&linker)
                                          : carry_instances(&linker, &carried);
  }
  if (rc == SQLITE_OK) rc = origins_add(copy->store, &linker.made);
  ref_map_clear(&carried);
  ref_map_clear(&linker.hook_made);
  origin_list_clear(&linker.originals);
  origin_list_clear(&linker.made);
  return rc;
}

/* The list loses all of its origin's items, and gains those of GIVEN. */
static int note_list_replaced(Store *store, const Origin *member, const Field *field,
                              const Cell *given) {
  Cell former = {0};
  int rc = object_peek_cell(member->origin, field, &former);
  for (int i = 0; i < former.items.count && rc == SQLITE_OK; i++) {
    Ref item = former.items.at[i].ref;
    rc = overrides_note_removal(store, &(Occurrence){member->ref, field, item}, item);
  }
  for (int i = 0; i < given->items.count && rc == SQLITE_OK; i++)
    rc = overrides_note_insertion(store, &(Occurrence){member->ref, field, given->items.at[i].ref});
  cell_clear(&former);
  return rc;
}

int copy_link_set(CopyStep *step, const CopyEntry *root) {
  Store *store = step->copy->store;
  const Pool *type = entry_type(step->copy, root);
  const Record *set;
  Origin member;
  TRY(origin_find(store, root->made, &member));
  if (!member.instance) return SQLITE_OK;
  TRY(copy_step_set(step, type, &set));
  for (int i = 0; i < type->field_count; i++) {
    const Field *field = type->fields[i];
    if (!cell_is_given(&set->cells[i]) || field_is_local(field)) continue;
    TRY(overrides_drop_field(store, member.ref, type, field));
    Override row = override_of_field(member.ref, OVERRIDE_FIELD, field, 0);
    TRY(field->list ? note_list_replaced(store, &member, field, &set->cells[i])
                    : overrides_put(store, &row));
  }
  return SQLITE_OK;
}
