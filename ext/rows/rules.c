#include "rows/rules.h"

#include "rows/fresh.h"
#include "rows/labels.h"

static bool originals_are(const Table *table, const TableColumn *column, int type) {
  for (int i = 0; i < table->order.count; i++) {
    if (original_value(table, table->order.at[i], column)->type != type) return false;
  }
  return true;
}

static bool only_root_is_copied(const RowJob *job, const Table *table) {
  return table == job->root && table->order.count == 1;
}

/* The rule most likely to give COLUMN values that are new, as a member of "columns". */
static const char *advised_rule(RowJob *job, const Table *table, const TableColumn *column) {
  const char *rule = "{\"suffix\": \" copy\"}";
  if ((table->key.count == 1 && column->in_key) || originals_are(table, column, SQLITE_BLOB) ||
      fresh_is_uuid_text(original_value(table, table->order.at[0], column))) {
    rule = "\"uuid\"";
  }
  if (column->default_varies && column->rule != COLUMN_DEFAULT) rule = "\"default\"";
  if (originals_are(table, column, SQLITE_INTEGER) || originals_are(table, column, SQLITE_FLOAT)) {
    rule = "\"next\"";
  }
  return arena_format(&job->arena, "%s: %s",
                      label_as_json(job, label_of_column(job, table, column)),
                      column->linked ? "\"null\"" : rule);
}

const char *rules_advice(RowJob *job, const Table *table, const TableColumn *column) {
  const char *advice =
      column->linked && (column->not_null || column->in_key)
          ? arena_format(&job->arena, "{\"parents\": [%s]}",
                         label_as_json(job, label_of_column(job, table, column)))
          : arena_format(&job->arena, "{\"columns\": {%s}}", advised_rule(job, table, column));
  if (only_root_is_copied(job, table)) {
    advice = arena_format(&job->arena, "{\"set\": {%s: ...}} or %s",
                          label_as_json(job, column->name), advice);
  }
  return advice ? advice : "";
}

/*
** Only a key of one column gets a value unasked: of several, we could not tell which to change.
** Returns false if KEY needs a rule and none suits it.
*/
static bool choose_key_rule(const RowJob *job, const Table *table, const ColumnSet *key) {
  TableColumn *column = key->at[0];
  if (key->count > 1 || column->linked || column->rule != COLUMN_KEPT) return true;
  if (only_root_is_copied(job, table) && column->set.type != VALUE_ABSENT) return true;
  if (column->has_default) column->rule = COLUMN_DEFAULT;
  if (originals_are(table, column, SQLITE_INTEGER)) column->rule = COLUMN_NEXT;
  return column->rule != COLUMN_KEPT;
}

/* A schema whose application makes the keys has such a key in every table, so one error has all. */
static int choose_key_rules(RowJob *job) {
  const Table *first = NULL;
  const char *rules = NULL;
  int lacking = 0;
  for (const Table *table = job->root; table; table = table->next_copied) {
    if (table->order.count == 0) continue;
    choose_key_rule(job, table, &table->identity);
    if (choose_key_rule(job, table, &table->key)) continue;
    const char *rule = advised_rule(job, table, table->key.at[0]);
    rules = first ? arena_format(&job->arena, "%s, %s", rules, rule) : rule;
    if (lacking++ == 0) first = table;
  }
  if (!first) return SQLITE_OK;
  const char *label = label_of_column(job, first, first->key.at[0]);
  const char *advice = lacking == 1 ? rules_advice(job, first, first->key.at[0])
                                    : arena_format(&job->arena, "{\"columns\": {%s}}", rules);
  TRY(arena_status(&job->arena));
  return fail(job->connection,
              "cannot make a new %s, which is no integer and has no DEFAULT%s; give %s", label,
              lacking > 1 ? ", nor other such keys" : "", advice);
}

static bool link_is_remapped(const TableLink *link) {
  return link->targets && link->parent->order.count > 0;
}

