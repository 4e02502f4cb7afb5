/*
** A seeded row points at the new copy, or at another seeded row. Its rowid is also above those that
** its table had before the copy was inserted, which spares an old row whose dead key the copy has
** taken, and needs no index.
*/
#include "rows/write/seeded.h"

#include "rows/rules/labels.h"

/* One DELETE. A table's are listed with the children first. */
typedef struct Seeding {
  struct Seeding *next;
  const WrittenLink *link;
  const struct Seeding *above; /* that of the link's parent, unless the parent is the copy */
  int floor; /* where `values` has the highest old rowid; -1 if rowids do not tell new from old */
  const char *text;
} Seeding;

/* The DELETEs for one table's copies. */
typedef struct Seedings {
  Seeding *first;
  int count, value_count;
  Value *values; /* the copy's, by column number, and then the floors */
} Seedings;

enum { MOST_SEEDINGS = 1000 };

static void write_link_columns(sqlite3_str *sql, const WrittenColumns *columns) {
  for (int i = 0; i < columns->count; i++)
    sqlite3_str_appendf(sql, "%s\"%w\"", i > 0 ? ", " : "", columns->at[i]->column->name);
}

static void write_link_values(sqlite3_str *sql, const char *before, const WrittenColumns *columns) {
  for (int i = 0; i < columns->count; i++) {
    sqlite3_str_appendf(sql, "%scopyext_call(?2, %d)", i > 0 ? ", " : before,
                        columns->at[i]->column->number);
  }
}

/* ` FROM table WHERE ...`, for the rows that SEEDING deletes. */
static void write_seeded_rows(sqlite3_str *sql, const Seeding *seeding, const char *schema) {
  const WrittenLink *link = seeding->link;
  const Table *table = link->child->table;
  sqlite3_str_appendf(sql, " FROM \"%w\".\"%w\" WHERE ", schema, table->name);
  if (seeding->floor >= 0) {
    sqlite3_str_appendf(sql, "\"%w\" > copyext_call(?2, %d) AND ", table->identity.at[0]->name,
                        seeding->floor);
  }
  sqlite3_str_appendchar(sql, 1, '(');
  write_link_columns(sql, &link->from);
  if (seeding->above) {
    sqlite3_str_appendall(sql, ") IN (SELECT ");
    write_link_columns(sql, &link->to);
    write_seeded_rows(sql, seeding->above, schema);
  }
  if (!seeding->above) write_link_values(sql, ") = (", &link->to);
  if (link->child == link->parent) { /* the copy may point at itself */
    sqlite3_str_appendall(sql, ") AND (");
    write_link_columns(sql, &link->from);
    sqlite3_str_appendall(sql, ") IS NOT (");
    write_link_columns(sql, &link->to);
  }
  sqlite3_str_appendchar(sql, 1, ')');
}

static void write_seeded_delete(sqlite3_str *sql, const void *owner, const char *schema) {
  sqlite3_str_appendall(sql, "DELETE");
  write_seeded_rows(sql, owner, schema);
}

static bool seeding_passes(const Seeding *seeding, const WrittenTable *table) {
  while (seeding && seeding->link->child != table)
    seeding = seeding->above;
  return seeding != NULL;
}

/* Adds a DELETE for each link from a seeded table to PARENT, and those below it. */
static int add_seedings(RowWriter *writer, Seedings *seedings, const WrittenTable *parent,
                        const Seeding *above) {
  for (const WrittenLink *link = writer->links; link < writer->links_end; link++) {
    const WrittenTable *child = link->child;
    if (link->parent != parent || !child->originals->rules->is_seeded) continue;
    if (link->link->embedding || link->to.count == 0 || seeding_passes(above, child)) continue;
    bool has_floor = !child->table->without_rowid && !child->identity.at[0]->is_inherited;
    if (link->link->filter && !has_floor) {
      return fail(writer->connection,
                  "\"seeded\": %s has a \"where\", so its table needs a rowid of its own",
                  label_of_link(writer->labels, link->link));
    }
    if (++seedings->count > MOST_SEEDINGS) {
      return fail(writer->connection,
                  "\"seeded\": more than %d routes of keys lead to its tables, such as %s",
                  MOST_SEEDINGS, child->table->name);
    }
    seedings->value_count++;
    Seeding *added = arena_zeroed(&writer->arena, 1, sizeof *added);
    if (!added) return SQLITE_NOMEM;
    *added = (Seeding){seedings->first, link, above, has_floor ? seedings->value_count - 1 : -1};
    seedings->first = added;
    TRY(add_seedings(writer, seedings, child, added));
  }
  return SQLITE_OK;
}

