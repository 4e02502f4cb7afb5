/*
** A record is its size, and then its values. Each is a type, and then the eight bytes of a number,
** or the size, the bytes and the NUL of text or a BLOB. Only this process reads it back.
*/
#include "base/spool.h"

#include "base/memory.h"
#include "base/statements.h"

enum { SPOOL_PAGE_SIZE = 2048, SPOOL_PAGES_IN_MEMORY = 256, TEMP_STORE_IS_MEMORY = 2 };

typedef struct SpoolPage {
  char *bytes;
  i64 number;    /* -1 if `bytes` holds no page */
  bool is_dirty; /* the file lacks it */
} SpoolPage;

/* Opens the temporary file, unless the application has asked for none. */
static int spool_choose_storage(Spool *spool) {
  Connection *connection = spool->connection;
  Ints temp_store;
  TRY(statement_run(connection->statements, SQL("PRAGMA temp_store"), NULL, &temp_store));
  bool wants_memory = temp_store.at[0] == TEMP_STORE_IS_MEMORY ||
                      sqlite3_compileoption_used("TEMP_STORE=3") ||
                      (temp_store.at[0] == 0 && sqlite3_compileoption_used("TEMP_STORE=2"));
  if (wants_memory) return SQLITE_OK;
  sqlite3_vfs *vfs;
  TRY(sqlite3_file_control(connection->db, "main", SQLITE_FCNTL_VFS_POINTER, &vfs));
  sqlite3_file *file = memory_zeroed(1, (size_t)vfs->szOsFile);
  if (!file) return SQLITE_NOMEM;
  int flags = SQLITE_OPEN_TEMP_JOURNAL | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE |
              SQLITE_OPEN_EXCLUSIVE | SQLITE_OPEN_DELETEONCLOSE;
  int rc = vfs->xOpen(vfs, NULL, file, flags, &flags);
  if (rc == SQLITE_OK) {
    spool->file = file;
    return SQLITE_OK;
  }
  if (file->pMethods) file->pMethods->xClose(file);
  sqlite3_free(file);
  return fail_with(connection, rc, "cannot open a temporary file; see PRAGMA temp_store");
}

static int spool_add_page(Spool *spool) {
  TRY(ARRAY_RESERVE(&spool->pages));
  char *bytes = memory_zeroed(1, SPOOL_PAGE_SIZE);
  if (!bytes) return SQLITE_NOMEM;
  spool->pages.at[spool->pages.count] = (SpoolPage){bytes, spool->pages.count};
  spool->pages.count++;
  return SQLITE_OK;
}

/* Puts page NUMBER in the place of the one that PAGE holds. */
static int spool_swap_page(Spool *spool, SpoolPage *page, i64 number) {
  sqlite3_file *file = spool->file;
  assert(file);
  if (page->is_dirty)
    TRY(file->pMethods->xWrite(file, page->bytes, SPOOL_PAGE_SIZE, page->number * SPOOL_PAGE_SIZE));
  *page = (SpoolPage){page->bytes, -1};
  if (number * SPOOL_PAGE_SIZE < spool->size)
    TRY(file->pMethods->xRead(file, page->bytes, SPOOL_PAGE_SIZE, number * SPOOL_PAGE_SIZE));
  page->number = number;
  return SQLITE_OK;
}

static inline int spool_find_page(Spool *spool, i64 number, SpoolPage **page) {
  if (number == spool->pages.count && !spool->file) {
    if (number == SPOOL_PAGES_IN_MEMORY) TRY(spool_choose_storage(spool));
    if (!spool->file) TRY(spool_add_page(spool));
  }
  *page = &spool->pages.at[spool->file ? number % SPOOL_PAGES_IN_MEMORY : number];
  return (*page)->number == number ? SQLITE_OK : spool_swap_page(spool, *page, number);
}

static inline int spool_write_bytes(Spool *spool, const void *bytes, i64 size) {
  for (const char *from = bytes; size > 0;) {
    SpoolPage *page;
    TRY(spool_find_page(spool, spool->size / SPOOL_PAGE_SIZE, &page));
    i64 start = spool->size % SPOOL_PAGE_SIZE;
    i64 part = size < SPOOL_PAGE_SIZE - start ? size : SPOOL_PAGE_SIZE - start;
    memcpy(page->bytes + start, from, (size_t)part);
    page->is_dirty = true;
    spool->size += part;
    from += part;
    size -= part;
  }
  return SQLITE_OK;
}

