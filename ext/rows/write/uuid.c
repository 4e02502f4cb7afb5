#include "rows/write/uuid.h"

enum { UUID_DIGITS = 2 * UUID_BYTES, UUID_DASHES = 4 };

static bool uuid_has_dash_before(int byte) {
  return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

bool value_is_uuid_text(const Value *value) {
  if (value->type != SQLITE_TEXT) return false;
  bool dashes = value->size == UUID_DIGITS + UUID_DASHES;
  if (!dashes && value->size != UUID_DIGITS) return false;
  const char *at = value->bytes;
  for (int i = 0; i < UUID_BYTES; i++, at += 2) {
    if (dashes && uuid_has_dash_before(i) && *at++ != '-') return false;
    if (strspn(at, "0123456789abcdefABCDEF") < 2) return false;
  }
  return true;
}

int uuid_version(const Value *value) {
  enum { RANDOM_VERSION = 4, LATEST_VERSION = 8 };
  if (value->type == SQLITE_BLOB && value->size == UUID_BYTES) {
    const unsigned char *bytes = (const unsigned char *)value->bytes;
    return bytes[8] >> 6 == 2 && bytes[6] >> 4 <= LATEST_VERSION ? bytes[6] >> 4 : 0;
  }
  if (!value_is_uuid_text(value)) return 0;
  bool dashes = value->size > UUID_DIGITS;
  int version = value->bytes[dashes ? 14 : 12] - '0';
  if (version >= 1 && version <= LATEST_VERSION && strchr("89abAB", value->bytes[dashes ? 19 : 16]))
    return version;
  return dashes ? RANDOM_VERSION : 0;
}

Value uuid_spell(unsigned char *bytes, int version, bool as_blob, const Value *model,
                 UuidText *text) {
  bytes[6] = (unsigned char)((bytes[6] & 0x0f) | version << 4);
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  if (as_blob) {
    memcpy(text->bytes, bytes, UUID_BYTES);
    return (Value){.type = SQLITE_BLOB, .size = UUID_BYTES, .bytes = text->bytes};
  }
  bool imitates = value_is_uuid_text(model);
  bool dashes = !imitates || model->size > UUID_DIGITS;
  bool capitals = imitates && strpbrk(model->bytes, "ABCDEF");
  /* Puts an "a" or a "b" among the digits, so that a numeric column does not convert them. */
  if (!dashes) bytes[8] |= 0x20;
  char *end = text->bytes;
  for (int i = 0; i < UUID_BYTES; i++, end += 2) {
    if (dashes && uuid_has_dash_before(i)) *end++ = '-';
    sqlite3_snprintf(3, end, capitals ? "%02X" : "%02x", bytes[i]);
  }
  return value_text(text->bytes);
}

enum { ULID_SIZE = 26, ULID_BITS_A_DIGIT = 5 };
static const char ulid_digits[2][33] = {"0123456789ABCDEFGHJKMNPQRSTVWXYZ",
                                        "0123456789abcdefghjkmnpqrstvwxyz"};

bool value_is_ulid(const Value *value) {
  if (value->type != SQLITE_TEXT || value->size != ULID_SIZE || value->bytes[0] != '0')
    return false;
  if (strspn(value->bytes, "0123456789") == ULID_SIZE) return false;
  return strspn(value->bytes, ulid_digits[0]) == ULID_SIZE ||
         strspn(value->bytes, ulid_digits[1]) == ULID_SIZE;
}

/* Some random tokens look like version 7 too, but few of them start with a time before 2109. */
bool value_sorts_by_time(const Value *value) {
  enum { TIME_ORDERED_VERSION = 7, LATEST_FIRST_BYTE = 3 };
  if (uuid_version(value) != TIME_ORDERED_VERSION) return value_is_ulid(value);
  if (value->type == SQLITE_BLOB) return (unsigned char)value->bytes[0] <= LATEST_FIRST_BYTE;
  return value->bytes[0] == '0' && value->bytes[1] <= '0' + LATEST_FIRST_BYTE;
}

static Value ulid_spell(const unsigned char *bytes, const Value *model, UuidText *text) {
  const char *digits = ulid_digits[strspn(model->bytes, ulid_digits[0]) < ULID_SIZE];
  unsigned bits = 0, bit_count = ULID_SIZE * ULID_BITS_A_DIGIT - 8 * UUID_BYTES;
  for (int i = 0; i < ULID_SIZE; i++) {
    if (bit_count < ULID_BITS_A_DIGIT) {
      bits = (bits << 8 & 0xffff) | *bytes++;
      bit_count += 8;
    }
    bit_count -= ULID_BITS_A_DIGIT;
    text->bytes[i] = digits[bits >> bit_count & 31];
  }
  text->bytes[ULID_SIZE] = 0;
  return value_text(text->bytes);
}

Value uuid_imitate(const Value *model, const UuidTime *time, UuidText *text) {
  enum { TIME_BYTES = 6 };
  unsigned char bytes[UUID_BYTES];
  sqlite3_randomness(sizeof bytes, bytes);
  if (time) {
    for (int i = 0; i < TIME_BYTES; i++)
      bytes[i] = (unsigned char)(time->milliseconds >> 8 * (TIME_BYTES - 1 - i));
    /* The counter avoids the bits that uuid_spell sets. */
    bytes[6] = (unsigned char)(time->counter >> 28);
    bytes[7] = (unsigned char)(time->counter >> 20);
    bytes[8] = (unsigned char)(time->counter >> 16 & 0x0f);
    bytes[9] = (unsigned char)(time->counter >> 8);
    bytes[10] = (unsigned char)time->counter;
  }
  if (value_is_ulid(model)) return ulid_spell(bytes, model, text);
  return uuid_spell(bytes, uuid_version(model), model->type == SQLITE_BLOB, model, text);
}
