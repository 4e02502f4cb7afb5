#include "base/sqlite_api.h"

#ifdef SQLITE_CORE

/* Linked into the program, copyext calls SQLite directly. */
int api_claim(const sqlite3_api_routines *api, char **error) {
  return SQLITE_OK;
}

void api_release(void) {}

#else

#include <stdatomic.h>

SQLITE_EXTENSION_INIT1

/* The number of claims, or API_CHANGING while a thread sets sqlite3_api. */
static atomic_int api_claims;
enum { API_CHANGING = -1 };

int api_claim(const sqlite3_api_routines *api, char **error) {
  int claims;
  do
    claims = api_claims;
  while (claims == API_CHANGING ||
         !atomic_compare_exchange_weak(&api_claims, &claims, claims ? claims + 1 : API_CHANGING));
  if (claims == 0) {
    SQLITE_EXTENSION_INIT2(api);
    api_claims = 1;
  }
  if (sqlite3_api == api) return SQLITE_OK;
  api_release();
  if (error) {
    *error = api->mprintf("copyext is in use by another copy of SQLite in this process; close that "
                          "one's connections, or load a second copy of the extension's file");
  }
  return SQLITE_ERROR;
}

void api_release(void) {
  api_claims--;
}

#endif
