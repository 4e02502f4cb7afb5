/* The state of one copyext_check, and the ways in which its passes report a finding. */
#ifndef COPYEXT_POOL_STORE_CHECK_CHECKER_H
#define COPYEXT_POOL_STORE_CHECK_CHECKER_H

#include "pool/store/record.h"
#include "pool/store/store.h"

enum { CHECK_MOST_FINDINGS = 100 };

typedef struct Checker {
  Store *store;
  const char *(*find_value_fault)(const Catalog *catalog, const Record *record);
  const Pool *only;    /* the one pool to check, or NULL for all */
  const Pool *pool;    /* the pool that the running pass is checking */
  const char *subject; /* the name of the pool or schema with which a finding begins */
  sqlite3_str *findings;
  int count;    /* of findings */
  RefMap tally; /* of RefCount: the strong refs to each object */
} Checker;

/* Adds a finding. After CHECK_MOST_FINDINGS it returns SQLITE_DONE, which ends the check. */
int check_report(Checker *checker, const char *format, ...);

/*
** If RC says that a table is missing, misshapen or unreadable, makes the error a finding, unless it
** is one already. Any other RC is returned as it is.
*/
int check_report_error(Checker *checker, int rc);

/* Reports each row of QUERY. Its one or two columns fill the %s of FINDING. */
int check_report_rows(Checker *checker, const char *finding, const char *query, ...);

#endif
