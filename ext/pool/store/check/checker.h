/* The state of one copyext_check, and the ways in which its passes report a finding. */
#ifndef COPYEXT_POOL_STORE_CHECK_CHECKER_H
#define COPYEXT_POOL_STORE_CHECK_CHECKER_H

#include "pool/store/record.h"
#include "pool/store/store.h"

enum { CHECK_MOST_FINDINGS = 100 };

typedef struct Checker {
  Store *store;
  const char *(*judge_value)(const Catalog *catalog, const Record *record);
  const Pool *only;    /* or NULL for all */
  const Pool *pool;    /* that the running pass is about */
  const char *subject; /* with which each finding begins */
  sqlite3_str *findings;
  int count;    /* of findings */
  RefMap tally; /* of RefCount: the strong refs to each object */
} Checker;

/* SQLITE_DONE ends the check, once there are findings enough. */
int check_report(Checker *checker, const char *format, ...);

/* A table that is missing, misshapen or unreadable is a finding, once for all passes. */
int check_absorb(Checker *checker, int rc);

/* Reports each row of QUERY. Its one or two columns fill the %s of FINDING. */
int check_none(Checker *checker, const char *finding, const char *query, ...);

#endif
