/* The input is the declaration of a pool. A pool that is accepted gets some use. */
#include "fuzz.h"

static const char *const uses[] = {
    "SELECT pool_add('t')",
    "SELECT pool_add('t', 'a', 1)",
    "SELECT pool_add('t', 'a', 'x', 'b', (SELECT max(ref) FROM t))",
    "SELECT pool_insert((SELECT max(ref) FROM t), 'c', (SELECT min(ref) FROM t))",
    "SELECT deep_copy((SELECT max(ref) FROM t))",
    "UPDATE OR REPLACE t SET a = 2",
    "SELECT pool_get(ref) FROM t",
    "DELETE FROM t WHERE ref = (SELECT min(ref) FROM t)"};

void fuzz_one(sqlite3 *db, const char *input) {
  char *create = sqlite3_mprintf("CREATE VIRTUAL TABLE t USING pool(%s\n)", input);
  bool created = fuzz_try(db, create, "");
  sqlite3_free(create);
  if (!created) return;
  for (unsigned i = 0; i < sizeof uses / sizeof *uses; i++)
    fuzz_try(db, uses[i], "");
  fuzz_require_sound(db);
  fuzz_try(db, "DROP TABLE t", "");
}
