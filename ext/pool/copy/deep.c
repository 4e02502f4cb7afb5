/* Runs the steps of a deep copy, and its hooks. copy.h describes the phases of a step. */
#include "pool/copy/deep.h"

#include "pool/copy/copy.h"
#include "pool/store/hooks.h"
#include "pool/store/origins.h"
#include "pool/store/read.h"
#include "pool/store/upkeep.h"

/* After LEVEL's on_copy hook: it must have registered a live copy of the original's type. */
static int check_registered(const Copy *copy, const CopyEntry *entry, const Pool *level) {
  const Pool *type = entry_type(copy, entry);
  const char *fault = "never called register_copy";
  if (entry->state == STATE_REGISTERED) {
    Object made;
    TRY(object_find(copy->store, entry->made, &made));
    if (made.type == type) return SQLITE_OK;
    fault = made.type ? "changed the type of the copy that it registered"
                      : "removed the copy that it registered";
  }
  return fail(copy->store->connection, "on_copy hook %s, for %s %lld: it %s",
              pool_option(level, OPTION_ON_COPY), type->name, entry->ref, fault);
}

/* Runs on_copy or after_copy for OBJECT. Meanwhile the hook may start steps of its own. */
static int run_copy_hook(Copy *copy, const Pool *level, Option hook, const Object *object,
                         Ref original) {
  bool was_in_step = copy->in_step;
  TRY(upkeep_catch_up(copy->store));
  Record record;
  int rc = object_load(copy->store, object, &record);
  copy->in_step = false;
  if (rc == SQLITE_OK)
    rc = hook_run(copy->store, level, hook, &(HookRow){object->ref, &record, original});
  copy->in_step = was_in_step;
  record_clear(&record);
  return rc;
}

/* A step holds pointers to entries, which would move if a call from inside it added more. */
static int check_between_steps(const Copy *copy) {
  if (!copy->in_step) return SQLITE_OK;
  return fail(copy->store->connection,
              "a DEFAULT or a CHECK cannot add to the copy that it is part of; use after_copy");
}

/*
** Runs the hook of entry INDEX if it is waiting. Entries move while a hook runs, hence the index.
*/
static int run_on_copy(Copy *copy, int index) {
  CopyEntry *entry = copy_entry(copy, index);
  if (entry->state != STATE_HOOK_WAITING) return SQLITE_OK;
  assert(copy->open_hooks > 0);
  const Pool *level = pool_giving(entry_type(copy, entry), OPTION_ON_COPY);
  Object original;
  TRY(object_find(copy->store, entry->ref, &original));
  if (!original.type) {
    /* An earlier hook removed it. */
    *entry = (CopyEntry){.ref = entry->ref};
    copy->open_hooks--;
    return SQLITE_OK;
  }
  entry->state = STATE_HOOK_RUNNING;
  int rc = run_copy_hook(copy, level, OPTION_ON_COPY, &original, 0);
  copy->open_hooks--;
  return rc == SQLITE_OK ? check_registered(copy, copy_entry(copy, index), level) : rc;
}

static int run_hooks(CopyStep *step) {
  Copy *copy = step->copy;
  int end = copy->walk.met.count;
  /*
  ** A root may be waiting in an outer step. Its hook runs here, since this step returns its copy.
  */
  for (int i = 0; i < step->roots->count && copy->open_hooks > 0; i++) {
    const CopyEntry *root = copy_find(copy, step->roots->at[i]);
    if (root && root->state == STATE_HOOK_RUNNING)
      return copy_refuse_unregistered_cycle(copy, root);
    if (root) TRY(run_on_copy(copy, (int)(root - copy_entry(copy, 0))));
  }
  for (int i = step->first; i < end && copy->open_hooks > 0; i++)
    TRY(run_on_copy(copy, i));
  return SQLITE_OK;
}

static int apply_set_to_root(CopyStep *step, const CopyEntry *root) {
  const Copy *copy = step->copy;
  if (root->made != root->ref || value_is_null(&copy->options->set)) {
    return copy_set_afterwards(step, root);
  }
  return fail(copy->store->connection, "%s %lld is its own copy, so \"set\" would change it",
              entry_type(copy, root)->name, root->ref);
}

/*
** A dead root is an error, except inside a hook: a hook passes on its object's fields, which may
** well hold dead refs, and gets NULL for those.
*/
static int check_roots(Store *store, const RefList *roots, const Copy *copy) {
  for (int i = 0; i < roots->count && store->stores->hook_depth == 0; i++) {
    const CopyEntry *root = copy_find(copy, roots->at[i]);
    if (root && !root->type) return object_refuse_missing(store, root->ref);
  }
  return SQLITE_OK;
}

