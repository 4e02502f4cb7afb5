/* The state of one copyext_check, and the ways in which its passes report a finding. */
#ifndef COPYEXT_POOL_GRAPH_CHECKER_H
#define COPYEXT_POOL_GRAPH_CHECKER_H

#include "pool/store/store.h"

enum { CHECK_MOST_FINDINGS = 100 };

typedef struct Checker {
  Store *store;
  const Pool *only; /* or NULL for all */
  const char *subject;
  sqlite3_str *findings;
  int count;
  RefMap tally; /* `value` counts the strong refs to each object */
} Checker;

/* SQLITE_DONE ends the check, once there are findings enough. */
int check_report(Checker *checker, const char *format, ...);

/* A table that is missing, misshapen or unreadable is a finding, once for all passes. */
int check_absorb(Checker *checker, int rc);

/* Reports each row of QUERY. Its one or two columns fill the %s of FINDING. */
int check_none(Checker *checker, const char *finding, const char *query, ...);

#endif
