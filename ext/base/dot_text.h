/* What the Graphviz pictures share: their colours, and how a user's text gets into a label. */
#ifndef COPYEXT_BASE_DOT_TEXT_H
#define COPYEXT_BASE_DOT_TEXT_H

#include "base/value.h"

#define DOT_INK "#334155"
#define DOT_FAINT "#7c8899"
#define DOT_OWNED "#dbeafe"
#define DOT_SHARED "#fde9c4"
#define DOT_SHARED_INK "#b45309"
#define DOT_FONT "fontname=\"Helvetica,Arial,sans-serif\""

/* Writes TEXT inside an HTML-like label, cut short if it is long. */
void dot_write_text(sqlite3_str *dot, const Value *text);

/* The same, for a NAME that may be all the label has. Graphviz refuses a label that is empty. */
void dot_write_name(sqlite3_str *dot, Value name);

#endif
