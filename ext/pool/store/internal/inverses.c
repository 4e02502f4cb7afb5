#include "pool/store/internal/inverses.h"

#include "pool/store/access.h"
#include "pool/store/changes.h"
#include "pool/store/find.h"
#include "pool/store/internal/rows.h"
#include "pool/store/internal/shadow.h"
#include "pool/store/referrers.h"

/* What is stored about one object. */
typedef struct Kin {
  Ref ref;
  Ref parent;     /* its INVERSE field */
  int climb;      /* the number of the first search for a cycle that passed it, or 0 */
  bool exists;    /* it is alive, and has the INVERSE field */
  bool is_parent; /* it has a child, without which it is in no cycle */
} Kin;

/* One INVERSE field, and the objects for which it has been read. */
typedef struct Tree {
  Store *store;
  const Field *inverse;
  RefMap read;       /* of Kin */
  Referrers parents; /* of the object that was last given to tree_find_parents */
  RefList waiting; /* the objects whose new parent would break a UNIQUE, until others have moved */
} Tree;

static void tree_clear(Tree *tree) {
  ref_map_clear(&tree->read);
  sqlite3_free(tree->parents.at);
  ref_list_clear(&tree->waiting);
}

static void write_read_kin(sqlite3_str *sql, const void *owner, const char *shape) {
  const Field *inverse = owner, *field = inverse->inverse_of;
  sqlite3_str_appendf(sql, "SELECT r.%s, ", inverse->column);
  if (!field || field->owner->root != inverse->owner->root) {
    sqlite3_str_appendall(sql, "0");
  } else if (field->list) {
    sqlite3_str_appendf(sql, "EXISTS(SELECT 1 FROM %s WHERE holder = ?1 AND field = %d)",
                        field->owner->shadow[SHADOW_ITEMS], field->list_number);
  } else {
    sqlite3_str_appendf(sql, "(SELECT h.%s NOTNULL FROM %s AS h WHERE ref = ?1)", field->column,
                        field->owner->shadow[SHADOW_ROWS]);
  }
  sqlite3_str_appendf(sql, " FROM %s AS r WHERE ref = ?1", inverse->owner->shadow[SHADOW_ROWS]);
}

/* KIN is good until the next call. *IS_NEW, unless IS_NEW is NULL, says it was not read before. */
static int tree_read(Tree *tree, Ref ref, Kin **kin, bool *is_new) {
  bool added;
  TRY(REF_MAP_ADD(&tree->read, ref, kin, &added));
  if (is_new) *is_new = added;
  if (!added) return SQLITE_OK;
  const Field *inverse = tree->inverse;
  sqlite3_stmt *stmt;
  TRY(statement_open_shaped(inverse->owner->statements, write_read_kin, inverse, "", &stmt));
  int rc = sqlite3_bind_int64(stmt, 1, ref);
  if (statement_next(tree->store->connection, stmt, &rc)) {
    **kin = (Kin){ref, sqlite3_column_int64(stmt, 0), .exists = true,
                  .is_parent = sqlite3_column_int(stmt, 1)};
  }
  return statement_close(stmt, rc);
}

/* Fills `parents`. *PARENT is the first of them, or 0. */
static int tree_find_parents(Tree *tree, Ref ref, Ref *parent) {
  const Field *field = tree->inverse->inverse_of;
  tree->parents.count = 0;
  if (field) TRY(referrers_load(tree->store, field, ref, &tree->parents));
  *parent = tree->parents.count > 0 ? tree->parents.at[0].holder : 0;
  return SQLITE_OK;
}

/*
** Climbs from the object at INDEX in `read`. *IN_CYCLE is an object that it meets twice, or 0. No
** climb goes on where an earlier one has been, so together they read each ancestor once.
*/
static int tree_find_cycle(Tree *tree, int index, Ref *in_cycle) {
  Kin *kin = ref_map_at(&tree->read, index);
  *in_cycle = 0;
  if (!kin->is_parent) return SQLITE_OK;
  while (!kin->climb && kin->parent) {
    kin->climb = index + 1;
    TRY(tree_read(tree, kin->parent, &kin, NULL));
  }
  if (kin->climb == index + 1) *in_cycle = kin->ref;
  return SQLITE_OK;
}

static int refuse_second_parent(const Tree *tree, Ref ref) {
  const Field *inverse = tree->inverse;
  Ref first = tree->parents.at[0].holder, second = tree->parents.at[1].holder;
  if (first == second) {
    return fail_with(tree->store->connection, SQLITE_CONSTRAINT,
                     "%s %lld would be twice in %s of %lld, and its INVERSE %s allows it once",
                     inverse->owner->name, ref, inverse->inverse_of->label, first, inverse->label);
  }
  return fail_with(tree->store->connection, SQLITE_CONSTRAINT,
                   "%s %lld would be in %s of both %lld and %lld; to move it, write %s",
                   inverse->owner->name, ref, inverse->inverse_of->label, first, second,
                   inverse->label);
}

static int write_parent(Store *store, const Field *inverse, Ref ref, Ref parent) {
  Value value = ref_value(parent);
  if (store->may_have_accesses || changes_are_heard(store, inverse->owner)) {
    Object child;
    TRY(object_require(store, ref, &child));
    TRY(access_check_field(store, &child, inverse, INTENT_MODIFY));
    TRY(changes_report_field(store, &child, inverse, value));
  }
  return shadow_reword_error(store->connection, rows_update_field(inverse, ref, &value));
}

int inverses_vacate(Store *store, const Field *inverse, Ref ref) {
  return write_parent(store, inverse, ref, 0);
}

