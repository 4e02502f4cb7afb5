/* The options of deep_copy and copy_plan. */
#ifndef COPYEXT_POOL_COPY_OPTIONS_H
#define COPYEXT_POOL_COPY_OPTIONS_H

#include "pool/schema/catalog.h"

/* "keep" or "null", for FIELD in objects of POOL and its subtypes. */
typedef struct RuleOverride {
  const Pool *pool;
  const Field *field;
  OnCopy rule;
} RuleOverride;

typedef struct CopyOptions {
  const struct CopyOptions *outer; /* those of the call whose copy this one continues */
  Value set, map;                  /* JSON objects, or absent */
  RuleOverride *at;
  int count, capacity;
} CopyOptions;

/* JSON may be NULL. The caller zeroes OPTIONS, and clears them whatever the result. */
int copy_options_parse(const Catalog *catalog, const Value *json, CopyOptions *options);
void copy_options_clear(CopyOptions *options);

/* The option that replaces the marker of FIELD in an object of TYPE, or NULL. */
const RuleOverride *copy_override(const CopyOptions *options, const Pool *type, const Field *field);

/* What a copy does with FIELD in an object of TYPE. OPTIONS may be NULL. */
OnCopy copy_rule(const CopyOptions *options, const Pool *type, const Field *field);

#endif
