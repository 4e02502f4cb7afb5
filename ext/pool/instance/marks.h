/*
** Keeps a member's overrides of list items true as a refresh rewrites its lists, and drops those
** that no longer say anything.
*/
#ifndef COPYEXT_POOL_INSTANCE_MARKS_H
#define COPYEXT_POOL_INSTANCE_MARKS_H

#include "pool/instance/instance.h"

/* Whether MEMBER has an override of an item, or a key, of the list FIELD. */
bool marks_edit_list(const Member *member, const Field *field);

/* The list FIELD is to have ITEMS. This plans the marks that say which of them are own. */
int marks_plan_added(Instance *instance, Member *member, const Field *field, const ItemList *items,
                     const bool *is_own);

/* MEMBER's lists are being written as planned: this stores the marks that go with them. */
int marks_store(Instance *instance, const Member *member);

#endif
