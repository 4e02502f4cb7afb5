#include "rows/schema/words.h"

/* Other scripts than ASCII count as small letters, so their words break only at punctuation. */
typedef enum NameCharacter {
  LETTER_NONE,
  LETTER_SMALL,
  LETTER_CAPITAL,
  LETTER_DIGIT
} NameCharacter;

static NameCharacter letter_kind(char c) {
  if (c >= 'A' && c <= 'Z') return LETTER_CAPITAL;
  if (c >= '0' && c <= '9') return LETTER_DIGIT;
  return (c >= 'a' && c <= 'z') || (c & 0x80) ? LETTER_SMALL : LETTER_NONE;
}

/* In `HTMLPage` a word starts at the P, but in `tagIDs` none starts at the D. */
static bool word_starts_at(const char *at, NameCharacter before) {
  NameCharacter kind = letter_kind(*at);
  if (before == LETTER_NONE || (kind == LETTER_DIGIT) != (before == LETTER_DIGIT)) return true;
  if (kind != LETTER_CAPITAL) return false;
  if (before == LETTER_SMALL) return true;
  return letter_kind(at[1]) == LETTER_SMALL && (at[1] != 's' || letter_kind(at[2]) == LETTER_SMALL);
}

Words words_of(const char *name) {
  Words words = {0};
  int size = 0;
  for (NameCharacter before = LETTER_NONE; *name; before = letter_kind(*name++)) {
    NameCharacter kind = letter_kind(*name);
    if (kind == LETTER_NONE) continue;
    bool starts = word_starts_at(name, before);
    if (size == WORDS_MOST_LETTERS || (starts && words.count == WORDS_MOST)) return (Words){0};
    if (starts) words.starts[words.count++] = (uint8_t)size;
    words.letters[size++] = (char)(kind == LETTER_CAPITAL ? *name - 'A' + 'a' : *name);
  }
  words.starts[words.count] = (uint8_t)size;
  return words;
}

Words words_between(const Words *words, int first, int end) {
  assert(0 <= first && first <= end && end <= words->count);
  Words part = {end - first};
  for (int i = first; i <= end; i++)
    part.starts[i - first] = (uint8_t)(words->starts[i] - words->starts[first]);
  memcpy(part.letters, words->letters + words->starts[first], (size_t)words_size(&part));
  return part;
}

typedef struct Letters {
  const char *at;
  int size;
} Letters;

static Letters letters_between(const Words *words, int first, int end) {
  return (Letters){words->letters + words->starts[first],
                   words->starts[end] - words->starts[first]};
}

/* The size of LETTERS without ENDING, or -1 if they do not end so. */
static int size_before_ending(Letters letters, const char *ending) {
  int size = letters.size - (int)strlen(ending);
  return size >= 0 && memcmp(letters.at + size, ending, strlen(ending)) == 0 ? size : -1;
}

static bool is_plural_of(Letters plural, Letters singular) {
  static const char *const endings[][2] = {
      {"", "s"},        {"s", "ses"},          {"x", "xes"},         {"z", "zes"},
      {"z", "zzes"},    {"h", "hes"},          {"o", "oes"},         {"y", "ies"},
      {"f", "ves"},     {"fe", "ves"},         {"is", "es"},         {"ex", "ices"},
      {"ix", "ices"},   {"um", "a"},           {"ion", "ia"},        {"non", "na"},
      {"us", "i"},      {"a", "ae"},           {"man", "men"},       {"ouse", "ice"},
      {"foot", "feet"}, {"tooth", "teeth"},    {"goose", "geese"},   {"person", "people"},
      {"eau", "eaux"},  {"corpus", "corpora"}, {"child", "children"}};
  for (int i = 0; i < COUNT_OF(endings); i++) {
    int size = size_before_ending(singular, endings[i][0]);
    if (size >= 0 && size == size_before_ending(plural, endings[i][1]) &&
        memcmp(plural.at, singular.at, (size_t)size) == 0) {
      return true;
    }
  }
  return false;
}

