#include "pool/store/overrides.h"

#include <stdlib.h>

#include "base/memory.h"
#include "pool/store/internal/item_sql.h"

#define OVERRIDES_TABLE "\"%w\".copyext_overrides"
#define SELECT_OVERRIDES "SELECT o.ref, kind, field, item, value FROM "
#define OF_OVERRIDE " WHERE ref = ?1 AND kind = ?2 AND field = ?3 AND item = ?4"

enum { OVERRIDE_KEYS = 4 };

const Field *override_field(const Override *override, const Pool *type) {
  for (int i = 0; i < type->field_count && override->field.type == SQLITE_TEXT; i++) {
    if (strcmp(type->fields[i]->normal_name, override->field.bytes) == 0) return type->fields[i];
  }
  return NULL;
}

const Pool *override_pool(const Override *override, const Catalog *catalog) {
  for (int i = 0; i < catalog->count; i++) {
    if (catalog->at[i]->id == override->item) return catalog->at[i];
  }
  return NULL;
}

static bool marks_are_sound(const Value *marks) {
  static const char letters[] = {MARK_SET, MARK_UNSET, 0};
  return marks->type == SQLITE_TEXT && marks->size > 0 &&
         strspn(marks->bytes, letters) == (size_t)marks->size &&
         marks->bytes[marks->size - 1] == MARK_SET;
}

bool override_fits(const Catalog *catalog, const Override *row, const Pool *type, bool is_root) {
  const Field *field = override_field(row, type);
  const Pool *pool = override_pool(row, catalog);
  switch (row->kind) {
  case OVERRIDE_FIELD:
  case OVERRIDE_LOCAL: return field && !field->list;
  case OVERRIDE_KEY: return type->dynamic;
  case OVERRIDE_ADDED:
  case OVERRIDE_REMOVED: return field && field->list && marks_are_sound(&row->value);
  case OVERRIDE_TYPE: return true;
  case OVERRIDE_DELETED: return is_root && ref_is_valid(row->item);
  case OVERRIDE_KEEP:
  case OVERRIDE_NULL: return is_root && pool && override_field(row, pool);
  default: return is_root && row->value.type == SQLITE_INTEGER;
  }
}

const SideTable overrides_table = {"copyext_overrides", {"ref", "kind", "field", "item"}};

int overrides_create_table(Store *store) {
  return statement_execute(store->connection,
                           "CREATE TABLE " OVERRIDES_TABLE "(ref INTEGER, kind INTEGER, field TEXT,"
                           " item INTEGER, value, PRIMARY KEY(ref, kind, field, item))"
                           " WITHOUT ROWID",
                           store->schema);
}

static int compare_integers(i64 a, i64 b) {
  return (a > b) - (a < b);
}

/* Not SQLite's order, which for text depends on the encoding of the database. */
static int compare_overrides(const void *first, const void *second) {
  const Override *a = first, *b = second;
  if (a->ref != b->ref) return compare_integers(a->ref, b->ref);
  if (a->kind != b->kind) return compare_integers(a->kind, b->kind);
  if (a->field.size != b->field.size) return compare_integers(a->field.size, b->field.size);
  int order = a->field.size ? memcmp(a->field.bytes, b->field.bytes, (size_t)a->field.size) : 0;
  return order ? order : compare_integers(a->item, b->item);
}

Override *override_list_find(const OverrideList *list, const Override *key) {
  if (list->count == 0) return NULL;
  return bsearch(key, list->at, (size_t)list->count, sizeof *key, compare_overrides);
}

void override_list_clear(OverrideList *list) {
  for (int i = 0; i < list->count; i++) {
    value_clear(&list->at[i].field);
    value_clear(&list->at[i].value);
  }
  sqlite3_free(list->at);
  *list = (OverrideList){0};
}

static int load_override(Store *store, sqlite3_stmt *row, OverrideList *list) {
  i64 kind = sqlite3_column_int64(row, 1);
  if (kind < OVERRIDE_FIELD || kind > OVERRIDE_MAPPED ||
      sqlite3_column_type(row, 2) != SQLITE_TEXT) {
    return fail_with(store->connection, SQLITE_CORRUPT_VTAB, "an override of %lld is damaged",
                     sqlite3_column_int64(row, 0));
  }
  TRY(ARRAY_RESERVE(list));
  Override *override = &list->at[list->count++];
  *override = (Override){sqlite3_column_int64(row, 0), kind, .item = sqlite3_column_int64(row, 3)};
  TRY(value_view_column(row, 2, &override->field));
  TRY(value_keep(&override->field));
  TRY(value_view_column(row, 4, &override->value));
  return value_keep(&override->value);
}

