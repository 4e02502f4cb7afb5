/* The functions that show graphs, move them between databases, and check them. */
#include "api/call.h"
#include "base/json_read.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "pool/copy/import.h"
#include "pool/diff/diff.h"
#include "pool/dynamic/edge_label.h"
#include "pool/dynamic/invariants.h"
#include "pool/graph/dot.h"
#include "pool/graph/export.h"
#include "pool/graph/field_summary.h"
#include "pool/graph/reach.h"
#include "pool/graph/summary.h"
#include "pool/store/access.h"
#include "pool/store/check/check.h"
#include "pool/store/referrers.h"

static int add_reached_row(void *rows, const Reached *reached) {
  return result_rows_add(
      rows, (Value[]){ref_value(reached->object.ref), value_text(reached->object.type->name),
                      value_integer(reached->depth), ref_value(reached->holder), reached->field});
}

static int sql_graph_walk(Call *call) {
  RefList roots = {0};
  bool is_array;
  int rc = call_roots(call, 0, &roots, &is_array);
  if (rc == SQLITE_OK) {
    rc = reach_visit(call->store, &roots, &call->argv[1], add_reached_row, call->rows);
  }
  ref_list_clear(&roots);
  return rc;
}

static int add_referrer_row(void *rows, const Edge *edge) {
  return result_rows_add(rows, (Value[]){ref_value(edge->holder->ref),
                                         value_text(edge->holder->type->name), edge_name(edge),
                                         value_integer(edge->field->kind == FIELD_WEAK)});
}

static int sql_graph_referrers(Call *call) {
  Ref ref;
  TRY(call_ref(call, 0, &ref));
  return referrers_visit(call->store, ref, add_referrer_row, call->rows);
}

static int sql_graph_export(Call *call) {
  RefList roots = {0};
  bool is_array;
  int rc = call_roots(call, 0, &roots, &is_array);
  if (rc == SQLITE_OK && (is_array || roots.at[0])) {
    rc = export_graph(call->store, &roots, is_array, &call->argv[1], &call->result);
  }
  ref_list_clear(&roots);
  return rc;
}

static int sql_graph_import(Call *call) {
  if (value_is_null(&call->argv[0])) return SQLITE_OK;
  RefList roots = {0};
  bool is_array = false;
  int rc = import_graph(call->store, &call->argv[0], &call->argv[1], &roots, &is_array);
  if (rc == SQLITE_OK) rc = json_of_roots(call->connection, &roots, is_array, &call->result);
  ref_list_clear(&roots);
  return rc;
}

/* Whether ARGUMENT may be a JSON object, and so is neither a ref nor an array of them. */
static bool has_brace(const Value *argument) {
  return value_has_bytes(argument) && memchr(argument->bytes, '{', (size_t)argument->size);
}

static int read_diff_source(Call *call, int index, DiffSource *source) {
  const Value *argument = &call->argv[index];
  if (!has_brace(argument)) return call_roots(call, index, &source->roots, &source->is_array);
  source->document = argument;
  return SQLITE_OK;
}

static int sql_graph_diff(Call *call) {
  DiffSource sources[2] = {0};
  int rc = read_diff_source(call, 0, &sources[0]);
  if (rc == SQLITE_OK) rc = read_diff_source(call, 1, &sources[1]);
  if (rc == SQLITE_OK) rc = graph_diff(call->store, sources, &call->argv[2], call->rows);
  ref_list_clear(&sources[0].roots);
  ref_list_clear(&sources[1].roots);
  return rc;
}

/* The argument of graph_dot, when it is a JSON object such as {"before": ref, "after": ref}. */
typedef struct TitledRoots {
  Store *store;
  RefList roots;
  Value *at; /* a title for each */
  int count, capacity;
} TitledRoots;

static int read_titled_root(void *context, const JsonMember *member) {
  TitledRoots *titled = context;
  Ref ref;
  TRY(access_resolve(titled->store, &member->value, &ref));
  TRY(ref_list_add(&titled->roots, ref));
  TRY(ARRAY_RESERVE(titled));
  titled->at[titled->count] = value_borrow(&member->key);
  return value_keep(&titled->at[titled->count++]);
}

