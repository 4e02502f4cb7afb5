/* What the overrides of one member say about its fields and items. */
#include "pool/instance/instance.h"
#include "pool/store/items.h"

Override *member_override(const Member *member, OverrideKind kind, const Field *field, i64 item) {
  if (member->overrides.count == 0) return NULL;
  Override key = field ? override_of_field(member->loaded.ref, kind, field, item)
                       : (Override){member->loaded.ref, kind, .item = item};
  return override_list_find(&member->overrides, &key);
}

static bool is_local_by_rule(const Instance *instance, const Member *member, const Field *field) {
  if (field_is_local(field)) return true;
  if (instance->rules.count == 0) return false;
  const Pool *type = member_type(member);
  if (!pool_is_a(type, field->owner)) type = member_source(instance, member)->type;
  return copy_override(&instance->rules, type, field) != NULL;
}

FieldState member_field_state(const Instance *instance, const Member *member, const Field *field) {
  if (is_local_by_rule(instance, member, field)) return FIELD_LOCAL;
  if (member->is_alone || member->keeps_content) return FIELD_OVERRIDDEN;
  if (member->overrides.count == 0) return FIELD_FOLLOWS;
  const Pool *type = member_type(member), *origin = member_source(instance, member)->type;
  if (!pool_is_a(type, field->owner)) return member->keeps_type ? FIELD_OVERRIDDEN : FIELD_FOLLOWS;
  if (member->keeps_type && origin && !pool_is_a(origin, field->owner)) return FIELD_OVERRIDDEN;
  if (member_override(member, OVERRIDE_FIELD, field, 0)) return FIELD_OVERRIDDEN;
  return member_override(member, OVERRIDE_LOCAL, field, 0) ? FIELD_LOCAL : FIELD_FOLLOWS;
}

bool member_is_edited_by(const Instance *instance, const Member *member, const Override *override) {
  if (override->kind >= OVERRIDE_LOCAL) return false;
  if (!override_is_about_field(override)) return true;
  const Field *field = override_field(override, member_type(member));
  return field && !is_local_by_rule(instance, member, field);
}

static int find_key_override(const Instance *instance, const Member *member, const Value *spelled,
                             Override **covering) {
  Override key = {member->loaded.ref, OVERRIDE_KEY};
  TRY(items_normalize_key(instance->store->connection, spelled, &key.field));
  *covering = override_list_find(&member->overrides, &key);
  value_clear(&key.field);
  return SQLITE_OK;
}

/* The state of one pass over a list, in search of its items' overrides of one kind. */
typedef struct MarkReader {
  const Member *member;
  OverrideKind kind;
  const Field *field;
  RefMap seen; /* of RefCount: the occurrences so far of each item that has marks */
} MarkReader;

static int read_next_mark(MarkReader *reader, Ref item, Override **covering) {
  Override *row = member_override(reader->member, reader->kind, reader->field, item);
  if (!row) return SQLITE_OK;
  RefCount *seen;
  TRY(REF_MAP_ADD(&reader->seen, item, &seen, NULL));
  if (override_marks(row, seen->count++)) *covering = row;
  return SQLITE_OK;
}

/*
** The removal of an item is recorded under its origin. If the item was no member, it is recorded
** under what the member's list had: the object that "map" gave, or null.
*/
static int read_next_removal(Instance *instance, MarkReader *reader, Ref item,
                             Override **covering) {
  TRY(read_next_mark(reader, item, covering));
  const Source *source = instance_find_source(instance, item);
  if (*covering || !item || (source && (source->copy || source->stand_in == item)))
    return SQLITE_OK;
  if (source && source->stand_in) return read_next_mark(reader, source->stand_in, covering);
  EdgeRole role = instance_edge_role(instance, member_type(reader->member), reader->field);
  const Pool *type = NULL;
  if (role != EDGE_WEAK) TRY(template_type_of(instance->template, item, &type));
  return type ? SQLITE_OK : read_next_mark(reader, 0, covering);
}

static int cover_items(Instance *instance, MarkReader reader, const Record *record,
                       Override ***covering) {
  const Member *member = reader.member;
  *covering = NULL;
  if (member->overrides.count == 0 || !reader.field->list) return SQLITE_OK;
  if (!pool_is_a(member_type(member), reader.field->owner)) return SQLITE_OK;
  const ItemList *items = &record->cells[reader.field->index].items;
  Override **rows = *covering = arena_zeroed(&instance->scratch, items->count, sizeof(Override *));
  int rc = rows ? SQLITE_OK : SQLITE_NOMEM;
  for (int i = 0; i < items->count && rc == SQLITE_OK; i++) {
    const Item *item = &items->at[i];
    rc = item->key.type == SQLITE_TEXT ? find_key_override(instance, member, &item->key, &rows[i])
         : reader.kind == OVERRIDE_ADDED
             ? read_next_mark(&reader, item->ref, &rows[i])
             : read_next_removal(instance, &reader, item->ref, &rows[i]);
  }
  ref_map_clear(&reader.seen);
  return rc;
}

int member_own_items(Instance *instance, const Member *member, const Field *field,
                     Override ***covering) {
  return cover_items(instance, (MarkReader){member, OVERRIDE_ADDED, field}, &member->loaded.record,
                     covering);
}

int member_lost_items(Instance *instance, const Member *member, const Field *field,
                      Override ***covering) {
  return cover_items(instance, (MarkReader){member, OVERRIDE_REMOVED, field},
                     &member_source(instance, member)->record, covering);
}

Override *member_cover(const Member *member, const Field *field, Override **covering, int index) {
  if (covering && covering[index]) return covering[index];
  const Pool *type = member_type(member);
  if (type->dynamic) field = type->fields[DYNAMIC_VALUE];
  Override *row = member_override(member, OVERRIDE_FIELD, field, 0);
  return row && pool_is_a(type, field->owner) ? row : NULL;
}
