/* The options of graph_export. */
#ifndef COPYEXT_POOL_GRAPH_EXPORT_OPTIONS_H
#define COPYEXT_POOL_GRAPH_EXPORT_OPTIONS_H

#include "base/json_read.h"
#include "pool/schema/catalog.h"

/* FIELD in the objects of POOL and of its subtypes or, if FIELD is NULL, those objects. */
typedef struct Choice {
  const Pool *pool;
  const Field *field;
} Choice;

typedef struct Choices {
  Choice *at;
  int count, capacity;
} Choices;

typedef struct ExportOptions {
  const Catalog *catalog;
  Choices nulled, outside;
  bool link;
} ExportOptions;

/* JSON may be NULL. The caller clears OPTIONS whatever the result. */
int export_options_parse(const Catalog *catalog, const Value *json, ExportOptions *options);
void export_options_clear(ExportOptions *options);

/* JsonVisitors that add one item of "null" or "outside" to the ExportOptions at CONTEXT. */
int export_read_nulled(void *context, const JsonMember *member);
int export_read_outside(void *context, const JsonMember *member);

/* Whether CHOICES name FIELD in an object of TYPE or, given no FIELD, such an object itself. */
bool choices_have(const Choices *choices, const Pool *type, const Field *field);

/* FIELD's ON COPY marker in an object of TYPE, or what the option "null" puts in its place. */
static inline OnCopy export_rule(const ExportOptions *options, const Pool *type,
                                 const Field *field) {
  return choices_have(&options->nulled, type, field) ? ON_COPY_NULL : field->on_copy;
}

#endif
