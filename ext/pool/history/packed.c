#include "pool/history/packed.h"

enum { VARINT_MOST_BYTES = 10 };

void packer_init(Packer *packer) {
  packer->bytes = packer->room;
  packer->size = 0;
  packer->capacity = sizeof packer->room;
  packer->rc = SQLITE_OK;
}

void packer_clear(Packer *packer) {
  if (packer->bytes != packer->room) sqlite3_free(packer->bytes);
  packer_init(packer);
}

static int packer_grow(Packer *packer, i64 needed) {
  if (needed > INT32_MAX) return SQLITE_TOOBIG;
  i64 capacity = needed + packer->capacity;
  unsigned char *bytes = sqlite3_malloc64((sqlite3_uint64)capacity);
  if (!bytes) return SQLITE_NOMEM;
  memcpy(bytes, packer->bytes, (size_t)packer->size);
  if (packer->bytes != packer->room) sqlite3_free(packer->bytes);
  packer->bytes = bytes;
  packer->capacity = capacity;
  return SQLITE_OK;
}

static void put_varint(Packer *packer, uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    packer->bytes[packer->size++] = (unsigned char)(number | 0x80);
  packer->bytes[packer->size++] = (unsigned char)number;
}

void pack_value(Packer *packer, const Value *value) {
  i64 needed = packer->size + 2 + VARINT_MOST_BYTES + (value_has_bytes(value) ? value->size : 0);
  if (needed > packer->capacity && packer->rc == SQLITE_OK)
    packer->rc = packer_grow(packer, needed);
  if (packer->rc != SQLITE_OK) return;
  packer->bytes[packer->size++] = value_is_null(value) ? SQLITE_NULL : value->type;
  if (value->type == SQLITE_INTEGER) {
    uint64_t doubled = (uint64_t)value->integer << 1;
    put_varint(packer, value->integer < 0 ? ~doubled : doubled);
  } else if (value->type == SQLITE_FLOAT) {
    uint64_t bits;
    memcpy(&bits, &value->real, sizeof bits);
    put_varint(packer, bits);
  } else if (value_has_bytes(value)) {
    put_varint(packer, (uint64_t)value->size);
    memcpy(packer->bytes + packer->size, value->bytes, (size_t)value->size);
    packer->size += value->size;
    packer->bytes[packer->size++] = 0;
  }
}

void pack_integer(Packer *packer, i64 integer) {
  Value value = value_integer(integer);
  pack_value(packer, &value);
}

int packer_result(const Packer *packer, Value *blob) {
  *blob = (Value){SQLITE_BLOB, .size = (int)packer->size, .bytes = (const char *)packer->bytes};
  return packer->rc;
}

Unpacking unpacking_of(const Value *blob) {
  if (blob->type != SQLITE_BLOB) return (Unpacking){.is_damaged = true};
  const unsigned char *bytes = (const unsigned char *)blob->bytes;
  return (Unpacking){bytes, bytes + blob->size};
}

static uint64_t take_varint(Unpacking *from) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64 && from->next < from->end; shift += 7) {
    number |= (uint64_t)(*from->next & 0x7f) << shift;
    if (*from->next++ < 0x80) return number;
  }
  from->is_damaged = true;
  return 0;
}

Value unpack_value(Unpacking *from) {
  Value value = {.type = unpacking_has_more(from) ? *from->next++ : VALUE_ABSENT};
  if (value.type == SQLITE_NULL) return value;
  uint64_t number = take_varint(from);
  if (value.type == SQLITE_INTEGER) {
    value.integer = (i64)(number & 1 ? ~(number >> 1) : number >> 1);
  } else if (value.type == SQLITE_FLOAT) {
    memcpy(&value.real, &number, sizeof number);
  } else if (value_has_bytes(&value) && number < (uint64_t)(from->end - from->next) &&
             from->next[number] == 0) {
    value.size = (int)number;
    value.bytes = (const char *)from->next;
    from->next += number + 1;
  } else {
    from->is_damaged = true;
  }
  return from->is_damaged ? value_null() : value;
}

i64 unpack_integer(Unpacking *from, i64 least, i64 most) {
  Value value = unpack_value(from);
  from->is_damaged |= value.type != SQLITE_INTEGER || value.integer < least || value.integer > most;
  return from->is_damaged ? least : value.integer;
}
