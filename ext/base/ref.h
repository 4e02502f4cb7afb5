/*
** A ref is the integer by which an object is known. It packs three numbers into 49 bits, so that
** it stays below 10^15 and a double holds it:
**
**     slot (30 bits, from 1) | family (9 bits, from 1) | generation (10 bits, from 0)
**
** A family is a pool together with its subtypes; family 0 has no objects. A slot is room in a
** family for one object at a time. The generation tells apart the objects that have used one slot,
** so the ref of a removed object is dead: it finds nothing.
**
** The slot has the high bits so that, within a family, ref order is slot order, and early refs are
** short integers on disk.
*/
#ifndef COPYEXT_BASE_REF_H
#define COPYEXT_BASE_REF_H

#include "base/connection.h"
#include "base/value.h"

/* 0 stands for NULL, the ref to nothing. */
typedef i64 Ref;

enum {
  REF_GENERATION_BITS = 10,
  REF_FAMILY_BITS = 9,
  REF_SLOT_SHIFT = REF_GENERATION_BITS + REF_FAMILY_BITS,
  REF_LAST_GENERATION = (1 << REF_GENERATION_BITS) - 1,
  REF_LAST_FAMILY = (1 << REF_FAMILY_BITS) - 1,
  REF_LAST_SLOT = (1 << 30) - 1
};

static inline Ref ref_make(i64 slot, int family, int generation) {
  return slot << REF_SLOT_SHIFT | (i64)family << REF_GENERATION_BITS | generation;
}

static inline i64 ref_slot(Ref ref) {
  return ref >> REF_SLOT_SHIFT;
}

static inline int ref_family(Ref ref) {
  return (int)(ref >> REF_GENERATION_BITS & REF_LAST_FAMILY);
}

static inline int ref_generation(Ref ref) {
  return (int)(ref & REF_LAST_GENERATION);
}

static inline bool ref_is_valid(i64 number) {
  return ref_slot(number) >= 1 && ref_slot(number) <= REF_LAST_SLOT;
}

/* Whether NEXT is in the slot after REF's, in the same family. */
static inline bool ref_follows(Ref ref, Ref next) {
  return (next >> REF_GENERATION_BITS) - (ref >> REF_GENERATION_BITS) == 1 << REF_FAMILY_BITS;
}

static inline Value ref_value(Ref ref) {
  return ref ? value_integer(ref) : value_null();
}

/* The ref that a user's VALUE gives, dead or alive. Anything but a ref or NULL is an error. */
int ref_from_value(Connection *connection, const Value *value, Ref *ref);

typedef struct RefList {
  Ref *at;
  int count, capacity;
} RefList;

int ref_list_add(RefList *list, Ref ref);
void ref_list_sort(RefList *list);
void ref_list_clear(RefList *list);

#endif
