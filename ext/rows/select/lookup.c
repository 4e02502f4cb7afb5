#include "rows/select/lookup.h"

#include "rows/rules/labels.h"

bool lookup_is_plain(const SelectedLink *link, SoughtKey sought, Value *identity) {
  if (!link_ends_at_rowid(link->link)) return false;
  if (sought.key) {
    *identity = value_integer(0);
    return value_whole_number(sought.key, &identity->integer);
  }
  *identity = sought.tuple[tuple_position(link->child, link->link->from.at[0])];
  return identity->type == SQLITE_INTEGER;
}

/*
** A fed value has no affinity, so the parent's column converts it, as in a foreign key. A reference
** is compared as in a join, so its value is read by a subquery, which keeps its column's affinity.
*/
static void write_parent_source(sqlite3_str *sql, const SelectedLink *selected,
                                const char *schema) {
  const TableLink *link = selected->link;
  const Table *child = link->child->table;
  query_table(sql, " FROM ", schema, link->parent->table, "p WHERE ");
  for (int i = 0; i < link->width; i++) {
    const TableColumn *from = link->from.at[i];
    query_compare(sql, &link->to, i, "p", QUERY_SEEKS);
    if (link->embedding) {
      sqlite3_str_appendall(sql, " IN (copyext_call(?2, 0), copyext_call(?2, 1)))");
    } else if (link->foreign_key) {
      sqlite3_str_appendf(sql, " = copyext_call(?2, %d))", tuple_position(selected->child, from));
    } else {
      sqlite3_str_appendf(sql, " = (SELECT c.\"%w\"", from->name);
      query_table(sql, " FROM ", schema, child, "c WHERE ");
      query_is_fed(sql, &child->identity, "c");
      sqlite3_str_appendall(sql, "))");
    }
  }
}

static void write_parent_tuple(sqlite3_str *sql, const void *owner, const char *schema) {
  const SelectedLink *link = owner;
  query_select(sql, &link->parent->columns, "p");
  write_parent_source(sql, link, schema);
}

static void write_parent_identity(sqlite3_str *sql, const void *owner, const char *schema) {
  const SelectedLink *link = owner;
  query_select(sql, &link->link->parent->table->identity, "p");
  write_parent_source(sql, link, schema);
}

/* Text cannot say whether 7 is a number, and a column without a type would not convert it. */
static void spell_embedded_key(ParentLookup *lookup, const TableColumn *to, const Value *key) {
  i64 whole;
  lookup->spellings[0] = lookup->spellings[1] = *key;
  if (to->affinity != PREFERS_NOTHING || !value_whole_number(key, &whole)) return;
  lookup->spellings[1] =
      key->type == SQLITE_TEXT ? value_integer(whole) : embedding_source(key, &lookup->digits);
}

int lookup_parent(RowSelection *selection, SelectedLink *link, SoughtKey sought, bool wants_tuple,
                  ParentLookup *lookup, bool *found) {
  if (sought.key) spell_embedded_key(lookup, link->link->to.at[0], sought.key);
  lookup->feed = (RowFeed){.values = sought.key ? lookup->spellings : sought.tuple};
  *found = false;
  TRY(query_open(selection->source, &link->texts[wants_tuple],
                 wants_tuple ? write_parent_tuple : write_parent_identity, link, &lookup->feed,
                 &lookup->stmt));
  return statement_step(selection->source->connection, lookup->stmt, found);
}

int lookup_explain_value(const RowSelection *selection, const TableLink *link, const char *row,
                         int rc) {
  if (rc == SQLITE_ERROR) {
    error_prefix(selection->source->connection, rc, "%s of %s",
                 label_of_link(selection->rules->labels, link), row);
  }
  return rc;
}