static int overrides_select(Store *store, const char *format, Ref key, OverrideList *found) {
  assert(found->count == 0);
  sqlite3_stmt *stmt;
  TRY(statement_open(store->statements, SQL(format, store->schema, store->schema), &stmt));
  int rc = sqlite3_bind_int64(stmt, 1, key);
  while (statement_next(store->connection, stmt, &rc))
    rc = load_override(store, stmt, found);
  TRY(statement_close(stmt, rc));
  if (found->count > 1)
    qsort(found->at, (size_t)found->count, sizeof *found->at, compare_overrides);
  return SQLITE_OK;
}

int overrides_of_member(Store *store, Ref ref, OverrideList *found) {
  return overrides_select(store, SELECT_OVERRIDES OVERRIDES_TABLE " AS o WHERE ref = ?1", ref,
                          found);
}

int overrides_of_instance(Store *store, Ref instance, OverrideList *found) {
  return overrides_select(store,
                          SELECT_OVERRIDES
                          "\"%w\".copyext_links AS l INDEXED BY copyext_links_by_instance"
                          " CROSS JOIN " OVERRIDES_TABLE " AS o"
                          " WHERE instance = +?1 AND unlikely(o.ref = l.ref)",
                          instance, found);
}

/* Runs FORMAT, which has the row's key as ?1 to ?4. VALUE, if not NULL, gets its one result. */
static int override_run(Store *store, const char *format, const Override *row, Value *value) {
  Value keys[OVERRIDE_KEYS + 1] = {value_integer(row->ref), value_integer(row->kind),
                                   row->field.size ? value_borrow(&row->field) : value_text(""),
                                   value_integer(row->item), value_borrow(&row->value)};
  if (!value) {
    TRY(changes_report_side_rows(store, &(SideRows){&overrides_table, keys, OVERRIDE_KEYS}));
  }
  sqlite3_stmt *stmt;
  int rc = statement_open(store->statements, SQL(format, store->schema), &stmt);
  for (int i = 0; rc == SQLITE_OK && i < sqlite3_bind_parameter_count(stmt); i++)
    rc = value_bind(stmt, i + 1, &keys[i]);
  while (statement_next(store->connection, stmt, &rc)) {
    if (!value || value->type != VALUE_ABSENT) continue;
    rc = value_view_column(stmt, 0, value);
    if (rc == SQLITE_OK) rc = value_keep(value);
  }
  return statement_close(stmt, rc);
}

int overrides_put(Store *store, const Override *override) {
  return override_run(store, "REPLACE INTO " OVERRIDES_TABLE " VALUES(?1, ?2, ?3, ?4, ?5)",
                      override, NULL);
}

int overrides_delete(Store *store, const Override *override) {
  return override_run(store, "DELETE FROM " OVERRIDES_TABLE OF_OVERRIDE, override, NULL);
}

int overrides_delete_all(Store *store, Ref ref) {
  Value key = value_integer(ref);
  TRY(changes_report_side_rows(store, &(SideRows){&overrides_table, &key, 1}));
  return statement_run(store->statements,
                       SQL("DELETE FROM " OVERRIDES_TABLE " WHERE ref = ?1", store->schema),
                       INTS(ref), NULL);
}

int overrides_put_marks(Store *store, const Override *row, const char *marks, int size) {
  while (size > 0 && marks[size - 1] != MARK_SET)
    size--;
  Override marked = *row;
  marked.value = (Value){SQLITE_TEXT, .size = size, .bytes = marks};
  if (value_identical(&marked.value, &row->value)) return SQLITE_OK;
  return size > 0 ? overrides_put(store, &marked) : overrides_delete(store, row);
}

/* Gives ROW its stored marks, or empty ones. The caller clears its value. */
static int read_marks(Store *store, Override *row) {
  TRY(override_run(store, "SELECT CAST(value AS TEXT) FROM " OVERRIDES_TABLE OF_OVERRIDE, row,
                   &row->value));
  if (row->value.type != SQLITE_TEXT) row->value = value_text("");
  return SQLITE_OK;
}

/* Stores ROW with DELETED of its marks, from number NTH on, replaced by INSERTED set ones. */
static int splice_marks(Store *store, const Override *row, i64 nth, int deleted, int inserted) {
  const Value *old = &row->value;
  int before = nth < old->size ? (int)nth : old->size;
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_append(text, old->bytes, before);
  sqlite3_str_appendchar(text, (int)(nth - before), MARK_UNSET);
  sqlite3_str_appendchar(text, inserted, MARK_SET);
  if (nth + deleted < old->size) {
    sqlite3_str_append(text, old->bytes + nth + deleted, (int)(old->size - nth - deleted));
  }
  Value marks;
  TRY(value_from_str(text, &marks));
  int rc = overrides_put_marks(store, row, marks.bytes, marks.size);
  value_clear(&marks);
  return rc;
}

