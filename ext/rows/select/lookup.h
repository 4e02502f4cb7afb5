/* Looks up the row that a key points at. */
#ifndef COPYEXT_ROWS_SELECT_LOOKUP_H
#define COPYEXT_ROWS_SELECT_LOOKUP_H

#include "rows/rules/embedding.h"
#include "rows/select/selection.h"

/* One key of a link: the child's TUPLE, or for an embedded link a KEY from inside it. */
typedef struct SoughtKey {
  const Value *tuple, *key;
} SoughtKey;

/* Whether SOUGHT is the *IDENTITY of the parent's row as it stands, so that no query is needed. */
bool lookup_is_plain(const SelectedLink *link, SoughtKey sought, Value *identity);

/* What a lookup needs for as long as its statement is open. */
typedef struct ParentLookup {
  RowFeed feed;
  Value spellings[2];
  ValueLabel digits;
  sqlite3_stmt *stmt; /* the caller closes it whatever the result */
} ParentLookup;

/* Steps to the parent's identity or, if WANTS_TUPLE, to its tuple. *FOUND says if there is one. */
int lookup_parent(RowSelection *selection, SelectedLink *link, SoughtKey sought, bool wants_tuple,
                  ParentLookup *lookup, bool *found);

/* Adds LINK's column and the ROW to the error, if RC is one that an embedded value caused. */
int lookup_explain_value(const RowSelection *selection, const TableLink *link, const char *row,
                         int rc);

#endif
