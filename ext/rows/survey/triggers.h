/* What the triggers of a database write, as far as their text shows. That text is never run. */
#ifndef COPYEXT_ROWS_SURVEY_TRIGGERS_H
#define COPYEXT_ROWS_SURVEY_TRIGGERS_H

#include "rows/schema/schema.h"

/* One statement of a trigger that fires on INSERT. */
typedef struct TriggerWrite {
  const char *trigger;
  const Table *fired_by, *written;
  const char *counted; /* the `n` of UPDATE ... SET n = n + ...; NULL for an INSERT */
} TriggerWrite;

typedef int TriggerWriteVisitor(void *context, const TriggerWrite *write);

/* Visits each such statement in DATABASE and in temp. Its tables are those of SCHEMA, by name. */
int trigger_writes_visit(Connection *connection, const char *database, const RowSchema *schema,
                         TriggerWriteVisitor *visitor, void *context);

#endif
