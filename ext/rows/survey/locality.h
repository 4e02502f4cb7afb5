/*
** Tells small integers that are ids from those that merely could be. Most tables have a row 3. But
** if board 1 lists only cards of board 1, and board 2 only cards of board 2, the list is of cards.
**
** An "owner" here is a row that the holder and the row of its id both lead to, by following keys.
*/
#ifndef COPYEXT_ROWS_SURVEY_LOCALITY_H
#define COPYEXT_ROWS_SURVEY_LOCALITY_H

#include "rows/survey/sample.h"

/*
** Supposes that SAMPLE's ids are of KEY. If each then has the same owner as its holder, sets
** *OWNERS to how many different ones there are; otherwise to 0.
*/
int locality_measure(Survey *survey, const Tuples *sample, const KnownKey *key, int *owners);

/* Whether a few keys that are not mere roles lead from TABLE to ANCESTOR. */
bool survey_leads_to(const Survey *survey, const Table *table, const Table *ancestor);

#endif
