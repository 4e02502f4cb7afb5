/*
** The export format, as far as its writer (export.c) and its reader (document_read.c) must agree.
** docs/reference/export-format.md defines it. Documents outlive releases: nothing here may change.
** A document is in format 1 unless it has something that only format 2 can say.
**
**     {"format": "copyext graph", "version": 1, "root": 525312, "pools": [
**       {"name": "node", "fields": {"name": "VALUE", "next": "REF"},
**        "objects": [{"ref": 525312, "name": "a", "next": 525312}]}]}
*/
#ifndef COPYEXT_POOL_GRAPH_FORMAT_H
#define COPYEXT_POOL_GRAPH_FORMAT_H

#include "base/json_read.h"
#include "pool/schema/pool.h"
#include "pool/store/overrides.h"

#define EXPORT_FORMAT_NAME "copyext graph"
enum { EXPORT_FORMAT = 2 }; /* the latest */

/* VALUE, REF, REF[], WEAK or WEAK[]. */
const char *format_field_kind(const Field *field);

/* The "kind" of an entry of "overrides". */
const char *format_override_kind(OverrideKind kind);

/* NULL if POOL's objects can be exported. Otherwise why not, worded as by pool_copy_obstacle. */
const char *format_obstacle(const Pool *pool);

/* Writes VALUE so that any parser reads it back exactly, if need be as $real, $text or $blob. */
int format_write_value(Connection *connection, sqlite3_str *json, const Value *value);

/* The value that STREAM's member stands for. The caller clears it. */
int format_read_value(JsonStream *stream, Value *value);

#endif
