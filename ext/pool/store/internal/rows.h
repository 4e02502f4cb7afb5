/*
** Reads and writes P_poolrows, which has the fields that are not lists, one level at a time.
** Nothing here checks a ref, counts a holder or looks at accesses: objects.h does.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_ROWS_H
#define COPYEXT_POOL_STORE_INTERNAL_ROWS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* Fields that RECORD does not give take their DEFAULT. */
int rows_insert(const Pool *level, Ref ref, const Record *record, bool held);

int rows_update(const Pool *level, Ref ref, const Record *record);
int rows_update_field(const Field *field, Ref ref, const Value *value);
int rows_delete(const Pool *level, Ref ref);

/* What a row said of holders: whether the object had any, and which objects it held. */
enum { DELETED_MOST_TARGETS = 6 };
typedef struct DeletedRow {
  bool held;
  Ref targets[DELETED_MOST_TARGETS];
  int target_count;
} DeletedRow;

/*
** Reads and deletes REF's row in one statement, if the object is "lone": it is of no subtype, has
** no list item, and has no strong ref past its first DELETED_MOST_TARGETS fields of that kind. A
** retained object may be left too.
*/
int rows_delete_lone(const Pool *root, Ref ref, DeletedRow *row, bool *deleted);

/*
** RECORD is an update of REF. Where it gives NULL to a field of LEVEL that is NOT NULL and has a
** DEFAULT, it gets that DEFAULT instead. Nothing is written.
*/
int rows_default_nulls(const Pool *level, Ref ref, Record *record);

/*
** Leaves *STMT at the row of REF, if it is FOUND. The fields that LEVEL declares, lists aside, are
** its columns from ROWS_FIRST_FIELD on. The caller closes it whatever the result. HELD may be NULL.
*/
enum { ROWS_FIRST_FIELD = 1 };
int rows_open(const Pool *level, Ref ref, sqlite3_stmt **stmt, bool *found, bool *held);

/* Reads into RECORD all that LEVEL declares. */
int rows_load(const Pool *level, Ref ref, Record *record);

/* VALUE is left absent if there is no such row. */
int rows_read(const Field *field, Ref ref, Value *value);

/*
** Leaves *STMT at a row of the single strong refs that LEVEL declares, in their order, or NULL if
** it declares none. The caller closes it whatever the result.
*/
int rows_open_strong_refs(const Pool *level, Ref ref, sqlite3_stmt **stmt);

/*
** Finds another object that has RECORD's values for KEY. Fields that RECORD does not give have
** the values of SELF, which may be 0.
*/
int rows_find_duplicate(const UniqueKey *key, const Record *record, Ref self, Ref *duplicate);

/* As rows_insert, but where a UNIQUE value is taken, inserts nothing and finds who has it. */
int rows_insert_unless_duplicate(const Pool *level, Ref ref, const Record *record, Ref *duplicate);

/*
** As rows_insert, but where a UNIQUE value is taken, inserts nothing and gives RECORD the DEFAULTs
** that SQLite worked out, so that the next try does not run them again. RECORD must leave at least
** one field of LEVEL to its DEFAULT.
*/
int rows_insert_or_read_defaults(const Pool *level, Ref ref, Record *record, bool held,
                                 bool *inserted);

#endif
