#include "rows/survey/id_name.h"

#define ID_WORDS "id uuid guid ulid uid key fk pk ref ptr"
#define WORDS_ENDING_IN_ID                                                                         \
  "uuid guid ulid paid unpaid prepaid valid invalid void avoid grid android hybrid liquid fluid"   \
  " solid rapid acid squid pyramid"

/* Makes two words of each one such as `teamid` or `uid`. */
static void split_off_ids(Words *words) {
  for (int i = 0; i < words->count && words->count < WORDS_MOST; i++) {
    int split = words->starts[i + 1] - 2, before = split - words->starts[i];
    if (before < 1 || memcmp(words->letters + split, "id", 2) != 0) continue;
    if (before == 1 ? words->count > 1 : word_is(words, i, WORDS_ENDING_IN_ID)) continue;
    memmove(&words->starts[i + 2], &words->starts[i + 1], (size_t)(words->count++ - i));
    words->starts[i + 1] = (uint8_t)split;
  }
}

IdName id_name_of(const char *name) {
  IdName parsed = {words_of(name)};
  const Words *whole = &parsed.whole;
  split_off_ids(&parsed.whole);
  int first = 0, end = whole->count;
  /* In `team_id_home` and `team_id2`, the last word only tells two keys apart. */
  if (end > 2 && word_is(whole, -2, "id") && !word_is(whole, -1, "type kind count hash seq prefix"))
    end--;
  while (end > 0 && word_is(whole, end - 1, ID_WORDS))
    end--;
  while (first < end && word_is(whole, first, "id fk ref"))
    first++;
  parsed.stem = words_between(whole, first, end);
  parsed.says_id = parsed.stem.count < whole->count;
  return parsed;
}

static bool names_another_system(const Words *stem) {
  return stem->count > 1 && word_is(stem, 0, "external ext remote legacy foreign");
}

static bool name_misleads(const IdName *name) {
  const Words *stem = &name->stem;
  if (names_another_system(stem)) return true;
  if (name->says_id) return false;
  if (words_are_plural(stem) && !name->is_list) return true;
  return word_is(stem, 0, "is has can show use verify allow enable max min num nb n total sort") ||
         (stem->count > 1 && words_include(stem, "per count")) ||
         word_is(stem, -1,
                 "order position rank level line year month week day version number index"
                 " sequence step size count score rating priority amount price weight length");
}

/* Whether TABLE has a column, other than its key, that is named after the words of STEM. */
static bool table_has_key_to(const Table *table, const Words *stem) {
  for (int i = 0; i < table->column_count; i++) {
    if (table->key.count == 1 && table->key.at[0] == &table->columns[i]) continue;
    IdName name = id_name_of(table->columns[i].name);
    if (name.says_id && words_same(&name.stem, stem)) return true;
  }
  return false;
}

static int rank_as_people(const SurveyedTable *table) {
  static const char *const kinds[] = {"author agent account profile", "member",
                                      "person employee staff worker", "user"};
  const Words *name = &table->name;
  for (int i = 0; i < COUNT_OF(kinds); i++) {
    if (!word_is(name, -1, kinds[i])) continue;
    Words last = words_between(name, name->count - 1, name->count);
    if (name->count > 1 && table_has_key_to(table->table, &last)) return 0; /* as in team_users */
    return (i + 1) * WORDS_MOST - name->count + 1;
  }
  return 0;
}

void id_name_note_table(SurveyedTable *table) {
  const ColumnSet *key = &table->table->key;
  IdName of_key = id_name_of(key->at[0]->name);
  if (key->count == 1 && words_size(&of_key.stem) > 1 && of_key.whole.count > 1)
    table->key_name = of_key.whole;
  table->sketch = words_sketch(&table->name, &table->name);
  table->rank_as_people = rank_as_people(table);
}

static bool names_a_superior(const Words *stem) {
  return word_is(stem, -1, "manager supervisor boss mentor") ||
         (word_is(stem, 0, "report") && word_is(stem, 1, "to"));
}

static bool names_a_role(const Words *stem) {
  if (stem->count > 1 && word_is(stem, -1, "by")) return !word_is(stem, 0, "order group");
  return names_a_superior(stem) || (word_is(stem, 0, "assigned") && word_is(stem, 1, "to")) ||
         word_is(stem, -1,
                 "user owner creator author assignee reporter editor reviewer approver sender"
                 " recipient receiver actor member admin moderator uploader updater modifier"
                 " inviter invitee follower followee watcher requester organizer lead leader rep"
                 " representative agent buyer seller teacher instructor submitter poster publisher"
                 " founder");
}

static bool names_a_relative(const Words *stem) {
  static const char *const relatives =
      "parent child previous prev next after before root ancestor predecessor successor opposite"
      " inverse original duplicate reply merged replaced superseded forked copied";
  return word_is(stem, -1, relatives) ||
         (word_is(stem, -1, "to of into from by") && word_is(stem, -2, relatives));
}

IdName id_name_of_place(IdName name, bool is_list) {
  name.sketch = words_sketch(&name.whole, &name.stem);
  name.is_list = is_list;
  name.misleads = name_misleads(&name);
  name.is_superior = names_a_superior(&name.stem);
  name.is_relative = names_a_relative(&name.stem);
  name.is_role = names_a_role(&name.stem) && !name.is_relative;
  return name;
}

