/* Keeps the schema of each database from one call to the next. */
#include "base/memory.h"
#include "base/name.h"
#include "rows/schema/reader.h"

/* Options with SQL make new texts without end, so a schema that has this many is read anew. */
enum { MOST_KEPT_TEXTS = 2000 };

void row_schema_release(RowSchema *schema) {
  if (!schema || --schema->reader->references > 0) return;
  statements_free(schema->statements);
  tuples_clear(&schema->reader->texts);
  arena_clear(&schema->reader->arena);
  sqlite3_free(schema);
}

/* A call that still has the schema at *PLACE keeps it alive. */
static void forget_schema(RowSchema **place) {
  RowSchema *schema = *place;
  *place = schema->reader->next;
  row_schema_release(schema);
}

void row_schemas_clear(RowSchemas *schemas) {
  while (schemas->first)
    forget_schema(&schemas->first);
}

/* The place of DATABASE in the list, or the end of the list. Drops detached ones on the way. */
static RowSchema **place_of_schema(RowSchemas *schemas, const char *database) {
  RowSchema **place = &schemas->first;
  while (*place && strcmp((*place)->name, database) != 0) {
    if (connection_has_schema(schemas->connection, (*place)->name)) {
      place = &(*place)->reader->next;
    } else {
      forget_schema(place);
    }
  }
  return place;
}

static int read_new_schema(RowSchemas *schemas, const char *database, RowSchema **schema,
                           sqlite3_stmt **probe) {
  struct {
    RowSchema schema;
    SchemaReader reader;
  } *both = memory_zeroed(1, sizeof *both);
  if (!both) return SQLITE_NOMEM;
  *schema = &both->schema;
  both->schema.reader = &both->reader;
  both->reader = (SchemaReader){schemas->connection, schemas->pools,
                                .texts = {.key_width = 1, .width = 1}, .references = 1};
  both->schema.name = arena_format(&both->reader.arena, "%s", database);
  TRY(arena_status(&both->reader.arena));
  TRY(statements_new(schemas->connection, &both->schema.statements));
  bool is_new = false;
  TRY(statement_probe_schema(both->schema.statements, both->schema.name, probe, &is_new));
  TRY(schema_list_tables(*schema));
  both->reader.next = schemas->first;
  both->reader.references++;
  schemas->first = *schema;
  return SQLITE_OK;
}

int row_schema_open(RowSchemas *schemas, const char *database, RowSchema **schema,
                    sqlite3_stmt **snapshot) {
  sqlite3_stmt *probe = NULL;
  int rc = SQLITE_OK;
  *schema = *place_of_schema(schemas, database);
  RowSchema *earlier = *schema; /* DATABASE may be its name, so it is released last */
  if (earlier) {
    SchemaReader *reader = earlier->reader;
    reader->references++;
    bool is_stale = reader->arena.failed || reader->texts.count > MOST_KEPT_TEXTS;
    rc = statement_probe_schema(earlier->statements, earlier->name, &probe, &is_stale);
    if (is_stale) {
      statement_close(probe, rc);
      probe = NULL;
      RowSchema **place = place_of_schema(schemas, database);
      if (*place) forget_schema(place);
      *schema = NULL;
    }
  }
  if (rc == SQLITE_OK && !*schema) rc = read_new_schema(schemas, database, schema, &probe);
  if (earlier != *schema) row_schema_release(earlier);
  if (snapshot) *snapshot = rc == SQLITE_OK ? probe : NULL;
  if (!snapshot || rc != SQLITE_OK) statement_close(probe, rc);
  if (rc == SQLITE_OK) return SQLITE_OK;
  row_schema_release(*schema);
  *schema = NULL;
  return rc;
}

const char *database_typed(const Connection *connection, const char *typed, int size) {
  const char *name;
  for (int i = 0; (name = sqlite3_db_name(connection->db, i)) != NULL; i++) {
    if (name_matches(name, typed, size)) break;
  }
  return name;
}

typedef const Table *TableFinder(const RowSchema *schema, const char *typed, int size);

/* SQL looks for a table in temp, then in main, and then in the attached databases. */
static int search_databases_for_table(RowSchemas *schemas, TableFinder *finder, const Value *typed,
                                      RowSchema **schema, const Table **table) {
  for (int i = 0;; i++) {
    int number = i == 0 ? TEMP_DATABASE : i == 1 ? MAIN_DATABASE : i;
    const char *database = sqlite3_db_name(schemas->connection->db, number);
    if (!database) return SQLITE_OK;
    if (!connection_has_schema(schemas->connection, database)) continue;
    TRY(row_schema_open(schemas, database, schema, NULL));
    *table = finder(*schema, typed->bytes, typed->size);
    if (*table) return SQLITE_OK;
    row_schema_release(*schema);
    *schema = NULL;
  }
}

int row_schema_open_for(RowSchemas *schemas, const Value *typed, RowSchema **schema,
                        const Table **table) {
  *schema = NULL;
  if (typed->type == SQLITE_TEXT) {
    TRY(search_databases_for_table(schemas, schema_bare_table, typed, schema, table));
    if (!*schema)
      TRY(search_databases_for_table(schemas, row_schema_typed_table, typed, schema, table));
  }
  ValueLabel label;
  return *schema ? SQLITE_OK
                 : fail(schemas->connection, "no such table: %s", value_label(typed, &label));
}

int row_schema_keep_text(const RowSchema *schema, const Value *text, const char **kept) {
  Tuples *texts = &schema->reader->texts;
  int index;
  TRY(tuples_find(texts, text, &index));
  if (index < 0) {
    index = texts->count;
    TRY(tuples_append(texts, text));
  }
  *kept = tuples_value(texts, index, 0).bytes;
  return SQLITE_OK;
}
