#include "rows/survey/target.h"

#include "base/memory.h"
#include "rows/survey/locality.h"

/* A database without foreign keys has orphans, so one id in this many may find no row. */
enum { IDS_PER_ORPHAN = 20, MANY_OWNERS = 8, MOST_CHOICES = 10 };

/* The column that tells apart the rows of PARENT that share the rest of its key with HOLDER. */
static const TableColumn *scoped_key_column(const IdPlace *place, const Table *parent) {
  const ColumnSet *key = &parent->key;
  if (place_is_embedded(place) || place->column->affinity != key->at[key->count - 1]->affinity)
    return NULL;
  for (int i = 0; i < key->count - 1; i++) {
    const TableColumn *shared = table_column_named(place->table, key->at[i]->name);
    if (!shared || shared == place->column) return NULL;
  }
  return key->at[key->count - 1];
}

/*
** A scoped key is confirmed by a join, since its ids mean nothing without the rest of their rows.
** So is a key whose target has no index, which SQLite then makes for the join.
*/
static int look_up_by_join(Survey *survey, KnownKey *key) {
  const char *schema = survey->schema->name, *from = key->from.column->name;
  sqlite3_str *str = sqlite3_str_new(survey->connection->db);
  sqlite3_str_appendf(str,
                      "SELECT count(*), count(*) - count(p.\"%w\") FROM (SELECT * FROM"
                      " \"%w\".\"%w\" WHERE \"%w\" NOT IN (0, -1, '') LIMIT %d) c"
                      " LEFT JOIN \"%w\".\"%w\" p ON p.\"%w\" = c.\"%w\"",
                      key->to->name, schema, key->from.table->name, from, SAMPLE_ROWS, schema,
                      key->parent->name, key->to->name, from);
  for (int i = 0; key->is_scoped && i < key->parent->key.count - 1; i++) {
    const char *name = key->parent->key.at[i]->name;
    sqlite3_str_appendf(str, " AND p.\"%w\" = c.\"%w\"", name, name);
  }
  char *sql;
  sqlite3_stmt *stmt;
  TRY(memory_finish_text(str, &sql));
  int rc = statement_prepare(survey->connection, &stmt, "%s", sql);
  if (statement_next(survey->connection, stmt, &rc)) {
    key->checked = sqlite3_column_int(stmt, 0);
    key->missing = sqlite3_column_int(stmt, 1);
  }
  sqlite3_finalize(stmt);
  sqlite3_free(sql);
  return rc;
}

/* The column that would be TABLE's primary key, had it declared one; or NULL. */
static const TableColumn *undeclared_key_column(const SurveyedTable *table) {
  for (int i = 0; i < table->table->column_count; i++) {
    IdName name = id_name_of(table->table->columns[i].name);
    if (name.says_id && (words_size(&name.stem) < 2 || words_same(&name.stem, &table->name)))
      return &table->table->columns[i];
  }
  return NULL;
}

static bool key_is_borne_out(const KnownKey *key) {
  return key->missing * IDS_PER_ORPHAN <= key->checked;
}

/* Integers are looked for in no other unique column than the key, unless theirs is named for it. */
static int try_other_unique_columns(Survey *survey, Tuples *sample, KnownKey *key) {
  Words name = words_of(key->from.column->name);
  for (const UniqueIndex *unique = key->parent->uniques; unique; unique = unique->next) {
    if (unique->columns.count != 1 || unique->partial || unique->has_expression) continue;
    KnownKey other = *key;
    other.to = unique->columns.at[0];
    other.is_scoped = false;
    Words to = words_of(other.to->name);
    if (other.to == key->from.column || other.to->in_key) continue;
    if (sample_is_all(sample, id_is_integer) && !words_end_with(&name, &to)) continue;
    TRY(sample_look_up(survey, sample, &other));
    if (other.checked == 0 || !key_is_borne_out(&other)) continue;
    *key = other;
    key->origin = KEY_FOUND;
    break;
  }
  return SQLITE_OK;
}

