/* Unicode. This is the only module that calls utf8proc. */
#ifndef COPYEXT_BASE_TEXT_H
#define COPYEXT_BASE_TEXT_H

#include "base/connection.h"
#include "base/value.h"

/* The NFC form of TEXT, possibly a view of it. Invalid UTF-8 is an error that calls it WHAT. */
int text_normalize(Connection *connection, const Value *text, const char *what, Value *normal);

/* The size of the longest start of TEXT that fits in MOST bytes and splits no grapheme. */
int text_cut(const char *text, int size, int most);

bool text_is_utf8(const char *text, int size);

/* The size of the character with which TEXT starts, or 0 if that is not UTF-8. */
int text_character_size(const char *text, int size);

/* Writes POINT, which may be a surrogate, as UTF-8 in up to four bytes. Returns how many. */
int text_encode(uint32_t point, char *bytes);

typedef enum LetterKind { NO_LETTER, LOWER_CASE, UPPER_CASE, NO_CASE, DECIMAL_DIGIT } LetterKind;

/* Reads the *POINT with which TEXT starts, and its *WIDTH. */
LetterKind text_read_letter(const char *text, int size, uint32_t *point, int *width);

/* False if TEXT starts with invalid UTF-8, a control code, or a noncharacter such as U+FFFF. */
bool text_is_visible(const char *text, int size);

#endif
