/* Finds the table that the ids in one place belong to, if there is one, and notes the key. */
#ifndef COPYEXT_ROWS_SURVEY_TARGET_H
#define COPYEXT_ROWS_SURVEY_TARGET_H

#include "rows/survey/id_name.h"
#include "rows/survey/sample.h"

/* What may decide a place's target. Each member allows what those before it do. */
typedef enum Evidence {
  BY_CLEAR_NAME,     /* a name that suits one table best */
  BY_NAME,           /* any name, with locality.h to choose among equals; or distinctive ids */
  BY_MUCH_LOCALITY,  /* no name, if the ids have many owners */
  BY_LITTLE_LOCALITY /* no name, if they have two */
} Evidence;

/* Whether NAME suggests any table for a place in HOLDER. It reads no row. */
bool target_is_suggested(const Survey *survey, const Table *holder, const IdName *name);

/* SAMPLE has the ids in PLACE. */
int target_find(Survey *survey, const IdPlace *place, const IdName *name, Tuples *sample,
                Evidence evidence);

/* Tries only PARENT, and fills in *KEY without noting it. Its origin says how that went. */
int target_try(Survey *survey, const IdPlace *place, const Table *parent, Tuples *sample,
               KnownKey *key);

#endif
