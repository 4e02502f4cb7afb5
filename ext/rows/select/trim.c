/*
** Two steps alternate until neither has anything to do:
**
**   1. reject the rows that "prune" or "within" rules out, and mark the parts that are shared;
**   2. walk from the roots again, avoiding rejected rows, and leave out all that is not reached.
**
** No row is rejected until something that it points at is, so rows that point at each other stay.
*/
#include "rows/select/trim.h"

#include "base/memory.h"

/* A link with its targets reversed: each row of the parent heads a chain of edges. */
typedef struct ReversedLink {
  SelectedLink *selected;
  int *first_edge;  /* for each row of the parent; -1 ends a chain */
  int *next_edge;   /* for each edge */
  bool is_only_way; /* nothing else takes rows of the child, so they go when their parents do */
} ReversedLink;

typedef struct TrimmedRow {
  uint8_t highest_role; /* the role that it was gathered with, or ROW_LEFT_OUT once rejected */
  bool is_left_behind;
  bool is_shared; /* in a removal: a row that stays has it as a part */
} TrimmedRow;

typedef struct PendingRow {
  int table, index; /* the first is a TableRules.number */
} PendingRow;

typedef struct Trimmer {
  RowSelection *selection;
  Arena arena;
  ReversedLink *links, *links_end; /* those between tables that are read */
  TrimmedRow **rows;               /* by TableRules.number, and then by row */
  bool any_rejected;
  struct {
    PendingRow *at;
    int count, capacity;
  } pending; /* a stack of rows whose links are yet to be looked at */
} Trimmer;

static TrimmedRow *trimmed_row(const Trimmer *trimmer, const SelectedTable *table, int row) {
  return &trimmer->rows[table->rules->number][row];
}

static int trim_push(Trimmer *trimmer, const SelectedTable *table, int row) {
  TRY(ARRAY_RESERVE(&trimmer->pending));
  trimmer->pending.at[trimmer->pending.count++] = (PendingRow){table->rules->number, row};
  return SQLITE_OK;
}

/* Looks at ROW of LINK's child, one of whose keys points at the pending row PARENT. */
typedef int ChildVisitor(Trimmer *trimmer, const ReversedLink *link, int parent, int row);

static int trim_visit_children(Trimmer *trimmer, PendingRow parent, ChildVisitor *visitor) {
  for (const ReversedLink *link = trimmer->links; link < trimmer->links_end; link++) {
    if (link->selected->link->parent->number != parent.table) continue;
    for (int edge = link->first_edge[parent.index]; edge >= 0; edge = link->next_edge[edge])
      TRY(visitor(trimmer, link, parent.index, row_of_edge(link->selected, edge)));
  }
  return SQLITE_OK;
}

static int trim_visit_pending(Trimmer *trimmer, ChildVisitor *visitor) {
  while (trimmer->pending.count > 0)
    TRY(trim_visit_children(trimmer, trimmer->pending.at[--trimmer->pending.count], visitor));
  return SQLITE_OK;
}

static bool link_is_only_way(const RowRules *rules, const TableLink *link) {
  for (const TableLink *other = rules->links; other; other = other->next) {
    if (other != link && other->is_followed && other->child == link->child) return false;
    if (other->takes_parent && other->parent == link->child) return false;
  }
  return link->is_followed && !link->embedding;
}

static int trim_reverse_link(Trimmer *trimmer, SelectedLink *link) {
  int parents = link->parent->rows.count;
  int *first = arena_zeroed(&trimmer->arena, parents, sizeof *first);
  int *next = arena_zeroed(&trimmer->arena, link->targets.count, sizeof *next);
  if (!first || !next) return SQLITE_NOMEM;
  memset(first, -1, (size_t)parents * sizeof *first);
  for (int edge = 0; edge < link->targets.count; edge++) {
    int target = link->targets.at[edge];
    if (target < 0) continue;
    next[edge] = first[target];
    first[target] = edge;
  }
  *trimmer->links_end++ =
      (ReversedLink){link, first, next, link_is_only_way(trimmer->selection->rules, link->link)};
  return SQLITE_OK;
}

static int trim_start(Trimmer *trimmer) {
  RowSelection *selection = trimmer->selection;
  trimmer->links = trimmer->links_end =
      arena_zeroed(&trimmer->arena, selection->link_count, sizeof *trimmer->links);
  trimmer->rows = arena_zeroed(&trimmer->arena, selection->table_count, sizeof(TrimmedRow *));
  if (!trimmer->links || !trimmer->rows) return SQLITE_NOMEM;
  for (const TableLink *link = selection->rules->links; link; link = link->next) {
    SelectedLink *selected = selected_link(selection, link);
    if (selected && selected->parent) TRY(trim_reverse_link(trimmer, selected));
  }
  for (int i = 0; i < selection->table_count; i++) {
    const SelectedTable *table = &selection->tables[i];
    trimmer->rows[i] = arena_zeroed(&trimmer->arena, table->rows.count, sizeof(TrimmedRow));
    if (!trimmer->rows[i]) return SQLITE_NOMEM;
    for (int row = 0; row < table->rows.count; row++)
      trimmer->rows[i][row].highest_role = table->rows.at[row].role;
  }
  return SQLITE_OK;
}

