/*
** The tables of the history. copyext_changes has the entries (entry.h) in the order of their ids,
** and copyext_steps says where each step begins. The steps that are undone come after all others.
** History is on while the view copyext_history exists. Unlike a table, a view can be dropped while
** statements are running, and every connection notices the change of schema.
**
** A step gets its row with its first entry, so an empty one leaves no trace. Until then it is the
** "next step": a row of copyext_changes with the id LOG_NEXT_STEP, which is above all real ones. So
** a write need not look up which step is open. It appends its entry, and only if SQLite gives that
** an id above LOG_NEXT_STEP is there a step to open, and perhaps undone steps to drop.
*/
#ifndef COPYEXT_POOL_HISTORY_LOG_H
#define COPYEXT_POOL_HISTORY_LOG_H

#include "pool/history/entry.h"

#define LOG_NEXT_STEP ((i64)1 << 62)

typedef struct Step {
  i64 number;     /* 0 if there is no such step */
  i64 first, end; /* its entries have the ids from `first` on, and below `end` */
} Step;

/* Sets Store.has_history, for a catalog that has just been loaded. */
int log_detect(Store *store);

static inline bool log_is_on(const Store *store) {
  return store->has_history && store->catalog->count > 0;
}

/* Creates whatever is missing of the tables and the view. */
int log_turn_on(Store *store);

/* The log must have no steps. */
int log_turn_off(Store *store);

/* Ends the open step. The next has LABEL or, if that is NULL, the label that it has, or ''. */
int log_end_step(Store *store, const Value *label, i64 *next_number);

int log_append(Store *store, const Entry *entry);

/* The last step that is done or, if UNDONE, the first that is undone. The caller clears LABEL. */
int log_find_step(Store *store, bool undone, Step *step, Value *label);

int log_mark_step(Store *store, const Step *step, bool undone);

/* Visits STEP's entries. ENTRY has views, which log_replace ends. */
typedef int EntryVisitor(void *context, i64 id, const Entry *entry);
int log_visit(Store *store, const Step *step, bool backwards, EntryVisitor *visitor, void *context);

int log_replace(Store *store, i64 id, const Entry *entry);

/*
** Drops all but KEEP steps, and frees the slots that only those could have filled again. Done steps
** go first, from the oldest, and then undone ones, from the newest.
*/
int log_forget(Store *store, i64 keep, i64 *dropped);

/* *NEXT_NUMBER is that of the next step, or 0 if the last step is still open. */
int log_count(Store *store, i64 *entries, i64 *next_number);

/* Visits the steps in order. LABEL is a view. */
typedef int StepVisitor(void *context, const Step *step, const Value *label, bool undone);
int log_visit_steps(Store *store, StepVisitor *visitor, void *context);

#endif
