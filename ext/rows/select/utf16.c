#include "rows/select/utf16.h"

#include "base/memory.h"
#include "base/text.h"

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, BYTE_ORDER_MARK = 0xfeff };

/* Reads the code point, or the lone surrogate, at *AT and moves past it. */
static uint32_t utf16_next(const uint16_t **at, const uint16_t *end) {
  uint32_t unit = *(*at)++;
  if ((unit & 0xfc00) != HIGH_SURROGATE || *at == end || (**at & 0xfc00) != LOW_SURROGATE)
    return unit;
  return 0x10000 + ((unit & 0x3ff) << 10 | (*(*at)++ & 0x3ff));
}

static bool utf16_has_lone_surrogate(const uint16_t *at, const uint16_t *end) {
  while (at < end) {
    if ((utf16_next(&at, end) & ~0x7ffU) == HIGH_SURROGATE) return true;
  }
  return false;
}

int utf16_view(Arena *arena, sqlite3_value *source, Value *value) {
  if (sqlite3_value_type(source) != SQLITE_TEXT) return value_view(source, value);
  const uint16_t *at = sqlite3_value_text16(source);
  if (!at) return SQLITE_NOMEM;
  const uint16_t *end = at + sqlite3_value_bytes16(source) / 2;
  if (!utf16_has_lone_surrogate(at, end)) return value_view(source, value);
  char *bytes = arena_zeroed(arena, end - at + 1, 3), *out = bytes;
  if (!bytes) return SQLITE_NOMEM;
  while (at < end)
    out += text_encode(utf16_next(&at, end), out);
  *value = (Value){.type = SQLITE_TEXT, .size = (int)(out - bytes), .bytes = bytes};
  return SQLITE_OK;
}

/* Reads the UTF-8 sequence at *AT, which may spell a surrogate, and moves past it. */
static uint32_t utf8_next(const unsigned char **at, const unsigned char *end) {
  uint32_t point = *(*at)++;
  if (point < 0xc0) return point;
  int more = point < 0xe0 ? 1 : point < 0xf0 ? 2 : 3;
  for (point &= 0x3fU >> more; more > 0 && *at < end; more--)
    point = point << 6 | (*(*at)++ & 0x3f);
  return point;
}

void utf16_result(sqlite3_context *context, const Value *text) {
  uint16_t *units = memory_zeroed((i64)text->size + 2, sizeof *units), *out = units;
  if (!units) {
    sqlite3_result_error_nomem(context);
    return;
  }
  *out++ = BYTE_ORDER_MARK; /* SQLite removes one, and must not take the text's own U+FEFF for it */
  const unsigned char *at = (const unsigned char *)text->bytes, *end = at + text->size;
  while (at < end) {
    uint32_t point = utf8_next(&at, end);
    if (point > 0xffff) *out++ = HIGH_SURROGATE | ((point - 0x10000) >> 10 & 0x3ff);
    *out++ = point > 0xffff ? LOW_SURROGATE | (point & 0x3ff) : point;
  }
  sqlite3_result_text64(context, (char *)units, (size_t)(out - units) * sizeof *units, sqlite3_free,
                        SQLITE_UTF16);
}
