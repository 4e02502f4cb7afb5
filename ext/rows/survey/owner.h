/*
** Guesses which of a table's keys leads to the row that a person would call its owner. An invoice
** line refers to an invoice and to a product, but it is a line of the invoice.
*/
#ifndef COPYEXT_ROWS_SURVEY_OWNER_H
#define COPYEXT_ROWS_SURVEY_OWNER_H

#include "rows/survey/survey.h"

/* How strongly KEY looks like the key to an owner. It means something only beside another's. */
int key_claim(const Survey *survey, const KnownKey *key);

/* Whether KEY is its table's primary key, or its table is named after its parent. */
bool key_names_its_owner(const Survey *survey, const KnownKey *key);

/* Whether KEY has more claim than OTHER, a key of the same table, or as much and comes first. */
bool key_outranks(const Survey *survey, const KnownKey *key, const KnownKey *other);

/*
** Whether the rows that refer through KEY belong to the rows that they refer to. FROM_ROOT says
** that those are what the user asked for, which settles a close call.
*/
bool key_leads_to_owner(const Survey *survey, const KnownKey *key, bool from_root);

/* Whether TABLE is named as one of kinds or of people is, whose rows many others share. */
bool table_is_shared(const Survey *survey, const Table *table);

/* Whether TABLE is named as a record of what has happened, which a duplicate starts without. */
bool table_is_history(const Survey *survey, const Table *table);

#endif