static int sql_graph_dot(Call *call) {
  const Value *argument = &call->argv[0];
  if (value_is_null(argument)) return SQLITE_OK;
  TitledRoots titled = {call->store};
  bool is_array;
  int rc = has_brace(argument) ? json_visit(call->connection, argument, JSON_OBJECT,
                                            "the titled roots", read_titled_root, &titled)
                               : call_roots(call, 0, &titled.roots, &is_array);
  if (rc == SQLITE_OK) rc = dot_draw(call->store, &titled.roots, titled.at, &call->result);
  for (int i = 0; i < titled.count; i++)
    value_clear(&titled.at[i]);
  sqlite3_free(titled.at);
  ref_list_clear(&titled.roots);
  return rc;
}

static Value hook_in_force(const Pool *pool, Option hook) {
  const Pool *level = pool_giving(pool, hook);
  return value_text(level ? pool_option(level, hook) : NULL);
}

static int add_pool_row(void *rows, const PoolSummary *summary) {
  const Pool *pool = summary->pool;
  bool by_hook = pool->copy == COPY_BY_HOOK;
  Value row[] = {value_text(pool->name),
                 value_text(pool_module(pool)),
                 value_text(pool->parent ? pool->parent->name : NULL),
                 value_integer(pool->declaration.options[OPTION_FINAL].choice),
                 value_text(by_hook ? "hook" : option_choices(OPTION_COPY)[pool->copy]),
                 value_text(pool->copy_owner->name),
                 value_text(option_choices(OPTION_LIFETIME)[pool->lifetime]),
                 by_hook ? hook_in_force(pool, OPTION_ON_COPY) : value_null(),
                 hook_in_force(pool, OPTION_AFTER_COPY),
                 hook_in_force(pool, OPTION_ON_REMOVE),
                 value_integer(summary->live),
                 value_integer(summary->free),
                 value_integer(!summary->obstacle),
                 value_text(summary->obstacle)};
  return result_rows_add(rows, row);
}

static int sql_pool_list(Call *call) {
  return summarize_pools(call->store, add_pool_row, call->rows);
}

static int sql_pool_fields(Call *call) {
  const Catalog *catalog = call->store->catalog;
  if (call->argc > 0) {
    const Pool *pool;
    if (value_is_null(&call->argv[0])) return SQLITE_OK;
    TRY(catalog_pool(catalog, &call->argv[0], &pool));
    return summarize_fields(pool, call->rows);
  }
  for (int i = 0; i < catalog->count; i++)
    TRY(summarize_fields(catalog->at[i], call->rows));
  return SQLITE_OK;
}

/* Not marked READS, since a catalog too damaged to enter is a finding like any other. */
static int sql_copyext_check(Call *call) {
  char *findings;
  TRY(call_choose_store(call));
  TRY(check_pools(call->store, NULL, invariants_of_stored, &findings));
  int rc = call_return_text(call, findings ? findings : "ok");
  sqlite3_free(findings);
  return rc;
}

const Function graph_functions[] = {
    {"graph_walk", "root [, 'pool.field']", 1, 2, READS | INNOCUOUS, sql_graph_walk,
     "ref INTEGER, pool TEXT, depth INTEGER, holder INTEGER, field, root HIDDEN, along HIDDEN"},
    {"graph_referrers", "ref", 1, 1, READS | INNOCUOUS, sql_graph_referrers,
     "holder INTEGER, pool TEXT, field, weak INTEGER, target HIDDEN"},
    {"graph_export", "root [, options]", 1, 2, READS | INNOCUOUS, sql_graph_export},
    {"graph_import", "json [, options]", 1, 2, WRITES, sql_graph_import},
    {"graph_diff", "before, after [, options]", 2, 3, READS | INNOCUOUS, sql_graph_diff,
     "path TEXT, change TEXT, old, new, before HIDDEN, after HIDDEN, options HIDDEN"},
    {"graph_dot", "root", 1, 1, READS | INNOCUOUS, sql_graph_dot},
    {"pool_list", "", 0, 0, READS | INNOCUOUS, sql_pool_list,
     "name TEXT, module TEXT, extends TEXT, final INTEGER, copy TEXT, copy_owner TEXT,"
     " lifetime TEXT, on_copy TEXT, after_copy TEXT, on_remove TEXT, live INTEGER, free INTEGER,"
     " copyable INTEGER, obstacle TEXT"},
    {"pool_fields", "[pool]", 0, 1, READS | INNOCUOUS, sql_pool_fields,
     FIELD_SUMMARY_COLUMNS ", \"$pool\" HIDDEN"},
    {"copyext_check", "", 0, 0, INNOCUOUS, sql_copyext_check},
    {0}};