/* A row that "parents" took though it fails "where" must not become owned by being reached. */
static int trim_reach(Trimmer *trimmer, SelectedTable *table, int row, const TableLink *via,
                      RowRole role) {
  SelectedRow *reached = &table->rows.at[row];
  const TrimmedRow *trimmed = trimmed_row(trimmer, table, row);
  if (reached->role >= role || role > trimmed->highest_role) return SQLITE_OK;
  if (role == ROW_PART && trimmed->is_shared) return SQLITE_OK;
  if (reached->role == ROW_LEFT_OUT) {
    reached->via = via->number + 1;
    reached->is_upward = role != ROW_OWNED;
  }
  reached->role = role;
  return trim_push(trimmer, table, row);
}

static int trim_reach_child(Trimmer *trimmer, const ReversedLink *reversed, int parent, int row) {
  const SelectedLink *link = reversed->selected;
  if (!link->link->is_followed ||
      !role_owns_through(link->parent->rows.at[parent].role, link->link))
    return SQLITE_OK;
  return trim_reach(trimmer, link->child, row, link->link, ROW_OWNED);
}

static int trim_reach_parents(Trimmer *trimmer, PendingRow row) {
  for (const ReversedLink *reversed = trimmer->links; reversed < trimmer->links_end; reversed++) {
    const SelectedLink *link = reversed->selected;
    if (!link->link->takes_parent || link->link->child->number != row.table) continue;
    for (EdgeRange edges = edges_of_row(link, row.index); edges.first < edges.end; edges.first++) {
      int target = link->targets.at[edges.first];
      if (target >= 0) {
        TRY(trim_reach(trimmer, link->parent, target, link->link,
                       link->link->takes_part ? ROW_PART : ROW_PARENT));
      }
    }
  }
  return SQLITE_OK;
}

/* Step 2. */
static int trim_reach_all(Trimmer *trimmer) {
  assert(trimmer->pending.count == 0);
  for (int i = 0; i < trimmer->selection->table_count; i++) {
    SelectedTable *table = &trimmer->selection->tables[i];
    for (int row = 0; row < table->rows.count; row++) {
      if (table->rows.at[row].role == ROW_ROOT) TRY(trim_push(trimmer, table, row));
      if (table->rows.at[row].role < ROW_ROOT) table->rows.at[row].role = ROW_LEFT_OUT;
    }
  }
  while (trimmer->pending.count > 0) {
    PendingRow row = trimmer->pending.at[--trimmer->pending.count];
    TRY(trim_reach_parents(trimmer, row));
    TRY(trim_visit_children(trimmer, row, trim_reach_child));
  }
  return SQLITE_OK;
}

/* Returns false if ROW is left out already, or can never be. */
static bool trim_reject(Trimmer *trimmer, SelectedTable *table, int row) {
  SelectedRow *rejected = &table->rows.at[row];
  if (rejected->role == ROW_LEFT_OUT || rejected->role >= ROW_ROOT) return false;
  rejected->role = trimmed_row(trimmer, table, row)->highest_role = ROW_LEFT_OUT;
  rejected->is_excluded = true;
  trimmer->any_rejected = true;
  return true;
}

/* PARENT is copied with all that it owns, or is left behind. */
static int prune_child(Trimmer *trimmer, const ReversedLink *reversed, int parent, int row) {
  const SelectedLink *link = reversed->selected;
  TrimmedRow *trimmed = trimmed_row(trimmer, link->child, row);
  if (!link_passes_deletion(link->link) || trimmed->is_left_behind) return SQLITE_OK;
  if (link->link->prunes && trimmed_row(trimmer, link->parent, parent)->is_left_behind)
    trim_reject(trimmer, link->child, row);
  if (link->child->rows.at[row].role != ROW_LEFT_OUT) return SQLITE_OK;
  trimmed->is_left_behind = true;
  link->child->rows.at[row].is_excluded = true;
  return trim_push(trimmer, link->child, row);
}

/* Step 1, for "prune". */
static int prune_all(Trimmer *trimmer) {
  for (int i = 0; i < trimmer->selection->table_count; i++) {
    const SelectedTable *table = &trimmer->selection->tables[i];
    for (int row = 0; row < table->rows.count; row++) {
      if (!role_owns(table->rows.at[row].role) && !trimmer->rows[i][row].is_left_behind) continue;
      TRY(trim_visit_children(trimmer, (PendingRow){i, row}, prune_child));
      TRY(trim_visit_pending(trimmer, prune_child));
    }
  }
  return SQLITE_OK;
}