int target_try(Survey *survey, const IdPlace *place, const Table *parent, Tuples *sample,
               KnownKey *key) {
  const TableColumn *to = parent->key.at[0], *undeclared = NULL;
  *key = (KnownKey){.origin = KEY_DOUBTED, .from = *place, .parent = parent};
  key->is_scoped = parent->key.count > 1;
  if (key->is_scoped) to = scoped_key_column(place, parent);
  if (to && column_is_hidden(parent, to))
    to = undeclared = undeclared_key_column(surveyed(survey, parent));
  bool is_indexed = !undeclared || table_is_unique_in(parent, &(ColumnSet){1, &undeclared});
  if (to && to != place->column && (is_indexed || !place_is_embedded(place))) {
    key->to = to;
    bool joins = key->is_scoped || !is_indexed;
    if (joins && place->type_column) return SQLITE_OK;
    TRY(joins ? look_up_by_join(survey, key) : sample_look_up(survey, sample, key));
    if (key_is_borne_out(key)) key->origin = is_indexed ? KEY_FOUND : KEY_UNINDEXED;
  }
  return key->origin == KEY_FOUND ? SQLITE_OK : try_other_unique_columns(survey, sample, key);
}

/* The best of several keys that a place might be. */
typedef struct KeyContest {
  KnownKey best;
  int score; /* of `best`; 0 while there is none. In a tie, `best` has a `rival` */
} KeyContest;

/* Whether TABLE's primary key is itself a key, so that its ids are really another table's. */
static bool table_borrows_key(const Survey *survey, const Table *table) {
  return table->key.count == 1 && survey_key_in(survey, table, table->key.at[0]);
}

/* Of two tables whose keys have one telling name, the smaller only extends the larger. */
static i64 lead_by_size(const Survey *survey, const Table *table, const Table *rival) {
  const SurveyedTable *a = surveyed(survey, table), *b = surveyed(survey, rival);
  bool are_counted = a->row_count >= 0 && b->row_count >= 0;
  return are_counted && words_same(&a->key_name, &b->key_name) ? a->row_count - b->row_count : 0;
}

static void contest_enter(const Survey *survey, KeyContest *contest, const KnownKey *key,
                          int score) {
  score = 2 * score + !table_borrows_key(survey, key->parent);
  i64 lead = score - contest->score;
  if (lead == 0 && contest->best.parent)
    lead = lead_by_size(survey, key->parent, contest->best.parent);
  if (lead == 0) contest->best.rival = key->parent;
  if (lead > 0) *contest = (KeyContest){*key, score};
}

static bool contest_is_won(const KeyContest *contest) {
  return contest->score && !contest->best.rival;
}

static bool is_own_key(const IdPlace *place) {
  return !place_is_embedded(place) && !place->type_column &&
         table_is_unique_in(place->table, &(ColumnSet){1, (const TableColumn *[]){place->column}});
}

/* A unique column that is named after its own table is that table's id, and refers to nothing. */
static int place_rank(const Survey *survey, const IdPlace *place, const IdName *name,
                      const SurveyedTable *target) {
  const SurveyedTable *holder = surveyed(survey, place->table);
  if (!target->is_usable) return 0;
  int rank = id_name_rank(name, holder, target);
  if (rank == 0 || !is_own_key(place)) return rank;
  if (words_same(&name->stem, &target->name)) return target == holder ? 0 : rank;
  if (words_end_with(&holder->name, &name->stem)) return 0;
  return place->column->in_key && !words_end_with(&target->name, &name->stem) ? 0 : rank;
}

bool target_is_suggested(const Survey *survey, const Table *holder, const IdName *name) {
  for (int i = 0; name->stem.count > 0 && i < survey->schema->table_count; i++) {
    const SurveyedTable *target = &survey->tables[i];
    if (target->is_usable && id_name_rank(name, surveyed(survey, holder), target)) return true;
  }
  return false;
}

static i64 highest_id(const Tuples *sample) {
  i64 highest = 0, id;
  for (int i = 0; i < sample->count; i++) {
    if (value_whole_number(sampled_value(sample, i), &id) && id > highest) highest = id;
  }
  return highest;
}

