#include "rows/remove/outsiders.h"

#include "rows/remove/batch.h"
#include "rows/remove/new_key.h"
#include "rows/remove/span.h"
#include "rows/rules/labels.h"
#include "rows/select/filter.h"
#include "rows/select/referrers.h"

/* The outsiders by one link. */
typedef struct Outsiders {
  RowSelection *selection;
  Tuples identities;
  Value *views; /* room for one of them */
} Outsiders;

static int note_outsider(void *context, const TableLink *link, sqlite3_stmt *stmt) {
  Outsiders *outsiders = context;
  RowSelection *selection = outsiders->selection;
  int row = -1;
  TRY(query_view(selection->source, stmt, 0, outsiders->identities.width, outsiders->views));
  bool goes = false;
  if (link->child->is_read)
    TRY(selection_has_row(selected_table(selection, link->child), outsiders->views, &goes));
  if (goes) return SQLITE_OK;
  if (link->embedding) TRY(tuples_find(&outsiders->identities, outsiders->views, &row));
  return row < 0 ? tuples_append(&outsiders->identities, outsiders->views) : SQLITE_OK;
}

/* Replaces what OUTSIDERS holds with the outsiders by LINK. */
static int find_outsiders(Outsiders *outsiders, const TableLink *link) {
  RowSelection *selection = outsiders->selection;
  int width = link->child->table->identity.count;
  tuples_clear(&outsiders->identities);
  outsiders->identities = (Tuples){.key_width = width, .width = width};
  outsiders->views = arena_zeroed(&selection->arena, width, sizeof(Value));
  if (!outsiders->views) return SQLITE_NOMEM;
  SelectedTable *parent = selected_table(selection, link->parent);
  RowReferrers *search = NULL;
  bool is_clear;
  int rc = span_is_clear(selection, link, &is_clear);
  if (rc == SQLITE_OK && !is_clear)
    rc = row_referrers_new(selection, link, &parent->order, true, &search);
  if (rc == SQLITE_OK && !is_clear) rc = row_referrers_run(search, note_outsider, outsiders);
  row_referrers_free(search);
  filters_stop(selection);
  tuples_unhash(&parent->held);
  if (link->child->is_read) tuples_unhash(&selected_table(selection, link->child)->held);
  return rc;
}

static bool link_may_have_outsiders(const RowSelection *selection, const TableLink *link) {
  if (!link->parent || !link->parent->is_taken) return false;
  if (selected_table(selection, link->parent)->order.count == 0) return false;
  if (!link->is_followed || link->child->filter) return true;
  /* Every referrer was read, so there is an outsider only if one was then left out. */
  const SelectedTable *child = selected_table(selection, link->child);
  return child->order.count < child->rows.count;
}

static bool link_sets_key(const TableLink *link) {
  return link->foreign_key && link->foreign_key->on_delete == DELETE_SETS_KEY;
}

static const char *outsiders_remark(const TableLink *link) {
  if (link->takes_part) return ", a key in \"parts\" is never followed backwards";
  if (link_passes_deletion(link)) return ", by CASCADE, which the options keep out";
  return link->is_followed ? ", which the options keep out" : "";
}

static int list_refusing_links(Outsiders *outsiders, RowRules *rules, sqlite3_str *list) {
  for (TableLink *link = rules->links; link; link = link->next) {
    if (!link_may_have_outsiders(outsiders->selection, link)) continue;
    TRY(rules_resolve_link(rules, link));
    if (!link_is_resolved(link)) return rules_refuse_unresolved(rules, link);
    if (link_sets_key(link)) continue;
    TRY(find_outsiders(outsiders, link));
    int count = outsiders->identities.count;
    if (count == 0) continue;
    sqlite3_str_appendf(list, "%s%s (%d row%s%s)", sqlite3_str_length(list) ? ", " : "",
                        label_of_link(rules->labels, link), count, rows_plural(count),
                        outsiders_remark(link));
  }
  return sqlite3_str_errcode(list);
}

static int refuse_outsiders(Outsiders *outsiders, RowRules *rules) {
  sqlite3_str *list = sqlite3_str_new(NULL);
  int rc = list_refusing_links(outsiders, rules, list);
  if (rc == SQLITE_OK && sqlite3_str_length(list) > 0) {
    rc = fail_with(rules->connection, SQLITE_CONSTRAINT,
                   "rows that stay point at rows that would go: %s; let the removal take those"
                   " rows, as with \"follow\", or change them first",
                   sqlite3_str_value(list));
  }
  sqlite3_free(sqlite3_str_finish(list));
  return rc;
}

static int set_outsiders_key(Outsiders *outsiders, const TableLink *link) {
  RowSelection *selection = outsiders->selection;
  Connection *connection = selection->source->connection;
  const Table *child = link->child->table;
  const char *assignments;
  bool is_sound;
  TRY(find_outsiders(outsiders, link));
  int count = outsiders->identities.count;
  if (count == 0) return SQLITE_OK;
  TRY(new_key_of_link(selection, link, &assignments, &is_sound));
  if (!is_sound) {
    return fail_with(connection, SQLITE_CONSTRAINT,
                     "%s (%d row%s) would be set to its DEFAULT, which points at no row that stays",
                     label_of_link(selection->rules->labels, link), count, rows_plural(count));
  }
  TRY(batch_update(&(RowBatch){selection->source, child, &outsiders->identities, NULL, count},
                   assignments));
  if (!child->has_triggers) return SQLITE_OK;
  TRY(find_outsiders(outsiders, link));
  count = outsiders->identities.count;
  if (count == 0) return SQLITE_OK;
  return fail_with(connection, SQLITE_CONSTRAINT,
                   "a trigger on %s kept %d row%s from being updated", child->name, count,
                   rows_plural(count));
}

int outsiders_settle(RowRules *rules, RowSelection *selection) {
  Outsiders outsiders = {selection};
  int rc = refuse_outsiders(&outsiders, rules);
  for (const TableLink *link = rules->links; link && rc == SQLITE_OK; link = link->next) {
    if (link_sets_key(link) && link_may_have_outsiders(selection, link))
      rc = set_outsiders_key(&outsiders, link);
  }
  tuples_clear(&outsiders.identities);
  return rc;
}
