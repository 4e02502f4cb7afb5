/* One node of a dqlite cluster whose every connection has copyext.
 * Usage: dqlite_node FOLDER POSITION ADDRESS...
 * The addresses are those of all the nodes, and POSITION, from 1, says which is this one's. */
#define _POSIX_C_SOURCE 200809L /* NOLINT: for sigwait */

#include <copyext.h>
#include <dqlite.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Node 1 would found a cluster of its own, so ids start above it. */
enum { MOST_NODES = 9, FIRST_ID = 2, ROLE_VOTER = 0 };

/* Every node starts with the same list of voters, so none has to be added by a client. */
static int write_membership(dqlite_node *node, char **addresses, int count) {
  dqlite_node_info_ext members[MOST_NODES];
  for (int i = 0; i < count; i++) {
    members[i] = (dqlite_node_info_ext){.size = sizeof members[i],
                                        .id = FIRST_ID + i,
                                        .address = (uintptr_t)addresses[i],
                                        .dqlite_role = ROLE_VOTER};
  }
  return dqlite_node_recover_ext(node, members, count);
}

int main(int argc, char **argv) {
  int count = argc - 3;
  long self = count > 0 ? strtol(argv[2], NULL, 10) - 1 : -1;
  if (self < 0 || self >= count || count > MOST_NODES) {
    fprintf(stderr, "usage: dqlite_node FOLDER POSITION ADDRESS... (at most %d)\n", MOST_NODES);
    return 2;
  }
  const char *folder = argv[1];
  char **addresses = argv + 3;
  bool is_new = mkdir(folder, 0700) == 0;

  /* Blocked before dqlite starts its threads, so that only sigwait receives it. */
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTERM);
  sigprocmask(SIG_BLOCK, &stop, NULL);
  signal(SIGPIPE, SIG_IGN);

  dqlite_node *node = NULL;
  if (dqlite_node_create(FIRST_ID + self, addresses[self], folder, &node) ||
      sqlite3_auto_extension((void (*)(void))sqlite3_copyext_init) ||
      dqlite_node_set_bind_address(node, addresses[self]) ||
      (is_new && write_membership(node, addresses, count)) || dqlite_node_start(node)) {
    fprintf(stderr, "dqlite_node: cannot start on %s in %s\n", addresses[self], folder);
    return 1;
  }
  int received;
  sigwait(&stop, &received);
  int rc = dqlite_node_stop(node);
  dqlite_node_destroy(node);
  return rc;
}
