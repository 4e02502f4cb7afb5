/*
** Which copy was made of which original, as copy_map and copy_of show it. A copy of objects and a
** copy of rows each keep this in their own form, behind these methods.
*/
#ifndef COPYEXT_BASE_COPY_MAP_H
#define COPYEXT_BASE_COPY_MAP_H

#include "base/connection.h"
#include "base/value.h"

/* The caller clears the two values. `made` is absent where an index holds no pair. */
typedef struct CopyPair {
  const char *source; /* the pool or table */
  Value original, made;
} CopyPair;

typedef struct CopyMapMethods {
  /* Pairs have indexes from 0 to below this. */
  int (*count)(const CopyMap *map);
  int (*read)(const CopyMap *map, int index, CopyPair *pair);
  /* The lowest index from FROM on whose original is ORIGINAL, or -1. SOURCE may be NULL: any. */
  int (*find)(CopyMap *map, const char *source, const Value *original, int from, int *index);
  void (*free)(CopyMap *map);
  bool of_rows; /* then an original means nothing without its source */
} CopyMapMethods;

struct CopyMap {
  const CopyMapMethods *methods;
  int references;
};

/* Both accept NULL. */
CopyMap *copy_map_retain(CopyMap *map);
void copy_map_release(CopyMap *map);

/* Makes MAP the one that the connection shows. A call that then fails puts the old one back. */
void copy_map_publish(Connection *connection, CopyMap *map);

#endif
