#include "rows/ownership.h"

#include "rows/discover.h"
#include "rows/labels.h"

static bool refers_to_skipped_table(const Table *table) {
  for (const TableLink *link = table->links; link; link = link->sibling) {
    if (link->parent && link->parent->skipped) return true;
  }
  return false;
}

static LinkVerdict link_verdict(const RowJob *job, const TableLink *link) {
  if (link->naming != NAMED_NOWHERE) return link->choice;
  if (!link->declared || job->wildcard == LINK_SKIP) return LINK_SKIP;
  if (job->wildcard == LINK_FOLLOW && !refers_to_skipped_table(link->child)) return LINK_FOLLOW;
  return link->on_delete;
}

static bool link_is_in_doubt(const RowJob *job, const TableLink *link) {
  return link_verdict(job, link) == LINK_OPEN && !link->settled;
}

static void include_table(RowJob *job, Table *table) {
  if (table->copied) return;
  Table *last = job->root;
  while (last->next_copied)
    last = last->next_copied;
  last->next_copied = table;
  table->copied = true;
}

/* Takes one more step along each link that allows it. Returns whether any did. */
static bool spread_ownership(RowJob *job, bool through_doubt) {
  bool spread = false;
  for (TableLink *link = job->links; link; link = link->next) {
    if (!link->parent) continue;
    if (link->copies_parent && link->child->copied && !link->parent->copied) {
      include_table(job, link->parent);
      spread = true;
    }
    if (link->follows || !(link->parent->owned || link->past_parents)) continue;
    link->ambiguous = through_doubt && link_is_in_doubt(job, link);
    if (!link->ambiguous && link_verdict(job, link) != LINK_FOLLOW) continue;
    include_table(job, link->child);
    link->follows = link->child->owned = spread = true;
  }
  return spread;
}

/* A row that "parents" brings owns nothing, unless "follow" names the very key to it. */
static bool reach_past_parents(RowJob *job) {
  bool reached = false;
  for (TableLink *link = job->links; link; link = link->next) {
    if (link->follows || link->naming != NAMED_BY_COLUMN || link->choice != LINK_FOLLOW) continue;
    if (link->parent && link->parent->copied) link->past_parents = reached = true;
  }
  return reached;
}

static void close_ownership(RowJob *job, bool through_doubt) {
  while (spread_ownership(job, through_doubt) || reach_past_parents(job))
    continue;
}

static void close_ownership_from_root(RowJob *job) {
  for (int i = 0; i < job->table_count; i++) {
    Table *table = &job->tables[i];
    table->copied = table->owned = table == job->root;
    table->next_copied = NULL;
  }
  for (TableLink *link = job->links; link; link = link->next)
    link->follows = link->past_parents = false;
  close_ownership(job, false);
}

/*
** A link from a table to itself cannot be what brings that table in, unless it is the root's.
** And one from the root's table to another only points back into what the root owns.
*/
static bool comes_in_otherwise(const RowJob *job, const TableLink *link) {
  if (!link->child->copied) return link->child == link->parent;
  if ((link->child == job->root) != (link->child == link->parent)) return true;
  for (const TableLink *other = job->links; other; other = other->next) {
    if (other == link) continue;
    if (other->follows && other->child == link->child) return true;
    if (other->copies_parent && other->child->copied && other->parent == link->child) return true;
  }
  return false;
}

static int load_copied_tables(RowJob *job) {
  for (Table *table = job->root; table; table = table->next_copied)
    TRY(discover_table(job, table));
  for (TableLink *link = job->links; link; link = link->next) {
    if (!link->child->copied || !link->parent || !link->parent->copied) continue;
    TRY(discover_link_end(job, link));
    if (link->to.count > 0) continue;
    return fail(job->connection,
                "%s refers to columns of %s that are neither its primary key nor UNIQUE",
                label_of_link(job, link), link->parent->name);
  }
  return SQLITE_OK;
}

int ownership_settle(RowJob *job) {
  /* The first pass only finds the tables that "skip" really keeps out. */
  close_ownership_from_root(job);
  for (int i = 0; i < job->table_count; i++)
    job->tables[i].skipped = job->tables[i].named_in_skip && !job->tables[i].copied;
  close_ownership_from_root(job);
  for (TableLink *link = job->links; link; link = link->next)
    link->settled = comes_in_otherwise(job, link);
  return load_copied_tables(job);
}

int ownership_widen(RowJob *job, bool *ambiguous) {
  close_ownership(job, true);
  *ambiguous = false;
  for (const TableLink *link = job->links; link; link = link->next)
    *ambiguous |= link->ambiguous;
  for (Table *table = job->root; table; table = table->next_copied)
    TRY(discover_table(job, table));
  return SQLITE_OK;
}

int ownership_refuse(RowJob *job) {
  sqlite3_str *list = sqlite3_str_new(job->connection->db);
  for (const Table *table = job->root; table; table = table->next_copied) {
    for (const TableLink *link = table->links; link; link = link->sibling) {
      if (!link->ambiguous) continue;
      sqlite3_str_appendf(list, "%s%s", sqlite3_str_length(list) ? ", " : "",
                          label_as_json(job, label_of_link(job, link)));
    }
  }
  const char *keys = arena_own(&job->arena, sqlite3_str_finish(list));
  TRY(arena_status(&job->arena));
  return fail(job->connection,
              "the schema does not say whether %s owns the rows behind some foreign keys; put each"
              " in \"follow\" to copy its rows or in \"skip\" to leave them: {\"follow\": [%s]}",
              job->root->name, keys);
}

bool ownership_leaves(const RowJob *job, const TableLink *link) {
  return link->parent && link->parent->owned && !link->follows && !link_is_in_doubt(job, link);
}
