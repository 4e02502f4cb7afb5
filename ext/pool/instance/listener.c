#include "pool/instance/listener.h"

#include "pool/dynamic/dynamic.h"
#include "pool/instance/containment.h"
#include "pool/instance/list_edits.h"
#include "pool/store/items.h"
#include "pool/store/overrides.h"

/* The instances whose template is REF become ordinary graphs. */
static int unlink_instances_of(Store *store, Ref ref) {
  OriginList rows = {0};
  int rc = origins_led_by(store, ref, &rows);
  for (int i = 0; i < rows.count && rc == SQLITE_OK; i++) {
    if (rows.at[i].ref == rows.at[i].instance)
      rc = origins_unlink_instance(store, rows.at[i].instance, NULL);
  }
  origin_list_clear(&rows);
  return rc;
}

/*
** A member that nothing holds was taken from its holder first, and that override keeps it out. For
** one that is held, its removal is the override.
*/
static int hear_removal(Store *store, const StoreChange *change) {
  const Object *object = change->object;
  Origin member;
  TRY(unlink_instances_of(store, object->ref));
  TRY(origin_find(store, object->ref, &member));
  if (!member.instance) return SQLITE_OK;
  if (member.instance == member.ref) return origins_unlink_instance(store, member.ref, NULL);
  TRY(origins_unlink(store, member.ref));
  if (!object->held || change->cause == CAUSE_REFRESH) return SQLITE_OK;
  return overrides_put(store,
                       &(Override){member.instance, OVERRIDE_DELETED, .item = member.origin});
}

static int override_content(Store *store, const Object *value) {
  Override row =
      override_of_field(value->ref, OVERRIDE_FIELD, value->type->fields[DYNAMIC_VALUE], 0);
  return overrides_put(store, &row);
}

/* A write that gives only `elements`, and perhaps an array's length, edits it as a list. */
static int hear_dynamic_write(Store *store, const Origin *member, const StoreChange *change) {
  const Cell *cells = change->record->cells;
  if (cell_is_given(&cells[DYNAMIC_TYPE]) || cell_is_given(&cells[DYNAMIC_TARGET]) ||
      !cell_is_given(&cells[DYNAMIC_ELEMENTS])) {
    return override_content(store, change->object);
  }
  return list_edits_note_write(store, member, dynamic_elements(change->object->type),
                               &cells[DYNAMIC_ELEMENTS].items);
}

/* Deleting a hole of an array changes no item, and shows only in its length. */
static int hear_new_length(Store *store, const Origin *member, const StoreChange *change) {
  Dynamic array, origin;
  i64 stored;
  TRY(dynamic_peek(store, member->ref, &array, NULL));
  if (change->record->cells[DYNAMIC_VALUE].value.integer >= array.length) return SQLITE_OK;
  TRY(dynamic_peek(store, member->origin, &origin, NULL));
  if (origin.kind != KIND_ARRAY) return SQLITE_OK;
  OverrideList rows = {0};
  int rc = overrides_of_member(store, member->ref, &rows);
  bool has_edit = false;
  for (int i = 0; i < rows.count; i++)
    has_edit |= override_is_about_field(&rows.at[i]);
  override_list_clear(&rows);
  if (rc != SQLITE_OK || has_edit) return rc;
  TRY(items_count(dynamic_elements(origin.object.type), member->origin, &stored));
  return stored < origin.length ? override_content(store, change->object) : SQLITE_OK;
}

static int hear_write(Store *store, const Origin *member, const StoreChange *change) {
  if (change->cause == CAUSE_SUMMARY) return hear_new_length(store, member, change);
  if (change->object->type->dynamic) return hear_dynamic_write(store, member, change);
  const Declaration *own = &change->level->declaration;
  for (int i = 0; i < own->fields.count; i++) {
    const Field *field = &own->fields.at[i];
    if (!change_writes(change, field) || field_is_local(field)) continue;
    Override row = override_of_field(member->ref, OVERRIDE_FIELD, field, 0);
    TRY(field->list ? list_edits_note_write(store, member, field,
                                            &change->record->cells[field->index].items)
                    : overrides_put(store, &row));
  }
  return SQLITE_OK;
}

/* The fields of the levels that the member gains are written with the morph, and not reported. */
static int hear_morph(Store *store, const Origin *member, const StoreChange *change) {
  const Record *record = change->record;
  TRY(overrides_put(store, &(Override){member->ref, OVERRIDE_TYPE}));
  for (int i = 0; i < record->type->level_count; i++) {
    StoreChange write = {change->object, CHANGE_WRITE, record, record->type->levels[i]};
    if (!pool_is_a(change->object->type, write.level)) TRY(hear_write(store, member, &write));
  }
  return SQLITE_OK;
}

/* A sibling type may have a field of the same name, which is another field. */
static int forget_lost_fields(Store *store, const StoreChange *morph) {
  const Pool *kept = morph->object->type;
  while (!pool_is_a(morph->record->type, kept))
    kept = kept->parent;
  return overrides_drop_field(store, morph->object->ref, kept, NULL);
}

static int hear_edit(Store *store, const StoreChange *change) {
  Origin member;
  TRY(origin_find(store, change->object->ref, &member));
  if (!member.instance) return SQLITE_OK;
  if (change->kind == CHANGE_WRITE) return hear_write(store, &member, change);
  if (change->kind == CHANGE_MORPH) return hear_morph(store, &member, change);
  return field_is_local(change->field) ? SQLITE_OK : list_edits_note_item(store, &member, change);
}

static int instances_hear(Store *store, const StoreChange *change) {
  Cause cause = change->cause;
  if (!change_is_visible(change) || change->kind == CHANGE_ADD || cause == CAUSE_REPLAY) {
    return SQLITE_OK;
  }
  if (change->kind == CHANGE_REMOVE) return hear_removal(store, change);
  if (change->kind == CHANGE_MORPH) TRY(forget_lost_fields(store, change));
  if (cause != CAUSE_USER && cause != CAUSE_SET && cause != CAUSE_SUMMARY) return SQLITE_OK;
  TRY(containment_note(store, change));
  return hear_edit(store, change);
}

static const SideTable *const instance_tables[] = {&origins_table, &overrides_table, NULL};

const Listener instance_listener = {.subscribe = origins_subscribe,
                                    .hear = instances_hear,
                                    .settle = containment_check,
                                    .forget = containment_forget,
                                    .side_tables = instance_tables};
