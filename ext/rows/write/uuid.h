/*
** UUIDs, spelt as an application stores them. One that keeps them with no dashes, in capitals or as
** BLOBs looks them up that way, and would not find another spelling.
*/
#ifndef COPYEXT_ROWS_WRITE_UUID_H
#define COPYEXT_ROWS_WRITE_UUID_H

#include "base/value.h"

enum { UUID_BYTES = 16 };

/* Whether VALUE is a UUID in hexadecimal digits, with or without its dashes. */
bool value_is_uuid_text(const Value *value);

/* The version of VALUE if it is a UUID, as text or as a BLOB, and otherwise 0. */
int uuid_version(const Value *value);

/* Room for the bytes of a new UUID, or of its text. */
typedef struct UuidText {
  char bytes[2 * UUID_BYTES + 5];
} UuidText;

/* Marks BYTES as a UUID of VERSION, and spells it in TEXT as a BLOB, or else as MODEL is spelt. */
Value uuid_spell(unsigned char *bytes, int version, bool as_blob, const Value *model,
                 UuidText *text);

/* Whether VALUE is a ULID: 26 digits of base 32, which start with a time. */
bool value_is_ulid(const Value *value);

/* Whether VALUE is a ULID, or a UUID of version 7. */
bool value_sorts_by_time(const Value *value);

typedef struct UuidTime {
  i64 milliseconds; /* since 1970 */
  uint32_t counter; /* orders the ids of one millisecond */
} UuidTime;

/* A new UUID or ULID of the same kind and spelling as MODEL. It is all random if TIME is NULL. */
Value uuid_imitate(const Value *model, const UuidTime *time, UuidText *text);

#endif
