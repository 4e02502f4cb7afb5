/*
** Keeps part of one family's free slots in memory, so that a run of simple writes (simple.h) need
** not read and write P_poolfree for each object.
**
** A "streak" is a run of simple writes that take or free slots of only one family, with no other
** write and no rollback between them. During a streak, the next free slots are read ahead. Only a
** pool's virtual table hears of a rollback, so one must have joined the transaction: the buffer is
** then "watched".
**
** During one INSERT or DELETE of many rows, changes to P_poolfree are "owed": they are written in
** batches. What is still owed is paid when the statement ends (xRelease or xSync), before a
** savepoint opens, and before any other call enters the store. So between statements the file is
** always whole, and a rollback need only forget the buffer.
**
** A streak also remembers the list that it last appended to, so as not to look for its end again.
*/
#ifndef COPYEXT_POOL_STORE_SLOT_BUFFER_H
#define COPYEXT_POOL_STORE_SLOT_BUFFER_H

#include "base/ref.h"
#include "pool/schema/pool.h"

enum { SLOT_BUFFER_SIZE = 32 };

typedef struct ListEnd {
  const Field *list; /* NULL if no end is known */
  Ref holder;
  const Pool *holder_type;
  i64 end; /* as items_end gives it */
} ListEnd;

typedef struct SlotBuffer {
  const Pool *root; /* of the streak's family, or NULL */
  i64 changes;      /* sqlite3_total_changes64 when its last write ended */

  Ref ahead[SLOT_BUFFER_SIZE]; /* the lowest rows of P_poolfree */
  int ahead_count, ahead_used;
  i64 new_slot; /* the next new slot if none is free, or 0 if that is not known */

  Ref owed_taken;                   /* the rows up to this one are to be deleted, unless it is 0 */
  Ref owed_freed[SLOT_BUFFER_SIZE]; /* rows to be inserted */
  int owed_count;
  bool is_paying_batch, batch_has_journal; /* see pay_batch */

  ListEnd appended;

  bool is_watched;
  int savepoints; /* how many are open, as far as the virtual tables have heard */
  int covered;    /* how many of those are known to cover this store's file: see simple.c */
} SlotBuffer;

/* Whether a write to ROOT's family would go on with the streak. */
static inline bool slot_buffer_continues(const SlotBuffer *buffer, sqlite3 *db, const Pool *root) {
  return buffer->root == root && buffer->changes == sqlite3_total_changes64(db);
}

/* P_poolfree is to lose its rows up to REF, or to gain the row REF. */
int slot_buffer_owe_taken(SlotBuffer *buffer, Ref ref);
int slot_buffer_owe_freed(SlotBuffer *buffer, Ref ref);

/* Writes what is owed. After a failure, it can be called again. */
int slot_buffer_pay(SlotBuffer *buffer);

/* Ends the streak, and drops what is owed. */
void slot_buffer_forget(SlotBuffer *buffer);

/* For xSavepoint, xRelease, xRollbackTo, and for xCommit and xRollback. */
int slot_buffer_begin_savepoint(SlotBuffer *buffer, int savepoint);
int slot_buffer_release(SlotBuffer *buffer, int savepoint);
void slot_buffer_roll_back_to(SlotBuffer *buffer, int savepoint);
void slot_buffer_end_transaction(SlotBuffer *buffer);

#endif
