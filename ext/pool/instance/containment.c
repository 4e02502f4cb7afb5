#include "pool/instance/containment.h"

#include "pool/graph/walk.h"
#include "pool/schema/edge_role.h"
#include "pool/store/find.h"
#include "pool/store/holders.h"
#include "pool/store/origins.h"
#include "pool/store/referrers.h"

/* An entry of Store.instances.newly_held. */
typedef struct NewlyHeld {
  Ref ref;
  Ref holder; /* or 0 if there are several */
} NewlyHeld;

static bool holds_in_template(const Field *field) {
  return edge_in_copy(field, field->on_copy) == EDGE_FOLLOWED;
}

int containment_note_held(Store *store, Ref ref, Ref holder) {
  NewlyHeld *entry;
  bool added;
  if (!ref) return SQLITE_OK;
  TRY(REF_MAP_ADD(&store->instances.newly_held, ref, &entry, &added));
  entry->holder = added || entry->holder == holder ? holder : 0;
  return SQLITE_OK;
}

int containment_note(Store *store, const StoreChange *change) {
  Ref holder = change->object->ref;
  if (change->item) {
    bool is_held = change->kind != CHANGE_TAKE && holds_in_template(change->field);
    return is_held ? containment_note_held(store, change->item->ref, holder) : SQLITE_OK;
  }
  const Record *record = change->record;
  for (int i = 0; record->type->has_strong_refs && i < record->type->field_count; i++) {
    const Field *field = record->type->fields[i];
    for (int j = 0; holds_in_template(field) && j < cell_ref_count(&record->cells[i], field); j++)
      TRY(containment_note_held(store, cell_ref_at(&record->cells[i], field, j), holder));
  }
  return SQLITE_OK;
}

void containment_forget(Store *store) {
  ref_map_clear(&store->instances.newly_held);
}

int containment_refuse(Store *store, Ref member, Ref instance) {
  if (member == instance) {
    return fail_with(store->connection, SQLITE_CONSTRAINT,
                     "instance %lld cannot be inside its own template", instance);
  }
  return fail_with(store->connection, SQLITE_CONSTRAINT,
                   "%lld is part of instance %lld, and cannot be inside its template", member,
                   instance);
}

static int has_instances(Store *store, Ref ref, bool *has) {
  OriginList copies = {0};
  int rc = origins_led_by(store, ref, &copies);
  *has = copies.count > 0;
  origin_list_clear(&copies);
  return rc;
}

/* Sets *HOLDER to one that an index shows to hold OBJECT, or to 0. */
static int find_indexed_holder(Store *store, const Object *object, Ref *holder) {
  Referrers found = {0};
  int rc = SQLITE_OK;
  for (int i = 0; i < store->catalog->count && found.count == 0; i++) {
    const Declaration *own = &store->catalog->at[i]->declaration;
    for (int j = 0; j < own->fields.count && rc == SQLITE_OK; j++) {
      const Field *field = &own->fields.at[j];
      if (field->kind == FIELD_STRONG && field_finds_referrers(field) &&
          field_reaches_family(field, object->type->root))
        rc = referrers_load(store, field, object->ref, &found);
    }
  }
  *holder = found.count > 0 ? found.at[0].holder : 0;
  sqlite3_free(found.at);
  return rc;
}

/*
** Most holders can be ruled out without a walk of the template, by going up from one only holder to
** the next. That ends well at a member of INSTANCE, or at a top that is no template, as a level is.
*/
static int may_be_in_template(Store *store, Ref holder, Ref instance, bool *may_be) {
  enum { MOST_STEPS = 32 };
  *may_be = true;
  for (int step = 0; holder && step < MOST_STEPS; step++) {
    Object object;
    Origin member;
    Holders holders;
    bool is_template;
    TRY(object_find(store, holder, &object));
    TRY(origin_find(store, holder, &member));
    *may_be = object.type && member.instance != instance;
    if (!*may_be) break;
    TRY(has_instances(store, holder, &is_template));
    TRY(holders_read(&object, &holders));
    *may_be = is_template || holders.count > holders.retains;
    if (is_template || holders.count - holders.retains != 1) break;
    TRY(find_indexed_holder(store, &object, &holder));
  }
  return SQLITE_OK;
}

static int meet_held(void *walk, const Edge *edge) {
  if (!edge->target || !holds_in_template(edge->field)) return SQLITE_OK;
  return ref_set_add(&((Walk *)walk)->met, edge->target);
}

static int meet_template(Store *store, Walk *walk, Ref instance) {
  Origin root;
  TRY(origin_find(store, instance, &root));
  return root.origin ? ref_set_add(&walk->met, root.origin) : SQLITE_OK;
}

/* Walks MEMBER's template, and the template of each instance that it comes upon. */
static int search_templates(Store *store, Walk *walk, const Origin *member) {
  Object object;
  int rc = meet_template(store, walk, member->instance);
  while (walk_next(walk, &object, &rc)) {
    if (object.type->copy != COPY_FIELDS) continue;
    if (object.ref == member->ref) return containment_refuse(store, member->ref, member->instance);
    Origin met;
    TRY(origin_find(store, object.ref, &met));
    if (met.instance) TRY(meet_template(store, walk, met.instance));
    rc = edges_visit(&walk->edges, &object, meet_held, walk);
  }
  return rc;
}

static int check_member(Store *store, const Origin *member) {
  const NewlyHeld *held = ref_map_find(&store->instances.newly_held, member->ref);
  bool may_be;
  TRY(may_be_in_template(store, held->holder, member->instance, &may_be));
  if (!may_be) return SQLITE_OK;
  Walk walk = WALK_OVER(store, Ref);
  int rc = search_templates(store, &walk, member);
  walk_clear(&walk);
  return rc;
}

int containment_check(Store *store) {
  if (store->instances.newly_held.count == 0) return SQLITE_OK;
  OriginList members = {0};
  int rc = origins_find_all(store, &store->instances.newly_held, 0, &members);
  for (int i = 0; i < members.count && rc == SQLITE_OK; i++)
    rc = check_member(store, &members.at[i]);
  origin_list_clear(&members);
  containment_forget(store);
  return rc;
}
