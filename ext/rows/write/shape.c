#include "rows/write/shape.h"

#include <float.h>

#include "base/text.h"
#include "rows/write/uuid.h"

/* Random numbers, drawn from SQLite a few at a time. A zeroed one is ready. */
typedef struct Dice {
  uint64_t words[16];
  int left;
  double choices; /* the product of the ranges so far, once it is set to 1 */
} Dice;

static uint64_t dice_roll(Dice *dice, uint64_t range) {
  if (dice->left == 0) {
    sqlite3_randomness(sizeof dice->words, dice->words);
    dice->left = COUNT_OF(dice->words);
  }
  if (dice->choices < 1e30) dice->choices *= (double)range;
  return dice->words[--dice->left] % range;
}

static CharacterClass read_character(const char *text, int size, uint32_t *point, int *width) {
  static const CharacterClass classes[] = {[NO_LETTER] = CLASS_COUNT,
                                           [LOWER_CASE] = CLASS_LOWER,
                                           [UPPER_CASE] = CLASS_UPPER,
                                           [NO_CASE] = CLASS_CASELESS,
                                           [DECIMAL_DIGIT] = CLASS_DIGIT};
  return classes[text_read_letter(text, size, point, width)];
}

static CharacterClass class_of_point(uint32_t point) {
  char bytes[4];
  int size = text_encode(point, bytes);
  return read_character(bytes, size, &point, &size);
}

static CharacterClass ascii_class(char c) {
  if (c >= '0' && c <= '9') return CLASS_DIGIT;
  if (c >= 'a' && c <= 'z') return CLASS_LOWER;
  return c >= 'A' && c <= 'Z' ? CLASS_UPPER : CLASS_COUNT;
}

/* Measures the ASCII letters and digits at TEXT. A token is a long run that mixes the two. */
static bool run_is_token(const char *text, int *size) {
  enum { SHORTEST_TOKEN = 12 };
  int digits = 0;
  for (*size = 0; ascii_class(text[*size]) != CLASS_COUNT; ++*size)
    digits += ascii_class(text[*size]) == CLASS_DIGIT;
  return *size >= SHORTEST_TOKEN && digits > 0 && digits < *size;
}

/* The size of the `usr_` that says what kind of token follows it; or 0, as for an address. */
static int token_prefix_size(const char *text) {
  int size = (int)strspn(text, "abcdefghijklmnopqrstuvwxyz_"), run;
  while (size > 0 && text[size - 1] != '_')
    size--;
  return run_is_token(text + size, &run) && !strpbrk(text + size, "@. ") ? size : 0;
}

int alphabet_learn(Alphabet *alphabet, const Value *value) {
  if (value->type != SQLITE_TEXT) return SQLITE_OK;
  alphabet->others.key_width = alphabet->others.width = 1;
  for (int at = token_prefix_size(value->bytes), width; at < value->size; at += width) {
    uint32_t point;
    if (read_character(value->bytes + at, value->size - at, &point, &width) == CLASS_COUNT)
      continue;
    if (point < 128) {
      alphabet->ascii_uses[point]++;
      continue;
    }
    Value number = value_integer(point);
    int index;
    TRY(tuples_find(&alphabet->others, &number, &index));
    if (index < 0) TRY(tuples_append(&alphabet->others, &number));
  }
  return SQLITE_OK;
}

static i64 count_uses(const Alphabet *alphabet, int first, int last) {
  i64 uses = 0;
  for (int c = first; c <= last; c++)
    uses += alphabet->ascii_uses[c];
  return uses;
}

/* A few values cannot show that a column avoids a character, unless it looks hexadecimal. */
static int list_ascii_class(Alphabet *alphabet, CharacterClass class, int first, int last) {
  enum { USES_THAT_SHOW_ALL = 200, HEX_LETTERS = 6 };
  i64 uses = count_uses(alphabet, first, last);
  if (class != CLASS_DIGIT && count_uses(alphabet, '0', '9') > 0 &&
      uses == count_uses(alphabet, first, first + HEX_LETTERS - 1))
    last = first + HEX_LETTERS - 1;
  for (int c = first; uses > 0 && c <= last; c++) {
    if (alphabet->ascii_uses[c] > 0 || uses < USES_THAT_SHOW_ALL)
      TRY(index_list_add(&alphabet->points[class], c));
  }
  alphabet->ascii_counts[class] = alphabet->points[class].count;
  return SQLITE_OK;
}

/*
** A name made of the few letters that a small column has would show through its mask. So the
** letters of the same class that Unicode puts near them are added. Ideographs need a wider range.
*/
static int widen_small_class(Alphabet *alphabet, CharacterClass class) {
  enum { FEWEST_LETTERS = 26, FEWEST_IDEOGRAPHS = 200, FIRST_IDEOGRAPH = 0x3400 };
  IndexList *points = &alphabet->points[class];
  if (points->count == 0 || alphabet->ascii_counts[class] > 0) return SQLITE_OK;
  int seen = points->at[points->count - 1], range = seen < FIRST_IDEOGRAPH ? 64 : 4096;
  if (points->count >= (seen < FIRST_IDEOGRAPH ? FEWEST_LETTERS : FEWEST_IDEOGRAPHS))
    return SQLITE_OK;
  for (int point = seen - seen % range, end = point + range; point < end; point++) {
    int index;
    TRY(tuples_find(&alphabet->others, (Value[]){value_integer(point)}, &index));
    if (index < 0 && class_of_point((uint32_t)point) == class) TRY(index_list_add(points, point));
  }
  return SQLITE_OK;
}