/* ROW of the link's child has turned out to point outside. Rejects it, if that rules it out. */
static int within_reject(Trimmer *trimmer, const ReversedLink *reversed, int parent, int row) {
  const SelectedLink *link = reversed->selected;
  bool rules_out = link->link->child->is_within || reversed->is_only_way;
  if (!rules_out || !link->link->parent->is_taken || !trim_reject(trimmer, link->child, row))
    return SQLITE_OK;
  return trim_push(trimmer, link->child, row);
}

/*
** Step 1, for "within". It goes on to the rows that point at rejected ones, so a chain is one pass.
*/
static int within_reject_all(Trimmer *trimmer) {
  for (const ReversedLink *reversed = trimmer->links; reversed < trimmer->links_end; reversed++) {
    const SelectedLink *link = reversed->selected;
    for (int edge = 0; edge < link->targets.count; edge++) {
      int target = link->targets.at[edge];
      if (target >= 0 ? link->parent->rows.at[target].role == ROW_LEFT_OUT
                      : target == TARGET_OUTSIDE)
        TRY(within_reject(trimmer, reversed, target, row_of_edge(link, edge)));
    }
  }
  return trim_visit_pending(trimmer, within_reject);
}

/* ROW stays, and so do its parts. Those that are nothing but parts are pushed, to keep theirs. */
static int share_parts_of(Trimmer *trimmer, PendingRow row) {
  for (const ReversedLink *reversed = trimmer->links; reversed < trimmer->links_end; reversed++) {
    const SelectedLink *link = reversed->selected;
    if (!link->link->takes_part || link->link->child->number != row.table) continue;
    for (EdgeRange edges = edges_of_row(link, row.index); edges.first < edges.end; edges.first++) {
      int part = link->targets.at[edges.first];
      if (part < 0 || trimmed_row(trimmer, link->parent, part)->is_shared) continue;
      trimmed_row(trimmer, link->parent, part)->is_shared = trimmer->any_rejected = true;
      if (link->parent->rows.at[part].role == ROW_PART) TRY(trim_push(trimmer, link->parent, part));
    }
  }
  return SQLITE_OK;
}

/* Step 1, for a removal. */
static int share_all_parts(Trimmer *trimmer) {
  for (int i = 0; i < trimmer->selection->table_count; i++) {
    const SelectedTable *table = &trimmer->selection->tables[i];
    for (int row = 0; row < table->rows.count; row++) {
      if (table->rows.at[row].role == ROW_LEFT_OUT) TRY(trim_push(trimmer, table, row));
      while (trimmer->pending.count > 0)
        TRY(share_parts_of(trimmer, trimmer->pending.at[--trimmer->pending.count]));
    }
  }
  return SQLITE_OK;
}

static void forget_targets_left_out(const Trimmer *trimmer) {
  for (const ReversedLink *reversed = trimmer->links; reversed < trimmer->links_end; reversed++) {
    const SelectedLink *link = reversed->selected;
    for (int edge = 0; edge < link->targets.count; edge++) {
      int *target = &link->targets.at[edge];
      if (*target >= 0 && link->parent->rows.at[*target].role == ROW_LEFT_OUT)
        *target = TARGET_OUTSIDE;
    }
  }
}

static bool any_link_is_traced(const RowRules *rules) {
  const TableLink *link = rules->links;
  while (link && !link->is_traced)
    link = link->next;
  return link != NULL;
}

bool trim_has_work(const RowRules *rules) {
  for (const TableRules *table = rules->root; table; table = table->next_taken) {
    if (table->is_within) return true;
  }
  for (const TableLink *link = rules->links; link; link = link->next) {
    if (link_may_share_parts(rules, link)) return true;
  }
  return any_link_is_traced(rules);
}

int trim_selection(RowSelection *selection) {
  Trimmer trimmer = {selection, .any_rejected = true};
  int rc = trim_start(&trimmer);
  while (rc == SQLITE_OK && trimmer.any_rejected) {
    trimmer.any_rejected = false;
    if (any_link_is_traced(selection->rules)) rc = prune_all(&trimmer);
    if (rc == SQLITE_OK) rc = within_reject_all(&trimmer);
    if (rc == SQLITE_OK && selection->rules->is_removal) rc = share_all_parts(&trimmer);
    if (rc == SQLITE_OK && trimmer.any_rejected) rc = trim_reach_all(&trimmer);
  }
  if (rc == SQLITE_OK) forget_targets_left_out(&trimmer);
  sqlite3_free(trimmer.pending.at);
  arena_clear(&trimmer.arena);
  return rc;
}
