/*
** Hands graphs from one thread's connection to another's, while both threads run. They share
** nothing but a mailbox that holds one document. Usage: handover EXTENSION
*/
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

enum { GRAPHS = 40 };

typedef struct Mailbox {
  const char *extension;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  char *document;
} Mailbox;

static void require(sqlite3 *db, int rc, int expected) {
  if (rc == expected) return;
  fprintf(stderr, "handover: %s\n", sqlite3_errmsg(db));
  exit(1);
}

/* The first value that SQL gives, for sqlite3_free. NUMBER and TEXT are ?1 and ?2. */
static char *query(sqlite3 *db, const char *sql, int number, const char *text) {
  sqlite3_stmt *stmt;
  require(db, sqlite3_prepare_v2(db, sql, -1, &stmt, NULL), SQLITE_OK);
  sqlite3_bind_int(stmt, 1, number);
  if (text) sqlite3_bind_text(stmt, 2, text, -1, SQLITE_STATIC);
  require(db, sqlite3_step(stmt), SQLITE_ROW);
  char *result = sqlite3_mprintf("%s", sqlite3_column_text(stmt, 0));
  require(db, sqlite3_finalize(stmt), SQLITE_OK);
  return result;
}

static sqlite3 *open_pools(const Mailbox *mailbox) {
  sqlite3 *db;
  int rc = sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
  require(db, rc, SQLITE_OK);
  require(db, sqlite3_enable_load_extension(db, 1), SQLITE_OK);
  require(db, sqlite3_load_extension(db, mailbox->extension, NULL, NULL), SQLITE_OK);
  rc = sqlite3_exec(db, "CREATE VIRTUAL TABLE job USING pool(part REAL, next REF job)", 0, 0, 0);
  require(db, rc, SQLITE_OK);
  return db;
}

/* Waits until the mailbox is empty, to put DOCUMENT in it; or, given NULL, full, to empty it. */
static char *exchange(Mailbox *mailbox, char *document) {
  pthread_mutex_lock(&mailbox->lock);
  while (!mailbox->document == !document)
    pthread_cond_wait(&mailbox->changed, &mailbox->lock);
  char *taken = mailbox->document;
  mailbox->document = document;
  pthread_cond_signal(&mailbox->changed);
  pthread_mutex_unlock(&mailbox->lock);
  return taken;
}

/* Graph number N is a ring of two jobs, which hold 1/N and -1/N. */
static void *send_graphs(void *mailbox) {
  sqlite3 *db = open_pools(mailbox);
  for (int i = 1; i <= GRAPHS; i++) {
    exchange(mailbox, query(db,
                            "WITH first(ref) AS MATERIALIZED (SELECT pool_add('job'))"
                            " SELECT graph_export(pool_set(ref, 'part', 1.0 / ?1, 'next',"
                            "   pool_add('job', 'part', -1.0 / ?1, 'next', ref))) FROM first",
                            i, NULL));
  }
  require(db, sqlite3_close(db), SQLITE_OK);
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  Mailbox mailbox = {argv[1], PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL};
  sqlite3 *db = open_pools(&mailbox);
  pthread_t sender;
  if (pthread_create(&sender, NULL, send_graphs, &mailbox) != 0) return 1;
  int intact = 0;
  for (int i = 1; i <= GRAPHS; i++) {
    char *document = exchange(&mailbox, NULL);
    char *verdict = query(db,
                          "WITH made(ref) AS MATERIALIZED (SELECT graph_import(?2))"
                          " SELECT pool_get(ref, 'part') = 1.0 / ?1"
                          " AND pool_get(pool_get(ref, 'next'), 'part') = -1.0 / ?1"
                          " AND pool_get(pool_get(ref, 'next'), 'next') = ref FROM made",
                          i, document);
    intact += verdict && *verdict == '1';
    sqlite3_free(verdict);
    sqlite3_free(document);
  }
  pthread_join(sender, NULL);
  char *findings = query(db, "SELECT copyext_check()", 0, NULL);
  printf("received %d graphs, %d intact; %s\n", GRAPHS, intact, findings);
  sqlite3_free(findings);
  require(db, sqlite3_close(db), SQLITE_OK);
  return 0;
}