int occurrence_locate(Occurrence *occurrence, i64 position) {
  Ints row;
  const char *format = occurrence->item
                           ? "SELECT count(*) FROM %s" OF_LIST " AND +position < ?3 AND item = +?4"
                           : "SELECT count(*) FROM %s" OF_LIST " AND position < ?3 AND item ISNULL";
  TRY(items_run(occurrence->field, format, occurrence->holder, position, occurrence->item, &row));
  occurrence->nth = row.at[0];
  return SQLITE_OK;
}

static int mark_added(Store *store, const Occurrence *own, bool has_mark) {
  Override added = override_of_field(own->holder, OVERRIDE_ADDED, own->field, own->item);
  int rc = read_marks(store, &added);
  if (rc == SQLITE_OK) rc = splice_marks(store, &added, own->nth, has_mark, 1);
  value_clear(&added.value);
  return rc;
}

int overrides_note_kept(Store *store, const Occurrence *kept) {
  return mark_added(store, kept, true);
}

int overrides_note_insertion(Store *store, const Occurrence *inserted) {
  return mark_added(store, inserted, false);
}

/* The member's occurrences that it did not add are, in order, the origin's that it still has. */
static int mark_removed(Store *store, const Override *added, i64 nth, Override *removed) {
  i64 following = nth, in_origin = 0;
  for (i64 i = 0; i < nth && i < added->value.size; i++)
    following -= override_marks(added, i);
  TRY(read_marks(store, removed));
  while (override_marks(removed, in_origin) || following-- > 0)
    in_origin++;
  return splice_marks(store, removed, in_origin, 1, 1);
}

int overrides_note_removal(Store *store, const Occurrence *taken, Ref origin_item) {
  Override added = override_of_field(taken->holder, OVERRIDE_ADDED, taken->field, taken->item);
  Override removed = override_of_field(taken->holder, OVERRIDE_REMOVED, taken->field, origin_item);
  int rc = read_marks(store, &added);
  if (rc == SQLITE_OK && !override_marks(&added, taken->nth)) {
    rc = mark_removed(store, &added, taken->nth, &removed);
  }
  if (rc == SQLITE_OK && taken->nth < added.value.size) {
    rc = splice_marks(store, &added, taken->nth, 1, 0);
  }
  value_clear(&added.value);
  value_clear(&removed.value);
  return rc;
}

int overrides_drop_field(Store *store, Ref ref, const Pool *type, const Field *field) {
  OverrideList rows = {0};
  int rc = overrides_of_member(store, ref, &rows);
  for (int i = 0; i < rows.count && rc == SQLITE_OK; i++) {
    if (override_is_about_field(&rows.at[i]) && override_field(&rows.at[i], type) == field)
      rc = overrides_delete(store, &rows.at[i]);
  }
  override_list_clear(&rows);
  return rc;
}

/* A condition on the rows that are about FIELD, for sqlite3_free. */
static char *rows_about_field(const Catalog *catalog, const Field *field) {
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendf(sql,
                      "field = %Q AND (kind IN (%d, %d, %d, %d) AND ref IN (SELECT ref FROM %s)"
                      " OR kind IN (%d, %d) AND item IN (0",
                      field->normal_name, OVERRIDE_FIELD, OVERRIDE_ADDED, OVERRIDE_REMOVED,
                      OVERRIDE_LOCAL, field->owner->shadow[SHADOW_ROWS], OVERRIDE_KEEP,
                      OVERRIDE_NULL);
  for (int i = 0; i < catalog->count; i++) {
    if (pool_is_a(catalog->at[i], field->owner))
      sqlite3_str_appendf(sql, ", %lld", catalog->at[i]->id);
  }
  sqlite3_str_appendall(sql, "))");
  return sqlite3_str_finish(sql);
}

int overrides_redeclare(Store *store, const Field *before, const Field *after) {
  if (after && after->inverse_name) after = NULL;
  if (after && strcmp(before->normal_name, after->normal_name) == 0) return SQLITE_OK;
  char *rows = rows_about_field(store->catalog, before);
  if (!rows) return SQLITE_NOMEM;
  int rc = after ? statement_execute(store->connection,
                                     "UPDATE " OVERRIDES_TABLE " SET field = %Q WHERE %s",
                                     store->schema, after->normal_name, rows)
                 : statement_execute(store->connection, "DELETE FROM " OVERRIDES_TABLE " WHERE %s",
                                     store->schema, rows);
  sqlite3_free(rows);
  return rc;
}

int overrides_forget_pool(Store *store, const Pool *pool) {
  return statement_execute(store->connection,
                           "DELETE FROM " OVERRIDES_TABLE " WHERE kind IN (%d, %d) AND item = %lld"
                           " OR ref NOT IN (SELECT ref FROM \"%w\".copyext_links)",
                           store->schema, OVERRIDE_KEEP, OVERRIDE_NULL, pool->id, store->schema);
}
