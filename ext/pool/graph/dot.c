#include "pool/graph/dot.h"

#include <stdlib.h>

#include "base/dot_text.h"
#include "base/memory.h"
#include "pool/dynamic/edge_label.h"
#include "pool/graph/walk.h"
#include "pool/schema/edge_role.h"
#include "pool/store/read.h"

enum { DOT_MOST_VALUES = 8 };

/* DotEntry.frame is one of these, or 1 + the index of the only root that reaches the object. */
enum { FRAME_UNKNOWN = 0, FRAME_NONE = -1 };

typedef struct DotEntry {
  Ref ref;
  const Pool *type;             /* NULL if the ref finds nothing */
  int first_target, end_target; /* its range in Drawing.targets */
  int frame;
} DotEntry;

typedef struct Drawing {
  Store *store;
  Walk walk;           /* of DotEntry */
  IndexList targets;   /* the entries that strong edges lead to, holder after holder */
  RefMap weak_targets; /* bare refs */
  sqlite3_str *nodes;  /* the result */
  sqlite3_str *edges;  /* written during the walk, and appended to `nodes` at the end */
} Drawing;

static DotEntry *dot_entry(const Drawing *drawing, int index) {
  return ref_map_at(&drawing->walk.met, index);
}

static void dot_write_value(sqlite3_str *dot, const Value *value) {
  ValueLabel label;
  if (value->type == SQLITE_TEXT) {
    sqlite3_str_appendchar(dot, 1, '\'');
    dot_write_text(dot, value);
    sqlite3_str_appendchar(dot, 1, '\'');
  } else if (value->type == SQLITE_BLOB) {
    sqlite3_str_appendf(dot, "%d-byte BLOB", value->size);
  } else {
    sqlite3_str_appendall(dot, value_label(value, &label));
  }
}

static void dot_write_edge_label(sqlite3_str *dot, const Edge *edge) {
  Value name = edge_name(edge);
  if (value_is_null(&name)) {
    sqlite3_str_appendall(dot, "label=\"\"");
    return;
  }
  sqlite3_str_appendall(dot, "label=< ");
  if (name.type == SQLITE_TEXT) dot_write_name(dot, name);
  if (name.type == SQLITE_INTEGER || (edge->field->list && !edge->field->keyed)) {
    sqlite3_str_appendf(dot, "[%lld]", name.type == SQLITE_INTEGER ? name.integer : edge->index);
  }
  sqlite3_str_appendall(dot, " >");
}

static int dot_edge(void *context, const Edge *edge) {
  Drawing *drawing = context;
  if (!edge->target) return SQLITE_OK;
  const char *style = "";
  if (edge_in_walk(edge->field) == EDGE_WEAK) {
    TRY(ref_set_add(&drawing->weak_targets, edge->target));
    style = ", style=dashed, arrowhead=onormal, constraint=false, color=\"" DOT_FAINT
            "\", fontcolor=\"" DOT_FAINT "\"";
  } else {
    Object target;
    DotEntry *entry;
    TRY(WALK_MEET(&drawing->walk, edge->target, &entry, NULL));
    TRY(index_list_add(&drawing->targets, (int)(entry - dot_entry(drawing, 0))));
    TRY(object_find(drawing->store, edge->target, &target));
    if (edge_is_shared_by_copy(edge->field, target.type)) {
      style = ", penwidth=2.2, weight=0, arrowhead=diamond, color=\"" DOT_SHARED_INK
              "\", fontcolor=\"" DOT_SHARED_INK "\"";
    }
  }
  sqlite3_str_appendf(drawing->edges, "  %lld -> %lld [", edge->holder->ref, edge->target);
  dot_write_edge_label(drawing->edges, edge);
  sqlite3_str_appendf(drawing->edges, "%s]\n", style);
  return sqlite3_str_errcode(drawing->edges);
}

static int dot_walk(Drawing *drawing, const RefList *roots) {
  Object object;
  int rc = walk_meet_roots(&drawing->walk, roots);
  while (walk_next(&drawing->walk, &object, &rc)) {
    int first_target = drawing->targets.count;
    rc = walk_edges(&drawing->walk, &object, dot_edge, drawing);
    DotEntry *entry = walk_current(&drawing->walk);
    *entry = (DotEntry){object.ref, object.type, first_target, drawing->targets.count};
  }
  return rc;
}

