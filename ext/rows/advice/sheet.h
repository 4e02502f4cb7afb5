/* A call's options, taken apart so that more can be added to them, and laid out again. */
#ifndef COPYEXT_ROWS_ADVICE_SHEET_H
#define COPYEXT_ROWS_ADVICE_SHEET_H

#include "base/arena.h"
#include "base/connection.h"
#include "base/value.h"

/* To make one, zero it and set `connection`. */
typedef struct OptionSheet {
  Connection *connection;
  Arena texts;
  struct {
    struct SheetEntry *at;
    int count, capacity;
  } entries;
} OptionSheet;

/*
** Adds what the JSON object OPTIONS says, which may be NULL. What the sheet has already stays: a
** list gains the items that it lacks, and an object the members.
*/
int sheet_add(OptionSheet *sheet, const Value *options);

/* The sheet as JSON, with an option to a line, or an item to a line where that would be long. */
int sheet_write(const OptionSheet *sheet, Value *json);

void sheet_clear(OptionSheet *sheet);

#endif
