#include "rows/write/embedded.h"

#include <stdlib.h>

#include "base/memory.h"
#include "rows/rules/embedding.h"
#include "rows/select/lookup.h"
#include "rows/write/remap.h"

typedef struct KeyEdit {
  EmbeddedKey old; /* whose `key` is no longer valid */
  Value key;
} KeyEdit;

/* Several links may have keys in one value, so all are found before any is changed. */
typedef struct KeyEditor {
  RowWriter *writer;
  int depth;
  const ColumnSource *source; /* the one whose keys are being visited */
  int edge;                   /* that of its next key */
  bool is_incomplete;         /* some new key is not known yet */
  struct {
    KeyEdit *at;
    int count, capacity;
  } edits;
} KeyEditor;

static int note_key_edit(void *context, const EmbeddedKey *old) {
  KeyEditor *editor = context;
  WrittenTable *parent = editor->source->link->parent;
  int target = editor->source->link->selected->targets.at[editor->edge++];
  if (target < 0) return SQLITE_OK;
  Value key, before = held_original(parent, target, editor->source->column);
  TRY(remap_foresee(editor->writer, parent, target, editor->source->column, editor->depth + 1,
                    &key));
  editor->is_incomplete |= key.type == VALUE_ABSENT;
  if (editor->is_incomplete) return SQLITE_DONE;
  if (value_identical(&key, &before)) return SQLITE_OK;
  TRY(ARRAY_RESERVE(&editor->edits));
  editor->edits.at[editor->edits.count++] = (KeyEdit){*old, key};
  return SQLITE_OK;
}

static int compare_key_edits(const void *a, const void *b) {
  return ((const KeyEdit *)a)->old.start - ((const KeyEdit *)b)->old.start;
}

static int apply_key_edits(KeyEditor *editor, const Value *original, Value *value) {
  Connection *connection = editor->writer->connection;
  ValueLabel digits;
  Value source = embedding_source(original, &digits);
  qsort(editor->edits.at, (size_t)editor->edits.count, sizeof(KeyEdit), compare_key_edits);
  sqlite3_str *text = sqlite3_str_new(connection->db);
  int rc = SQLITE_OK, done = 0;
  for (int i = 0; i < editor->edits.count && rc == SQLITE_OK; i++) {
    const KeyEdit *edit = &editor->edits.at[i];
    if (edit->old.start < done) continue; /* two links describe one key */
    /* A debug build of SQLite 3.40 asserts if a string starts with an append of no bytes. */
    if (edit->old.start > done)
      sqlite3_str_append(text, source.bytes + done, edit->old.start - done);
    rc = embedding_write_key(connection, text, &source, &edit->old, &edit->key);
    done = edit->old.end;
  }
  sqlite3_str_append(text, source.bytes + done, source.size - done);
  TRY(value_from_str(text, value));
  TRY(keep_for_row(editor->writer, value));
  i64 whole;
  if (original->type == SQLITE_BLOB) value->type = SQLITE_BLOB;
  if (!value_has_bytes(original) && value_whole_number(value, &whole))
    *value = value_integer(whole);
  return rc;
}

int embedded_remap(RowWriter *writer, WrittenTable *table, int row, const WrittenColumn *column,
                   const Value *original, int depth, Value *value) {
  KeyEditor editor = {writer, depth};
  int rc = SQLITE_OK;
  for (editor.source = column->embedded_sources; editor.source && rc == SQLITE_OK;
       editor.source = editor.source->next) {
    const WrittenLink *link = editor.source->link;
    EdgeRange edges = edges_of_row(link->selected, row);
    editor.edge = edges.first;
    if (edges.first < edges.end)
      rc = embedding_visit(writer->connection, link->link->embedding, original, note_key_edit,
                           &editor);
  }
  *value = editor.is_incomplete ? (Value){0} : *original;
  if (rc == SQLITE_OK && editor.edits.count > 0) {
    rc = apply_key_edits(&editor, original, value);
    if (rc == SQLITE_ERROR)
      lookup_explain_value(writer->selection, column->embedded_sources->link->link,
                           written_row_label(writer, table, row), rc);
  }
  sqlite3_free(editor.edits.at);
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}