/* `rating` is a key in `book_ratings_link`, and a mere number in `reviews` or in `book_ratings`. */
static bool table_is_named_after_target(const Survey *survey, const KnownKey *key) {
  const Words *holder = &surveyed(survey, key->from.table)->name;
  Words head = words_between(holder, 0, holder->count - (holder->count > 0));
  return word_is(holder, -1, "link map join xref") &&
         words_end_with(&head, &surveyed(survey, key->parent)->name);
}

/* Whether KEY, which no id contradicts, has enough in its favour. Its parent has ROWS. */
static bool name_is_enough(const Survey *survey, const KnownKey *key, const IdName *name, int rank,
                           const Tuples *sample, i64 rows) {
  NameMatch match = (NameMatch)(rank / RANKS_PER_MATCH);
  if (sample->count == 0) {
    bool types_agree = key->from.column->affinity == key->to->affinity;
    return name->says_id && match >= NAME_QUALIFIED && match != NAME_SHORTENED && types_agree;
  }
  if (name->says_id || name->is_list || !sample_is_all(sample, id_is_integer)) return true;
  if (id_name_repeats_key(name, surveyed(survey, key->parent))) return true;
  /* A flag or a choice among a few has small values, however many rows the parent has. */
  i64 highest = highest_id(sample);
  bool may_be_choice = highest == 1 || (highest <= MOST_CHOICES && 3 * highest < 2 * rows &&
                                        sample->count > highest);
  bool names_choice = word_is(&name->stem, -1, "action event status state type kind role mode");
  if (match == NAME_EXACT && !key->from.type_column && !key->from.path && !names_choice)
    return !name->misleads || table_is_named_after_target(survey, key);
  return !name->misleads && (!may_be_choice || word_is(&name->stem, -1, "by to parent"));
}

/*
** Tries each table that NAME suggests. *DOUBTED becomes the best of those that the name is clear
** about and the ids are not. It bars the weaker names, which small integers would often bear out.
*/
static int try_named_tables(Survey *survey, const IdPlace *place, const IdName *name,
                            Tuples *sample, Evidence evidence, KeyContest *contest,
                            KeyContest *doubted) {
  for (int i = 0; i < survey->schema->table_count; i++) {
    int rank = place_rank(survey, place, name, &survey->tables[i]), owners = 0;
    if (rank == 0) continue;
    KnownKey key;
    TRY(target_try(survey, place, survey->tables[i].table, sample, &key));
    if (!key.to) continue;
    i64 rows;
    TRY(survey_count_rows(survey, key.parent, &rows));
    if (key.origin == KEY_DOUBTED) {
      if (rank >= NAME_QUALIFIED * RANKS_PER_MATCH) contest_enter(survey, doubted, &key, 2 * rank);
    } else if (name_is_enough(survey, &key, name, rank, sample, rows)) {
      if (evidence > BY_CLEAR_NAME && key.origin == KEY_FOUND)
        TRY(locality_measure(survey, sample, &key, &owners));
      contest_enter(survey, contest, &key, 2 * rank + (owners > 1));
    }
  }
  return SQLITE_OK;
}

/* Whether TABLE's keys have the type of ID, which saves looking for it in most tables. */
static int table_may_hold(Survey *survey, SurveyedTable *table, const Value *id, bool *may) {
  if (table->first_key.type == VALUE_ABSENT) {
    Tuples keys = EMPTY_SAMPLE;
    int rc = sample_first(survey, &(IdPlace){table->table, table->table->key.at[0]}, &keys);
    table->first_key = value_null();
    if (keys.count > 0) table->first_key.type = sampled_value(&keys, 0)->type;
    tuples_clear(&keys);
    TRY(rc);
  }
  *may = table->first_key.type == id->type;
  for (const UniqueIndex *unique = table->table->uniques; unique; unique = unique->next) {
    if (unique->columns.count != 1 || id->type == SQLITE_INTEGER) continue;
    *may |= !unique->columns.at[0]->in_key && id_name_of(unique->columns.at[0]->name).says_id;
  }
  return SQLITE_OK;
}

