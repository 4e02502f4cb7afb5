/*
** Works out all that would fail or surprise in a call, and the options that settle it.
**
** One piece of advice often brings the next to light, as following a key brings in a table with
** keys of its own. So the advisor works in "rounds". Each decides the job anew with the user's
** options and all the advice so far, and runs the "checks" below in order, until one has new
** options to offer. The last round is the one in which none has.
*/
#ifndef COPYEXT_ROWS_ADVICE_ADVISOR_H
#define COPYEXT_ROWS_ADVICE_ADVISOR_H

#include "rows/advice/row_advice.h"
#include "rows/rules/remedy.h"
#include "rows/survey/survey.h"

typedef struct Finding {
  RowAdvice advice;          /* its `options` are the members of the object, without the braces */
  const KnownKey *key;       /* that it is about, if its count is that key's rows; or NULL */
  const TableColumn *column; /* to which it gives a rule; or NULL */
  bool skips_key;
} Finding;

typedef struct Advisor {
  Connection *connection;
  const RowRequest *request;
  RowDatabase target;      /* open only with "into" */
  RowJob job;              /* its rules and its selection are those of the current round */
  RowRules *rules;         /* the job's */
  RowSelection *selection; /* the job's */
  Labels *labels;          /* the job's */
  Survey survey;
  struct {
    Finding *at;
    int count, capacity;
  } findings;
  bool is_outdated; /* a finding of this round changes the rules or the selection */
} Advisor;

/* Formats text that lasts as long as the labels. Without memory it gives "", as they do. */
const char *advisor_text(Advisor *advisor, const char *format, ...);

/*
** Notes FINDING, unless the same options are noted already. One without options lasts for this
** round only. One with options outdates the round, unless all that it does is give a column a rule.
*/
int advisor_note(Advisor *advisor, const Finding *finding);

/* `"OPTION": ["LABEL"]`. */
const char *advisor_list_option(Advisor *advisor, const char *option, const char *label);

/* The key that LINK stands for, and the reverse. Either may be NULL. */
const KnownKey *advisor_key_of(const Advisor *advisor, const TableLink *link);
TableLink *advisor_link_of(const Advisor *advisor, const KnownKey *key);

/* The rules of TABLE, or NULL if this round has not met it. */
TableRules *advisor_rules_of(const Advisor *advisor, const Table *table);

/* Whether a finding has given COLUMN a rule, which the rules of this round may not have yet. */
bool advisor_has_ruled(const Advisor *advisor, const TableColumn *column);

/* Whether COLUMN holds plain data, and neither the user nor a finding has given it a value. */
bool advisor_may_rule(const Advisor *advisor, const TableRules *table, const TableColumn *column);

/* The schema that the copies would be written to; NULL for a removal. */
static inline const RowSchema *advisor_target(const Advisor *advisor) {
  if (advisor->rules->is_removal) return NULL;
  return advisor->rules->leaves_database ? advisor->target.schema : advisor->rules->schema;
}

/* Whether the call is a plain duplicate, within one database. */
static inline bool advisor_duplicates(const Advisor *advisor) {
  return !advisor->rules->leaves_database && !advisor->rules->is_removal;
}

/* references.c: notes the user's references in the survey, and offers those that it found. */
int references_note_given(Advisor *advisor);
int advise_references(Advisor *advisor);

/*
** Reports the columns that look like keys, and whose table was not found. It needs the selection.
*/
int advise_unplaced_ids(Advisor *advisor);

/* choices.c: which keys to follow. Skipping comes last, since following may make it needless. */
int advise_delegated_parts(Advisor *advisor);
int advise_following(Advisor *advisor);
int advise_skipping(Advisor *advisor);

/* The rest need the selection. parts.c: */
int advise_one_to_one_parts(Advisor *advisor);
int advise_parts_for_parents(Advisor *advisor);

/* shared.c and crossings.c: links between the rows that are taken and those that are not. */
int advise_shared(Advisor *advisor);
int advise_gains(Advisor *advisor);
int advise_excluded(Advisor *advisor);
int advise_outside(Advisor *advisor);
int advise_loses(Advisor *advisor);

/* lacking.c: what the target of "into" has no place for. */
int advise_lacking(Advisor *advisor);

/* seeded.c: what triggers would do again. */
int advise_seeded(Advisor *advisor);

/* collisions.c. The first marks the columns that the second will read. */
int collisions_mark_columns(Advisor *advisor);
int advise_collisions(Advisor *advisor);

/* repeats.c: values that no index keeps apart, and that should not be there twice all the same. */
int advise_repeats(Advisor *advisor);

#endif
