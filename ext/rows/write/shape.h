/* Makes a random value shaped like another. docs/reference/row-options.md has the rules. */
#ifndef COPYEXT_ROWS_WRITE_SHAPE_H
#define COPYEXT_ROWS_WRITE_SHAPE_H

#include "base/index_list.h"
#include "base/tuples.h"

typedef enum CharacterClass {
  CLASS_DIGIT,
  CLASS_LOWER,
  CLASS_UPPER,
  CLASS_CASELESS,
  CLASS_COUNT /* also stands for punctuation */
} CharacterClass;

/* The letters and digits that a column uses. A zeroed one is empty. */
typedef struct Alphabet {
  i64 ascii_uses[128];
  Tuples others; /* the code points beyond ASCII */
  /* From alphabet_finish. */
  IndexList points[CLASS_COUNT]; /* the ASCII ones first */
  int ascii_counts[CLASS_COUNT];
} Alphabet;

int alphabet_learn(Alphabet *alphabet, const Value *value);
int alphabet_finish(Alphabet *alphabet);
void alphabet_clear(Alphabet *alphabet);

/* MADE is like MODEL, and the caller clears it. *CHOICES is about how many it could have been. */
int shape_imitate(const Alphabet *alphabet, const Value *model, Value *made, double *choices);

#endif
