/*
** The objects of one template, in memory. They are read as they are first needed, and then serve
** each of its instances in turn.
*/
#ifndef COPYEXT_POOL_INSTANCE_TEMPLATE_H
#define COPYEXT_POOL_INSTANCE_TEMPLATE_H

#include "pool/store/load.h"
#include "pool/store/origins.h"

/* Zero it and set `store`. Clear it after any write that may have changed the template. */
typedef struct Template {
  Store *store;
  Ref root;
  RefMap objects;     /* of LoadedObject: those that are copied field by field */
  int loaded;         /* how many of them have been read */
  RefMap types;       /* of Object: what is known of other refs */
  OriginList members; /* the rows of those `objects` that are members of instances themselves */
} Template;

void template_clear(Template *template);

/* Makes ROOT the template's root. If it had another, all that was read is forgotten. */
void template_choose(Template *template, Ref root);

/* The type of what REF finds, or NULL. */
int template_type_of(Template *template, Ref ref, const Pool **type);

/* Has the next template_read read REF, if it is copied field by field. */
int template_want(Template *template, Ref ref);
int template_read(Template *template);

#endif
