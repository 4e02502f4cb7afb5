/* For an apply: copies the objects that an instance added into its template, and links them. */
#ifndef COPYEXT_POOL_INSTANCE_ADOPT_H
#define COPYEXT_POOL_INSTANCE_ADOPT_H

#include "pool/instance/instance.h"

/*
** Copies ADDED with all that they hold. Each of those objects becomes a member whose origin is its
** copy. BACK has a RefPair for each object that the template has already, and gains the new ones.
*/
int adopt_added(Instance *instance, RefList *added, RefMap *back);

#endif
