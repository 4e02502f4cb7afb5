/*
** A place is what one key names: an element of a dynamic container, a field of a typed object or
** an item of one of its lists. Finding a place changes nothing, and it need not be filled yet.
*/
#ifndef COPYEXT_POOL_DYNAMIC_PLACE_H
#define COPYEXT_POOL_DYNAMIC_PLACE_H

#include "pool/dynamic/dynamic.h"
#include "pool/store/access.h"

typedef enum PlaceKind {
  PLACE_NOWHERE, /* a path led through something that does not exist */
  PLACE_FIELD,   /* a field of a typed object */
  PLACE_ITEM,    /* an item of a typed object's list */
  PLACE_INDEX,   /* an element of a dynamic array */
  PLACE_KEY      /* an element of a dynamic hash */
} PlaceKind;

/* The caller clears a place whatever the result of finding it. */
typedef struct Place {
  PlaceKind kind;
  Object holder;      /* the object that the place is part of */
  const Field *field; /* in a dynamic container, its `elements` */
  Value name;         /* for access.h: the field's name, the index, or the key in NFC */
  Value spelling;     /* PLACE_KEY: a view of the key as the user gave it */
  i64 length;         /* PLACE_INDEX: the array's length */
  i64 position;       /* its Item.position; set if it is stored, and for any PLACE_INDEX */
  bool stored;        /* it has a row; a field always does */
  Ref ref;            /* what it refers to, dead or alive */
} Place;

void place_clear(Place *place);

/* The kind of container that KEY is for. */
int place_container_for(Connection *connection, const Value *key, DynamicKind *kind);

/*
** The place of KEY in CONTAINER, and never in an outer scope. An index before the start gives
** PLACE_NOWHERE, or an error if REQUIRED.
*/
int place_of_element(Store *store, const Dynamic *container, const Value *key, bool required,
                     Place *place);

/* place_of_field leaves Place.ref at 0, and place_read_ref reads it. */
Place place_of_field(const Object *holder, const Field *field);
int place_read_ref(Place *field);

/* Narrows a list field to the item that KEY numbers. If REQUIRED, that may be one past the last. */
int place_narrow_to_item(Store *store, Place *place, const Value *key, bool required);

/* Whether an object can be there: it is neither a value field nor a whole list. */
bool place_holds_one_ref(const Place *place);

/* Whether an array reaches as far as the index, or a hash has the key. */
bool place_exists(const Place *place);

/* The place as a message names it, for the caller to free. */
char *place_label(const Place *place);

/* Fails if an open access or loan forbids INTENT on PLACE. */
int place_check(Store *store, const Place *place, Intent intent);
int place_is_consumed(Store *store, const Place *place, bool *consumed);

/* Writes a user's VALUE to a field, as pool_set does. */
int place_set_field(Store *store, const Place *field, const Value *value);

/* Makes the place refer to REF, which may be 0, and releases what was there. */
int place_bind(Store *store, const Place *place, Ref ref);

/* Takes an element or item away, or makes a field NULL. */
int place_delete(Store *store, const Place *place, bool *deleted);

/* Moves the elements of an array up from this index on, so that it is a hole. */
int place_open_gap(Store *store, Place *index);

#endif
