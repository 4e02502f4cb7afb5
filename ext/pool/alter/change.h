/*
** One change of pool_alter, made to the text of a declaration. Only the item that changes is
** touched, so comments and layout stay. Whether the new text is a sound declaration is for its
** parser to say.
*/
#ifndef COPYEXT_POOL_ALTER_CHANGE_H
#define COPYEXT_POOL_ALTER_CHANGE_H

#include "pool/schema/pool.h"

typedef enum ChangeKind {
  CHANGE_ADD_FIELD, /* it comes after the pool's other fields */
  CHANGE_DROP_FIELD,
  CHANGE_RENAME_FIELD,
  CHANGE_MODIFY_FIELD,
  CHANGE_CONSTRAINT,
  CHANGE_OPTION
} ChangeKind;

typedef struct Change {
  ChangeKind kind;
  const Field *field; /* the field to drop, rename or modify, as it was; else NULL */
  char *declaration;  /* the new text */
  char *new_name;     /* of a renamed field, as it is written there */
} Change;

/*
** Applies a user's REQUEST to POOL, whose declaration was typed as TEXT. The caller frees
** CHANGE's two texts whatever the result.
*/
int change_apply(const Pool *pool, const char *text, const char *request, Change *change);

/* CHANGE renames a field. Replaces *TEXT, which declares POOL, with one whose INVERSEs follow. */
int change_rename_inverses(const Change *change, const Pool *pool, Arena *arena, const char **text);

#endif
