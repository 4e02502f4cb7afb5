/* Saves and restores rows of a SideTable (store/changes.h), without knowing what they mean. */
#ifndef COPYEXT_POOL_HISTORY_SIDE_ROWS_H
#define COPYEXT_POOL_HISTORY_SIDE_ROWS_H

#include "pool/history/packed.h"
#include "pool/store/changes.h"

/* The rows that some keys pick. */
typedef struct SideContent {
  const SideTable *table;
  int key_count;
  int width; /* the columns of a row */
  Value *at; /* the keys, and then each row */
  int count, capacity;
} SideContent;

void side_content_clear(SideContent *content);

/* Fills the zeroed CONTENT with what is stored for ROWS. */
int side_content_read(Store *store, const SideRows *rows, SideContent *content);

static inline SideRows side_content_rows(const SideContent *content) {
  return (SideRows){content->table, content->at, content->key_count};
}

/* Replaces the rows that CONTENT's keys pick with its own. */
int side_content_restore(Store *store, const SideContent *content);

void side_content_pack(const SideContent *content, Packer *packer);

/* A table that no listener has named counts as damage. */
int side_content_unpack(const Store *store, Unpacking *from, SideContent *content);

#endif