/*
** Notes that FRAME reaches entry INDEX, and queues the entry if that changes its frame. That
** happens at most twice: to the first frame that reaches it, and then to FRAME_NONE.
*/
static int dot_reach(Drawing *drawing, IndexList *queue, int index, int frame) {
  DotEntry *entry = dot_entry(drawing, index);
  if (entry->frame == frame || entry->frame == FRAME_NONE) return SQLITE_OK;
  entry->frame = entry->frame == FRAME_UNKNOWN ? frame : FRAME_NONE;
  return index_list_add(queue, index);
}

static int dot_assign_frames(Drawing *drawing, const RefList *roots, IndexList *queue) {
  for (int i = 0; i < roots->count; i++) {
    if (!roots->at[i]) continue;
    TRY(dot_reach(drawing, queue, ref_map_index(&drawing->walk.met, roots->at[i]), i + 1));
  }
  for (int next = 0; next < queue->count; next++) {
    const DotEntry *holder = dot_entry(drawing, queue->at[next]);
    for (int i = holder->first_target; i < holder->end_target; i++)
      TRY(dot_reach(drawing, queue, drawing->targets.at[i], holder->frame));
  }
  return SQLITE_OK;
}

static void dot_write_heading(sqlite3_str *dot, const char *name, Ref ref, const char *fill) {
  sqlite3_str_appendf(dot,
                      "  %lld [label=<<table border=\"1\" cellborder=\"0\" cellspacing=\"0\""
                      " cellpadding=\"4\" color=\"" DOT_FAINT "\" bgcolor=\"white\">"
                      "<tr><td colspan=\"2\" bgcolor=\"%s\"><b>",
                      ref, fill);
  dot_write_name(dot, value_text(name));
  sqlite3_str_appendf(dot, "</b>  %lld</td></tr>", ref);
}

static void dot_write_row(sqlite3_str *dot, const char *name, const Value *value) {
  sqlite3_str_appendall(dot, "\n    <tr><td align=\"left\"><font color=\"" DOT_FAINT "\">");
  dot_write_name(dot, value_text(name));
  sqlite3_str_appendall(dot, "</font></td><td align=\"left\">");
  if (!value_is_null(value)) dot_write_value(dot, value);
  sqlite3_str_appendall(dot, "</td></tr>");
}

static void dot_write_rows(sqlite3_str *dot, const Record *record) {
  const Pool *type = record->type;
  if (type->dynamic) {
    const Value *kind = &record->cells[DYNAMIC_TYPE].value;
    dot_write_row(dot, kind->type == SQLITE_TEXT ? kind->bytes : "?",
                  &record->cells[DYNAMIC_VALUE].value);
    return;
  }
  int values = 0;
  for (int i = 0; i < type->field_count; i++) {
    const Value *value = &record->cells[i].value;
    if (type->fields[i]->kind != FIELD_VALUE || value_is_null(value)) continue;
    if (values++ < DOT_MOST_VALUES) dot_write_row(dot, type->fields[i]->name, value);
  }
  if (values <= DOT_MOST_VALUES) return;
  sqlite3_str_appendf(dot, "\n    <tr><td colspan=\"2\">and %d more</td></tr>",
                      values - DOT_MOST_VALUES);
}

/* Draws a dead ref, or an object that only weak refs reach, with its type and no fields. */
static int dot_write_unread(Drawing *drawing, Ref ref) {
  Object object;
  TRY(object_find(drawing->store, ref, &object));
  sqlite3_str_appendf(drawing->nodes,
                      "  %lld [shape=box, style=\"dashed,rounded\", height=0.3, color=\"" DOT_FAINT
                      "\", fontcolor=\"" DOT_FAINT "\", label=<",
                      ref);
  dot_write_name(drawing->nodes, value_text(object.type ? object.type->name : "removed"));
  sqlite3_str_appendf(drawing->nodes, " %lld>]\n", ref);
  return sqlite3_str_errcode(drawing->nodes);
}

static int dot_write_node(Drawing *drawing, const DotEntry *entry) {
  const Pool *type = entry->type;
  if (!type) return dot_write_unread(drawing, entry->ref);
  Record record = {0};
  int rc = object_load(drawing->store, &(Object){entry->ref, type}, &record);
  if (rc == SQLITE_OK) {
    dot_write_heading(drawing->nodes, type->name, entry->ref,
                      pool_is_shared(type) ? DOT_SHARED : DOT_OWNED);
    dot_write_rows(drawing->nodes, &record);
    sqlite3_str_appendall(drawing->nodes, "</table>>]\n");
    rc = sqlite3_str_errcode(drawing->nodes);
  }
  record_clear(&record);
  return rc;
}

