#include "base/text.h"

#include <utf8proc.h>

#include "base/memory.h"

static bool text_is_ascii(const Value *text) {
  for (int i = 0; i < text->size; i++) {
    if (text->bytes[i] & 0x80) return false;
  }
  return true;
}

int text_normalize(Connection *connection, const Value *text, const char *what, Value *normal) {
  assert(text->type == SQLITE_TEXT);
  *normal = value_borrow(text);
  if (text_is_ascii(text)) return SQLITE_OK;

  /* These are the two steps of utf8proc_map, which would allocate with malloc. */
  const utf8proc_option_t nfc = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
  const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)text->bytes;
  utf8proc_ssize_t count = utf8proc_decompose(bytes, text->size, NULL, 0, nfc);
  if (count < 0) return fail(connection, "%s is not valid UTF-8", what);
  utf8proc_int32_t *buffer = memory_zeroed(count + 1, sizeof *buffer);
  if (!buffer) return SQLITE_NOMEM;
  utf8proc_decompose(bytes, text->size, buffer, count, nfc);
  int size = (int)utf8proc_reencode(buffer, count, nfc);
  *normal = (Value){.type = SQLITE_TEXT, .owned = true, .size = size, .bytes = (char *)buffer};
  return SQLITE_OK;
}

static int text_decode(const char *text, int size, utf8proc_int32_t *code_point) {
  return (int)utf8proc_iterate((const utf8proc_uint8_t *)text, size, code_point);
}

int text_cut(const char *text, int size, int most) {
  if (size <= most) return size;
  utf8proc_int32_t state = 0, previous = 0, current;
  int boundary = 0;
  for (int at = 0; at <= most; previous = current) {
    int width = text_decode(text + at, size - at, &current);
    if (width < 0) return at;
    if (utf8proc_grapheme_break_stateful(previous, current, &state)) boundary = at;
    at += width;
  }
  return boundary;
}

bool text_is_utf8(const char *text, int size) {
  utf8proc_int32_t code_point;
  for (int at = 0, width; at < size; at += width) {
    width = text_decode(text + at, size - at, &code_point);
    if (width < 0) return false;
  }
  return true;
}

int text_character_size(const char *text, int size) {
  utf8proc_int32_t code_point;
  int width = text_decode(text, size, &code_point);
  return width > 0 ? width : 0;
}

int text_encode(uint32_t point, char *bytes) {
  return (int)utf8proc_encode_char((utf8proc_int32_t)point, (utf8proc_uint8_t *)bytes);
}

LetterKind text_read_letter(const char *text, int size, uint32_t *point, int *width) {
  utf8proc_int32_t code_point;
  *width = text_decode(text, size, &code_point);
  *point = (uint32_t)code_point;
  if (*width <= 0) {
    *width = 1;
    return NO_LETTER;
  }
  switch (utf8proc_category(code_point)) {
  case UTF8PROC_CATEGORY_LL: return LOWER_CASE;
  case UTF8PROC_CATEGORY_LU:
  case UTF8PROC_CATEGORY_LT: return UPPER_CASE;
  case UTF8PROC_CATEGORY_LM:
  case UTF8PROC_CATEGORY_LO: return NO_CASE;
  case UTF8PROC_CATEGORY_ND: return DECIMAL_DIGIT;
  default: return NO_LETTER;
  }
}

bool text_is_visible(const char *text, int size) {
  utf8proc_int32_t code_point;
  return text_decode(text, size, &code_point) > 0 &&
         utf8proc_category(code_point) != UTF8PROC_CATEGORY_CC && (code_point & 0xfffe) != 0xfffe;
}
