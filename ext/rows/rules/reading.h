/*
** Decides which tables a selection reads. Beside those that are taken, they are:
**
**   - those that "map" or "seeded" names;
**   - for "prune", those whose rows may be left behind, and those on the way from them to a copy;
**   - for "into", all that the others refer to, and so on upward;
**   - for a removal, those whose rows may have one of its parts as a part too.
*/
#ifndef COPYEXT_ROWS_RULES_READING_H
#define COPYEXT_ROWS_RULES_READING_H

#include "rows/rules/rules.h"

/*
** Afterwards each table that is read is open and has its rules for "*.column", and each link that
** needs targets is resolved if it can be. Call it again if more tables are taken.
*/
int reading_decide(RowRules *rules);

#endif
