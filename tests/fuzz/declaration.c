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
    "SELECT pool_step('edit')",
    "SELECT deep_copy((SELECT max(ref) FROM t), '{\"link\": true}')",
    "UPDATE t SET b = (SELECT min(ref) FROM t) WHERE ref = (SELECT max(ref) FROM t)",
    "DELETE FROM t WHERE ref = (SELECT min(ref) FROM t)",
    "SELECT instance_refresh((SELECT min(ref) FROM t))",
    "SELECT graph_import(graph_export((SELECT max(ref) FROM t)))",
    "SELECT pool_undo()",
    "SELECT * FROM pool_fields"};

static bool create_with(sqlite3 *db, const char *module, const char *declaration) {
  char *sql = sqlite3_mprintf("CREATE VIRTUAL TABLE t USING %s(%s\n)", module, declaration);
  bool created = fuzz_try(db, sql, "");
  sqlite3_free(sql);
  return created;
}

void fuzz_one(sqlite3 *db, const char *input) {
  if (!create_with(db, "pool", input) && !create_with(db, "dynamic_pool", input)) return;
  for (unsigned i = 0; i < sizeof uses / sizeof *uses; i++)
    fuzz_try(db, uses[i], "");
  fuzz_require_sound(db);
  fuzz_try(db, "DROP TABLE t", "");
}
