/*
** A Record has values for some or all of the fields of one object, on their way into or out of the
** store. It has one Cell for each field. A field is "given" if its cell has a value, even NULL.
*/
#ifndef COPYEXT_POOL_STORE_RECORD_H
#define COPYEXT_POOL_STORE_RECORD_H

#include "base/index_list.h"
#include "base/ref.h"
#include "pool/schema/pool.h"

/* One item of a list, or one element of a dynamic container. */
typedef struct Item {
  i64 position; /* as stored: positions rise along a list, but may have gaps */
  Ref ref;      /* or 0 for a null item */
  Value key;    /* as spelled; absent except in a dynamic hash */
} Item;

/*
** A typed list is written with gaps between its positions, for items to be inserted in. Its first
** few have none, since small numbers take less space and few items are quickly moved.
*/
enum { POSITIONS_WITHOUT_GAPS = 16, POSITION_GAP = 1 << 20 };
#define POSITION_LIMIT ((i64)1 << 61)

static inline i64 position_of_index(i64 index) {
  i64 gaps = index - (POSITIONS_WITHOUT_GAPS - 1);
  return gaps > 0 ? index + gaps * (POSITION_GAP - 1) : index;
}

typedef struct ItemList {
  Item *at;
  int count, capacity;
} ItemList;

/* A single ref is an INTEGER or NULL. A list is in `items`, and its `value` is NULL. */
typedef struct Cell {
  Value value; /* absent where the field is not given */
  ItemList items;
} Cell;

typedef struct Record {
  const Pool *type;
  Cell *cells;      /* by Field.index */
  bool allows_dead; /* its strong refs may be dead, being copied from another object */
  bool replaces;    /* objects in the way of its UNIQUE values are removed, as by OR REPLACE */
  IndexList unique_suffixed; /* each Field.index whose value gets a counter if it is taken */
} Record;

int record_init(Record *record, const Pool *type);

/* Accepts a zeroed Record. */
void record_clear(Record *record);

/* As record_clear and then record_init, but it keeps RECORD's memory if TYPE is the same. */
int record_reuse(Record *record, const Pool *type);

/* Gives FIELD a user's VALUE. The cell is a view, so VALUE must outlast RECORD. */
int record_set(Record *record, const Field *field, const Value *value);

/* The same for COUNT values: a name, its value, the next name... No field may come twice. */
int record_set_pairs(Record *record, const Value *pairs, int count);

/* The same for each member of a JSON object, whose values are copied. WHAT names it in errors. */
int record_set_json(Record *record, const Value *object, const char *what);

/* Makes RECORD from pool_add's arguments after the pool. The caller clears it in any case. */
int record_from_arguments(Record *record, const Pool *type, const Value *given, int count);

/* FIELD as SQL shows it: a view, or for a list a JSON array. The caller clears VALUE. */
int record_get(const Record *record, const Field *field, Value *value);

/* All the fields, as a JSON object. */
int record_to_json(const Record *record, Value *document);

static inline bool cell_is_given(const Cell *cell) {
  return cell->value.type != VALUE_ABSENT;
}

static inline Ref cell_ref(const Cell *cell) {
  return cell->value.type == SQLITE_INTEGER ? cell->value.integer : 0;
}

/* The refs in a cell of a ref field, be it single or a list. Any of them may be 0. */
static inline int cell_ref_count(const Cell *cell, const Field *field) {
  return field->list ? cell->items.count : 1;
}

static inline Ref cell_ref_at(const Cell *cell, const Field *field, int index) {
  return field->list ? cell->items.at[index].ref : cell_ref(cell);
}

void cell_set_ref_at(Cell *cell, const Field *field, int index, Ref ref);

/* The same value, or the same refs and keys in the same order. Positions are not compared. */
bool cells_identical(const Cell *a, const Cell *b);

/* Whether writing one over the other changes nothing. In a keyed FIELD, positions count too. */
bool cells_stored_alike(const Cell *a, const Cell *b, const Field *field);

/* Leaves CELL absent. */
void cell_clear(Cell *cell);

/* As record_get. */
int cell_get(const Cell *cell, const Field *field, Value *value);

/* Appends ITEM. The list owns ITEM's key from then on, and frees it even if this fails. */
int item_list_add(ItemList *items, Item item);
void item_list_clear(ItemList *items);

#endif
