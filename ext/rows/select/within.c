/*
** Two steps alternate until neither has anything to do:
**
**   1. reject each row of a "within" table that points at a row outside the selection;
**   2. walk from the roots again, avoiding rejected rows, and leave out all that is not reached.
**
** No row is rejected until something that it points at is, so rows that point at each other stay.
*/
#include "rows/select/within.h"

#include "base/memory.h"

/* A link with its targets reversed: each row of the parent heads a chain of children. */
typedef struct ReversedLink {
  const TableLink *link;
  int *targets;
  int *first_child; /* for each row of the parent; -1 ends a chain */
  int *next_child;  /* for each row of the child */
  bool is_only_way; /* nothing else takes rows of the child, so they go when their parents do */
} ReversedLink;

typedef struct PendingRow {
  const TableRules *table;
  int index;
} PendingRow;

typedef struct WithinPass {
  RowSelection *selection;
  Arena arena;
  ReversedLink *links; /* those between tables that are taken */
  int link_count;
  /* By Table.number and then by row: the role it was gathered with, or ROW_LEFT_OUT if rejected. */
  RowRole **highest_roles;
  struct {
    PendingRow *at;
    int count, capacity;
  } pending; /* a stack of rows whose links are yet to be looked at */
} WithinPass;

static SelectedRow *within_row(const WithinPass *pass, const TableRules *table, int row) {
  return &selected_table(pass->selection, table)->rows.at[row];
}

static int within_row_count(const WithinPass *pass, const TableRules *table) {
  return selected_table(pass->selection, table)->rows.count;
}

static int within_push(WithinPass *pass, const TableRules *table, int row) {
  TRY(ARRAY_RESERVE(&pass->pending));
  pass->pending.at[pass->pending.count++] = (PendingRow){table, row};
  return SQLITE_OK;
}

static bool link_is_only_way(const RowRules *rules, const TableLink *link) {
  for (const TableLink *other = rules->links; other; other = other->next) {
    if (other != link && other->is_followed && other->child == link->child) return false;
    if (other->takes_parent && other->parent == link->child) return false;
  }
  return link->is_followed;
}

static int within_reverse_link(WithinPass *pass, const TableLink *link, int *targets) {
  int parents = within_row_count(pass, link->parent),
      children = within_row_count(pass, link->child);
  int *first = arena_zeroed(&pass->arena, parents, sizeof *first);
  int *next = arena_zeroed(&pass->arena, children, sizeof *next);
  if (!first || !next) return SQLITE_NOMEM;
  memset(first, -1, (size_t)parents * sizeof *first);
  for (int row = 0; row < children; row++) {
    if (targets[row] < 0) continue;
    next[row] = first[targets[row]];
    first[targets[row]] = row;
  }
  pass->links[pass->link_count++] =
      (ReversedLink){link, targets, first, next, link_is_only_way(pass->selection->rules, link)};
  return SQLITE_OK;
}

static int within_start(WithinPass *pass) {
  const RowRules *rules = pass->selection->rules;
  pass->links = arena_zeroed(&pass->arena, rules->link_count, sizeof *pass->links);
  pass->highest_roles = arena_zeroed(&pass->arena, rules->schema->table_count, sizeof(RowRole *));
  if (!pass->links || !pass->highest_roles) return SQLITE_NOMEM;
  for (const TableLink *link = rules->links; link; link = link->next) {
    int *targets = pass->selection->targets[link->number];
    if (targets && link->parent->is_taken) TRY(within_reverse_link(pass, link, targets));
  }
  for (const TableRules *table = rules->root; table; table = table->next_taken) {
    RowRole *roles = arena_zeroed(&pass->arena, within_row_count(pass, table), sizeof *roles);
    if (!roles) return SQLITE_NOMEM;
    for (int row = 0; row < within_row_count(pass, table); row++)
      roles[row] = within_row(pass, table, row)->role;
    pass->highest_roles[table->table->number] = roles;
  }
  return SQLITE_OK;
}

