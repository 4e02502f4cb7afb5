#include "pool/instance/listing.h"

#include "base/json_write.h"
#include "pool/instance/choice.h"
#include "pool/instance/containers.h"

typedef struct MemberLister {
  Template template;
  MemberVisitor *visitor;
  void *context;
} MemberLister;

static int write_name(const Instance *instance, sqlite3_str *json, Value name) {
  json_write_comma(json);
  return json_write_value(instance->store->connection, json, &name);
}

/* To assign to a key writes the scalar that is there, so that key is listed as well. */
static int write_overridden_keys(Instance *instance, const Member *hash, sqlite3_str *json) {
  const Field *field = dynamic_elements(member_type(hash));
  const ItemList *items = &hash->loaded.record.cells[field->index].items;
  Override **own;
  TRY(member_own_items(instance, hash, field, &own));
  for (int i = 0; i < items->count; i++) {
    const Member *element = instance_find_member(instance, items->at[i].ref);
    if (!element || !element->keeps_content || (own && own[i])) continue;
    TRY(write_name(instance, json, value_borrow(&items->at[i].key)));
  }
  for (int i = 0; i < hash->overrides.count; i++) {
    const Override *row = &hash->overrides.at[i];
    if (row->kind == OVERRIDE_KEY) TRY(write_name(instance, json, value_borrow(&row->field)));
  }
  return SQLITE_OK;
}

static int write_overridden(Instance *instance, const Member *member, sqlite3_str *json) {
  const Pool *type = member_type(member);
  if (member->keeps_content) {
    return write_name(instance, json, value_text(type->fields[DYNAMIC_VALUE]->name));
  }
  if (container_kind(&member->loaded.record) == KIND_HASH) {
    return write_overridden_keys(instance, member, json);
  }
  if (member_override(member, OVERRIDE_TYPE, NULL, 0)) {
    TRY(write_name(instance, json, value_text(TYPE_AS_FIELD)));
  }
  for (int i = 0; i < type->field_count; i++) {
    const Override *row = member_override(member, OVERRIDE_FIELD, type->fields[i], 0);
    if (!row || !member_is_edited_by(instance, member, row)) continue;
    TRY(write_name(instance, json, value_text(type->fields[i]->name)));
  }
  return SQLITE_OK;
}

/* Writes ITEM as the next of FIELD's array, and first begins that array unless *HAS_BEGUN. */
static int write_item(const Instance *instance, sqlite3_str *json, const Field *field, Ref item,
                      bool *has_begun) {
  if (!*has_begun) {
    Value name =
        value_text(field->hidden ? field->owner->fields[DYNAMIC_VALUE]->name : field->name);
    TRY(json_write_key(instance->store->connection, json, &name));
    sqlite3_str_appendchar(json, 1, '[');
  }
  *has_begun = true;
  json_write_ref(json, item);
  return SQLITE_OK;
}

static int write_items_of(Instance *instance, const Member *member, const Field *field,
                          OverrideKind kind, sqlite3_str *json) {
  const Record *record =
      kind == OVERRIDE_ADDED ? &member->loaded.record : &member_source(instance, member)->record;
  if (!record->type || !pool_is_a(record->type, field->owner)) return SQLITE_OK;
  const Cell *cell = &record->cells[field->index];
  bool is_held = instance_edge_role(instance, record->type, field) == EDGE_FOLLOWED;
  bool has_begun = false;
  Override **covering;
  TRY((kind == OVERRIDE_ADDED ? member_own_items : member_lost_items)(instance, member, field,
                                                                      &covering));
  for (int i = 0; i < cell_ref_count(cell, field); i++) {
    Ref item = cell_ref_at(cell, field, i);
    const Override *row = covering ? covering[i] : NULL;
    const Source *source =
        kind == OVERRIDE_REMOVED && is_held ? instance_find_source(instance, item) : NULL;
    if (row ? row->kind == kind : source && source_is_withheld(instance, source))
      TRY(write_item(instance, json, field, item, &has_begun));
  }
  if (has_begun) sqlite3_str_appendchar(json, 1, ']');
  return SQLITE_OK;
}

/* KIND is OVERRIDE_FIELD for the array of names, or says which items to write. */
static int describe_member(Instance *instance, const Member *member, OverrideKind kind,
                           Value *document) {
  const Pool *type = member_type(member);
  sqlite3_str *json = sqlite3_str_new(instance->store->connection->db);
  sqlite3_str_appendchar(json, 1, kind == OVERRIDE_FIELD ? '[' : '{');
  int rc = kind == OVERRIDE_FIELD ? write_overridden(instance, member, json) : SQLITE_OK;
  for (int i = 0; kind != OVERRIDE_FIELD && i < type->field_count && rc == SQLITE_OK; i++) {
    const Field *field = type->fields[i];
    if (field->kind == FIELD_VALUE) continue;
    FieldState state = member_field_state(instance, member, field);
    bool has_own_items =
        state == FIELD_OVERRIDDEN && kind == OVERRIDE_ADDED && !member->keeps_content;
    if (state == FIELD_FOLLOWS || has_own_items)
      rc = write_items_of(instance, member, field, kind, json);
  }
  sqlite3_str_appendchar(json, 1, kind == OVERRIDE_FIELD ? ']' : '}');
  return json_finish(json, rc, document);
}

static int list_member(const MemberLister *lister, Instance *instance, const Member *member) {
  ListedMember listed = {instance->root, member->loaded.ref, member_source(instance, member)->ref};
  int rc = describe_member(instance, member, OVERRIDE_FIELD, &listed.overrides);
  if (rc == SQLITE_OK) rc = describe_member(instance, member, OVERRIDE_ADDED, &listed.added);
  if (rc == SQLITE_OK) rc = describe_member(instance, member, OVERRIDE_REMOVED, &listed.removed);
  if (rc == SQLITE_OK) rc = lister->visitor(lister->context, &listed);
  value_clear(&listed.overrides);
  value_clear(&listed.added);
  value_clear(&listed.removed);
  return rc;
}

/* Lists the member that ROW names or, if that is the root, all of them. */
static int list_members(MemberLister *lister, const Origin *row) {
  Instance instance = {lister->template.store, &lister->template, row->instance};
  Placement placement = {0};
  int rc = instance_read(&instance);
  if (rc == SQLITE_OK && !placement_is_plain(&instance)) rc = placement_find(&instance, &placement);
  for (int i = 0; i < instance.members.count && rc == SQLITE_OK; i++) {
    const Member *member = instance_member(&instance, i);
    if (row->ref == row->instance || row->ref == member->loaded.ref)
      rc = list_member(lister, &instance, member);
  }
  placement_clear(&placement);
  instance_clear(&instance);
  return rc;
}

int instance_list(Store *store, Ref ref, MemberVisitor *visitor, void *context) {
  MemberLister lister = {{store}, visitor, context};
  OriginList copies = {0};
  Origin own;
  int rc = origin_find(store, ref, &own);
  if (rc == SQLITE_OK && own.instance) rc = list_members(&lister, &own);
  if (rc == SQLITE_OK) rc = origins_led_by(store, ref, &copies);
  for (int i = 0; i < copies.count && rc == SQLITE_OK; i++) {
    if (copies.at[i].ref == copies.at[i].instance) rc = list_members(&lister, &copies.at[i]);
  }
  origin_list_clear(&copies);
  template_clear(&lister.template);
  return rc;
}
