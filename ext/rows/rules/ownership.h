/*
** Decides which tables are taken and which links are followed.
** docs/reference/row-options.md gives the rules.
*/
#ifndef COPYEXT_ROWS_RULES_OWNERSHIP_H
#define COPYEXT_ROWS_RULES_OWNERSHIP_H

#include "rows/rules/rules.h"

/*
** Follows the links that the schema or the options say to follow. It ends with reading.h.
*/
int ownership_decide(RowRules *rules);

/*
** Runs after ownership_decide. It marks each ambiguous link and follows it, which may take more
** tables with ambiguous links of their own. So one error can list them all.
*/
int ownership_widen(RowRules *rules, bool *any_ambiguous);

/* The error that lists the ambiguous links. */
int ownership_refuse_ambiguous(const RowRules *rules);

/* Whether it is certain that rows which refer to an owned row through LINK are not taken by it. */
bool ownership_leaves_referrers(const RowRules *rules, const TableLink *link);

#endif
