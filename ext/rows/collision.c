#include "rows/collision.h"

#include "base/sqlite_message.h"
#include "rows/labels.h"
#include "rows/rules.h"

static const char *unique_column_name(const void *unique, int index) {
  const ColumnSet *columns = &((const UniqueIndex *)unique)->columns;
  return index < columns->count ? columns->at[index]->name : NULL;
}

const UniqueIndex *collision_key(const RowJob *job, const Table *table, int rc) {
  const Connection *connection = job->connection;
  for (const UniqueIndex *unique = table->uniques; unique; unique = unique->next) {
    if (unique->has_expression ? sqlite_message_names_index(connection, rc, unique->name)
                               : sqlite_message_names_columns(connection, rc, table->name,
                                                              unique_column_name, unique)) {
      return unique;
    }
  }
  return NULL;
}

bool collision_is_opaque(const UniqueIndex *unique) {
  bool opaque = unique->has_expression;
  for (int i = 0; i < unique->columns.count; i++)
    opaque |= unique->columns.at[i]->generated;
  return opaque;
}

/* If UNIQUE is partial, a column whose rule gives one value for all, and may put a copy in it. */
static const TableColumn *ruled_column(const Table *table, const UniqueIndex *unique) {
  if (!unique->partial) return NULL;
  for (const TableColumn *column = table->columns; column < table->columns + table->column_count;
       column++) {
    bool alike = column->rule == COLUMN_VALUE || column->rule == COLUMN_DEFAULT;
    if (alike && !column->in_key) return column;
  }
  return NULL;
}

/* The last column that is no link is most likely the one that tells the rows apart. */
static const TableColumn *column_to_change(const UniqueIndex *unique) {
  const TableColumn *best = NULL;
  for (int i = 0; i < unique->columns.count; i++) {
    const TableColumn *column = unique->columns.at[i];
    if (!best || !column->linked || best->linked) best = column;
  }
  return best;
}

/*
** Copies that differed in UNIQUE as originals, and that all point at new rows in it, can meet only
** a row that is as new: one that a trigger added. Returns the link to those rows, or NULL.
*/
static const TableLink *link_filled_by_trigger(const RowJob *job, const Table *table,
                                               const UniqueIndex *unique) {
  if (table == job->root || !copy_fires_triggers(job)) return NULL;
  for (const TableLink *link = table->links; link; link = link->sibling) {
    bool moves = false;
    for (int i = 0; i < unique->columns.count; i++) {
      if (unique->columns.at[i]->rule != COLUMN_KEPT) return NULL;
      moves |= link_moves(link, unique->columns.at[i]);
    }
    for (int i = 0; moves && i < table->order.count; i++)
      moves = link->targets[table->order.at[i]] >= 0;
    if (moves && link->follows) return link;
  }
  return NULL;
}

static const TableLink *link_that_cannot_wait(const Table *table) {
  for (const TableLink *link = table->links; link; link = link->sibling) {
    for (int i = 0; link->declared && i < table->order.count; i++) {
      int row = table->order.at[i], target = link_target(link, row);
      if (target < 0 || link->stand_in != STAND_IN_NONE || !table->notes.at[row].placed) continue;
      if (!link->parent->notes.at[target].placed) return link;
    }
  }
  return NULL;
}

int collision_explain(RowJob *job, const Table *table, int rc) {
  Connection *connection = job->connection;
  if (((rc & 0xff) != SQLITE_CONSTRAINT && rc != SQLITE_MISMATCH) || !connection->error) return rc;
  const UniqueIndex *unique = collision_key(job, table, rc);
  const TableColumn *ruled = unique ? ruled_column(table, unique) : NULL;
  const TableLink *filled = unique && !ruled ? link_filled_by_trigger(job, table, unique) : NULL;
  const TableLink *link = rc == SQLITE_CONSTRAINT_FOREIGNKEY ? link_that_cannot_wait(table) : NULL;
  /* Writing the advice runs statements, whose failure would replace the message. */
  const char *message = arena_format(&job->arena, "%s", connection->error);
  if (unique && collision_is_opaque(unique)) {
    error_set(connection,
              "%s; give a column of %s on which it depends a value in \"set\", or a rule in"
              " \"columns\" such as {\"suffix\": \" copy\"}",
              message, table->name);
  } else if (filled) {
    error_set(connection, "%s; a trigger has already added such a row; give {\"skip\": [%s]}",
              message, label_as_json(job, label_of_link(job, filled)));
  } else if (rc == SQLITE_MISMATCH && !table->has_triggers) {
    error_set(connection, "%s: %s takes only integers", message,
              label_of_column(job, table, table->identity.at[0]));
  } else if (ruled) {
    error_set(connection,
              "%s; the rule for %s may have put the copy in the index %s; change it, or give %s",
              message, label_as_json(job, label_of_column(job, table, ruled)), unique->name,
              rules_advice(job, table, column_to_change(unique)));
  } else if (unique) {
    error_set(connection, "%s; give %s", message,
              rules_advice(job, table, column_to_change(unique)));
  } else if (link) {
    error_set(connection,
              "%s: %s is in a cycle of keys that can hold neither NULL nor their old values; run"
              " PRAGMA defer_foreign_keys = ON in a transaction first",
              message, label_of_link(job, link));
  } else {
    error_set(connection, "copying a row of %s: %s", table->name, message);
  }
  return job->arena.failed ? (error_clear(connection), SQLITE_NOMEM) : rc;
}