static void mark_changing_columns(RowJob *job) {
  for (TableLink *link = job->links; link; link = link->next) {
    for (int i = 0; link_is_remapped(link) && i < link->width; i++)
      link->to.at[i]->referenced = true;
  }
  for (Table *table = job->root; table; table = table->next_copied) {
    for (TableColumn *column = table->columns; column < table->columns + table->column_count;
         column++) {
      column->changes =
          column_is_given(job, table, 0, column) || (column->generated && column->referenced);
    }
  }
  for (bool spread = true; spread;) {
    spread = false;
    for (TableLink *link = job->links; link; link = link->next) {
      for (int i = 0; link_is_remapped(link) && i < link->width; i++) {
        TableColumn *from = link->from.at[i];
        if (from->changes || from->generated || !link->to.at[i]->changes) continue;
        from->changes = spread = true;
      }
    }
  }
}

bool copy_fires_triggers(const RowJob *job) {
  for (const Table *table = job->root; table; table = table->next_copied) {
    if (table->has_triggers && table->order.count > 0) return true;
  }
  return false;
}

bool link_moves(const TableLink *link, const TableColumn *column) {
  int position = link_is_remapped(link) ? column_position(&link->from, column) : -1;
  return position >= 0 && link->to.at[position]->changes;
}

/* If remapping MOVER drags along a column of LINK, then LINK's target has to be copied too. */
static int check_shared_columns(RowJob *job, const TableLink *link, const TableLink *mover) {
  const Table *table = link->child;
  bool dragged = false;
  for (int i = 0; i < link->width; i++)
    dragged |= link_moves(mover, link->from.at[i]);
  for (int i = 0; dragged && i < table->order.count; i++) {
    int row = table->order.at[i];
    bool stranded = link->targets[row] == TARGET_OUTSIDE && mover->targets[row] >= 0;
    for (int j = 0; stranded && j < link->width; j++)
      stranded = !column_is_given(job, table, row, link->from.at[j]);
    if (!stranded) continue;
    const char *label = label_of_link(job, link);
    return fail(job->connection,
                "%s points at a row of %s that is not copied, yet shares a column with %s, which"
                " must point at a copy; give {\"parents\": [%s]}",
                label, link->parent->name, label_of_link(job, mover), label_as_json(job, label));
  }
  return SQLITE_OK;
}

/*
** Whether the options put NULL in COLUMN of ROW's copy. A rowid makes a new integer of that, which
** is a good key unless it is a foreign key too: it would then point at a stranger.
*/
static bool column_is_emptied(const RowJob *job, const Table *table, int row,
                              const TableColumn *column) {
  bool rowid = column_is_rowid(table, column);
  if (rowid && !column->linked) return false;
  if (column_is_set(job, table, row, column)) return value_is_null(&column->set);
  if (column->rule == COLUMN_DEFAULT) {
    return rowid || !column->has_default || made_value(table, row, column)->type == SQLITE_NULL;
  }
  return column->rule == COLUMN_VALUE && value_is_null(&column->argument);
}

/* SQLite lets most keys be NULL, but nothing could then find the copy, or refer to it. */
static int check_key_is_kept(RowJob *job, const Table *table, int row, const ColumnSet *key) {
  for (int i = 0; i < key->count; i++) {
    const TableColumn *column = key->at[i];
    if (!column_is_emptied(job, table, row, column)) continue;
    return fail(job->connection, "%s is a key of the copy, and would be NULL; give %s",
                label_of_column(job, table, column), rules_advice(job, table, column));
  }
  return SQLITE_OK;
}

int rules_check_keys(RowJob *job) {
  for (const TableLink *link = job->links; link; link = link->next) {
    for (int i = 0; link->targets && i < link->child->order.count; i++) {
      int row = link->child->order.at[i];
      if (link->targets[row] < 0 || column_is_given(job, link->child, row, link->from.at[0]))
        continue;
      TRY(check_key_is_kept(job, link->parent, link->targets[row], &link->to));
    }
  }
  for (const Table *table = job->root; table; table = table->next_copied) {
    for (int i = 0; i < table->order.count; i++)
      TRY(check_key_is_kept(job, table, table->order.at[i], &table->key));
  }
  return SQLITE_OK;
}

