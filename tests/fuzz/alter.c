/* Each line is a change for pool_alter, after one byte that picks the pool. */
#include <string.h>

#include "fuzz.h"

enum { MOST_CHANGES = 3 };

static const char *const pools[] = {"node", "npc", "boss",  "cell", "file",   "mesh",
                                    "item", "var", "actor", "team", "socket", "log"};

void fuzz_one(sqlite3 *db, const char *input) {
  bool changed = false;
  for (int i = 0; *input && i < MOST_CHANGES; i++) {
    const char *pool = FUZZ_PICK(pools, *input++);
    int size = (int)strcspn(input, "\n");
    char *sql = sqlite3_mprintf("SELECT pool_alter(%Q, %.*Q)", pool, size, input);
    changed |= fuzz_try(db, sql, "");
    sqlite3_free(sql);
    input += size + (input[size] == '\n');
  }
  if (!changed) return;
  fuzz_try(db, "SELECT deep_copy(json_array($root, $dragon, $head, $config))", "");
  fuzz_try(db, "SELECT pool_remove($root)", "");
  fuzz_try(db, "SELECT pool_collect()", "");
  fuzz_require_sound(db);
}
