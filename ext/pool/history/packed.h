/*
** Packs a sequence of values into one BLOB, exactly: JSON would round REALs and cost far more.
**
** Each value is a byte for its SQLite type, and then: for an INTEGER, a varint; for a REAL, its 64
** bits as a varint; for TEXT or a BLOB, a varint size, the bytes and a NUL. A varint has seven bits
** in each byte, lowest first, and the high bit set in all but the last. An INTEGER has its sign
** moved to the lowest bit, so that small negative numbers are short.
*/
#ifndef COPYEXT_POOL_HISTORY_PACKED_H
#define COPYEXT_POOL_HISTORY_PACKED_H

#include "base/value.h"

/* A Packer must not be copied, since `bytes` starts at `room`. */
typedef struct Packer {
  unsigned char *bytes;
  i64 size, capacity;
  int rc; /* the first failure, after which nothing more is added */
  unsigned char room[240];
} Packer;

void packer_init(Packer *packer);
void packer_clear(Packer *packer);

/* An absent VALUE is packed as NULL. */
void pack_value(Packer *packer, const Value *value);
void pack_integer(Packer *packer, i64 integer);

/* A view of what has been packed, as a BLOB. */
int packer_result(const Packer *packer, Value *blob);

typedef struct Unpacking {
  const unsigned char *next, *end;
  bool is_damaged; /* a value was cut short, missing or not what was asked for */
} Unpacking;

Unpacking unpacking_of(const Value *blob);

static inline bool unpacking_has_more(const Unpacking *from) {
  return from->next < from->end && !from->is_damaged;
}

/* The next value, as a view. After any damage, these give NULL and LEAST. */
Value unpack_value(Unpacking *from);
i64 unpack_integer(Unpacking *from, i64 least, i64 most);

#endif
