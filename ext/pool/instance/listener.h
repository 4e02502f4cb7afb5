/*
** Listens to the store's report of changes. It records each edit of a member as an override,
** unlinks what is removed, and refuses to let an instance be put inside its own template.
*/
#ifndef COPYEXT_POOL_INSTANCE_LISTENER_H
#define COPYEXT_POOL_INSTANCE_LISTENER_H

#include "pool/store/store.h"

extern const Listener instance_listener;

#endif
