/*
** Checks that a ref may go into a field, keeps its target's holder count, and notes the upkeep
** that it calls for. It writes no field.
*/
#ifndef COPYEXT_POOL_STORE_INTERNAL_LINKS_H
#define COPYEXT_POOL_STORE_INTERNAL_LINKS_H

#include "pool/store/record.h"
#include "pool/store/store.h"

/*
** FIELD is gaining COUNT refs to REF, which may be 0. If FIELD is strong, REF must be alive unless
** ALLOWS_DEAD.
*/
int link_attach(Store *store, const Field *field, Ref ref, i64 count, bool allows_dead);

/* FIELD is losing one ref to TARGET, which may be 0 or dead. */
int link_detach(Store *store, const Field *field, Ref target);

/*
** FIELD is going from the refs in BEFORE to those in AFTER; either may be NULL. A ref that was
** there may stay even if it has died. If WAS_CONSUMED, the refs in BEFORE are in no holder count.
*/
int links_replace(Store *store, const Field *field, const Cell *before, const Cell *after,
                  bool was_consumed, bool allows_dead);

#endif
