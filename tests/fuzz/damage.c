/*
** Damages the shadow tables and the catalog, then runs operations: they may fail, but must end.
**
** The first line picks the operations, one a byte. Each later line is an edit: a byte each for the
** table, its row, its column and the kind of edit, and then an operand, which is ?1 below.
*/
#include <string.h>

#include "fuzz.h"

enum { MOST_OPERATIONS = 4, MOST_EDITS = 8 };
enum { EDIT_TABLE, EDIT_ROW, EDIT_COLUMN, EDIT_KIND, EDIT_OPERAND };

/* In these, {t} is the table, {c} the column, and {row} picks the row. */
static const char *const edits[] = {
    "UPDATE {t} SET {c} = CAST(?1 AS INTEGER) WHERE {row}",
    "UPDATE {t} SET {c} = ?1 WHERE {row}",
    "UPDATE {t} SET {c} = CAST(?1 AS BLOB) WHERE {row}",
    "UPDATE {t} SET {c} = CAST(?1 AS REAL) WHERE {row}",
    "UPDATE {t} SET {c} = NULL WHERE {row}",
    "UPDATE {t} SET {c} = {c} + CAST(?1 AS INTEGER) WHERE {row}",
    "UPDATE {t} SET {c} = ~(-1 << 63) - CAST(?1 AS INTEGER) WHERE {row}",
    "UPDATE {t} SET {c} = {c} || ?1 WHERE {row}",
    "UPDATE {t} SET {c} = (SELECT ref FROM named WHERE name >= ?1) WHERE {row}",
    "UPDATE {t} SET {c} = (SELECT {c} FROM {t} LIMIT 1 OFFSET length(?1)) WHERE {row}",
    "UPDATE {t} SET {c} = (SELECT ref FROM named WHERE name >= ?1)",
    "DELETE FROM {t} WHERE {row}",
    "INSERT INTO {t}({c}) SELECT ref FROM named WHERE name >= ?1 LIMIT 1",
    "INSERT INTO {t} SELECT {each column from JSON}",
    "DELETE FROM {t}",
    "DROP TABLE {t}",
    "ALTER TABLE {t} RENAME {c} TO lost"};

/* Each byte wraps around the number of things that it picks from. */
static const char write_edit[] =
    "WITH tables AS (SELECT name FROM sqlite_schema WHERE type = 'table'"
    "                AND (name GLOB '*_pool*' OR name GLOB 'copyext_*') ORDER BY name),"
    " t AS MATERIALIZED (SELECT name FROM tables"
    "                    LIMIT 1 OFFSET ?2 % (SELECT count(*) FROM tables)),"
    " columns AS MATERIALIZED (SELECT c.* FROM t, pragma_table_info(t.name) AS c),"
    " key AS (SELECT coalesce(group_concat(name), 'rowid') AS names FROM columns WHERE pk)"
    " SELECT replace(replace(replace(replace(?1,"
    "   '{each column from JSON}', (SELECT group_concat('json_extract(?1, ''$[' || cid || ']'')')"
    "                       FROM columns)),"
    "   '{row}', format('(%s) = (SELECT %s FROM {t} LIMIT 1"
    "                    OFFSET %d %% max(1, (SELECT count(*) FROM {t})))', names, names, ?3)),"
    "   '{c}', format('\"%w\"', columns.name)), '{t}', t.name)"
    " FROM t, key, columns WHERE cid = ?4 % (SELECT count(*) FROM columns)";

static void damage(sqlite3 *db, const char *line, int size) {
  const unsigned char *picks = (const unsigned char *)line;
  sqlite3_stmt *stmt;
  int rc = sqlite3_prepare_v2(db, write_edit, -1, &stmt, NULL);
  fuzz_require(db, rc == SQLITE_OK, "cannot write an edit");
  sqlite3_bind_text(stmt, 1, FUZZ_PICK(edits, picks[EDIT_KIND]), -1, NULL);
  for (int i = EDIT_TABLE; i < EDIT_KIND; i++)
    sqlite3_bind_int(stmt, 2 + i, picks[i]);
  char *sql = NULL;
  if (sqlite3_step(stmt) == SQLITE_ROW) sql = sqlite3_mprintf("%s", sqlite3_column_text(stmt, 0));
  fuzz_require(db, sqlite3_finalize(stmt) == SQLITE_OK && sql, "cannot write an edit");
  char *operand = sqlite3_mprintf("%.*s", size - EDIT_OPERAND, line + EDIT_OPERAND);
  fuzz_run(db, sql, operand);
  sqlite3_free(operand);
  sqlite3_free(sql);
}

void fuzz_one(sqlite3 *db, const char *input) {
  fuzz_run(db, "PRAGMA ignore_check_constraints = ON", NULL);
  const char *line = strchr(input, '\n');
  for (int i = 0; line && i < MOST_EDITS; i++, line = strchr(line, '\n')) {
    int size = (int)strcspn(++line, "\n");
    if (size >= EDIT_OPERAND) damage(db, line, size);
  }
  fuzz_run(db, "COMMIT", NULL);

  sqlite3 *victim = fuzz_reopen(db);
  for (int i = 0; input[i] && input[i] != '\n' && i < MOST_OPERATIONS; i++) {
    fuzz_operate(victim, (unsigned char)input[i]);
  }
  fuzz_close(victim);
}
