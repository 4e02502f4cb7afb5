#include "rows/write/dangling.h"

#include "rows/rules/embedding.h"
#include "rows/rules/labels.h"

typedef struct DanglingCheck {
  RowWriter *writer;
  const WrittenLink *link;
  const Table *parent; /* in the destination */
  StandingQuery query;
  Value *key; /* room for one */
  int row, edge;
} DanglingCheck;

static void write_stranger_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const DanglingCheck *check = owner;
  query_table(sql, "SELECT 1 FROM ", schema, check->parent, "p WHERE ");
  query_is_fed(sql, &check->link->link->to, "p");
  query_stand(sql, check->parent);
}

static int refuse_stranger(DanglingCheck *check, const Value *key) {
  RowWriter *writer = check->writer;
  const WrittenLink *link = check->link;
  if (!check->query.stmt)
    TRY(standing_open(&check->query, writer->database, write_stranger_query, check));
  TRY(standing_ask(&check->query, key));
  if (!sqlite3_column_int(check->query.stmt, 0)) return SQLITE_OK;
  ValueLabel label;
  const char *name = label_of_link(writer->labels, link->link);
  return fail(writer->connection,
              "%s of %s has the key %s, which finds no row in %s but would find an unrelated one in"
              " %s; mend that key, or give %s a rule in \"columns\"",
              name, written_row_label(writer, link->child, check->row), value_label(key, &label),
              writer->selection->source->schema->name, writer->database->schema->name, name);
}

static int check_embedded_key(void *context, const EmbeddedKey *key) {
  DanglingCheck *check = context;
  bool dangles = check->link->selected->targets.at[check->edge++] == TARGET_DANGLING;
  return dangles ? refuse_stranger(check, &key->key) : SQLITE_OK;
}

static int check_dangling_row(DanglingCheck *check) {
  RowWriter *writer = check->writer;
  const WrittenLink *link = check->link;
  for (int i = 0; i < link->from.count; i++) {
    if (column_is_given(link->child, check->row, link->from.at[i])) return SQLITE_OK;
  }
  TRY(selection_read(writer->selection, link->child->originals, check->row, READ_LINKS,
                     &writer->original));
  for (int i = 0; i < link->from.count; i++)
    check->key[i] = original_in(&writer->original, link->from.at[i]);
  if (!link->link->embedding) return refuse_stranger(check, check->key);
  check->edge = edges_of_row(link->selected, check->row).first;
  return embedding_visit(writer->connection, link->link->embedding, check->key, check_embedded_key,
                         check);
}

/* PARENT is NULL if the destination has nothing that LINK could point at. */
static int find_stranger_table(const RowSchema *schema, const TableLink *link,
                               const Table **parent) {
  *parent = row_schema_table(schema, link->parent->table->name);
  if (*parent && (*parent)->kind != TABLE_ORDINARY) *parent = NULL;
  if (*parent) TRY(row_schema_read_columns(schema, *parent));
  for (int i = 0; *parent && i < link->width; i++) {
    if (!table_column_named(*parent, link->to.at[i]->name)) *parent = NULL;
  }
  return SQLITE_OK;
}

static int check_dangling_link(RowWriter *writer, const WrittenLink *link) {
  const IndexList *targets = &link->selected->targets;
  DanglingCheck check = {writer, link, .row = -1,
                         .key = arena_zeroed(&writer->arena, link->from.count, sizeof(Value))};
  if (!check.key) return SQLITE_NOMEM;
  int rc = find_stranger_table(writer->database->schema, link->link, &check.parent);
  for (int edge = 0; check.parent && edge < targets->count && rc == SQLITE_OK; edge++) {
    if (targets->at[edge] != TARGET_DANGLING || row_of_edge(link->selected, edge) == check.row)
      continue;
    check.row = row_of_edge(link->selected, edge);
    if (link->child->states[check.row] == ROW_PLACED) rc = check_dangling_row(&check);
  }
  standing_close(&check.query);
  return rc;
}

int check_dangling_keys(RowWriter *writer) {
  if (!writer->rules->leaves_database) return SQLITE_OK;
  for (const WrittenLink *link = writer->links; link < writer->links_end; link++)
    TRY(check_dangling_link(writer, link));
  return SQLITE_OK;
}