bool id_name_repeats_key(const IdName *name, const SurveyedTable *target) {
  return target->key_name.count > 0 && words_end_with(&name->whole, &target->key_name) &&
         !names_another_system(&name->stem);
}

/* `team_code`, for the unique column `code` of `teams`. */
static bool names_a_column_of(const IdName *name, const SurveyedTable *target) {
  const Words *whole = &name->whole;
  if (whole->count < 2) return false;
  Words head = words_between(whole, 0, whole->count - 1);
  if (!words_same(&head, &target->name)) return false;
  for (const UniqueIndex *unique = target->table->uniques; unique; unique = unique->next) {
    if (unique->columns.count != 1) continue;
    Words column = words_of(unique->columns.at[0]->name);
    if (words_end_with(whole, &column)) return true;
  }
  return false;
}

static bool is_verb_of(const Words *stem, const Words *table) {
  if (stem->count != 2 || !word_is(stem, 1, "via by to from with") || table->count == 0)
    return false;
  int size = stem->starts[1], start = table->starts[table->count - 1];
  return size >= 3 && words_size(table) - start > size &&
         memcmp(table->letters + start, stem->letters, (size_t)size) == 0;
}

static int rank_of(NameMatch match, int refinement) {
  assert(refinement >= 0 && refinement < RANKS_PER_MATCH);
  return (int)match * RANKS_PER_MATCH + refinement;
}

/* The rank of a TARGET whose name has words in front of those that NAME ends with; or 0. */
static int rank_by_ending(const IdName *name, const SurveyedTable *holder,
                          const SurveyedTable *target) {
  const Words *stem = &name->stem, *table = &target->name;
  for (int first = 0; first < stem->count; first++) {
    Words ending = words_between(stem, first, stem->count);
    if (!words_end_with(table, &ending)) continue;
    if (target == holder ? first == 0 : table_has_key_to(target->table, &ending)) return 0;
    Words prefix = words_between(table, 0, 1);
    bool is_neighbour = words_start_with(&holder->name, &prefix);
    if (!name->says_id && !name->is_list && !is_neighbour) return 0;
    int refinement = is_neighbour * WORDS_MOST + WORDS_MOST - table->count;
    if (first == 0) return rank_of(NAME_PREFIXED, refinement);
    return rank_of(NAME_ENDING, refinement + (ending.count > 1) * 2 * WORDS_MOST);
  }
  return 0;
}

/* The rank of a TARGET of whose name NAME has only some letters; or 0. */
static int rank_by_letters(const IdName *name, const SurveyedTable *holder,
                           const SurveyedTable *target) {
  const Words *stem = &name->stem, *table = &target->name;
  if (stem->count == 0 || table->count == 0 || (target == holder && stem->count == 1)) return 0;
  if (!name->says_id && (stem->count == 1 || !word_is(stem, 0, "from to parent"))) return 0;
  Words noun = words_between(stem, stem->count - 1, stem->count);
  Words last = words_between(table, table->count - 1, table->count);
  int brevity = WORDS_MOST - table->count, rank = 0;
  if (words_shorten_to(&last, &noun)) {
    rank = rank_of(stem->count == 1 ? NAME_SHORTENED : NAME_INSIDE, brevity);
  } else if (letters_end_with(&last, &noun) && !table_has_key_to(target->table, &noun)) {
    rank = rank_of(NAME_INSIDE, 0);
  } else if (words_size(stem) == 1 && *stem->letters == *last.letters &&
             !table_has_key_to(holder->table, &last)) {
    rank = rank_of(NAME_INITIAL, brevity + (target->rank_as_people > 0));
  }
  return rank > 0 && table->count > 1 && table_has_key_to(target->table, &last) ? 0 : rank;
}

int id_name_rank(const IdName *name, const SurveyedTable *holder, const SurveyedTable *target) {
  const Words *stem = &name->stem, *table = &target->name;
  if (!sketches_may_agree(name->sketch, target->sketch) && target != holder &&
      !target->rank_as_people && !id_name_repeats_key(name, target)) {
    return 0;
  }
  if (words_same(stem, table) || names_a_column_of(name, target)) return rank_of(NAME_EXACT, 2);

  if (id_name_repeats_key(name, target)) {
    bool is_whole = words_same(&target->key_name, &name->whole);
    if (!is_whole) return rank_of(NAME_QUALIFIED, words_end_with(stem, table) * table->count);
    if (target != holder) return rank_of(NAME_EXACT, 0);
  }
  if (name->misleads) return 0;
  if (words_end_with(stem, table)) return rank_of(NAME_QUALIFIED, table->count);
  if (target == holder && name->is_relative) return rank_of(NAME_RELATIVE, 0);
  int rank = rank_by_ending(name, holder, target);
  if (rank > 0) return rank;
  int as_people = target->rank_as_people;
  if (target == holder && as_people && name->is_superior) return rank_of(NAME_RELATIVE, 0);
  if (as_people && name->is_role) return rank_of(NAME_ROLE, as_people);
  return is_verb_of(stem, table) ? rank_of(NAME_VERB, 0) : rank_by_letters(name, holder, target);
}
