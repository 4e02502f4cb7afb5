/* Edits the items of a declaration's text, and keeps its author's layout and comments. */
#ifndef COPYEXT_POOL_ALTER_EDIT_H
#define COPYEXT_POOL_ALTER_EDIT_H

#include "base/token.h"
#include "pool/schema/declaration.h"

/* Copies `text` to `result` from left to right, with changes. The caller appends the last part. */
typedef struct Edit {
  sqlite3_str *result;
  const char *text;
  const char *copied; /* the text up to here is in the result, or was replaced */
} Edit;

static inline const char *span_end(Span span) {
  return span.text + span.size;
}

/* Replaces the text between FROM and TO. Edits come in the order of the text. */
void edit_replace(Edit *edit, const char *from, const char *to, Span with);

/* The item that begins at FIRST and runs up to a comma outside parentheses. It may be empty. */
Span edit_item_from(Token first);

/* Moves ITEM, which starts zeroed, on to the next item. False after the last. */
bool edit_next_item(const Edit *edit, Span *item);

/* Puts ITEM after the item ANCHOR, or first if ANCHOR is zeroed. */
void edit_insert_item(Edit *edit, Span anchor, Span item);

void edit_append_item(Edit *edit, Span item);

/* Removes ITEM and one comma. If ITEM has a line to itself, that goes too, with its comment. */
void edit_remove_item(Edit *edit, Span item);

#endif
