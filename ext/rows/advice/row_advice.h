/* row_advice and row_suggest. Neither writes anything. */
#ifndef COPYEXT_ROWS_ADVICE_ROW_ADVICE_H
#define COPYEXT_ROWS_ADVICE_ROW_ADVICE_H

#include "rows/job.h"

/* A row of row_advice. */
typedef struct RowAdvice {
  const char *kind, *subject;
  i64 count;
  const char *message;
  const char *options; /* the JSON that settles it, or NULL */
} RowAdvice;

typedef int RowAdviceVisitor(void *context, const RowAdvice *advice);

int row_advice(const RowRequest *request, RowAdviceVisitor *visitor, void *context);

/* REQUEST's options with all the advice applied, as JSON for a person to read. */
int row_suggest(const RowRequest *request, Value *options);

#endif
