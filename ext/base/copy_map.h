/*
** Which copy was made of which original, as copy_map and copy_of show it. A copy of objects and a
** copy of rows each keep this in their own form, behind these methods.
*/
#ifndef COPYEXT_BASE_COPY_MAP_H
#define COPYEXT_BASE_COPY_MAP_H

#include "base/connection.h"
#include "base/value.h"

/* An original and its copy. The caller clears both. `made` is absent at an unused index. */
typedef struct CopyPair {
  const char *source; /* the pool or table */
  Value original, made;
} CopyPair;

typedef struct CopyMapMethods {
  /* Pairs have indexes from 0 to below this. */
  int (*count)(const CopyMap *map);
  int (*read)(const CopyMap *map, int index, CopyPair *pair);
  /*
  ** *INDEX is the first from FROM on with ORIGINAL, or -1. A NULL SOURCE matches any. Otherwise the
  ** index may be past `count`, for a pair that copy_of gives and copy_map does not list.
  */
  int (*find)(CopyMap *map, const char *source, const Value *original, int from, int *index);
  /* Whether SOURCE, as a user typed it, names a table or pool that the map knows of. */
  bool (*knows)(const CopyMap *map, const char *source);
  void (*free)(CopyMap *map);
  bool of_rows; /* the originals are keys of rows, which are unique only within their source */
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

/* Makes copy_map and copy_of show MAP. If the SQL function then fails, api/call.c undoes this. */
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
