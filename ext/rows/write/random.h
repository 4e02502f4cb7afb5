/*
** The rule "random". All the values of a call are chosen before anything is written, so that equal
** originals get equal values and none collides.
*/
#ifndef COPYEXT_ROWS_WRITE_RANDOM_H
#define COPYEXT_ROWS_WRITE_RANDOM_H

#include "rows/write/written.h"

typedef struct RandomValues RandomValues;

/* Gives WRITER its `random_values`, if any column has the rule. */
int random_values_make(RowWriter *writer);

/* MADE lasts as long as the row that is being worked on. */
int random_value_of(RowWriter *writer, const Value *original, Value *made);

/* Accepts NULL. */
void random_values_free(RandomValues *values);

#endif