typedef struct FrameMember {
  int frame;
  int index; /* of its entry */
} FrameMember;

static int compare_frame_members(const void *left, const void *right) {
  const FrameMember *a = left, *b = right;
  return a->frame != b->frame ? a->frame - b->frame : a->index - b->index;
}

/* MEMBERS has room for every entry. */
static void dot_write_frames(Drawing *drawing, const RefList *roots, const Value *titles,
                             FrameMember *members) {
  sqlite3_str *dot = drawing->nodes;
  int count = 0;
  for (int i = 0; i < drawing->walk.met.count; i++) {
    int frame = dot_entry(drawing, i)->frame;
    if (frame > 0) members[count++] = (FrameMember){frame, i};
  }
  qsort(members, (size_t)count, sizeof *members, compare_frame_members);
  for (int i = 0; i < count;) {
    int frame = members[i].frame;
    sqlite3_str_appendf(dot, "  subgraph cluster_%d { label=<<b>", frame);
    if (titles) {
      dot_write_name(dot, titles[frame - 1]);
    } else {
      sqlite3_str_appendf(dot, "%lld", roots->at[frame - 1]);
    }
    sqlite3_str_appendall(dot, "</b>>;");
    for (; i < count && members[i].frame == frame; i++)
      sqlite3_str_appendf(dot, " %lld", dot_entry(drawing, members[i].index)->ref);
    sqlite3_str_appendall(dot, " }\n");
  }
}

static int dot_frame(Drawing *drawing, const RefList *roots, const Value *titles) {
  IndexList queue = {0};
  FrameMember *members = memory_zeroed(drawing->walk.met.count, sizeof *members);
  int rc = members ? dot_assign_frames(drawing, roots, &queue) : SQLITE_NOMEM;
  if (rc == SQLITE_OK) dot_write_frames(drawing, roots, titles, members);
  index_list_clear(&queue);
  sqlite3_free(members);
  return rc;
}

static int dot_write_graph(Drawing *drawing, const RefList *roots, const Value *titles) {
  const RefMap *met = &drawing->walk.met;
  sqlite3_str *dot = drawing->nodes;
  TRY(dot_walk(drawing, roots));
  sqlite3_str_appendall(
      dot,
      "digraph copyext {\n"
      "  graph [" DOT_FONT ", fontsize=14, fontcolor=\"" DOT_INK "\", style=\"rounded,filled\","
      " color=\"#cbd5e1\", fillcolor=\"#f8fafc\", nodesep=0.4, ranksep=0.4, pad=0.15]\n"
      "  node [" DOT_FONT ", fontsize=12, fontcolor=\"#0f172a\", shape=plain]\n"
      "  edge [" DOT_FONT ", fontsize=11, fontcolor=\"" DOT_INK "\", color=\"" DOT_INK "\","
      " arrowsize=0.8]\n");
  for (int i = 0; i < met->count; i++)
    TRY(dot_write_node(drawing, dot_entry(drawing, i)));
  for (int i = 0; i < drawing->weak_targets.count; i++) {
    Ref ref = ref_map_ref(&drawing->weak_targets, i);
    if (!ref_map_find(met, ref)) TRY(dot_write_unread(drawing, ref));
  }
  if (titles || roots->count > 1) TRY(dot_frame(drawing, roots, titles));
  if (sqlite3_str_length(drawing->edges) > 0) {
    sqlite3_str_append(dot, sqlite3_str_value(drawing->edges), sqlite3_str_length(drawing->edges));
  }
  sqlite3_str_appendchar(dot, 1, '}');
  return SQLITE_OK;
}

int dot_draw(Store *store, const RefList *roots, const Value *titles, Value *text) {
  sqlite3 *db = store->connection->db;
  Drawing drawing = {store, WALK_OVER(store, DotEntry), .nodes = sqlite3_str_new(db),
                     .edges = sqlite3_str_new(db)};
  drawing.walk.edges.weak_too = true;
  int rc = dot_write_graph(&drawing, roots, titles);
  int finished = value_from_str(drawing.nodes, text);
  sqlite3_free(sqlite3_str_finish(drawing.edges));
  walk_clear(&drawing.walk);
  index_list_clear(&drawing.targets);
  ref_map_clear(&drawing.weak_targets);
  return rc == SQLITE_OK ? finished : rc;
}