static bool letters_same(Letters a, Letters b) {
  if (a.size == 0 || b.size == 0 || a.at[0] != b.at[0]) return false;
  if (a.size == b.size && memcmp(a.at, b.at, (size_t)a.size) == 0) return true;
  /* No plural changes more than the last five letters, and most names differ before those. */
  int shared = (a.size < b.size ? a.size : b.size) - 5;
  if (a.size > b.size + 3 || b.size > a.size + 3) return false;
  if (shared > 0 && memcmp(a.at, b.at, (size_t)shared) != 0) return false;
  return a.size > 1 && b.size > 1 && (is_plural_of(a, b) || is_plural_of(b, a));
}

bool words_same(const Words *a, const Words *b) {
  return letters_same(letters_between(a, 0, a->count), letters_between(b, 0, b->count));
}

bool words_start_with(const Words *words, const Words *head) {
  for (int end = 1; end <= words->count; end++) {
    if (letters_same(letters_between(words, 0, end), letters_between(head, 0, head->count)))
      return true;
  }
  return false;
}

bool words_end_with(const Words *words, const Words *tail) {
  for (int first = 0; first < words->count; first++) {
    Letters end = letters_between(words, first, words->count);
    if (letters_same(end, letters_between(tail, 0, tail->count))) return true;
  }
  return false;
}

bool letters_start_with(const Words *words, const Words *head) {
  for (int size = 3; size <= words_size(words); size++) {
    if (letters_same((Letters){words->letters, size}, letters_between(head, 0, head->count)))
      return true;
  }
  return words_start_with(words, head);
}

bool letters_end_with(const Words *words, const Words *tail) {
  for (int size = 4; size <= words_size(words); size++) {
    Letters end = {words->letters + words_size(words) - size, size};
    if (letters_same(end, letters_between(tail, 0, tail->count))) return true;
  }
  return words_end_with(words, tail);
}

bool words_shorten_to(const Words *words, const Words *short_form) {
  int size = words_size(short_form), matched = 0;
  if (size < 3 || size >= words_size(words)) return false;
  /* A longer start is likely a word itself, as in `valuemap`, unless little or much follows it. */
  int rest = words_size(words) - size;
  if (memcmp(words->letters, short_form->letters, (size_t)size) == 0)
    return size <= 4 || rest <= 2 || rest > size;
  /* Otherwise it has three or four letters, and has dropped the vowels at its end. */
  if (size > 4 || *words->letters != *short_form->letters) return false;
  if (strchr("aeiou", short_form->letters[size - 1]) ||
      strchr("aeiou", short_form->letters[size - 2]))
    return false;
  for (int i = 0; i < words_size(words) && matched < size; i++)
    matched += words->letters[i] == short_form->letters[matched];
  return matched == size;
}

bool word_is(const Words *words, int index, const char *vocabulary) {
  if (index < 0) index += words->count;
  if (index < 0 || index >= words->count) return false;
  Letters word = letters_between(words, index, index + 1);
  for (const char *at = vocabulary; *at; at += strspn(at, " ")) {
    Letters entry = {at, (int)strcspn(at, " ")};
    if (letters_same(word, entry)) return true;
    at += entry.size;
  }
  return false;
}

bool words_include(const Words *words, const char *vocabulary) {
  for (int i = 0; i < words->count; i++) {
    if (word_is(words, i, vocabulary)) return true;
  }
  return false;
}

bool words_are_plural(const Words *words) {
  int size = words_size(words);
  if (word_is(words, -1, "series species news alias canvas")) return false;
  return size > 2 && words->letters[size - 1] == 's' && !strchr("sui", words->letters[size - 2]);
}

static uint32_t set_of_letters(const char *letters, int size) {
  uint32_t set = 0;
  for (int i = 0; i < size; i++)
    set |= 1U << (letters[i] & 31);
  return set;
}

WordsSketch words_sketch(const Words *words, const Words *stem) {
  Letters noun = letters_between(stem, stem->count - (stem->count > 0), stem->count);
  return (WordsSketch){set_of_letters(words->letters, words_size(words)),
                       set_of_letters(noun.at, noun.size < 3 ? noun.size : 3), *noun.at};
}