static int check_link(RowJob *job, const TableLink *link) {
  for (int i = 0; link->follows && link->child->order.count > 0 && i < link->width; i++) {
    const TableColumn *column = link->from.at[i];
    if (!column->generated || !link_moves(link, column) || link->to.at[i]->generated) continue;
    return fail(job->connection,
                "%s is generated, so it cannot be pointed at a copy; give {\"skip\": [%s]}",
                label_of_column(job, link->child, column),
                label_as_json(job, label_of_link(job, link)));
  }
  for (const TableLink *mover = link->child->links; link->declared && mover;
       mover = mover->sibling) {
    if (mover != link) TRY(check_shared_columns(job, link, mover));
  }
  return SQLITE_OK;
}

/* Whether, with COLUMN holding its original's value for a while, UNIQUE would refuse the row. */
static bool original_would_collide(const TableLink *link, const TableColumn *column) {
  for (const UniqueIndex *unique = link->child->uniques; unique; unique = unique->next) {
    bool collides = column_position(&unique->columns, column) >= 0;
    for (int i = 0; i < unique->columns.count; i++) {
      const TableColumn *other = unique->columns.at[i];
      if (other->changes && column_position(&link->from, other) < 0) collides = false;
    }
    if (collides) return true;
  }
  return false;
}

static bool column_can_wait(const TableColumn *column) {
  return !column_is_needed(column) && !column->generated && column->foreign_keys <= 1 &&
         column->rule == COLUMN_KEPT;
}

/*
** In a cycle, some copy is written before its target. Pointing it at the original for a while
** suits NOT NULL and CHECK. NULL suits UNIQUE, and triggers, which might touch the original.
*/
static int choose_stand_in(RowJob *job, TableLink *link) {
  bool null_serves = false, original_serves = true, next_integers = true;
  for (int i = 0; i < link->width; i++) {
    const TableColumn *from = link->from.at[i], *to = link->to.at[i];
    null_serves |= column_can_wait(from) && !from->not_null;
    if (from->changes)
      original_serves &= column_can_wait(from) && !original_would_collide(link, from);
    if (to->changes) next_integers &= to->rule == COLUMN_NEXT && to->set.type == VALUE_ABSENT;
  }
  link->writes_ahead =
      next_integers && !copy_fires_triggers(job) && !(link->declared && job->enforces_links);
  if (link->writes_ahead || !(null_serves || original_serves)) return SQLITE_OK;
  bool as_null = null_serves && (!original_serves || link->child->has_triggers);
  link->stand_in = as_null ? STAND_IN_NULL : STAND_IN_ORIGINAL;
  link->waits = arena_zeroed(&job->arena, link->width, sizeof *link->waits);
  if (!link->waits) return SQLITE_NOMEM;
  for (int i = 0; i < link->width; i++) {
    TableColumn *from = link->from.at[i];
    link->waits[i] = as_null ? column_can_wait(from) && !from->not_null : from->changes;
    from->changes |= link->waits[i];
  }
  return SQLITE_OK;
}

/* Whether the table may store something else than the value that we work out for COLUMN. */
static bool stored_value_may_differ(const Table *table, const TableColumn *column) {
  if (column->rule == COLUMN_NEXT) return column->affinity == PREFERS_REAL;
  if (column->rule != COLUMN_KEPT) return column->rule != COLUMN_UUID;
  for (const TableLink *link = table->links; link; link = link->sibling) {
    if (!link_moves(link, column)) continue;
    if (link->to.at[column_position(&link->from, column)]->affinity != column->affinity)
      return true;
  }
  return column->generated;
}

static int assign_value_slots(RowJob *job, Table *table) {
  for (TableColumn *column = table->columns; column < table->columns + table->column_count;
       column++) {
    column->slot = column->changes ? table->slot_count++ : -1;
    table->read_back |= column_is_needed(column) && stored_value_may_differ(table, column);
  }
  table->made =
      arena_zeroed(&job->arena, (i64)table->rows.count * table->slot_count, sizeof(Value));
  return arena_status(&job->arena);
}

int rules_settle(RowJob *job) {
  TRY(choose_key_rules(job));
  mark_changing_columns(job);
  for (TableLink *link = job->links; link; link = link->next) {
    if (link->targets) TRY(check_link(job, link));
    if (link_is_remapped(link)) TRY(choose_stand_in(job, link));
  }
  for (Table *table = job->root; table; table = table->next_copied)
    TRY(assign_value_slots(job, table));
  return rules_check_keys(job);
}
