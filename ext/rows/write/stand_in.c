#include "rows/write/stand_in.h"

#include "rows/write/order.h"

/* Whether a UNIQUE index would refuse the copy while LINK's COLUMN holds the original's value. */
static bool original_would_collide(const WrittenLink *link, const WrittenColumn *column) {
  const WrittenTable *table = link->child;
  for (const UniqueIndex *unique = table->table->uniques; unique; unique = unique->next) {
    bool collides = column_position(&unique->columns, column->column) >= 0;
    for (int i = 0; i < unique->columns.count; i++) {
      const WrittenColumn *other = indexed_column(table, unique, i);
      if (other->changes && written_position(&link->from, other) < 0) collides = false;
    }
    if (collides) return true;
  }
  return false;
}

/* Whether COLUMN can be updated after its row is inserted, with no effect on any other key. */
static bool column_can_be_repointed(const WrittenColumn *column) {
  return !column_is_needed(column) && !column->column->generated &&
         column->rules->foreign_keys <= 1 && column->rule == COLUMN_KEPT;
}

static bool column_can_be_null_meanwhile(const WrittenColumn *column) {
  return column_can_be_repointed(column) && !column->column->not_null;
}

/*
** Whether the key that LINK points at is known before its row is written, and cannot then change.
*/
static bool key_is_foreseen(const RowWriter *writer, const WrittenLink *link) {
  bool is_foreseen = !link->parent->match_keys;
  for (int i = 0; i < link->to.count; i++) {
    const WrittenColumn *to = link->to.at[i];
    if (to->changes)
      is_foreseen &= to->rule == COLUMN_NEXT && to->rules->scope.count == 0 &&
                     to->rules->set.type == VALUE_ABSENT;
  }
  return is_foreseen && !writer->fires_triggers;
}

static bool key_is_kept(const WrittenLink *link) {
  for (int i = 0; i < link->to.count; i++) {
    if (link->to.at[i]->rule != COLUMN_KEPT || link->to.at[i]->sources) return false;
  }
  return true;
}

/*
** In a cycle, some copy is written before the one that it points at. Pointing it at the original
** meanwhile suits NOT NULL and CHECK. NULL suits UNIQUE, and triggers, which might touch the
** original. In another database the original is not there, which matters if the key is enforced.
*/
static StandIn best_stand_in(const RowWriter *writer, const WrittenLink *link, bool is_checked) {
  bool elsewhere = writer->rules->leaves_database;
  if (key_is_foreseen(writer, link) && !is_checked) return STAND_IN_NEW_KEY;
  if (link->link->embedding)
    return column_can_be_repointed(link->from.at[0]) ? STAND_IN_ORIGINAL : STAND_IN_NONE;
  if (elsewhere && !is_checked && key_is_kept(link)) return STAND_IN_NONE;
  bool null_serves = false, original_serves = !(elsewhere && is_checked);
  for (int i = 0; i < link->from.count; i++) {
    const WrittenColumn *from = link->from.at[i];
    null_serves |= column_can_be_null_meanwhile(from);
    if (from->changes)
      original_serves &= column_can_be_repointed(from) && !original_would_collide(link, from);
  }
  if (null_serves && (!original_serves || elsewhere || link->child->table->has_triggers))
    return STAND_IN_NULL;
  return original_serves ? STAND_IN_ORIGINAL : STAND_IN_NONE;
}

static int choose_stand_in(RowWriter *writer, WrittenLink *link, bool is_checked) {
  link->stand_in = best_stand_in(writer, link, is_checked);
  if (link->stand_in == STAND_IN_NONE || link->stand_in == STAND_IN_NEW_KEY) return SQLITE_OK;
  link->takes_stand_in = arena_zeroed(&writer->arena, link->from.count, sizeof(bool));
  if (!link->takes_stand_in) return SQLITE_NOMEM;
  for (int i = 0; i < link->from.count; i++) {
    WrittenColumn *from = link->from.at[i];
    link->takes_stand_in[i] =
        link->stand_in == STAND_IN_NULL ? column_can_be_null_meanwhile(from) : from->changes;
    from->changes |= link->takes_stand_in[i];
  }
  return SQLITE_OK;
}

/* If not, each row that goes in while a key is broken costs a scan: see order.h. */
static int referrers_are_indexed(const RowSchema *schema, const Table *table, bool *are_indexed) {
  *are_indexed = true;
  for (const ForeignKey *key = table->referring_keys; key && *are_indexed; key = key->sibling) {
    TRY(row_schema_read_columns(schema, key->child));
    const TableColumn *from = table_column_named(key->child, key->from_names[0]);
    const TableColumn *to =
        key->to_names ? table_column_named(table, key->to_names[0]) : table->key.at[0];
    *are_indexed = from && to && from->leads_index && from->affinity == to->affinity;
  }
  return SQLITE_OK;
}

/* SQLite checks a key only when a statement ends, so rows that go in together need no order. */
static int link_is_checked_late(RowWriter *writer, const WrittenLink *link, bool *is_late) {
  const WrittenTable *table = link->child;
  *is_late = link->parent == table && !table_is_written_singly(table) && !table->has_set &&
             key_is_foreseen(writer, link);
  if (*is_late) TRY(order_keeps_tables_whole(writer, is_late));
  return *is_late ? referrers_are_indexed(writer->database->schema, table->table, is_late)
                  : SQLITE_OK;
}

int stand_ins_choose(RowWriter *writer) {
  int enforces_keys = 0;
  TRY(sqlite3_db_config(writer->connection->db, SQLITE_DBCONFIG_ENABLE_FKEY, -1, &enforces_keys));
  for (WrittenLink *link = writer->links; link < writer->links_end; link++) {
    if (link->to.count == 0) continue;
    bool is_checked = enforces_keys && link->link->foreign_key, is_late = false;
    if (is_checked) TRY(link_is_checked_late(writer, link, &is_late));
    TRY(choose_stand_in(writer, link, is_checked && !is_late));
  }
  return SQLITE_OK;
}
