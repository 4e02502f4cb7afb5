/*
** Keys inside a value. After one byte that picks the form of the reference, the input has a line
** for its path or separator, and then the value. Note 1, which has that value, is copied as note 7.
*/
#include <string.h>

#include "fuzz.h"

static const struct Form {
  const char *members; /* of the reference; $input is the path or the separator */
  const char *type;    /* of the value */
  bool is_json;
} forms[] = {
    {"'path', $input", "TEXT", true}, {"'path', $input, 'names', json('true')", "TEXT", true},
    {"'separator', $input", "TEXT"},  {"'path', $input", "BLOB", true},
    {"'separator', $input", "BLOB"},  {"'separator', $input", "NUMERIC"}};

/* SQLite's own reading of both documents must differ only where the copy has the new key. */
static const char changes_beside_the_key[] =
    "WITH node AS MATERIALIZED (SELECT note.id, type, atom, key,"
    "                    row_number() OVER (PARTITION BY note.id ORDER BY tree.id) AS n"
    "  FROM note, json_tree(nullif(CAST(body AS TEXT), '')) AS tree WHERE note.id IN (1, 7))"
    " SELECT 1 FROM node GROUP BY n HAVING count(*) <> 2"
    "  OR count(DISTINCT quote(atom)) > 1 AND NOT max(id = 7 AND atom IN (7, '7'))"
    "  OR count(DISTINCT quote(key)) > 1 AND NOT max(id = 7 AND key = '7')";

static const char changes_without_the_key[] =
    "SELECT 1 FROM note AS original, note AS copy WHERE original.id = 1 AND copy.id = 7"
    " AND original.body IS NOT copy.body AND NOT instr(CAST(copy.body AS TEXT), '7')";

static bool try_formatted(sqlite3 *db, const char *format, const char *part, const char *input) {
  char *sql = sqlite3_mprintf(format, part);
  bool succeeded = fuzz_try(db, sql, input);
  sqlite3_free(sql);
  return succeeded;
}

#define OPTIONS                                                                                    \
  "json_object('set', json_object('id', 7), 'references',"                                         \
  " json_array(json_object('from', 'note.body', 'to', 'note.id', %s)))"

void fuzz_one(sqlite3 *db, const char *input) {
  const struct Form *form = &FUZZ_PICK(forms, *input++);
  const char *value = strchr(input, '\n');
  if (!value) return;
  char *path = sqlite3_mprintf("%.*s", (int)(value - input), input);
  try_formatted(db, "UPDATE note SET body = CAST($input AS %s) WHERE id = 1", form->type,
                value + 1);
  fuzz_try(db, "SELECT row_suggest('{\"note\": 1}')", "");
  if (try_formatted(db, "SELECT deep_copy_rows('{\"note\": 1}', " OPTIONS ")", form->members,
                    path)) {
    fuzz_require_no_rows(db, form->is_json ? changes_beside_the_key : changes_without_the_key, "");
    try_formatted(db, "SELECT deep_remove_rows('{\"note\": 2}', " OPTIONS ")", form->members, path);
  }
  sqlite3_free(path);
}
