/*
** Carries the text of a UTF-16 database into a Value and back, unchanged.
**
** A Value holds UTF-8, and SQLite's conversions alter U+FFFE, U+FFFF and a surrogate that lacks its
** partner. These two write such a surrogate as the three bytes that UTF-8 would have for it.
*/
#ifndef COPYEXT_ROWS_SELECT_UTF16_H
#define COPYEXT_ROWS_SELECT_UTF16_H

#include "base/arena.h"
#include "base/value.h"

/* As value_view. Text that has a lone surrogate is a copy in ARENA. */
int utf16_view(Arena *arena, sqlite3_value *source, Value *value);

/* Makes the TEXT value the result. */
void utf16_result(sqlite3_context *context, const Value *text);

#endif
