#include "rows/write/collision.h"

#include "base/sqlite_message.h"
#include "rows/rules/labels.h"
#include "rows/write/advice.h"

static const char *unique_column_name(const void *unique, int index) {
  const ColumnSet *columns = &((const UniqueIndex *)unique)->columns;
  return index < columns->count ? columns->at[index]->name : NULL;
}

const UniqueIndex *collision_index(const RowWriter *writer, const WrittenTable *table, int rc) {
  const Connection *connection = writer->connection;
  const char *name = table->table->name;
  for (const UniqueIndex *unique = table->table->uniques; unique; unique = unique->next) {
    if (unique->has_expression
            ? sqlite_message_names_index(connection, rc, unique->name)
            : sqlite_message_names_columns(connection, rc, name, unique_column_name, unique)) {
      return unique;
    }
  }
  return NULL;
}

/*
** A rule that gives every copy one value, such as "draft", may be what put the copy under the WHERE
** of a partial index. Returns a column that has such a rule, or NULL.
*/
static const WrittenColumn *column_that_may_enter_index(const WrittenTable *table,
                                                        const UniqueIndex *unique) {
  if (!unique->partial) return NULL;
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    bool is_same_for_all = column->rule == COLUMN_VALUE || column->rule == COLUMN_DEFAULT;
    if (is_same_for_all && !column->column->in_key) return column;
  }
  return NULL;
}

static const WrittenColumn *indexed_column_with_affix(const WrittenTable *table,
                                                      const UniqueIndex *unique) {
  for (int i = 0; i < unique->columns.count; i++) {
    const WrittenColumn *column = indexed_column(table, unique, i);
    if (column_has_affix(column) && column->rules->set.type == VALUE_ABSENT) return column;
  }
  return NULL;
}

/*
** If UNIQUE has a link that points at a new row in every copy, and no column with a rule, the
** copies cannot collide with each other or with an old row. So the row in the way is one that a
** trigger has just added. Returns that link, or NULL.
*/
static const WrittenLink *link_filled_by_trigger(const RowWriter *writer, const WrittenTable *table,
                                                 const UniqueIndex *unique) {
  if (table->originals->rules->has_roots || !writer->fires_triggers) return NULL;
  for (const WrittenLink *link = table->links; link; link = link->sibling) {
    bool points_at_copies = false;
    if (link->link->embedding) continue;
    for (int i = 0; i < unique->columns.count; i++) {
      const WrittenColumn *column = indexed_column(table, unique, i);
      if (column->rule != COLUMN_KEPT) return NULL;
      points_at_copies |= link_source_of(link, column) != NULL;
    }
    for (int i = 0; points_at_copies && i < rows_to_copy(table)->count; i++)
      points_at_copies = link_target(link, rows_to_copy(table)->at[i]) >= 0;
    if (points_at_copies && link->link->is_followed) return link;
  }
  return NULL;
}

/* A foreign key with no stand-in, through which a placed row points at one that is not; or NULL. */
static const WrittenLink *link_in_unbroken_cycle(const WrittenTable *table) {
  for (const WrittenLink *link = table->links; link; link = link->sibling) {
    if (!link->link->foreign_key || link->takes_stand_in) continue;
    for (int i = 0; i < rows_to_copy(table)->count; i++) {
      int row = rows_to_copy(table)->at[i], target = link_target(link, row);
      if (target >= 0 && row_is_there(table, row) && !row_is_there(link->parent, target))
        return link;
    }
  }
  return NULL;
}

/* An integer that copy_of has given out cannot be moved past one that a trigger then takes. */
static bool trigger_took_new_key(const RowWriter *writer, const WrittenTable *table,
                                 const UniqueIndex *unique) {
  return triggers_may_fill(writer, table) && !table->has_set && unique->columns.count == 1 &&
         indexed_column(table, unique, 0)->rule == COLUMN_NEXT;
}

static void explain_unique(RowWriter *writer, const WrittenTable *table, const UniqueIndex *unique,
                           const char *message) {
  Connection *connection = writer->connection;
  const WrittenColumn *ruled = column_that_may_enter_index(table, unique);
  const WrittenLink *filled = link_filled_by_trigger(writer, table, unique);
  const WrittenColumn *affixed = indexed_column_with_affix(table, unique);
  if (affixed) {
    error_set(connection, "%s; no counter makes %s differ in this index; give it another rule",
              message, written_label(writer, table, affixed));
  } else if (ruled) {
    error_set(connection,
              "%s; the rule for %s may have put the copy in the index %s; change it, or %s",
              message, label_as_json(writer->labels, written_label(writer, table, ruled)),
              unique->name, advise_for_index(writer, table, unique).advice);
  } else if (filled || trigger_took_new_key(writer, table, unique)) {
    error_set(connection, "%s; a trigger has already added such a row; %s", message,
              remedy_for_seeded(writer->rules, table->originals->rules).advice);
  } else {
    error_set(connection, "%s; %s", message, advise_for_index(writer, table, unique).advice);
  }
}

int collision_explain(RowWriter *writer, const WrittenTable *table, int rc) {
  Connection *connection = writer->connection;
  if (((rc & 0xff) != SQLITE_CONSTRAINT && rc != SQLITE_MISMATCH) || !connection->error) return rc;
  const UniqueIndex *unique = collision_index(writer, table, rc);
  const WrittenLink *link =
      rc == SQLITE_CONSTRAINT_FOREIGNKEY ? link_in_unbroken_cycle(table) : NULL;
  /* A copy of the message, since writing the advice runs statements whose failure would replace it.
   */
  const char *message = arena_format(&writer->labels->arena, "%s", connection->error);
  if (unique) {
    explain_unique(writer, table, unique, message);
  } else if (rc == SQLITE_MISMATCH && !table->table->has_triggers) {
    error_set(connection, "%s: %s takes only integers", message,
              written_label(writer, table, table->identity.at[0]));
  } else if (link) {
    error_set(connection,
              "%s: %s is in a cycle of NOT NULL keys, so none of its rows can be written first; run"
              " PRAGMA defer_foreign_keys = ON in a transaction first",
              message, label_of_link(writer->labels, link->link));
  } else {
    error_set(connection, "copying a row of %s: %s", table->table->name, message);
  }
  return rc;
}
