/*
** Copies that would point at rows which the original owns, and so would break when it is removed.
*/
#include "rows/advice/advisor.h"
#include "rows/rules/column_rules.h"
#include "rows/select/filter.h"
#include "rows/select/referrers.h"
#include "rows/survey/owner.h"

/*
** The rows of one table that belong to a selected row, through `ownership`, and are not selected.
*/
typedef struct LeftRows {
  Advisor *advisor;
  TableLink *ownership;
  Tuples identities;
} LeftRows;

static int note_left_row(void *context, const TableLink *link, sqlite3_stmt *stmt) {
  LeftRows *left = context;
  RowSelection *selection = left->advisor->selection;
  Value identity;
  int row = -1;
  TRY(query_view(selection->source, stmt, 0, 1, &identity));
  if (link->child->is_read) {
    SelectedTable *table = selected_table(selection, link->child);
    TRY(tuples_find(&table->held, &identity, &row));
    if (row >= 0 && table->rows.at[row].role != ROW_LEFT_OUT) return SQLITE_OK;
  }
  return tuples_append(&left->identities, &identity);
}

static int list_left_rows(LeftRows *left) {
  RowSelection *selection = left->advisor->selection;
  RowReferrers *search = NULL;
  const IndexList *owners = &selected_table(selection, left->ownership->parent)->order;
  int rc = row_referrers_new(selection, left->ownership, owners, true, &search);
  if (rc == SQLITE_OK) rc = row_referrers_run(search, note_left_row, left);
  row_referrers_free(search);
  return rc;
}

/* STMT gives the identity of the row that has ?1 as its key. */
static int count_edges_to_left(LeftRows *left, const TableLink *link, sqlite3_stmt *stmt,
                               RowTuple *tuple, i64 *count) {
  RowSelection *selection = left->advisor->selection;
  const SelectedTable *child = selected_table(selection, link->child);
  for (int i = 0; i < child->order.count; i++) {
    bool holds;
    Value identity;
    int index;
    sqlite3_reset(stmt);
    TRY(selection_read(selection, child, child->order.at[i], READ_LINKS, tuple));
    TRY(filter_test(selection, link->filter, tuple->at, &holds));
    if (!holds) continue;
    TRY(value_bind(stmt, 1, &tuple->at[tuple_position(child, link->from.at[0])]));
    TRY(statement_step(left->advisor->connection, stmt, &holds));
    if (!holds) continue;
    TRY(query_view(selection->source, stmt, 0, 1, &identity));
    TRY(tuples_find(&left->identities, &identity, &index));
    *count += index >= 0;
  }
  return SQLITE_OK;
}

static int count_pointing_at_left(LeftRows *left, const TableLink *link, const KnownKey *key,
                                  i64 *count) {
  RowTuple tuple = {0};
  sqlite3_stmt *stmt;
  int rc = statement_prepare(left->advisor->connection, &stmt,
                             "SELECT \"%w\" FROM \"%w\".\"%w\" WHERE \"%w\" = ?1",
                             key->parent->identity.at[0]->name, left->advisor->survey.schema->name,
                             key->parent->name, key->to->name);
  if (rc == SQLITE_OK) rc = count_edges_to_left(left, link, stmt, &tuple, count);
  sqlite3_finalize(stmt);
  row_tuple_clear(&tuple);
  return rc;
}

static int note_shared(LeftRows *left, const TableLink *link, i64 count) {
  Advisor *advisor = left->advisor;
  const TableLink *ownership = left->ownership;
  const char *label = label_of_link(advisor->labels, link);
  const char *owner = label_of_link(advisor->labels, ownership);
  bool is_users_choice = ownership->is_followed || ownership->naming != NAMED_NOWHERE ||
                         advisor->rules->wildcard == LINK_SKIP;
  const char *message = advisor_text(
      advisor, "through %s, copies would point at rows of %s that the original owns through %s%s",
      label, link->parent->table->name, owner,
      is_users_choice ? "; copy those too, or give that column a rule" : "");
  const char *options = is_users_choice ? NULL : advisor_list_option(advisor, "follow", owner);
  return advisor_note(advisor, &(Finding){{"shared", label, count, message, options}});
}

static int examine_links_to_left(LeftRows *left) {
  Advisor *advisor = left->advisor;
  bool is_listed = false;
  for (const TableLink *link = advisor->rules->links; link; link = link->next) {
    if (link->parent != left->ownership->child || !link->child->is_taken || link->embedding)
      continue;
    const KnownKey *key = advisor_key_of(advisor, link);
    if (!key || !key->to || link->width > 1 || link_is_replaced(link, link->child->has_roots))
      continue;
    if (!is_listed) TRY(list_left_rows(left));
    is_listed = true;
    i64 count = 0;
    if (left->identities.count > 0) TRY(count_pointing_at_left(left, link, key, &count));
    if (count > 0) TRY(note_shared(left, link, count));
  }
  return SQLITE_OK;
}

int advise_shared(Advisor *advisor) {
  if (!advisor_duplicates(advisor)) return SQLITE_OK;
  for (TableLink *link = advisor->rules->links; link; link = link->next) {
    if (!link->parent || !link->parent->is_owned || link->takes_parent) continue;
    bool leaves_rows = !link->is_followed || link->child->filter || link->child->is_within;
    const KnownKey *key = leaves_rows ? advisor_key_of(advisor, link) : NULL;
    if (!key || key->from.table->identity.count != 1) continue;
    if (link->child->has_roots && link->child != link->parent) continue;
    if (!key->cascades && !key_leads_to_owner(&advisor->survey, key, link->parent->has_roots))
      continue;
    TRY(rules_resolve_link(advisor->rules, link));
    if (!link_is_resolved(link)) continue;
    LeftRows left = {advisor, link, {.key_width = 1, .width = 1}};
    int rc = examine_links_to_left(&left);
    tuples_clear(&left.identities);
    TRY(rc);
  }
  return SQLITE_OK;
}
