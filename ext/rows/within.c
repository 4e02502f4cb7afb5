/*
** Rejecting a row cuts off what only it owns, and cutting off a row rejects those of "within"
** tables that point at it. The two steps alternate until neither has anything to do, so rows that
** point only at each other stay.
*/
#include "rows/within.h"

#include "base/memory.h"

enum { WITHIN_REJECTED = 1 };

/* A link's targets in reverse: for each row of the parent a chain of children, which -1 ends. */
typedef struct ReversedLink {
  TableLink *link;
  int *first, *next;
  bool only_way; /* nothing else brings in rows of the child, so they go when their parents do */
} ReversedLink;

typedef struct Pruner {
  RowJob *job;
  ReversedLink *links;
  int link_count;
  TableRow *at; /* a stack of rows to look at */
  int count, capacity;
} Pruner;

static int pruner_push(Pruner *pruner, Table *table, int row) {
  TRY(ARRAY_RESERVE(pruner));
  pruner->at[pruner->count++] = (TableRow){table, row};
  return SQLITE_OK;
}

static bool link_is_only_way(const RowJob *job, const TableLink *link) {
  for (const TableLink *other = job->links; other; other = other->next) {
    if (other != link && other->follows && other->child == link->child) return false;
    if (other->copies_parent && other->parent == link->child) return false;
  }
  return link->follows;
}

static int pruner_reverse_links(Pruner *pruner) {
  Arena *arena = &pruner->job->arena;
  int most = 0;
  for (const TableLink *link = pruner->job->links; link; link = link->next)
    most++;
  pruner->links = arena_zeroed(arena, most, sizeof *pruner->links);
  if (!pruner->links) return SQLITE_NOMEM;
  for (TableLink *link = pruner->job->links; link; link = link->next) {
    if (!link->targets || !link->parent->copied) continue;
    int *first = arena_zeroed(arena, link->parent->rows.count, sizeof *first);
    int *next = arena_zeroed(arena, link->child->rows.count, sizeof *next);
    if (!first || !next) return SQLITE_NOMEM;
    memset(first, -1, (size_t)link->parent->rows.count * sizeof *first);
    for (int row = 0; row < link->child->rows.count; row++) {
      if (link->targets[row] < 0) continue;
      next[row] = first[link->targets[row]];
      first[link->targets[row]] = row;
    }
    pruner->links[pruner->link_count++] =
        (ReversedLink){link, first, next, link_is_only_way(pruner->job, link)};
  }
  return SQLITE_OK;
}

static int pruner_reach(Pruner *pruner, Table *table, int row, TableLink *via,
                        RowStanding standing) {
  RowNote *note = &table->notes.at[row];
  if (note->standing >= standing || note->mark == WITHIN_REJECTED) return SQLITE_OK;
  if (standing == ROW_OWNED && !note->wanted) return SQLITE_OK;
  if (note->standing == ROW_LEFT_OUT) note->via = via;
  note->standing = standing;
  return pruner_push(pruner, table, row);
}

/* Works out every row's standing anew, going around the rejected ones. */
static int pruner_reach_all(Pruner *pruner) {
  for (int i = 0; i < pruner->job->table_count; i++) {
    Table *table = &pruner->job->tables[i];
    for (int row = 0; row < table->rows.count; row++)
      table->notes.at[row].standing = ROW_LEFT_OUT;
  }
  TRY(pruner_reach(pruner, pruner->job->root, 0, NULL, ROW_OWNED));
  while (pruner->count > 0) {
    TableRow row = pruner->at[--pruner->count];
    bool owns = row.table->notes.at[row.index].standing == ROW_OWNED;
    for (int i = 0; i < pruner->link_count; i++) {
      const ReversedLink *reversed = &pruner->links[i];
      TableLink *link = reversed->link;
      if (link->copies_parent && link->child == row.table && link->targets[row.index] >= 0) {
        TRY(pruner_reach(pruner, link->parent, link->targets[row.index], link, ROW_PARENT));
      }
      if (!link->follows || link->parent != row.table || !(owns || link->past_parents)) continue;
      for (int child = reversed->first[row.index]; child >= 0; child = reversed->next[child])
        TRY(pruner_reach(pruner, link->child, child, link, ROW_OWNED));
    }
  }
  return SQLITE_OK;
}

/* Deals with ROW, whose link has turned out to point outside the copy. */
static int pruner_reject(Pruner *pruner, const ReversedLink *reversed, int row) {
  TableLink *link = reversed->link;
  Table *table = link->child;
  RowNote *note = &table->notes.at[row];
  link->targets[row] = TARGET_OUTSIDE;
  if (!table->within && !reversed->only_way) return SQLITE_OK;
  if (note->standing == ROW_LEFT_OUT || !note->via) return SQLITE_OK;
  note->mark = WITHIN_REJECTED;
  note->standing = ROW_LEFT_OUT;
  return pruner_push(pruner, table, row);
}

static int pruner_reject_all(Pruner *pruner, bool *rejected) {
  for (int i = 0; i < pruner->link_count; i++) {
    TableLink *link = pruner->links[i].link;
    for (int row = 0; row < link->child->rows.count; row++) {
      int target = link->targets[row];
      if (target == TARGET_NONE) continue;
      if (target >= 0 && link->parent->notes.at[target].standing != ROW_LEFT_OUT) continue;
      TRY(pruner_reject(pruner, &pruner->links[i], row));
    }
  }
  *rejected = pruner->count > 0;
  while (pruner->count > 0) {
    TableRow row = pruner->at[--pruner->count];
    for (int i = 0; i < pruner->link_count; i++) {
      const ReversedLink *reversed = &pruner->links[i];
      if (reversed->link->parent != row.table) continue;
      for (int child = reversed->first[row.index]; child >= 0; child = reversed->next[child])
        TRY(pruner_reject(pruner, reversed, child));
    }
  }
  return SQLITE_OK;
}

int within_apply(RowJob *job) {
  bool unsettled = false;
  for (const Table *table = job->root; table; table = table->next_copied)
    unsettled |= table->within;
  if (!unsettled) return SQLITE_OK;
  Pruner pruner = {job};
  int rc = pruner_reverse_links(&pruner);
  while (rc == SQLITE_OK && unsettled) {
    rc = pruner_reject_all(&pruner, &unsettled);
    if (rc == SQLITE_OK && unsettled) rc = pruner_reach_all(&pruner);
  }
  sqlite3_free(pruner.at);
  return rc;
}
