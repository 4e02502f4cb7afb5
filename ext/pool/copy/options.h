/* The options of deep_copy, copy_plan and graph_import. */
#ifndef COPYEXT_POOL_COPY_OPTIONS_H
#define COPYEXT_POOL_COPY_OPTIONS_H

#include "pool/schema/catalog.h"

/* "keep" or "null", for FIELD in objects of POOL and its subtypes. */
typedef struct RuleOverride {
  const Pool *pool;
  const Field *field;
  OnCopy rule; /* ON_COPY_KEEP or ON_COPY_NULL */
} RuleOverride;

/* The option "link". */
typedef enum LinkOption {
  LINK_UNSAID, /* in a copy, an instance whose root is taken in gives another instance */
  LINK_TRUE,   /* the copy is an instance of its original */
  LINK_FALSE   /* no copy is linked */
} LinkOption;

typedef struct CopyOptions {
  const struct CopyOptions
      *outer;         /* in a hook, the enclosing call's, whose overrides still apply */
  Value set, map;     /* JSON objects, or absent */
  bool is_import;     /* the caller sets this, to allow the next two */
  Value match;        /* a JSON object, or absent: see match.h */
  bool same_database; /* in an import: the document's refs are those of this database */
  RuleOverride *at;   /* one for each field in "keep" and "null" */
  int count, capacity;
  LinkOption link;
  Ref instance; /* with LINK_TRUE: the instance that the copies join, or 0 to start one */
} CopyOptions;

/* JSON may be NULL. The caller zeroes OPTIONS, and clears them whatever the result. */
int copy_options_parse(const Catalog *catalog, const Value *json, CopyOptions *options);
void copy_options_clear(CopyOptions *options);

int copy_options_add_override(CopyOptions *options, RuleOverride override);

/*
** The override for FIELD in an object of TYPE, or NULL. An inner call's wins over an outer call's,
** and then one that names a subtype wins over one that names its ancestor.
*/
const RuleOverride *copy_override(const CopyOptions *options, const Pool *type, const Field *field);

/* What a copy does with FIELD in an object of TYPE. OPTIONS may be NULL. */
OnCopy copy_rule(const CopyOptions *options, const Pool *type, const Field *field);

#endif
