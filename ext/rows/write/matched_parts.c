#include "rows/write/matched_parts.h"

#include "base/memory.h"
#include "rows/write/counterparts.h"

/* The search through one link in "parts". */
typedef struct PartLink {
  const WrittenLink *link;
  const char *text;       /* for query_open */
  Value *holder;          /* the identity of a counterpart, and then its original's type */
  Value *key;             /* what that counterpart has in the link's columns */
  CounterpartSearch part; /* finds the row that has that key */
} PartLink;

typedef struct PartSearch {
  RowWriter *writer;
  Arena arena;
  PartLink *links, *links_end;
  int **holders; /* by the index of a table, and then by row: those of its holders not yet seen */
  struct {
    WrittenRow *at;
    int count, capacity;
  } pending; /* rows that have counterparts, and whose parts are yet to be sought */
  bool found_any;
} PartSearch;

static bool link_holds_parts(const WrittenLink *link) {
  return link->link->takes_part && link->parent;
}

/* The counterpart must pass a reference's "where" too. That is sure if it has the same type. */
static bool link_can_match_parts(const WrittenLink *link) {
  const RowFilter *filter = link->link->filter;
  if (!link_holds_parts(link) || link->link->embedding || (filter && filter->condition))
    return false;
  for (const FilterTerm *term = filter ? filter->terms : NULL; term; term = term->next) {
    const WrittenColumn *type = written_column(link->child, term->column);
    if (!type || type->rules->is_linked) return false;
  }
  return link->child->has_counterparts;
}

void matched_parts_mark_tables(RowWriter *writer) {
  for (bool marked_more = true; marked_more;) {
    marked_more = false;
    for (const WrittenLink *link = writer->links; link < writer->links_end; link++) {
      if (link_can_match_parts(link) && !link->parent->has_counterparts)
        link->parent->has_counterparts = marked_more = true;
    }
  }
}

static void write_part_key_query(sqlite3_str *sql, const void *owner, const char *schema) {
  const WrittenLink *link = owner;
  const Table *table = link->child->table;
  const RowFilter *filter = link->link->filter;
  int position = table->identity.count;
  query_select(sql, &link->link->from, "c");
  query_table(sql, " FROM ", schema, table, "c WHERE ");
  query_is_fed(sql, &table->identity, "c");
  for (const FilterTerm *term = filter ? filter->terms : NULL; term; term = term->next)
    sqlite3_str_appendf(sql, " AND c.\"%w\" IS copyext_call(?2, %d)", term->column->name,
                        position++);
}

/* Gives PART the counterpart that the counterpart of ROW points at, if it points at any. */
static int seek_part_of_counterpart(RowWriter *writer, PartLink *search, int row, int part) {
  const WrittenLink *link = search->link;
  const WrittenTable *table = link->child;
  const RowFilter *filter = link->link->filter;
  Value *value = search->holder;
  TRY(row_writer_load(writer, table, row));
  for (int i = 0; i < table->identity.count; i++)
    *value++ = stored_value(table, row, table->identity.at[i]);
  for (const FilterTerm *term = filter ? filter->terms : NULL; term; term = term->next)
    *value++ = original_in(&writer->original, written_column(table, term->column));
  RowFeed feed = {.values = search->holder};
  sqlite3_stmt *stmt;
  int rc = query_open(writer->database, &search->text, write_part_key_query, link, &feed, &stmt);
  if (statement_next(writer->connection, stmt, &rc)) {
    rc = query_view(writer->database, stmt, 0, link->from.count, search->key);
    if (rc == SQLITE_OK) rc = counterpart_seek(&search->part, part, search->key);
  }
  return statement_close(stmt, rc);
}

static int add_matched_row(PartSearch *search, const WrittenTable *table, int row) {
  if (table->states[row] != ROW_HAS_COUNTERPART) return SQLITE_OK;
  TRY(ARRAY_RESERVE(&search->pending));
  search->pending.at[search->pending.count++] =
      (WrittenRow){(int)(table - search->writer->tables), row};
  return SQLITE_OK;
}

static int seek_parts_of_row(PartSearch *search, WrittenRow row) {
  const WrittenTable *tables = search->writer->tables;
  for (PartLink *each = search->links; each < search->links_end; each++) {
    const WrittenLink *link = each->link;
    int part = link->child == &tables[row.table] ? link_target(link, row.index) : -1;
    if (part < 0 || --search->holders[link->parent - tables][part] > 0) continue;
    if (row_is_there(link->parent, part)) continue;
    TRY(seek_part_of_counterpart(search->writer, each, row.index, part));
    TRY(add_matched_row(search, link->parent, part));
    search->found_any |= row_is_there(link->parent, part);
  }
  return SQLITE_OK;
}

static int add_part_link(PartSearch *search, const WrittenLink *link) {
  RowWriter *writer = search->writer;
  int **holders = &search->holders[link->parent - writer->tables];
  if (!*holders)
    *holders = arena_zeroed(&search->arena, link->parent->originals->rows.count, sizeof(int));
  if (!*holders) return SQLITE_NOMEM;
  const IndexList *targets = &link->selected->targets;
  for (int edge = 0; edge < targets->count; edge++) {
    RowRole role = link->child->originals->rows.at[row_of_edge(link->selected, edge)].role;
    if (targets->at[edge] >= 0 && role_is_copied(role)) (*holders)[targets->at[edge]]++;
  }
  if (!link_can_match_parts(link)) return SQLITE_OK;
  int terms = link->link->filter ? link->link->filter->term_count : 0;
  *search->links_end++ = (PartLink){
      link,
      .holder = arena_zeroed(&search->arena, link->child->identity.count + terms, sizeof(Value)),
      .key = arena_zeroed(&search->arena, link->from.count, sizeof(Value)),
      .part = {writer, link->parent, link->to, link->link->to.collations}};
  return arena_status(&search->arena);
}

static int seek_all_parts(PartSearch *search) {
  const RowWriter *writer = search->writer;
  search->links = search->links_end =
      arena_zeroed(&search->arena, writer->links_end - writer->links, sizeof(PartLink));
  search->holders =
      arena_zeroed(&search->arena, writer->tables_end - writer->tables, sizeof(int *));
  if (!search->links || !search->holders) return SQLITE_NOMEM;
  for (const WrittenLink *link = writer->links; link < writer->links_end; link++) {
    if (link_holds_parts(link)) TRY(add_part_link(search, link));
  }
  for (int i = 0; i < writer->order_count && search->links < search->links_end; i++)
    TRY(add_matched_row(search, &writer->tables[writer->order[i].table], writer->order[i].index));
  while (search->pending.count > 0)
    TRY(seek_parts_of_row(search, search->pending.at[--search->pending.count]));
  return SQLITE_OK;
}

int matched_parts_find(RowWriter *writer, bool *found_any) {
  PartSearch search = {writer};
  int rc = seek_all_parts(&search);
  *found_any = search.found_any;
  sqlite3_free(search.pending.at);
  arena_clear(&search.arena);
  return rc;
}
