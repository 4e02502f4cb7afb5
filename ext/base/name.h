/* Names as users give them in arguments: in any ASCII case, bare or quoted as in SQL. */
#ifndef COPYEXT_BASE_NAME_H
#define COPYEXT_BASE_NAME_H

#include "base/sqlite.h"

/* The character that ends a quotation begun by OPEN, or 0 if OPEN begins none. */
char name_closing_quote(char open);

/* Whether the SIZE bytes at TYPED are NAME, either as they stand or trimmed and unquoted. */
bool name_matches(const char *name, const char *typed, int size);

/* Whether TYPED is OUTER, a dot and INNER, each part as name_matches takes it. */
bool name_matches_qualified(const char *outer, const char *inner, const char *typed, int size);

/* The index in the NULL-terminated NAMES of the one that TYPED matches, or -1. */
int name_index(const char *const *names, const char *typed, int size);

#endif
