#include "rows/advice/sheet.h"

#include "base/json_read.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/name.h"

enum { SHEET_WIDTH = 100 };

/* In the order in which a person would read them: where to, which rows, and then which values. */
static const char *const sheet_options[] = {
    "into",   "keys",   "remove", "prune", "references", "follow", "parts",   "parents", "skip",
    "within", "seeded", "where",  "map",   "match",      "set",    "columns", NULL};
enum { FIRST_LIST_OPTION = 4, FIRST_OBJECT_OPTION = 11 };

/* An item of a list, a member of an object, or the whole value of any other option. */
typedef struct SheetEntry {
  int option;    /* its index in sheet_options */
  char *json;    /* with a member's name in front */
  int name_size; /* of the part of `json` that no other entry of the option may share */
} SheetEntry;

typedef struct SheetReader {
  OptionSheet *sheet;
  int option;
} SheetReader;

/* Appends JSON, which has no spaces outside its strings, with one after each comma and colon. */
static void append_spaced(sqlite3_str *text, const char *json) {
  for (bool in_string = false; *json; json++) {
    sqlite3_str_appendchar(text, 1, *json);
    if (*json == '\\') {
      sqlite3_str_appendchar(text, 1, *++json);
    } else if (*json == '"') {
      in_string = !in_string;
    } else if (!in_string && (*json == ',' || *json == ':')) {
      sqlite3_str_appendchar(text, 1, ' ');
    }
  }
}

static int write_sheet_entry(const SheetReader *reader, const JsonMember *member,
                             SheetEntry *entry) {
  Connection *connection = reader->sheet->connection;
  sqlite3_str *json = sqlite3_str_new(connection->db);
  int rc = SQLITE_OK;
  if (reader->option >= FIRST_OBJECT_OPTION) rc = json_write_key(connection, json, &member->key);
  entry->name_size = sqlite3_str_length(json);
  if (member->kind == JSON_BOOLEAN) {
    sqlite3_str_appendall(json, member->value.integer ? "true" : "false");
  } else if (rc == SQLITE_OK) {
    rc = json_write_value(connection, json, &member->value);
  }
  Value compact;
  TRY(json_finish(json, rc, &compact));
  json = sqlite3_str_new(connection->db);
  append_spaced(json, compact.bytes);
  value_clear(&compact);
  if (reader->option >= FIRST_LIST_OPTION && reader->option < FIRST_OBJECT_OPTION)
    entry->name_size = sqlite3_str_length(json) + 1;
  TRY(memory_finish_text(json, &entry->json));
  return arena_own(&reader->sheet->texts, entry->json) ? SQLITE_OK : SQLITE_NOMEM;
}

static int add_entry(void *context, const JsonMember *member) {
  const SheetReader *reader = context;
  OptionSheet *sheet = reader->sheet;
  SheetEntry entry = {reader->option};
  TRY(write_sheet_entry(reader, member, &entry));
  for (int i = 0; i < sheet->entries.count; i++) {
    const SheetEntry *other = &sheet->entries.at[i];
    if (other->option == entry.option &&
        strncmp(other->json, entry.json, (size_t)entry.name_size) == 0) {
      return SQLITE_OK;
    }
  }
  TRY(ARRAY_RESERVE(&sheet->entries));
  sheet->entries.at[sheet->entries.count++] = entry;
  return SQLITE_OK;
}

static int add_option(void *context, const JsonMember *member) {
  SheetReader reader = {context, name_index(sheet_options, member->key.bytes, member->key.size)};
  Connection *connection = reader.sheet->connection;
  assert(reader.option >= 0); /* the options have been read by then, and so are all known */
  if (value_is_null(&member->value)) return SQLITE_OK;
  if (reader.option < FIRST_LIST_OPTION) return add_entry(&reader, member);
  if (reader.option < FIRST_OBJECT_OPTION)
    return json_visit_list(connection, member, add_entry, &reader);
  return json_visit_member(connection, member, JSON_OBJECT, "an option", add_entry, &reader);
}

int sheet_add(OptionSheet *sheet, const Value *options) {
  if (value_is_null(options)) return SQLITE_OK;
  return json_visit(sheet->connection, options, JSON_OBJECT, "options", add_option, sheet);
}

static void write_option(const OptionSheet *sheet, int option, sqlite3_str *text) {
  const char *brackets = option < FIRST_LIST_OPTION     ? ""
                         : option < FIRST_OBJECT_OPTION ? "[]"
                                                        : "{}";
  size_t width = strlen(sheet_options[option]) + 8;
  int count = 0;
  for (int i = 0; i < sheet->entries.count; i++) {
    if (sheet->entries.at[i].option != option) continue;
    width += strlen(sheet->entries.at[i].json) + 2;
    count++;
  }
  if (count == 0) return;
  bool is_long = *brackets && width > SHEET_WIDTH;
  sqlite3_str_appendf(text, "%s\n  \"%s\": %.1s", sqlite3_str_length(text) > 1 ? "," : "",
                      sheet_options[option], brackets);
  for (int i = 0; i < sheet->entries.count; i++) {
    if (sheet->entries.at[i].option != option) continue;
    const char *after = --count == 0 ? "" : is_long ? "," : ", ";
    sqlite3_str_appendf(text, "%s%s%s", is_long ? "\n    " : "", sheet->entries.at[i].json, after);
  }
  if (*brackets) sqlite3_str_appendf(text, "%s%c", is_long ? "\n  " : "", brackets[1]);
}

int sheet_write(const OptionSheet *sheet, Value *json) {
  sqlite3_str *text = sqlite3_str_new(sheet->connection->db);
  sqlite3_str_appendall(text, "{");
  for (int option = 0; sheet_options[option]; option++)
    write_option(sheet, option, text);
  sqlite3_str_appendall(text, "\n}");
  return json_finish(text, SQLITE_OK, json);
}

void sheet_clear(OptionSheet *sheet) {
  arena_clear(&sheet->texts);
  sqlite3_free(sheet->entries.at);
}
