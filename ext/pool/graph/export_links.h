/*
** For graph_export with "link": true, the links and overrides of each instance whose root is in the
** document.
**
** The objects of their templates are listed too, if only as outside objects. Each then has its
** "shape", the fields by which it holds others, so that an import which finds a template's root can
** find the rest by position.
*/
#ifndef COPYEXT_POOL_GRAPH_EXPORT_LINKS_H
#define COPYEXT_POOL_GRAPH_EXPORT_LINKS_H

#include "pool/graph/walk.h"
#include "pool/schema/edge_role.h"
#include "pool/store/origins.h"

/* Zero it, and set `templates` to a walk of bare refs. */
typedef struct ExportLinks {
  Walk templates;     /* meets all that the templates hold */
  OriginList members; /* those that are in the document with their instance's root */
  RefMap carried;     /* their refs */
} ExportLinks;

/* INSIDE has the refs of the objects that the document has whole. */
int export_links_find(ExportLinks *links, const RefMap *inside);

/* Writes the document's members "links" and "overrides", if there are any. */
int export_links_write(const ExportLinks *links, sqlite3_str *json);

void export_links_clear(ExportLinks *links);

static inline bool field_is_in_shape(const Field *field) {
  return field->kind == FIELD_STRONG && edge_in_copy(field, field->on_copy) != EDGE_NONE;
}

/* Whether the object REF, of TYPE, is written with its shape. */
static inline bool export_links_have_shape(const ExportLinks *links, Ref ref, const Pool *type) {
  return type->copy == COPY_FIELDS && type->has_strong_refs &&
         ref_map_find(&links->templates.met, ref);
}

#endif