static int run_step(CopyStep *step, RefList *roots) {
  Copy *copy = step->copy;
  int first_to_relink = copy->with_placeholders.count;
  TRY(copy_add_mapped(copy, NULL));
  TRY(copy_mark(step));
  TRY(check_roots(copy->store, roots, copy));
  TRY(copy_check_linkable(step));
  TRY(copy_write(step));
  TRY(run_hooks(step));
  TRY(copy_relink(step, first_to_relink));
  if (copy->open_hooks == 0) TRY(copy_link(step));
  for (int i = 0; i < roots->count; i++) {
    const CopyEntry *root = copy_find(copy, roots->at[i]);
    roots->at[i] = root && entry_has_copy(root) ? root->made : 0;
    if (roots->at[i]) TRY(apply_set_to_root(step, root));
  }
  return SQLITE_OK;
}

static int check_no_step_failed(const Copy *copy) {
  if (!copy->failed) return SQLITE_OK;
  return fail(copy->store->connection, "a deep_copy inside a hook failed, and the hook carried on");
}

int copy_run_after_hooks(Copy *copy, Ref original, Ref ref) {
  Object made;
  TRY(object_find(copy->store, ref, &made));
  if (!made.type) return SQLITE_OK;
  /* The root pool's hook runs first. Each hook sees what the one before it wrote. */
  const Pool *type = made.type;
  for (int i = 0; i < type->level_count && made.type == type; i++) {
    if (!pool_option(type->levels[i], OPTION_AFTER_COPY)) continue;
    TRY(run_copy_hook(copy, type->levels[i], OPTION_AFTER_COPY, &made, original));
    TRY(object_find(copy->store, ref, &made));
  }
  return SQLITE_OK;
}

/*
** Ends the outermost step. What an after_copy hook copies is appended to the entries and gets its
** own hooks later in this loop, so after_copy hooks never nest.
*/
static int run_all_after_hooks(Copy *copy) {
  for (int i = 0; i < copy->walk.met.count && !copy->failed; i++) {
    const CopyEntry *entry = copy_entry(copy, i);
    if (!entry_has_new_copy(entry) || !entry_type(copy, entry)->has_after_copy) continue;
    TRY(copy_run_after_hooks(copy, entry->ref, entry->made));
  }
  return check_no_step_failed(copy);
}

static int copy_roots(Copy *copy, RefList *roots, const CopyOptions *options, bool is_outermost) {
  TRY(check_between_steps(copy));
  TRY(check_no_step_failed(copy));
  CopyStep step = {copy, roots};
  copy->options = options;
  copy->in_step = true;
  int rc = run_step(&step, roots);
  copy->in_step = false;
  copy_step_clear(&step);
  if (rc == SQLITE_OK && is_outermost) rc = run_all_after_hooks(copy);
  copy->failed |= rc != SQLITE_OK;
  copy->options = options->outer;
  return rc;
}

int ref_pairs_add(RefMap *pairs, Ref ref, Ref made) {
  RefPair *pair;
  TRY(REF_MAP_ADD(pairs, ref, &pair, NULL));
  pair->made = made;
  return SQLITE_OK;
}

static int add_given_pairs(Copy *copy, const RefMap *pairs) {
  for (int i = 0; i < pairs->count; i++) {
    const RefPair *pair = ref_map_at(pairs, i);
    const Pool *family = catalog_family(copy->catalog, pair->ref);
    if (!family) continue;
    CopyEntry *entry;
    TRY(WALK_MEET(&copy->walk, pair->ref, &entry, NULL));
    entry_set_copy(entry, family, pair->made == pair->ref ? STATE_SHARED : STATE_MAPPED,
                   pair->made);
  }
  return SQLITE_OK;
}

static int list_new_pairs(const Copy *copy, RefMap *pairs) {
  for (int i = 0; i < copy->walk.met.count; i++) {
    const CopyEntry *entry = copy_entry(copy, i);
    if (entry_has_new_copy(entry)) TRY(ref_pairs_add(pairs, entry->ref, entry->made));
  }
  return SQLITE_OK;
}

int deep_copy_paired(Store *store, RefList *roots, const CopyOptions *options, RefMap *pairs) {
  assert(!store->copy && !options->outer);
  if (options->link == LINK_TRUE) TRY(origins_create_tables(store));
  Copy *copy;
  TRY(copy_new(store, &copy));
  store->copy = &copy->map;
  copy->map.running = true;
  copy_map_publish(store->connection, &copy->map);
  int rc = pairs ? add_given_pairs(copy, pairs) : SQLITE_OK;
  if (rc == SQLITE_OK) rc = copy_roots(copy, roots, options, true);
  if (rc == SQLITE_OK && pairs) rc = list_new_pairs(copy, pairs);
  copy->map.running = false;
  store->copy = NULL;
  copy_map_release(&copy->map);
  return rc;
}

