#include "base/table_position.h"

/* Whether TOKEN is the schema or the dot of `schema.table`. */
static bool token_qualifies(Token token) {
  return token_is(token, ".") || token_is(token_after(token), ".");
}

/* In `UPDATE OR IGNORE main.t`, this is true from UPDATE up to the dot. */
static bool leads_to_written_table(const TablePosition *position, Token token) {
  static const char *const verbs[] = {"INTO", "UPDATE", "DELETE", "DROP", NULL};
  static const char *const between[] = {"OR",   "ROLLBACK", "ABORT", "FAIL",   "IGNORE", "REPLACE",
                                        "FROM", "TABLE",    "IF",    "EXISTS", NULL};
  if (token_is_one_of(token, verbs)) return true;
  return position->is_written && (token_is_one_of(token, between) || token_qualifies(token));
}

static bool begins_from_clause(const TablePosition *position, Token token) {
  return token_is(token, "FROM") && !position->follows_distinct;
}

/* WINDOW is a keyword only in `WINDOW name AS`. */
static bool begins_other_clause(Token token) {
  static const char *const clauses[] = {"SELECT", "VALUES", "WHERE",     "GROUP",
                                        "ORDER",  "SET",    "RETURNING", NULL};
  return token_is_one_of(token, clauses) ||
         (token_is(token, "WINDOW") && token_is(token_after(token_after(token)), "AS"));
}

static bool leads_to_read_table(const TablePosition *position, Token token) {
  static const char *const subquery_starts[] = {"SELECT", "VALUES", "WITH", NULL};
  if (begins_from_clause(position, token) || token_is(token, "JOIN")) return true;
  if (token_is(token, "IN")) return !token_is(token_after(token), "(");
  if (token_is(token, ",")) return position->in_from & 1;
  if (token_is(token, "("))
    return (position->in_from & 1) && !token_is_one_of(token_after(token), subquery_starts);
  return position->is_read && token_qualifies(token);
}

void table_position_advance(TablePosition *position, Token token) {
  const uint64_t innermost = 1, outermost = innermost << 63;
  if (token_is(token, "(")) {
    position->in_from = position->in_from << 1 | position->is_read;
  } else if (token_is(token, ")")) {
    position->in_from = position->in_from >> 1 | outermost; /* its own bit may have been lost */
  } else if (begins_from_clause(position, token)) {
    position->in_from |= innermost;
  } else if (begins_other_clause(token)) {
    position->in_from &= ~innermost;
  }
  position->is_read = leads_to_read_table(position, token);
  position->is_written = leads_to_written_table(position, token);
  position->follows_distinct = token_is(token, "DISTINCT");
}
