/*
** An "entry" of the history names one part of one object, and has the state that the part does not
** have now: the former one while its step is done, and the later one while that is undone. To undo
** an entry and to redo it are therefore the same act, a swap with what is stored. Two kinds of
** entry hold a difference instead.
**
** A step's entries are swapped in the reverse of their order to undo it, and in order to redo it.
** The tables so pass only through states that they have had, and no constraint gets in the way.
**
** This file says what an entry holds, and how that is packed.
** docs/internals/storage.md has the layout.
*/
#ifndef COPYEXT_POOL_HISTORY_ENTRY_H
#define COPYEXT_POOL_HISTORY_ENTRY_H

#include "pool/history/packed.h"
#include "pool/history/side_rows.h"
#include "pool/store/restore.h"

/* The values of copyext_changes.kind. Each comment names the members of Entry that it uses. */
typedef enum EntryKind {
  ENTRY_NEXT_STEP, /* not an entry: see log.h */
  ENTRY_ADD,       /* `image` */
  ENTRY_REMOVE,    /* `image` */
  ENTRY_MORPH,     /* `image` */
  ENTRY_FIELDS,    /* `fields` */
  ENTRY_ITEMS,     /* `items` */
  ENTRY_HOLDERS,   /* `gained`, which is not swapped: undo subtracts it, and redo adds it */
  ENTRY_SHIFT,     /* `first`, `gained`: as CHANGE_SHIFT. It is not swapped either */
  ENTRY_SIDE_ROWS  /* `side` */
} EntryKind;

typedef struct Entry {
  EntryKind kind;
  Ref ref;
  Image image;
  Record fields; /* its type is the level that declares all the fields given. None is a list */
  ItemRange items;
  i64 first, gained;
  SideContent side;
} Entry;

void entry_clear(Entry *entry);

void entry_pack(const Entry *entry, Packer *packer);

/* Fills ENTRY, which has its kind and its ref, with views of DATA. The caller clears it anyway. */
int entry_unpack(Store *store, const Value *data, Entry *entry);

#endif
