/*
** A name as the English words that it is made of, so that advice can guess what it means.
** `shelf_id`, `shelfId`, `ShelfID` and `Shelf Id` are all "shelf" and "id".
**
** Two runs of words are "the same" if their letters are, wherever the words break, and whether or
** not the last is a plural: `order_item` and `OrderItems`, or `leaf` and `leaves`.
** A "vocabulary" is words with a space between them, such as "log audit history".
*/
#ifndef COPYEXT_ROWS_SCHEMA_WORDS_H
#define COPYEXT_ROWS_SCHEMA_WORDS_H

#include "base/sqlite.h"

enum { WORDS_MOST = 16, WORDS_MOST_LETTERS = 120 };

typedef struct Words {
  int count;                        /* 0 for a name that is too long to be a phrase */
  uint8_t starts[WORDS_MOST + 1];   /* of each word in `letters`, and then the end of the last */
  char letters[WORDS_MOST_LETTERS]; /* in lower case, with nothing between the words */
} Words;

Words words_of(const char *name);

/* The words from number FIRST to before END. */
Words words_between(const Words *words, int first, int end);

bool words_same(const Words *a, const Words *b);
bool words_start_with(const Words *words, const Words *head);
bool words_end_with(const Words *words, const Words *tail);

/* As those two, where the words may run together: `orderlines` has `order` and `line` so. */
bool letters_start_with(const Words *words, const Words *head);
bool letters_end_with(const Words *words, const Words *tail);

/*
** Whether SHORT_FORM may stand for WORDS, as `repo` does for `repository` and `msg` for `messages`.
*/
bool words_shorten_to(const Words *words, const Words *short_form);

/* Whether word number INDEX, which counts from the end if it is negative, is in VOCABULARY. */
bool word_is(const Words *words, int index, const char *vocabulary);

/* Whether any word is in VOCABULARY. */
bool words_include(const Words *words, const char *vocabulary);

/* Whether the last word looks like a regular plural. */
bool words_are_plural(const Words *words);

/*
** The letters of a name and the first three of its noun, as sets, to rule out most names quickly.
*/
typedef struct WordsSketch {
  uint32_t all, head;
  char initial; /* of the noun */
} WordsSketch;

/* The noun is the last word of STEM, which is WORDS or a part of it. */
WordsSketch words_sketch(const Words *words, const Words *stem);

/* False only if neither noun is in the other name, whole or shortened, singular or plural. */
static inline bool sketches_may_agree(WordsSketch a, WordsSketch b) {
  return a.initial == b.initial || !(a.head & ~b.all) || !(b.head & ~a.all);
}

static inline int words_size(const Words *words) {
  return words->starts[words->count];
}

#endif