int seeded_prepare(RowWriter *writer) {
  for (WrittenTable *table = writer->tables; table < writer->tables_end; table++) {
    Seedings found = {.value_count = table->table->column_count};
    if (table->table->has_triggers) TRY(add_seedings(writer, &found, table, NULL));
    if (!found.first) continue;
    found.values = arena_zeroed(&writer->arena, found.value_count, sizeof(Value));
    table->seedings = arena_zeroed(&writer->arena, 1, sizeof found);
    if (!found.values || !table->seedings) return SQLITE_NOMEM;
    *table->seedings = found;
  }
  return SQLITE_OK;
}

int seeded_before_insert(RowWriter *writer, const WrittenTable *table) {
  const RowSchema *schema = writer->database->schema;
  if (!table->seedings) return SQLITE_OK;
  for (const Seeding *seeding = table->seedings->first; seeding; seeding = seeding->next) {
    const Table *child = seeding->link->child->table;
    if (seeding->floor < 0) continue;
    Ints highest;
    TRY(statement_run(schema->statements,
                      SQL("SELECT max(\"%w\") FROM \"%w\".\"%w\"", child->identity.at[0]->name,
                          schema->name, child->name),
                      NULL, &highest));
    table->seedings->values[seeding->floor] = value_integer(highest.at[0]);
  }
  return SQLITE_OK;
}

static void write_link_reset(sqlite3_str *sql, const void *owner, const char *schema) {
  const WrittenLink *link = owner;
  const WrittenTable *table = link->child;
  sqlite3_str_appendf(sql, "UPDATE \"%w\".\"%w\" SET (", schema, table->table->name);
  write_link_columns(sql, &link->from);
  write_link_values(sql, ") = (", &link->from);
  sqlite3_str_appendall(sql, ") WHERE (");
  write_link_columns(sql, &table->identity);
  write_link_values(sql, ") = (", &table->identity);
  sqlite3_str_appendall(sql, ") AND (");
  write_link_columns(sql, &link->from);
  write_link_values(sql, ") IS NOT (", &link->from);
  sqlite3_str_appendchar(sql, 1, ')');
}

/* A trigger may have pointed the copy at a seeded row. This gives LINK back what was inserted. */
static int reset_link_to_seeded(RowWriter *writer, WrittenLink *link, RowFeed *feed) {
  if (!link->parent || !link->parent->originals->rules->is_seeded) return SQLITE_OK;
  for (int i = 0; i < link->from.count; i++) {
    const TableColumn *column = link->from.at[i]->column;
    if (column->generated || feed->values[column->number].type == VALUE_ABSENT) return SQLITE_OK;
  }
  sqlite3_stmt *stmt;
  TRY(query_open(writer->database, &link->reset_text, write_link_reset, link, feed, &stmt));
  return statement_close(stmt, statement_finish(writer->connection, stmt));
}

int seeded_after_insert(RowWriter *writer, const WrittenTable *table, int row) {
  if (!table->seedings) return SQLITE_OK;
  RowFeed feed = {.values = table->seedings->values};
  for (const WrittenColumn *column = table->columns; column < table->columns_end; column++) {
    int number = column->column->number;
    table->seedings->values[number] =
        column_is_needed(column) ? known_value(table, row, column) : table->copy[number];
  }
  for (WrittenLink *link = table->links; link; link = link->sibling)
    TRY(reset_link_to_seeded(writer, link, &feed));
  for (Seeding *seeding = table->seedings->first; seeding; seeding = seeding->next) {
    sqlite3_stmt *stmt;
    TRY(query_open(writer->database, &seeding->text, write_seeded_delete, seeding, &feed, &stmt));
    int rc = statement_close(stmt, statement_finish(writer->connection, stmt));
    if ((rc & 0xff) == SQLITE_CONSTRAINT) {
      error_prefix(writer->connection, rc, "deleting the seeded rows of %s",
                   seeding->link->child->table->name);
    }
    TRY(rc);
  }
  return SQLITE_OK;
}
