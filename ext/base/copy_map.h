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
  /* Whether SOURCE, as a user typed it, names a table or pool that the map knows of. */
  bool (*knows)(const CopyMap *map, const char *source);
  void (*free)(CopyMap *map);
  bool of_rows; /* then an original means nothing without its source */
} CopyMapMethods;

struct CopyMap {
  const CopyMapMethods *methods;
  int references;
  bool running;              /* the copy is under way, so pairs may yet be added */
  struct MadeIndex *by_made; /* built by the first copy_map_first_made */
};

/* Both accept NULL. */
CopyMap *copy_map_retain(CopyMap *map);
void copy_map_release(CopyMap *map);

/* Makes MAP the one that the connection shows. A call that then fails puts the old one back. */
void copy_map_publish(Connection *connection, CopyMap *map);

/*
** These give, in order, the index of each pair whose copy may equal MADE, and then -1. Whether '7'
** equals 7 depends on the query, so the caller must compare. MAP must not be running.
*/
int copy_map_first_made(Connection *connection, CopyMap *map, const Value *made, int *index);
int copy_map_next_made(const CopyMap *map, int index);

/* Fails unless MAP, which may be NULL, or some attached database has the table or pool SOURCE. */
int copy_map_check_source(Connection *connection, const CopyMap *map, const Value *source);

/* The table copy_map, in copy_map_table.c. */
int copy_map_table_register(Connection *connection);

#endif