static inline int spool_read_bytes(Spool *spool, i64 *offset, void *bytes, i64 size) {
  assert(*offset + size <= spool->size);
  for (char *to = bytes; size > 0;) {
    SpoolPage *page;
    TRY(spool_find_page(spool, *offset / SPOOL_PAGE_SIZE, &page));
    i64 start = *offset % SPOOL_PAGE_SIZE;
    i64 part = size < SPOOL_PAGE_SIZE - start ? size : SPOOL_PAGE_SIZE - start;
    memcpy(to, page->bytes + start, (size_t)part);
    *offset += part;
    to += part;
    size -= part;
  }
  return SQLITE_OK;
}

/* Small values are gathered in STAGE, so that most records take one spool_write_bytes. */
int spool_append(Spool *spool, const Value *values, int count) {
  enum { LARGEST_STAGED = 256 };
  char stage[4 * LARGEST_STAGED], *end = stage + sizeof(int);
  if (count == 0) return SQLITE_OK;
  i64 size = 0;
  for (const Value *value = values; value < values + count; value++)
    size += 1 + (value_has_bytes(value) ? (i64)sizeof(int) + value->size + 1 : (i64)sizeof(i64));
  if (size > INT32_MAX) return SQLITE_TOOBIG;
  memcpy(stage, &(int){(int)size}, sizeof(int));
  for (const Value *value = values; value < values + count; value++) {
    *end++ = (char)value->type;
    bool has_bytes = value_has_bytes(value), is_large = has_bytes && value->size > LARGEST_STAGED;
    if (has_bytes) {
      memcpy(end, &value->size, sizeof(int));
      end += sizeof(int);
    } else {
      memcpy(end, &value->integer, sizeof(i64));
      end += sizeof(i64);
    }
    if (is_large || end - stage > 2 * (i64)LARGEST_STAGED) {
      TRY(spool_write_bytes(spool, stage, end - stage));
      end = stage;
    }
    if (is_large) {
      TRY(spool_write_bytes(spool, value->bytes, value->size));
    } else if (has_bytes) {
      memcpy(end, value->bytes, (size_t)value->size);
      end += value->size;
    }
    if (has_bytes) *end++ = 0;
  }
  return spool_write_bytes(spool, stage, end - stage);
}

int spool_read(Spool *spool, i64 *offset, SpoolBuffer *buffer, Value *values, int count) {
  enum { SMALLEST_SPOOL_BUFFER = 256 };
  int size;
  if (count == 0) return SQLITE_OK;
  TRY(spool_read_bytes(spool, offset, &size, sizeof size));
  if (size > buffer->capacity) {
    spool_buffer_clear(buffer);
    buffer->bytes = sqlite3_malloc64((sqlite3_uint64)size + SMALLEST_SPOOL_BUFFER);
    if (!buffer->bytes) return SQLITE_NOMEM;
    buffer->capacity = (i64)size + SMALLEST_SPOOL_BUFFER;
  }
  TRY(spool_read_bytes(spool, offset, buffer->bytes, size));
  const char *at = buffer->bytes;
  for (Value *value = values; value < values + count; value++) {
    *value = (Value){(uint8_t)*at++};
    if (value_has_bytes(value)) {
      memcpy(&value->size, at, sizeof(int));
      value->bytes = at + sizeof(int);
      at = value->bytes + value->size + 1;
    } else {
      memcpy(&value->integer, at, sizeof(i64));
      at += sizeof(i64);
    }
  }
  assert(at == buffer->bytes + size);
  return SQLITE_OK;
}

void spool_clear(Spool *spool) {
  for (int i = 0; i < spool->pages.count; i++)
    sqlite3_free(spool->pages.at[i].bytes);
  sqlite3_free(spool->pages.at);
  if (spool->file) spool->file->pMethods->xClose(spool->file);
  sqlite3_free(spool->file);
  *spool = (Spool){spool->connection};
}

void spool_buffer_clear(SpoolBuffer *buffer) {
  sqlite3_free(buffer->bytes);
  *buffer = (SpoolBuffer){0};
}