int alphabet_finish(Alphabet *alphabet) {
  TRY(list_ascii_class(alphabet, CLASS_DIGIT, '0', '9'));
  TRY(list_ascii_class(alphabet, CLASS_LOWER, 'a', 'z'));
  TRY(list_ascii_class(alphabet, CLASS_UPPER, 'A', 'Z'));
  for (int i = 0; i < alphabet->others.count; i++) {
    uint32_t point = (uint32_t)tuples_value(&alphabet->others, i, 0).integer;
    CharacterClass class = class_of_point(point);
    assert(class != CLASS_COUNT);
    TRY(index_list_add(&alphabet->points[class], (int)point));
  }
  for (CharacterClass class = 0; class < CLASS_COUNT; class ++)
    TRY(widen_small_class(alphabet, class));
  return SQLITE_OK;
}

void alphabet_clear(Alphabet *alphabet) {
  tuples_clear(&alphabet->others);
  for (int i = 0; i < CLASS_COUNT; i++)
    index_list_clear(&alphabet->points[i]);
}

/* Were each character to keep its class, the copy of a secret would give part of it away. */
static void imitate_token(const Alphabet *alphabet, Dice *dice, sqlite3_str *text, int size) {
  const int *counts = alphabet->ascii_counts;
  while (size-- > 0) {
    int class = 0;
    int pick =
        (int)dice_roll(dice, counts[CLASS_DIGIT] + counts[CLASS_LOWER] + counts[CLASS_UPPER]);
    while (pick >= counts[class])
      pick -= counts[class ++];
    sqlite3_str_appendchar(text, 1, (char)alphabet->points[class].at[pick]);
  }
}

static int imitate_text(const Alphabet *alphabet, Dice *dice, const Value *model, Value *made) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  int at = token_prefix_size(model->bytes), run_end = 0;
  sqlite3_str_append(text, model->bytes, at);
  for (int width; at < model->size; at += width) {
    if (at >= run_end) {
      bool is_token = run_is_token(model->bytes + at, &width);
      run_end = at + width;
      if (is_token) imitate_token(alphabet, dice, text, width);
      if (is_token) continue;
    }
    uint32_t point;
    CharacterClass class = read_character(model->bytes + at, model->size - at, &point, &width);
    if (class == CLASS_COUNT) {
      sqlite3_str_append(text, model->bytes + at, width);
      continue;
    }
    const IndexList *points = &alphabet->points[class];
    int count = point < 128 ? alphabet->ascii_counts[class] : points->count;
    char bytes[4];
    sqlite3_str_append(text, bytes, text_encode(points->at[dice_roll(dice, count)], bytes));
  }
  return value_from_str(text, made);
}

static i64 imitate_integer(Dice *dice, i64 model) {
  uint64_t size = model < 0 ? -(uint64_t)model : (uint64_t)model, lowest = 1;
  while (size / lowest >= 10)
    lowest *= 10;
  uint64_t end = lowest > INT64_MAX / 10 ? INT64_MAX : 10 * lowest;
  if (model >= 0 && model < 10) lowest = 0;
  i64 made = (i64)lowest + (i64)dice_roll(dice, end - lowest);
  return model < 0 ? -made : made;
}

/* A number of so many DIGITS, times ten to the power of SHIFT. */
static double roll_real(Dice *dice, int digits, int shift) {
  double made = 0, scale = 1;
  for (int i = 0; i < digits; i++) {
    int least = i == 0 || (i == digits - 1 && shift < 0);
    made = 10 * made + least + (double)dice_roll(dice, 10 - least);
  }
  for (; shift < -DBL_MAX_10_EXP; shift++) /* or the scale would be infinite */
    made /= 10;
  for (int i = shift < 0 ? -shift : shift; i > 0; i--)
    scale *= 10;
  return shift < 0 ? made / scale : made * scale;
}

/* The result has as many digits as MODEL before its point, and as many after. */
static double imitate_real(Dice *dice, double model) {
  enum { REAL_DIGITS = 15 };
  char text[32];
  sqlite3_snprintf(sizeof text, text, "%.*e", REAL_DIGITS - 1, model < 0 ? -model : model);
  const char *mark = strchr(text, 'e');
  if (!mark) return model; /* which is infinite */
  int exponent = 0, digits = REAL_DIGITS;
  for (const char *c = mark + 2; *c; c++)
    exponent = 10 * exponent + (*c - '0');
  if (mark[1] == '-') exponent = -exponent;
  while (digits > 1 && digits > exponent + 1 && text[digits] == '0')
    digits--;
  double made;
  do { /* at either end of the range, not every such number can be held */
    made = roll_real(dice, digits, exponent + 1 - digits);
  } while (made == 0 || made > DBL_MAX);
  return model < 0 ? -made : made;
}

int shape_imitate(const Alphabet *alphabet, const Value *model, Value *made, double *choices) {
  Dice dice = {.choices = 1};
  int rc = SQLITE_OK;
  *made = value_borrow(model);
  if (uuid_version(model) || value_is_ulid(model)) {
    UuidText text;
    *made = uuid_imitate(model, NULL, &text);
    dice.choices = 1e30;
    rc = value_keep(made);
  } else if (model->type == SQLITE_INTEGER) {
    made->integer = imitate_integer(&dice, model->integer);
  } else if (model->type == SQLITE_FLOAT) {
    made->real = imitate_real(&dice, model->real);
  } else if (model->type == SQLITE_TEXT) {
    rc = imitate_text(alphabet, &dice, model, made);
  } else if ((rc = value_keep(made)) == SQLITE_OK) {
    sqlite3_randomness(made->size, (char *)made->bytes);
    dice.choices = made->size == 1 ? 256 : 1e30;
  }
  *choices = dice.choices;
  return rc;
}
