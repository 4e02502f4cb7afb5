/* instance_links: the members of instances, each with its overrides. */
#ifndef COPYEXT_POOL_INSTANCE_LISTING_H
#define COPYEXT_POOL_INSTANCE_LISTING_H

#include "pool/store/store.h"

/* The JSON values are valid until the visitor returns. */
typedef struct ListedMember {
  Ref instance, ref, origin;
  Value overrides; /* an array of the names of fields, or of keys */
  Value added;     /* an object: for each list, the member's own items */
  Value removed;   /* an object: for each field, the origin's items that the member goes without */
} ListedMember;

typedef int MemberVisitor(void *context, const ListedMember *member);

/*
** Visits the members of the instance REF, or REF alone if it is some other member. Then it visits
** those of each instance whose template is REF.
*/
int instance_list(Store *store, Ref ref, MemberVisitor *visitor, void *context);

#endif