/* A row that "parents" took though it fails "where" must not become owned by being reached. */
static int within_reach(WithinPass *pass, const TableRules *table, int row, const TableLink *via,
                        RowRole role) {
  SelectedRow *reached = within_row(pass, table, row);
  if (reached->role >= role || role > pass->highest_roles[table->table->number][row])
    return SQLITE_OK;
  if (reached->role == ROW_LEFT_OUT) reached->via = via;
  reached->role = role;
  return within_push(pass, table, row);
}

static int within_reach_from(WithinPass *pass, PendingRow row) {
  RowRole role = within_row(pass, row.table, row.index)->role;
  for (int i = 0; i < pass->link_count; i++) {
    const ReversedLink *reversed = &pass->links[i];
    const TableLink *link = reversed->link;
    if (link->takes_parent && link->child == row.table && reversed->targets[row.index] >= 0)
      TRY(within_reach(pass, link->parent, reversed->targets[row.index], link, ROW_PARENT));
    if (!link->is_followed || link->parent != row.table || !role_owns_through(role, link)) continue;
    for (int child = reversed->first_child[row.index]; child >= 0;
         child = reversed->next_child[child])
      TRY(within_reach(pass, link->child, child, link, ROW_OWNED));
  }
  return SQLITE_OK;
}

/* Step 2. */
static int within_reach_all(WithinPass *pass) {
  assert(pass->pending.count == 0);
  for (const TableRules *table = pass->selection->rules->root; table; table = table->next_taken) {
    for (int row = 0; row < within_row_count(pass, table); row++) {
      if (within_row(pass, table, row)->role == ROW_ROOT) {
        TRY(within_push(pass, table, row));
      } else {
        within_row(pass, table, row)->role = ROW_LEFT_OUT;
      }
    }
  }
  while (pass->pending.count > 0)
    TRY(within_reach_from(pass, pass->pending.at[--pass->pending.count]));
  return SQLITE_OK;
}

/* ROW of the link's child has turned out to point outside. Rejects it, if that rules it out. */
static int within_reject(WithinPass *pass, const ReversedLink *reversed, int row) {
  const TableRules *table = reversed->link->child;
  SelectedRow *rejected = within_row(pass, table, row);
  reversed->targets[row] = TARGET_OUTSIDE;
  if (!table->is_within && !reversed->is_only_way) return SQLITE_OK;
  if (rejected->role == ROW_LEFT_OUT || rejected->role == ROW_ROOT) return SQLITE_OK;
  rejected->role = pass->highest_roles[table->table->number][row] = ROW_LEFT_OUT;
  return within_push(pass, table, row);
}

/* Step 1. It goes on to the rows that point at rejected ones, so that a chain takes one pass. */
static int within_reject_all(WithinPass *pass, bool *any_rejected) {
  for (int i = 0; i < pass->link_count; i++) {
    const ReversedLink *reversed = &pass->links[i];
    for (int row = 0; row < within_row_count(pass, reversed->link->child); row++) {
      int target = reversed->targets[row];
      if (target == TARGET_NONE) continue;
      if (target >= 0 && within_row(pass, reversed->link->parent, target)->role != ROW_LEFT_OUT)
        continue;
      TRY(within_reject(pass, reversed, row));
    }
  }
  *any_rejected = pass->pending.count > 0;
  while (pass->pending.count > 0) {
    PendingRow row = pass->pending.at[--pass->pending.count];
    for (int i = 0; i < pass->link_count; i++) {
      const ReversedLink *reversed = &pass->links[i];
      if (reversed->link->parent != row.table) continue;
      for (int child = reversed->first_child[row.index]; child >= 0;
           child = reversed->next_child[child])
        TRY(within_reject(pass, reversed, child));
    }
  }
  return SQLITE_OK;
}

int within_apply(RowSelection *selection) {
  bool any_within = false;
  for (const TableRules *table = selection->rules->root; table; table = table->next_taken)
    any_within |= table->is_within;
  if (!any_within) return SQLITE_OK;
  WithinPass pass = {selection};
  int rc = within_start(&pass);
  for (bool any_rejected = true; rc == SQLITE_OK && any_rejected;) {
    rc = within_reject_all(&pass, &any_rejected);
    if (rc == SQLITE_OK && any_rejected) rc = within_reach_all(&pass);
  }
  sqlite3_free(pass.pending.at);
  arena_clear(&pass.arena);
  return rc;
}