/* Whether a UNIQUE, such as that of parent and name, keeps REF from having PARENT just now. */
static int parent_is_taken(const Field *inverse, Ref ref, Ref parent, bool *is_taken) {
  Ref duplicate = 0;
  *is_taken = false;
  if (!parent || !field_is_unique(inverse)) return SQLITE_OK;
  Record record;
  TRY(record_init(&record, inverse->owner));
  record.cells[inverse->index].value = ref_value(parent);
  const Declaration *own = &inverse->owner->declaration;
  int rc = SQLITE_OK;
  for (int i = 0; i < own->keys.count && !duplicate && rc == SQLITE_OK; i++)
    rc = rows_find_duplicate(&own->keys.at[i], &record, ref, &duplicate);
  record_clear(&record);
  *is_taken = duplicate != 0;
  return rc;
}

static int derive_one(Tree *tree, Ref ref, bool is_final) {
  Kin *kin;
  bool is_new;
  Ref parent;
  TRY(tree_read(tree, ref, &kin, &is_new));
  if (!is_new || !kin->exists) return SQLITE_OK;
  TRY(tree_find_parents(tree, ref, &parent));
  if (tree->parents.count > 1) return is_final ? refuse_second_parent(tree, ref) : SQLITE_OK;
  if (kin->parent == parent) return SQLITE_OK;
  kin->parent = parent;
  bool is_taken;
  TRY(parent_is_taken(tree->inverse, ref, parent, &is_taken));
  if (is_taken) return ref_list_add(&tree->waiting, ref);
  return write_parent(tree->store, tree->inverse, ref, parent);
}

/* They may be in each other's way, as when two trade places, so all leave their parents first. */
static int derive_waiting(Tree *tree) {
  const RefList *waiting = &tree->waiting;
  for (int i = 0; waiting->count > 1 && i < waiting->count; i++)
    TRY(inverses_vacate(tree->store, tree->inverse, waiting->at[i]));
  for (int i = 0; i < waiting->count; i++) {
    const Kin *kin = ref_map_find(&tree->read, waiting->at[i]);
    TRY(write_parent(tree->store, tree->inverse, kin->ref, kin->parent));
  }
  return SQLITE_OK;
}

static int derive_tree(Tree *tree, const RefList *moved, int first, bool is_final) {
  const Field *inverse = tree->inverse;
  for (int i = first; i < moved->count; i++) {
    if (ref_family(moved->at[i]) != inverse->owner->family) continue;
    TRY(derive_one(tree, moved->at[i], is_final));
  }
  TRY(derive_waiting(tree));
  for (int i = 0, count = is_final ? tree->read.count : 0; i < count; i++) {
    Ref ref;
    TRY(tree_find_cycle(tree, i, &ref));
    if (!ref) continue;
    return fail_with(tree->store->connection, SQLITE_CONSTRAINT,
                     "%s %lld would be inside itself, and %s allows no cycle in %s",
                     inverse->owner->name, ref, inverse->label, inverse->inverse_of->label);
  }
  return SQLITE_OK;
}

int inverses_derive(Store *store, const RefList *moved, int first, bool is_final) {
  const FieldList *inverses = &store->catalog->inverses;
  for (int i = 0; i < inverses->count && first < moved->count; i++) {
    if (inverses->at[i]->owner == store->dropping) continue;
    Tree tree = {store, inverses->at[i]};
    int rc = derive_tree(&tree, moved, first, is_final);
    tree_clear(&tree);
    TRY(rc);
  }
  return SQLITE_OK;
}

static int check_stored_parent(void *context, const Edge *edge) {
  Tree *tree = context;
  Object stored;
  Ref ref = edge->holder->ref, parent;
  TRY(object_find(tree->store, edge->target, &stored));
  TRY(tree_find_parents(tree, ref, &parent));
  if (!stored.type || parent == stored.ref || tree->parents.count > 1) return SQLITE_OK;
  return fail_with(tree->store->connection, SQLITE_CONSTRAINT,
                   "%s of %lld is %lld, whose %s does not have it; first put it there, or make "
                   "the field NULL",
                   tree->inverse->label, ref, stored.ref, tree->inverse->inverse_name);
}

int inverses_check_stored(Store *store, const Field *inverse) {
  Tree tree = {store, inverse};
  int rc = referrers_in_field(store, inverse, 0, check_stored_parent, &tree);
  tree_clear(&tree);
  return rc;
}

static int read_every_kin(void *tree, Ref ref) {
  Kin *kin;
  return tree_read(tree, ref, &kin, NULL);
}

static int visit_tree_faults(Tree *tree, InverseFaultVisitor *visitor, void *context) {
  const Field *inverse = tree->inverse;
  TRY(objects_visit_refs(inverse->owner, read_every_kin, tree));
  for (int i = 0, count = tree->read.count; i < count; i++) {
    Kin kin = *(Kin *)ref_map_at(&tree->read, i);
    Ref parent, in_cycle;
    TRY(tree_find_parents(tree, kin.ref, &parent));
    if (tree->parents.count > 1) {
      TRY(visitor(context, inverse, kin.ref, "cannot name its holder, since it has several"));
    } else if (kin.parent != parent) {
      TRY(visitor(context, inverse, kin.ref, "does not name its holder"));
    }
    TRY(tree_find_cycle(tree, i, &in_cycle));
    if (in_cycle) TRY(visitor(context, inverse, in_cycle, "leads round a cycle"));
  }
  return SQLITE_OK;
}

int inverses_visit_faults(Store *store, const Field *inverse, InverseFaultVisitor *visitor,
                          void *context) {
  Tree tree = {store, inverse};
  int rc = visit_tree_faults(&tree, visitor, context);
  tree_clear(&tree);
  return rc;
}
