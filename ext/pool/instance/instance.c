/* Reads an instance: its members and their overrides, and then all that its template holds. */
#include "pool/instance/instance.h"

#include "pool/instance/containers.h"
#include "pool/store/find.h"

static void instance_forget(Instance *instance) {
  objects_unload(&instance->members);
  ref_map_clear(&instance->sources);
  override_list_clear(&instance->overrides);
  copy_options_clear(&instance->rules);
  instance->rules = (CopyOptions){0};
  arena_clear(&instance->scratch);
  instance->scratch = (Arena){0};
}

void instance_clear(Instance *instance) {
  instance_forget(instance);
  ref_map_clear(&instance->withheld);
  ref_map_clear(&instance->returning);
  ref_map_clear(&instance->changed);
}

int instance_explain(const Instance *instance, int rc) {
  if (rc == SQLITE_ERROR || (rc & 0xff) == SQLITE_CONSTRAINT) {
    error_prefix(instance->store->connection, rc, "instance %lld", instance->root);
  }
  return rc;
}

int instance_require(Store *store, Ref ref, Ref *root) {
  Object object;
  Origin member;
  TRY(object_require(store, ref, &object));
  TRY(origin_find(store, ref, &member));
  *root = member.instance;
  if (member.instance) return SQLITE_OK;
  return fail(store->connection, "%s %lld is not part of an instance", object.type->name, ref);
}

static int refuse_damaged_links(const Instance *instance, Ref ref, const char *fault) {
  return fail_with(instance->store->connection, SQLITE_CORRUPT_VTAB,
                   "the links of instance %lld are damaged: %lld %s", instance->root, ref, fault);
}

/* Adds ROW's origin to the sources, and its member to the members. */
static int add_linked(Instance *instance, const Origin *row) {
  Source *source;
  Member *member;
  bool added;
  TRY(REF_MAP_ADD(&instance->sources, row->origin, &source, &added));
  if (!added || ref_family(row->origin) != ref_family(row->ref))
    return refuse_damaged_links(instance, row->ref, "has the wrong origin");
  source->copy = row->ref;
  TRY(REF_MAP_ADD(&instance->members, row->ref, &member, NULL));
  member->source = instance->sources.count - 1;
  return SQLITE_OK;
}

static int read_members(Instance *instance) {
  OriginList rows = {0};
  int rc = origins_of_instance(instance->store, instance->root, &rows);
  for (int i = 0; i < rows.count && rc == SQLITE_OK; i++) {
    if (rows.at[i].ref == instance->root) rc = add_linked(instance, &rows.at[i]);
  }
  for (int i = 0; i < rows.count && instance->members.count > 0 && rc == SQLITE_OK; i++) {
    if (rows.at[i].ref != instance->root) rc = add_linked(instance, &rows.at[i]);
  }
  origin_list_clear(&rows);
  TRY(rc);
  TRY(objects_load(instance->store, &instance->members, 0));
  for (int i = 0; i < instance->members.count; i++) {
    const Member *member = instance_member(instance, i);
    if (!member_type(member)) return refuse_damaged_links(instance, member->loaded.ref, "is dead");
  }
  return SQLITE_OK;
}

static int read_copy_rule(Instance *instance, const Override *row) {
  RuleOverride rule = {override_pool(row, instance->store->catalog),
                       .rule = row->kind == OVERRIDE_KEEP ? ON_COPY_KEEP : ON_COPY_NULL};
  if (rule.pool) rule.field = override_field(row, rule.pool);
  return rule.field ? copy_options_add_override(&instance->rules, rule) : SQLITE_OK;
}

static int read_overrides(Instance *instance) {
  TRY(overrides_of_instance(instance->store, instance->root, &instance->overrides));
  for (int i = 0; i < instance->overrides.count; i++) {
    Override *row = &instance->overrides.at[i];
    Member *member = instance_find_member(instance, row->ref);
    if (!member) return refuse_damaged_links(instance, row->ref, "is missing from an index");
    if (member->overrides.count++ == 0) member->overrides.at = row;
    if (row->kind == OVERRIDE_KEEP || row->kind == OVERRIDE_NULL)
      TRY(read_copy_rule(instance, row));
    if (row->kind != OVERRIDE_MAPPED || row->value.type != SQLITE_INTEGER) continue;
    Source *source;
    TRY(REF_MAP_ADD(&instance->sources, row->item, &source, NULL));
    if (!source->copy) source->stand_in = row->value.integer;
  }
  return SQLITE_OK;
}

