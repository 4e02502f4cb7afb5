/*
** The "plan" of a query on a pool: the comparisons and the order that the shadow tables carry out.
**
** A plan travels from xBestIndex to xFilter as text, which is also the key of its statement in the
** cache. It is a mask of the columns used, in hexadecimal, and then "terms". A term is a space, an
** operation, a mode and a column number. Column 0 is `ref`, and column N + 1 is field N. So "6 >:2
** a:0" uses fields 0 and 1, wants field 1 greater than the first argument, and is in ascending
** order of `ref`.
*/
#ifndef COPYEXT_POOL_STORE_QUERY_H
#define COPYEXT_POOL_STORE_QUERY_H

#include "pool/schema/pool.h"

enum {
  PLAN_MOST_TERMS = 12, /* that are comparisons */
  PLAN_MOST_ORDERS = 12,
  PLAN_TEXT_SIZE = 20 + 8 * (PLAN_MOST_TERMS + PLAN_MOST_ORDERS)
};

/*
** The operations besides those of plan_operation_of. Comparisons come first, and term N takes
** argument N of xFilter. The terms of one order may follow.
*/
enum {
  TERM_LOOKUP = '@', /* ref = ?, where the argument may be a loan */
  TERM_IN = 'm',     /* column IN (...), run for one value at a time */
  TERM_ASCENDING = 'a',
  TERM_DESCENDING = 'd'
};

/*
** xFilter may loosen a term by changing its mode. That is safe, since SQLite tests each comparison
** again, except a TERM_LOOKUP.
*/
enum {
  MODE_EXACT = ':',
  MODE_OR_TEXT = '~', /* any text may match too, once SQLite has made a number of it */
  MODE_DROPPED = '!'  /* the term is left out of the statement */
};

typedef struct PlanTerm {
  char operation;
  char *mode; /* points into the plan's text, so that xFilter can change it */
  int column;
} PlanTerm;

/* Reads the term at *TEXT, and moves past it. */
bool plan_next_term(char **text, PlanTerm *term);

/* Reads the mask at the start of PLAN, and gives the start of the terms. */
char *plan_used_columns(const char *plan, sqlite3_uint64 *used);

/* As in sqlite3_index_info.colUsed, bit 63 stands for every column from 63 on. */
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