/*
** Of two tables that have the same ids as their own, the one that extends the other refers to it.
*/
static int may_extend(Survey *survey, const Table *table, const Table *base, bool *may) {
  i64 rows, base_rows;
  TRY(survey_count_rows(survey, table, &rows));
  TRY(survey_count_rows(survey, base, &base_rows));
  const Words *name = &surveyed(survey, table)->name, *base_name = &surveyed(survey, base)->name;
  *may = rows < base_rows || (rows == base_rows && words_start_with(name, base_name));
  return SQLITE_OK;
}

static int try_all_tables(Survey *survey, const IdPlace *place, Tuples *sample,
                          KeyContest *contest) {
  for (int i = 0; i < survey->schema->table_count; i++) {
    SurveyedTable *target = &survey->tables[i];
    bool may = false;
    if (target->is_usable) TRY(table_may_hold(survey, target, sampled_value(sample, 0), &may));
    if (may && is_own_key(place) && place->column->in_key)
      TRY(may_extend(survey, place->table, target->table, &may));
    if (!may) continue;
    KnownKey key;
    TRY(target_try(survey, place, target->table, sample, &key));
    if (key.origin != KEY_FOUND || survey_key_in(survey, key.parent, key.to)) continue;
    if (key.to->in_key || !is_own_key(place))
      contest_enter(survey, contest, &key, 1 + key.to->in_key);
  }
  return SQLITE_OK;
}

static int try_nearby_tables(Survey *survey, const IdPlace *place, Tuples *sample, int least_owners,
                             KeyContest *contest) {
  for (int i = 0; i < survey->schema->table_count; i++) {
    const Table *table = survey->tables[i].table;
    if (!survey->tables[i].is_usable || !survey->tables[i].keys || table->key.count != 1) continue;
    KnownKey key = {.from = *place, .parent = table, .to = table->key.at[0]};
    int owners;
    TRY(locality_measure(survey, sample, &key, &owners));
    if (owners < least_owners || survey_is_junction(survey, table)) continue;
    TRY(target_try(survey, place, table, sample, &key));
    if (key.origin == KEY_FOUND) contest_enter(survey, contest, &key, 1 + (table != place->table));
  }
  return SQLITE_OK;
}

int target_find(Survey *survey, const IdPlace *place, const IdName *name, Tuples *sample,
                Evidence evidence) {
  KeyContest contest = {0}, doubted = {0};
  TRY(try_named_tables(survey, place, name, sample, evidence, &contest, &doubted));
  /* A large integer may be a time, and so may an id that was made at that time. */
  bool is_distinctive = sample_is_all(sample, id_is_distinctive) &&
                        (name->says_id || !sample_is_all(sample, id_is_integer));
  bool is_barred =
      !is_distinctive && doubted.score / 4 / RANKS_PER_MATCH > contest.score / 4 / RANKS_PER_MATCH;
  if (contest_is_won(&contest) && !is_barred) return survey_add(survey, &contest.best);
  if (evidence == BY_CLEAR_NAME || sample->count == 0) return SQLITE_OK;
  KnownKey tied = contest.best;
  contest = (KeyContest){0};
  if (is_distinctive) {
    TRY(try_all_tables(survey, place, sample, &contest));
  } else if (evidence > BY_NAME && !is_barred && !name->misleads &&
             !(is_own_key(place) && place->column->in_key)) {
    int least_owners = evidence == BY_LITTLE_LOCALITY ? 2 : MANY_OWNERS;
    if (sample->count >= least_owners)
      TRY(try_nearby_tables(survey, place, sample, least_owners, &contest));
  }
  if (contest_is_won(&contest)) return survey_add(survey, &contest.best);
  if (contest.score) tied = contest.best;
  tied.origin = KEY_TIED;
  if (tied.rival && place_is_embedded(place)) return survey_add(survey, &tied);
  bool is_half_right = doubted.score && 2 * doubted.best.missing <= doubted.best.checked;
  return is_half_right && name->says_id ? survey_add(survey, &doubted.best) : SQLITE_OK;
}
