/* The options "set" and "columns". Their readers are in readers.h. */
#ifndef COPYEXT_ROWS_RULES_COLUMN_RULES_H
#define COPYEXT_ROWS_RULES_COLUMN_RULES_H

#include "rows/rules/rules.h"

/* Gives the columns of TABLE, which is open, the rules for "*.column" that apply to them. */
int wildcard_rules_apply(RowRules *rules, TableRules *table);

/* Refuses a rule for "*.column" if no table of the database has that column. */
int wildcard_rules_check(RowRules *rules);

/*
** Whether COLUMN has its value from another row's key. It has not if its links only lead back to
** it, as `doc.id` does in FOREIGN KEY (id, latest) REFERENCES revision(doc_id, number).
*/
bool column_is_inherited(const TableRules *table, const TableColumn *column);

/* Whether the options, and not the original, say what the copy of a row points at through LINK. */
bool link_is_replaced(const TableLink *link, bool in_root);

#endif
