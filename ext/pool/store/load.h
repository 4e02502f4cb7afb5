/* Reads many whole objects at once. It costs a fraction of one object_load for each. */
#ifndef COPYEXT_POOL_STORE_LOAD_H
#define COPYEXT_POOL_STORE_LOAD_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/* The first member of each entry of a RefMap that is to be loaded. */
typedef struct LoadedObject {
  Ref ref;
  Record record; /* with every field; it has no type if the ref finds nothing */
  bool held;
} LoadedObject;

/*
** Loads the entries of OBJECTS from index FIRST on, whose records are zeroed. It fails if an open
** access forbids reading one. The caller calls objects_unload whatever the result. The items of a
** typed list get the positions of a new list, and not those that are stored.
*/
int objects_load(Store *store, RefMap *objects, int first);

/* Clears the records, and then the map. */
void objects_unload(RefMap *objects);

static inline Object loaded_object(const LoadedObject *loaded) {
  return (Object){loaded->ref, loaded->record.type, loaded->held};
}

#endif
