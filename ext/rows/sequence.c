#include "rows/sequence.h"

#include <limits.h>

#include "base/memory.h"

/* A cycle is broken at its weakest link. */
typedef enum LinkStrength {
  STRENGTH_NONE,
  STRENGTH_POINTS,
  STRENGTH_OWNS,
  STRENGTH_CANNOT_WAIT
} LinkStrength;

enum { SEQUENCE_UNSEEN, SEQUENCE_OPEN, SEQUENCE_DONE };

typedef struct SequenceFrame {
  TableRow row;
  const TableLink *link; /* the next to look at */
} SequenceFrame;

typedef struct Sequencer {
  SequenceFrame *at;
  int count, capacity;
  LinkStrength weakest; /* that this pass heeds */
  bool met_cycle;
  TableRow *out;
} Sequencer;

static LinkStrength link_strength(const TableLink *link) {
  if (!link->targets || link->writes_ahead) return STRENGTH_NONE;
  if (link->stand_in == STAND_IN_NONE) return STRENGTH_CANNOT_WAIT;
  return link->follows ? STRENGTH_OWNS : STRENGTH_POINTS;
}

static int sequencer_enter(Sequencer *sequencer, Table *table, int row) {
  RowNote *note = &table->notes.at[row];
  sequencer->met_cycle |= note->mark == SEQUENCE_OPEN;
  if (note->mark != SEQUENCE_UNSEEN) return SQLITE_OK;
  note->mark = SEQUENCE_OPEN;
  TRY(ARRAY_RESERVE(sequencer));
  sequencer->at[sequencer->count++] = (SequenceFrame){{table, row}, table->links};
  return SQLITE_OK;
}

/* Depth first: puts out whatever START points at, and then START. */
static int sequencer_visit(Sequencer *sequencer, TableRow start) {
  TRY(sequencer_enter(sequencer, start.table, start.index));
  while (sequencer->count > 0) {
    SequenceFrame *frame = &sequencer->at[sequencer->count - 1];
    const TableLink *link = frame->link;
    if (!link) {
      frame->row.table->notes.at[frame->row.index].mark = SEQUENCE_DONE;
      *sequencer->out++ = frame->row;
      sequencer->count--;
      continue;
    }
    frame->link = link->sibling;
    int target = link_target(link, frame->row.index);
    if (target >= 0 && link_strength(link) >= sequencer->weakest) {
      TRY(sequencer_enter(sequencer, link->parent, target));
    }
  }
  return SQLITE_OK;
}

static bool waits_for_another_table(const Table *table) {
  for (const TableLink *link = table->links; link; link = link->sibling) {
    if (link->targets && link->parent != table && link->parent->copied && !link->parent->finished) {
      return true;
    }
  }
  return false;
}

/* Whole tables, parents first where no cycle forbids it, so that one statement can write each. */
static void list_rows_by_table(RowJob *job, TableRow *out) {
  for (Table *table = job->root; table; table = table->next_copied)
    table->finished = false;
  for (;;) {
    Table *next = NULL;
    for (Table *table = job->root; table; table = table->next_copied) {
      if (table->finished) continue;
      bool ready = !waits_for_another_table(table);
      if (ready || !next) next = table;
      if (ready) break;
    }
    if (!next) return;
    next->finished = true;
    for (int i = 0; i < next->order.count; i++)
      *out++ = (TableRow){next, next->order.at[i]};
  }
}

int sequence_rows(RowJob *job, TableRow **rows, int *count) {
  i64 total = 0;
  for (const Table *table = job->root; table; table = table->next_copied)
    total += table->order.count;
  if (total > INT_MAX) return SQLITE_TOOBIG;
  *count = (int)total;
  *rows = arena_zeroed(&job->arena, total, sizeof **rows);
  TableRow *spare = arena_zeroed(&job->arena, total, sizeof *spare);
  if (!*rows || !spare) return SQLITE_NOMEM;
  list_rows_by_table(job, *rows);

  /* Each pass keeps the order of the one before, except where a stronger link says otherwise. */
  Sequencer sequencer = {.weakest = STRENGTH_POINTS, .met_cycle = true};
  int rc = SQLITE_OK;
  for (; rc == SQLITE_OK && sequencer.met_cycle && sequencer.weakest <= STRENGTH_CANNOT_WAIT;
       sequencer.weakest++) {
    TableRow *in = *rows;
    *rows = sequencer.out = spare;
    spare = in;
    sequencer.met_cycle = false;
    for (int i = 0; i < *count; i++)
      in[i].table->notes.at[in[i].index].mark = SEQUENCE_UNSEEN;
    for (int i = 0; i < *count && rc == SQLITE_OK; i++)
      rc = sequencer_visit(&sequencer, in[i]);
  }
  sqlite3_free(sequencer.at);
  return rc;
}