/* A weak ref to a shared object stays in a copy if a strong one does, even an ON COPY KEEP one. */
static int meet_kept(Instance *instance, Ref target) {
  const Pool *type;
  TRY(template_type_of(instance->template, target, &type));
  if (!type || !pool_is_shared(type)) return SQLITE_OK;
  Source *source;
  TRY(REF_MAP_ADD(&instance->sources, target, &source, NULL));
  if (!source->stand_in) source->stand_in = target;
  return SQLITE_OK;
}

static int meet_followed(Instance *instance, Ref target, IndexList *queue) {
  Source *source;
  TRY(REF_MAP_ADD(&instance->sources, target, &source, NULL));
  bool is_root = source == instance_source(instance, 0);
  if (source->holders++ > 0 || source->stand_in || is_root) return SQLITE_OK;
  return index_list_add(queue, (int)(source - instance_source(instance, 0)));
}

/* Gives source number INDEX its type and record, and queues the sources that it holds. */
static int enter_source(Instance *instance, int index, IndexList *queue) {
  Source *source = instance_source(instance, index);
  const LoadedObject *object = ref_map_find(&instance->template->objects, source->ref);
  if (object) source->record = object->record;
  source->type = source->record.type;
  if (!object) TRY(template_type_of(instance->template, source->ref, &source->type));
  if (source->type && pool_is_shared(source->type) && index > 0) source->stand_in = source->ref;
  source->in_template = source->type && !source->stand_in;

  const Record record = source->record; /* `source` moves as others are added */
  for (int i = 0; record.type && record.type->has_strong_refs && i < record.type->field_count;
       i++) {
    const Field *field = record.type->fields[i];
    if (field->kind != FIELD_STRONG) continue;
    EdgeRole role = instance_edge_role(instance, record.type, field);
    for (int j = 0; role != EDGE_NONE && j < cell_ref_count(&record.cells[i], field); j++) {
      Ref target = cell_ref_at(&record.cells[i], field, j);
      if (!target) continue;
      TRY(role == EDGE_KEPT ? meet_kept(instance, target) : meet_followed(instance, target, queue));
    }
  }
  return SQLITE_OK;
}

/* Walks the template as a copy with the instance's options would, reading one depth at a time. */
static int walk_template(Instance *instance, IndexList *queue) {
  Template *template = instance->template;
  template_choose(template, instance_source(instance, 0)->ref);
  TRY(index_list_add(queue, 0));
  for (int first = 0, end; first < queue->count; first = end) {
    end = queue->count;
    for (int i = first; i < end; i++)
      TRY(template_want(template, instance_source(instance, queue->at[i])->ref));
    TRY(template_read(template));
    for (int i = first; i < end; i++)
      TRY(enter_source(instance, queue->at[i], queue));
  }
  if (instance_source(instance, 0)->in_template) return SQLITE_OK;
  return refuse_damaged_links(instance, template->root, "is dead");
}

static void classify_member(const Instance *instance, Member *member) {
  const Source *source = member_source(instance, member);
  const Pool *type = member_type(member);
  member->is_alone = type->copy != COPY_FIELDS || (source->in_template && !source->record.type);
  for (int i = 0; i < member->overrides.count; i++) {
    const Override *row = &member->overrides.at[i];
    const Field *field = override_is_about_field(row) ? override_field(row, type) : NULL;
    member->keeps_type |= row->kind == OVERRIDE_TYPE ||
                          (field && source->type && !pool_is_a(source->type, field->owner) &&
                           member_is_edited_by(instance, member, row));
  }
  if (type->dynamic && member->overrides.count > 0) {
    member->keeps_content =
        container_is_overridden(&member->loaded.record, &source->record, &member->overrides);
  }
}

int instance_read(Instance *instance) {
  instance_forget(instance);
  TRY(read_members(instance));
  if (instance->members.count == 0) return SQLITE_OK;
  TRY(read_overrides(instance));
  IndexList queue = {0};
  int rc = walk_template(instance, &queue);
  index_list_clear(&queue);
  for (int i = 0; i < instance->members.count && rc == SQLITE_OK; i++)
    classify_member(instance, instance_member(instance, i));
  return rc;
}
