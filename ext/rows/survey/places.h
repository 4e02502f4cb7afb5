/* The searches that survey.c runs, each for one kind of place. All note the keys that they find. */
#ifndef COPYEXT_ROWS_SURVEY_PLACES_H
#define COPYEXT_ROWS_SURVEY_PLACES_H

#include "rows/survey/target.h"

/* The column that says what the ids in COLUMN refer to, as `x_type` does for `x_id`; or NULL. */
const TableColumn *typed_column_partner(const Table *table, const TableColumn *column);

/* Ids whose table is named by such a partner, or by the row that the partner refers to. */
int typed_ids_find(Survey *survey, const Table *table, const TableColumn *column);

/* Ids in the value column of a table of names and values. */
int named_values_find(Survey *survey, const Table *table, const TableColumn *column);

/* Ids inside the JSON or the text of PLACE's column, of which FIRST has the first few values. */
int json_ids_find(Survey *survey, const IdPlace *place, const Tuples *first);
int separated_ids_find(Survey *survey, const IdPlace *place, const IdName *name,
                       const Tuples *first);

/* Ids that are the whole of COLUMN, if its name suits one table best. */
int clearly_named_ids_find(Survey *survey, const Table *table, const TableColumn *column);

/* Ids in a column or the rowid of INDEX, if it is a full-text table that the application keeps. */
int full_text_ids_find(Survey *survey, const Table *index);

#endif
