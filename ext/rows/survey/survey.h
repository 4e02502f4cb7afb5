/*
** All the keys of a database: those that it declares, and those that its names and values betray.
** This folder guesses, and so nothing that writes rows may use it.
**
** A "place" is where ids may be kept: a column, a column in the rows of one type, a path in a JSON
** column, or the pieces of a text. A key is found when a place's name suggests a table, and a
** sample of its ids are all keys of that table. 0, -1, '' and NULL mean "none", and are not ids.
*/
#ifndef COPYEXT_ROWS_SURVEY_SURVEY_H
#define COPYEXT_ROWS_SURVEY_SURVEY_H

#include "base/arena.h"
#include "rows/schema/schema.h"
#include "rows/schema/words.h"

typedef struct IdPlace {
  const Table *table;
  const TableColumn *column;
  const TableColumn *type_column; /* if set, only the rows in which it holds `type` count */
  Value type;
  const char *path; /* in the column's JSON; or NULL */
  bool in_names;    /* the ids are the member names of the object at `path` */
  char separator;   /* between the ids in the column's text; or 0 */
} IdPlace;

typedef enum KeyOrigin {
  KEY_DECLARED,
  KEY_GIVEN, /* by the option "references" */
  KEY_FOUND,
  KEY_DOUBTED,  /* it is named like a key, but too many of its ids find no row */
  KEY_TIED,     /* its ids are inside a value, and suit `rival` as well as `parent` */
  KEY_UNINDEXED /* it is a key, but the column that it refers to is not UNIQUE */
} KeyOrigin;

typedef struct KnownKey {
  struct KnownKey *next; /* of the same table */
  KeyOrigin origin;
  IdPlace from;
  const Table *parent;
  const TableColumn *to; /* NULL if a declared or given key has several columns */
  bool is_scoped; /* the parent's key has more columns, which both tables call by the same names */
  bool is_role;   /* it is named otherwise than its parent, as `reviewer_id` is */
  bool cascades;
  int checked, missing; /* how many different ids were looked up, and how many found no row */
  const Table *rival;
} KnownKey;

typedef struct SurveyedTable {
  const Table *table;
  bool is_usable; /* it is one of the user's ordinary tables, and its columns have been read */
  Words name;
  WordsSketch sketch; /* of `name` */
  Words key_name;     /* that of its primary key, if it says more than "id" does */
  int rank_as_people; /* above 0 if it is named as people are; highest for the likeliest logins */
  KnownKey *keys;
  i64 row_count;   /* -1 until it is needed */
  Value first_key; /* the type and size of one of its keys; absent until it is needed */
} SurveyedTable;

typedef struct Survey {
  Connection *connection;
  const RowSchema *schema;
  Arena arena;
  SurveyedTable *tables; /* by Table.number */
} Survey;

/* Notes the declared keys of SCHEMA. Call survey_clear whatever the result. */
int survey_start(Survey *survey, Connection *connection, const RowSchema *schema);
void survey_clear(Survey *survey);

/* Notes a copy of KEY, unless its place has a key to that parent already. */
int survey_add(Survey *survey, const KnownKey *key);

/* Finds keys in the places that have none yet. */
int survey_find_keys(Survey *survey);

/* The first key that is kept in COLUMN of TABLE, in any way; or NULL. */
const KnownKey *survey_key_in(const Survey *survey, const Table *table, const TableColumn *column);

/* Whether TABLE does nothing but join rows: it has two keys or more, and no data of its own. */
bool survey_is_junction(const Survey *survey, const Table *table);

static inline SurveyedTable *surveyed(const Survey *survey, const Table *table) {
  assert(table == &survey->schema->tables[table->number]);
  return &survey->tables[table->number];
}

static inline bool key_is_certain(const KnownKey *key) {
  return key->origin <= KEY_FOUND;
}

/* Whether the ids are pieces of the column's value, and not the whole of it. */
static inline bool place_is_embedded(const IdPlace *place) {
  return place->path || place->separator;
}

#endif
