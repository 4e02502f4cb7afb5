/* What the name of a place says about the table that its ids belong to. */
#ifndef COPYEXT_ROWS_SURVEY_ID_NAME_H
#define COPYEXT_ROWS_SURVEY_ID_NAME_H

#include "rows/survey/survey.h"

typedef struct IdName {
  Words whole;
  Words stem;   /* without "id" and the like: "home team" in `home_team_id` */
  bool says_id; /* it has such a word */

  /* These are zero until id_name_of_place. */
  WordsSketch sketch;
  bool is_list;     /* the place has several ids to a row, so a plural is no count */
  bool misleads;    /* the values are not this database's ids: `external_id`, `max_users` */
  bool is_role;     /* a person fills it: `author_id` */
  bool is_superior; /* `manager_id` */
  bool is_relative; /* another row of the same kind fills it: `parent_id` */
} IdName;

IdName id_name_of(const char *name);

/* NAME with all that id_name_rank needs, which is so worked out once for all the tables. */
IdName id_name_of_place(IdName name, bool is_list);

/* The same for TABLE: gives it its `sketch`, its `key_name` and its `rank_as_people`. */
void id_name_note_table(SurveyedTable *table);

/* How a name suggests a table. Each comment has a column, and a table that it suggests so. */
typedef enum NameMatch {
  NAME_NONE,
  NAME_INITIAL,   /* uid: users */
  NAME_INSIDE,    /* line_id: orderlines */
  NAME_VERB,      /* pay_via: payers */
  NAME_ROLE,      /* created_by: users */
  NAME_ENDING,    /* home_team_id: league_teams */
  NAME_RELATIVE,  /* parent_id: its own table */
  NAME_QUALIFIED, /* home_team_id: teams */
  NAME_SHORTENED, /* repo_id: repositories */
  NAME_PREFIXED,  /* team_id: league_teams */
  NAME_EXACT      /* team_id: teams, or a table whose primary key is called team_id */
} NameMatch;

/* A rank is a NameMatch times this, plus a little that tells such matches apart. */
enum { RANKS_PER_MATCH = 100 };

/* How strongly NAME, in a place of the table HOLDER, suggests TARGET. 0 if it does not. */
int id_name_rank(const IdName *name, const SurveyedTable *holder, const SurveyedTable *target);

/* Whether NAME ends with TARGET's `key_name`, as `sales_emp_no` does with `emp_no`. */
bool id_name_repeats_key(const IdName *name, const SurveyedTable *target);

/* A column such as `tree_id` or `batch_id` may number groups, and refer to nothing. */
static inline bool id_name_numbers_groups(const IdName *name) {
  return word_is(&name->stem, -1, "tree batch group session request");
}

#endif
