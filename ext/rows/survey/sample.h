/*
** Samples of the values in a place. A sample is Tuples of a value and its "holder": the identity of
** the row that has the value, or NULL if that takes several columns.
*/
#ifndef COPYEXT_ROWS_SURVEY_SAMPLE_H
#define COPYEXT_ROWS_SURVEY_SAMPLE_H

#include "base/statements.h"
#include "base/tuples.h"
#include "rows/survey/survey.h"

#define EMPTY_SAMPLE ((Tuples){.key_width = 1, .width = 2})

/* Pointers to views, which last until the end of the block. */
#define sampled_value(sample, index) ((const Value[]){tuples_value(sample, index, 0)})
#define sampled_holder(sample, index) ((const Value[]){tuples_value(sample, index, 1)})

/* A table with no more rows than this is not sampled, but read whole. */
enum { SAMPLE_ROWS = 4000 };

/* Adds the first few values of PLACE's column, which is enough to see what kind they are. */
int sample_first(Survey *survey, const IdPlace *place, Tuples *sample);

/* Adds values of PLACE's column from all over its table. */
int sample_spread(Survey *survey, const IdPlace *place, Tuples *sample);

/* Adds VALUE, unless it means "none". */
int sample_add(Tuples *sample, const Value *value, const Value *holder);

/* Adds the different values of COLUMN, up to MOST of them, with no holder. */
int sample_distinct(Survey *survey, const Table *table, const TableColumn *column, int most,
                    Tuples *sample);

/*
** Looks each different id of SAMPLE up in KEY's `to`, and sets its `checked` and `missing`. It
** stops early once most are seen to be missing.
*/
int sample_look_up(Survey *survey, Tuples *sample, KnownKey *key);

/* Passes RC on, unless it says that this connection lacks a collation that a table uses. */
int pass_over_collation(Survey *survey, int rc);

int survey_count_rows(Survey *survey, const Table *table, i64 *count);

/* Whether VALUE is an integer, or one written as text. */
bool id_is_integer(const Value *value);

/* Whether VALUE is too unusual to be in two columns by chance, as a UUID is and 7 is not. */
bool id_is_distinctive(const Value *value);

/* Whether TEST holds for every value of SAMPLE, and there is one. */
bool sample_is_all(const Tuples *sample, bool (*test)(const Value *));

#endif