/* Each root gives an instance that shares nothing with the others, even if it is given twice. */
static int copy_each_root(Store *store, RefList *roots, const CopyOptions *options) {
  for (int i = 0; i < roots->count; i++) {
    if (roots->at[i]) TRY(deep_copy_paired(store, &(RefList){&roots->at[i], 1}, options, NULL));
  }
  return SQLITE_OK;
}

static int join_running_copy(Copy *copy, RefList *roots, CopyOptions *options) {
  options->outer = copy->options;
  if (options->link != LINK_TRUE) return copy_roots(copy, roots, options, false);
  return fail(copy->store->connection,
              "a hook's deep_copy is part of the copy that ran the hook, so it cannot make an "
              "instance of its own");
}

int deep_copy(Store *store, RefList *roots, const Value *json) {
  Copy *running = (Copy *)store->copy;
  CopyOptions options = {0};
  int rc = copy_options_parse(store->catalog, json, &options);
  if (rc != SQLITE_OK && running) running->failed = true;
  if (rc == SQLITE_OK) {
    rc = running                     ? join_running_copy(running, roots, &options)
         : options.link == LINK_TRUE ? copy_each_root(store, roots, &options)
                                     : deep_copy_paired(store, roots, &options, NULL);
  }
  copy_options_clear(&options);
  return rc;
}

int deep_copy_register(Store *store, Ref original_ref, Ref made_ref) {
  Copy *copy = (Copy *)store->copy;
  if (!copy) return SQLITE_OK;
  TRY(check_between_steps(copy));
  Object original, made;
  TRY(object_require(store, original_ref, &original));
  TRY(object_require(store, made_ref, &made));
  if (made.type != original.type) {
    return fail(store->connection,
                "the copy of %s %lld must be of the same type, and %lld is of %s",
                original.type->name, original_ref, made_ref, made.type->name);
  }
  CopyEntry *entry;
  TRY(WALK_MEET(&copy->walk, original_ref, &entry, NULL));
  if (entry_has_copy(entry)) {
    if (entry->made == made_ref) return SQLITE_OK;
    return fail(store->connection, "%s %lld has a copy already, %lld; copy_of gives it",
                original.type->name, original_ref, entry->made);
  }
  copy->open_hooks -= entry->state == STATE_HOOK_WAITING;
  entry_set_copy(entry, original.type, STATE_REGISTERED, made_ref);
  int rc = ref_list_add(&copy->registered, original_ref);
  copy->failed |= rc != SQLITE_OK;
  return rc;
}

static int visit_plan(CopyStep *step, PlanVisitor *visitor, void *context) {
  static const char *const actions[] = {[STATE_MARKED] = "copy",
                                        [STATE_REFUSED] = "refuse",
                                        [STATE_HOOK_WAITING] = "hook",
                                        [STATE_TO_SHARE] = "share"};
  Copy *copy = step->copy;
  TRY(copy_add_mapped(copy, NULL));
  TRY(copy_mark(step));
  TRY(check_roots(copy->store, step->roots, copy));
  for (int i = step->first; i < copy->walk.met.count; i++) {
    const CopyEntry *entry = copy_entry(copy, i);
    if (!entry->type) continue;
    assert(entry->state > STATE_UNSEEN && entry->state < COUNT_OF(actions));
    PlannedObject planned = {{entry->ref, entry_type(copy, entry)}, actions[entry->state]};
    const TracedEntry *holder = walk_holder(&copy->walk, &entry->trace, &planned.field);
    planned.holder = holder ? holder->ref : 0;
    TRY(visitor(context, &planned));
  }
  return SQLITE_OK;
}

int deep_copy_plan(Store *store, const RefList *roots, const Value *json, PlanVisitor *visitor,
                   void *context) {
  Copy *copy;
  TRY(copy_new(store, &copy));
  CopyOptions options = {0};
  CopyStep step = {copy, roots, .is_plan = true};
  copy->options = &options;
  int rc = copy_options_parse(copy->catalog, json, &options);
  if (rc == SQLITE_OK) rc = visit_plan(&step, visitor, context);
  copy_step_clear(&step);
  copy_options_clear(&options);
  copy_map_release(&copy->map);
  return rc;
}
