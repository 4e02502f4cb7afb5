/* Names an edge of a diff by the steps that lead to it from the root, as in children[2].name. */
#include "base/json_write.h"
#include "pool/diff/state.h"

static bool name_needs_quotes(const Value *name) {
  for (int i = 0; i < name->size; i++) {
    unsigned char c = (unsigned char)name->bytes[i];
    bool is_letter = c >= 0x80 || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    if (!is_letter && (i == 0 || c < '0' || c > '9')) return true;
  }
  return name->size == 0;
}

static void begin_path_step(sqlite3_str *path) {
  if (sqlite3_str_length(path) > 0) sqlite3_str_appendchar(path, 1, '.');
}

static int write_path_name(const Diff *diff, sqlite3_str *path, Value name) {
  begin_path_step(path);
  if (name_needs_quotes(&name)) return json_write_value(diff->store->connection, path, &name);
  sqlite3_str_append(path, name.bytes, name.size);
  return SQLITE_OK;
}

/* A dynamic value's fields have no names, except for the one that leads to a hash's outer scope. */
static int write_path_step(const Diff *diff, int side, sqlite3_str *path, const DiffPlace *place) {
  const Field *field = place->field;
  if (!field->hidden) TRY(write_path_name(diff, path, value_text(field->name)));
  if (field->hidden && !field->list &&
      diff_kind(diff_node(diff, side, place->holder)) == KIND_HASH) {
    begin_path_step(path);
    sqlite3_str_appendall(path, "$outer");
  }
  if (place->key.type == SQLITE_INTEGER) sqlite3_str_appendf(path, "[%lld]", place->key.integer);
  return place->key.type == SQLITE_TEXT ? write_path_name(diff, path, place->key) : SQLITE_OK;
}

/* Writes the last COUNT steps of the path to PLACE. */
static int write_path_end(const Diff *diff, int side, sqlite3_str *path, const DiffPlace *place,
                          int count) {
  const DiffPlace *steps[2 * PATH_END_STEPS];
  assert(count <= COUNT_OF(steps));
  for (int i = 0; i < count; i++) {
    steps[i] = place;
    place = &diff_node(diff, side, place->holder)->home;
  }
  while (count > 0)
    TRY(write_path_step(diff, side, path, steps[--count]));
  return SQLITE_OK;
}

static int write_path(const Diff *diff, int side, sqlite3_str *path, const DiffPlace *place) {
  const DiffNode *holder = diff_node(diff, side, place->holder);
  int steps = holder->depth + 1;
  if (steps <= 2 * PATH_END_STEPS) return write_path_end(diff, side, path, place, steps);
  TRY(write_path_end(diff, side, path, &diff_node(diff, side, holder->path_head)->home,
                     PATH_END_STEPS));
  begin_path_step(path);
  sqlite3_str_appendf(path, "(%d more)", steps - 2 * PATH_END_STEPS);
  return write_path_end(diff, side, path, place, PATH_END_STEPS);
}

int diff_path(const Diff *diff, int side, const DiffPlace *place, const char *final, Value *path) {
  sqlite3_str *text = sqlite3_str_new(diff->store->connection->db);
  int rc = write_path(diff, side, text, place);
  if (final) begin_path_step(text);
  if (final) sqlite3_str_appendall(text, final);
  int finished = value_from_str(text, path);
  return rc == SQLITE_OK ? finished : rc;
}
