/*
** How a query reads a pool: the comparisons and the order that are left to the shadow tables.
**
** A plan travels from xBestIndex to xFilter as text, and that text is also the shape of the
** statement that carries it out. It is a mask of the columns used, in hexadecimal, then terms of
** four characters and more: a space, an operator, a mode, and a column number. Column 0 is `ref`,
** and column N + 1 is field N. So "6 >:2 a:0" uses fields 0 and 1, wants field 1 to be greater than
** the first argument, and goes in slot order.
*/
#ifndef COPYEXT_POOL_STORE_QUERY_H
#define COPYEXT_POOL_STORE_QUERY_H

#include "pool/schema/pool.h"

enum { PLAN_MOST_TERMS = 12, PLAN_TEXT_SIZE = 20 + 8 * (PLAN_MOST_TERMS + 1) };

/* Comparisons come first, and each has the argument of its own number. An order may follow. */
enum { TERM_LOOKUP = '@', TERM_IN = 'm', TERM_ASCENDING = 'a', TERM_DESCENDING = 'd' };

/* xFilter may change the mode, as SQLite checks each comparison but a lookup again. */
enum {
  MODE_EXACT = ':',
  MODE_OR_TEXT = '~', /* any text may match too, once SQLite has made a number of it */
  MODE_DROPPED = '!'
};

typedef struct PlanTerm {
  char operation;
  char *mode;
  int column;
} PlanTerm;

/* Reads the term at *TEXT, and moves past it. */
bool plan_next_term(char **text, PlanTerm *term);

/* Reads the mask at the start of PLAN, and gives the start of the terms. */
char *plan_used_columns(const char *plan, sqlite3_uint64 *used);

static inline bool plan_uses(sqlite3_uint64 used, int column) {
  return used >> (column < 63 ? column : 63) & 1;
}

static inline bool term_is_order(const PlanTerm *term) {
  return term->operation == TERM_ASCENDING || term->operation == TERM_DESCENDING;
}

/* The operation of a term for one of SQLite's constraints, or 0 if there is none. */
char plan_operation_of(unsigned char constraint);

static inline bool operation_is_equality(char operation) {
  return operation == '=' || operation == 'i' || operation == 'n';
}

/* The statement for PLAN. It gives `ref`, then each used column that is not a list. */
int plan_open(const Pool *pool, const char *plan, sqlite3_stmt **stmt);

#endif
