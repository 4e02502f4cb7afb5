/*
** Refreshes many instances, each once, and each after those that are in its template. First all
** are listed. An instance whose template turns out to hold one that is still waiting then goes back
** on a stack, beneath that one, so a chain of variants of any length needs no recursion.
*/
#include "pool/instance/refresh.h"

#include "pool/instance/containment.h"
#include "pool/instance/follow.h"
#include "pool/store/find.h"

typedef enum Progress { PROGRESS_WAITING, PROGRESS_BEGUN, PROGRESS_DONE } Progress;

typedef struct Listed {
  Ref ref;
  Progress progress;
} Listed;

typedef struct Refresh {
  Store *store;
  Template template;
  RefMap listed;   /* of Listed */
  IndexList stack; /* indexes into `listed` */
  i64 changed;
} Refresh;

int instance_check_no_copy(Store *store) {
  if (!store->copy) return SQLITE_OK;
  return fail(store->connection, "it cannot be called from a hook of a copy");
}

static int list_instance(Refresh *refresh, Ref root) {
  Listed *listed;
  return REF_MAP_ADD(&refresh->listed, root, &listed, NULL);
}

static int list_followers(Refresh *refresh, Ref ref, OriginList *rows) {
  Origin member;
  TRY(origin_find(refresh->store, ref, &member));
  if (member.instance) TRY(list_instance(refresh, member.instance));
  TRY(origins_led_by(refresh->store, ref, rows));
  for (int next = 0;; next++) {
    for (int i = 0; i < rows->count; i++)
      TRY(list_instance(refresh, rows->at[i].instance));
    rows->count = 0;
    if (next == refresh->listed.count) return SQLITE_OK;
    TRY(origins_led_by_members(refresh->store, ref_map_ref(&refresh->listed, next), rows));
  }
}

/* Stacks each waiting instance that has a member in INSTANCE's template. */
static int stack_nested(Refresh *refresh, const Instance *instance) {
  const OriginList *nested = &refresh->template.members;
  int height = refresh->stack.count;
  for (int i = 0; i < nested->count; i++) {
    const Origin *member = &nested->at[i];
    int index = ref_map_index(&refresh->listed, member->instance);
    const Listed *listed = index < 0 ? NULL : ref_map_at(&refresh->listed, index);
    if (!listed || listed->progress == PROGRESS_DONE) continue;
    const Source *source = instance_find_source(instance, member->ref);
    if (!source || !source->in_template) continue;
    if (listed->progress == PROGRESS_BEGUN) {
      return containment_refuse(refresh->store, member->ref, member->instance);
    }
    const IndexList *stack = &refresh->stack;
    if (stack->count == height || stack->at[stack->count - 1] != index)
      TRY(index_list_add(&refresh->stack, index));
  }
  return SQLITE_OK;
}

static int refresh_or_defer(Refresh *refresh, Listed *listed, Instance *instance) {
  int height = refresh->stack.count;
  listed->progress = PROGRESS_BEGUN;
  TRY(instance_explain(instance, instance_read(instance)));
  if (instance->members.count > 0) TRY(stack_nested(refresh, instance));
  if (refresh->stack.count > height) return SQLITE_OK;
  listed->progress = PROGRESS_DONE;
  if (instance->members.count == 0) return SQLITE_OK;
  TRY(instance_explain(instance, instance_follow(instance, (FollowScope){.structure = true})));
  refresh->changed += instance->changed.count;
  return SQLITE_OK;
}

static int refresh_listed(Refresh *refresh) {
  IndexList *stack = &refresh->stack;
  for (int i = refresh->listed.count - 1; i >= 0; i--)
    TRY(index_list_add(stack, i));
  while (stack->count > 0) {
    Listed *listed = ref_map_at(&refresh->listed, stack->at[stack->count - 1]);
    if (listed->progress == PROGRESS_DONE) {
      stack->count--;
      continue;
    }
    Instance instance = {refresh->store, &refresh->template, listed->ref};
    int rc = refresh_or_defer(refresh, listed, &instance);
    instance_clear(&instance);
    TRY(rc);
  }
  return SQLITE_OK;
}

int instance_refresh(Store *store, Ref ref, i64 *changed) {
  Object object;
  TRY(instance_check_no_copy(store));
  TRY(object_require(store, ref, &object));
  Refresh refresh = {store, {store}};
  OriginList rows = {0};
  int rc = list_followers(&refresh, ref, &rows);
  origin_list_clear(&rows);
  if (rc == SQLITE_OK) rc = refresh_listed(&refresh);
  *changed = refresh.changed;
  template_clear(&refresh.template);
  ref_map_clear(&refresh.listed);
  index_list_clear(&refresh.stack);
  return rc;
}

int instance_unlink(Store *store, Ref root, i64 *count) {
  Object object;
  Origin member;
  *count = 0;
  TRY(object_require(store, root, &object));
  TRY(origin_find(store, root, &member));
  if (!member.instance) return SQLITE_OK;
  if (member.instance == root) return origins_unlink_instance(store, root, count);
  return fail(store->connection, "%s %lld is a part of instance %lld; pass that root",
              object.type->name, root, member.instance);
}
