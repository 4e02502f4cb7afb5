/*
** Holds records of values for the length of a call, in a fixed amount of memory. What does not fit
** goes to a temporary file, where SQLite would put its own. Under PRAGMA temp_store = MEMORY there
** is no file, and the spool grows in memory.
*/
#ifndef COPYEXT_BASE_SPOOL_H
#define COPYEXT_BASE_SPOOL_H

#include "base/connection.h"
#include "base/value.h"

/* To make one, zero it and set `connection`. */
typedef struct Spool {
  Connection *connection;
  i64 size; /* of all the records, and so the offset of the next */
  struct {
    struct SpoolPage *at; /* page number N is at N % count, if it is in memory */
    int count, capacity;
  } pages;
  sqlite3_file *file; /* NULL until the pages are full */
} Spool;

/* Holds the bytes of the values that were read last. A zeroed one is empty. */
typedef struct SpoolBuffer {
  char *bytes;
  i64 capacity;
} SpoolBuffer;

/* Appends COUNT VALUES as a record. The next record follows at once. */
int spool_append(Spool *spool, const Value *values, int count);

/* Reads the record of COUNT VALUES at *OFFSET, and moves *OFFSET past it. They view BUFFER. */
int spool_read(Spool *spool, i64 *offset, SpoolBuffer *buffer, Value *values, int count);

void spool_clear(Spool *spool);
void spool_buffer_clear(SpoolBuffer *buffer);

#endif
