/*
** Tests an imported instance whose origins were guessed from their positions in the template's
** lists. If a list has another order here, a member follows the wrong origin, and a refresh would
** turn it into a different part.
**
** A field that follows still has its true origin's value, unless the template was edited. So a
** member is "misplaced" if it has more values in common with another part of the template than with
** its origin, and no member that matches that other part in full has claimed it.
*/
#ifndef COPYEXT_POOL_COPY_MISPLACED_H
#define COPYEXT_POOL_COPY_MISPLACED_H

#include "base/ref_map.h"
#include "pool/store/store.h"

typedef struct Misplaced {
  Ref origin; /* that of the misplaced member, or 0 if there is none */
  Ref likelier;
} Misplaced;

/* Finds a misplaced member of INSTANCE. Only the parts of its template in GUESSED take part. */
int misplaced_find(Store *store, Ref instance, const RefMap *guessed, Misplaced *found);

#endif
