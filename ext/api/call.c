#include "api/call.h"

#include "base/builtin_table.h"
#include "base/copy_map.h"
#include "base/json_read.h"
#include "base/memory.h"
#include "pool/store/access.h"
#include "pool/store/read.h"
#include "pool/store/write.h"

enum {
  OPTIONAL_ARGUMENTS = 3, /* the absent values at the end of Call.argv */
  ARGUMENTS_ON_STACK = 8
};

int call_refuse_usage(Call *call) {
  return fail(call->connection, "wrong arguments; use %s(%s)", call->function->name,
              call->function->usage);
}

static int call_work(void *argument) {
  Call *call = argument;
  return call->function->run(call);
}

static int call_write(Call *call) {
  Store *store = call->store;
  bool is_undone = call->context && store->write_depth == 0 &&
                   atomic_is_done_by_caller(call->connection, call->context, store->atomic_target);
  bool done = false;
  if (call->function->run_simply && simple_moment(store))
    TRY(call->function->run_simply(call, (SimpleCaller){.undoes = is_undone}, &done));
  if (done) return SQLITE_OK;
  return (is_undone ? store_write_in_place : store_write)(store, call_work, call);
}

static int call_in_store(Call *call) {
  Store *store = call->store;
  sqlite3 *db = call->connection->db;
  if ((call->function->flags & NEEDS_TRANSACTION) && sqlite3_get_autocommit(db) &&
      sqlite3_txn_state(db, NULL) != SQLITE_TXN_WRITE) {
    return fail(call->connection, "it needs a write transaction; run BEGIN first");
  }
  TRY(store_enter(store));
  /* A loan among the arguments gives access only until this call returns. */
  int loans_in_use = store->loans_in_use.count;
  int rc = call->function->flags & WRITES ? call_write(call) : call_work(call);
  store->loans_in_use.count = loans_in_use;
  store_leave(store);
  return rc;
}

int call_choose_store(Call *call) {
  FunctionName function = call_function_name(call);
  return stores_choose(&call->extension->stores, &function, &call->store);
}

static int call_with_arguments(Call *call, Value *views, sqlite3_value **argv) {
  const Function *function = call->function;
  if (call->argc < function->least || call->argc > function->most) return call_refuse_usage(call);
  for (int i = 0; i < call->argc; i++)
    TRY(value_view(argv[i], &views[i]));
  call->argv = views;
  if (!(function->flags & (READS | WRITES))) return function->run(call);
  TRY(call_choose_store(call));
  /* A ref can be another database's only if there is a second store. */
  for (int i = 0; call->extension->stores.first->next && i < call->argc; i++)
    views[i].foreign =
        views[i].type == SQLITE_INTEGER && store_ref_is_foreign(call->store, argv[i]);
  return call_in_store(call);
}

static int call_entered(Call *call, sqlite3_value **argv) {
  Connection *connection = call->connection;
  Value on_stack[ARGUMENTS_ON_STACK + OPTIONAL_ARGUMENTS] = {{0}};
  Value *views = on_stack;
  if (call->argc > ARGUMENTS_ON_STACK) {
    views = memory_zeroed(call->argc + OPTIONAL_ARGUMENTS, sizeof *views);
    if (!views) return SQLITE_NOMEM;
  }
  /* copy_map shows neither a copy that failed, nor one that a hook made inside a running copy. */
  CopyMap *map = copy_map_retain(connection->copy_map);
  int rc = call_with_arguments(call, views, argv);
  const Store *writing = call->extension->stores.writing;
  if (rc != SQLITE_OK || (writing && writing->copy)) copy_map_publish(connection, map);
  copy_map_release(map);
  if (views != on_stack) sqlite3_free(views);
  call->argv = NULL;
  return rc;
}

static int call_run(Call *call, int argc, sqlite3_value **argv) {
  Connection *connection = call->connection = &call->extension->connection;
  call->argc = argc;
  error_clear(connection);
  TRY(connection_enter(connection));
  int rc = call_entered(call, argv);
  connection_leave(connection);
  /* A failure here is ignored, since the call's own work is done. The next call tries again. */
  if (connection->depth == 0) (void)builtins_replace_public(connection);
  return rc;
}

/* A function as one connection has it. It lives in the extension's arena. */
typedef struct BoundFunction {
  TableFunction table; /* zeroed for a scalar function */
  Extension *extension;
  const Function *function;
} BoundFunction;

static void function_call(sqlite3_context *context, int argc, sqlite3_value **argv) {
  const BoundFunction *bound = sqlite3_user_data(context);
  Call call = {bound->function, bound->extension, .context = context};
  int rc = call_run(&call, argc, argv);
  if (rc == SQLITE_OK) {
    value_result(context, &call.result);
    return;
  }
  value_clear(&call.result);
  char *message = error_take(call.connection, rc, bound->function->name);
  if (message && rc != SQLITE_NOMEM) {
    sqlite3_result_error(context, message, -1);
    /* Given SQLITE_SCHEMA, SQLite would run the caller's statement again. */
    sqlite3_result_error_code(context, rc == SQLITE_SCHEMA ? SQLITE_ERROR : rc);
  } else {
    sqlite3_result_error_nomem(context);
  }
  sqlite3_free(message);
}

static void bound_function_release(void *bound) {
  connection_release(&((BoundFunction *)bound)->extension->connection);
}

static int scalar_function_register(BoundFunction *bound) {
  Extension *extension = bound->extension;
  const Function *function = bound->function;
  connection_retain(&extension->connection);
  int flags = SQLITE_UTF8;
  if (function->flags & INNOCUOUS) flags |= SQLITE_INNOCUOUS;
  if (function->flags & DIRECT_ONLY) flags |= SQLITE_DIRECTONLY;
  flags |= function->flags & DETERMINISTIC ? SQLITE_DETERMINISTIC
                                           : SQLITE_SUBTYPE | SQLITE_RESULT_SUBTYPE;
  return sqlite3_create_function_v2(extension->connection.db, function->name, -1, flags, bound,
                                    function_call, NULL, NULL, bound_function_release);
}

static int table_function_call(const TableFunction *self, int argc, sqlite3_value **argv,
                               ResultRows *rows) {
  const BoundFunction *bound = (const BoundFunction *)self;
  Call call = {bound->function, bound->extension, .rows = rows};
  int rc = call_run(&call, argc, argv);
  if (call.store) rows->integer_subtype = call.store->ref_subtype;
  return rc;
}

int function_register(Extension *extension, const Function *function) {
  BoundFunction *bound = arena_zeroed(&extension->arena, 1, sizeof *bound);
  if (!bound) return SQLITE_NOMEM;
  *bound = (BoundFunction){.extension = extension, .function = function};
  if (!function->columns) return scalar_function_register(bound);
  bound->table = (TableFunction){.name = function->name,
                                 .columns = function->columns,
                                 .least = function->least,
                                 .most = function->most,
                                 .trust = function->flags & INNOCUOUS ? SQLITE_VTAB_INNOCUOUS : 0,
                                 .run = table_function_call};
  if (function->flags & DIRECT_ONLY) bound->table.trust = SQLITE_VTAB_DIRECTONLY;
  return table_function_register(&extension->connection, &bound->table);
}

int call_ref(Call *call, int index, Ref *ref) {
  return access_resolve(call->store, &call->argv[index], ref);
}

int call_find(Call *call, int index, Object *object) {
  Ref ref;
  TRY(call_ref(call, index, &ref));
  return object_find(call->store, ref, object);
}

int call_object(Call *call, int index, Object *object) {
  Ref ref;
  TRY(call_ref(call, index, &ref));
  return object_require(call->store, ref, object);
}

typedef struct RootReader {
  Store *store;
  RefList *roots;
} RootReader;

static int read_root(void *context, const JsonMember *member) {
  const RootReader *reader = context;
  Ref ref;
  TRY(access_resolve(reader->store, &member->value, &ref));
  return ref_list_add(reader->roots, ref);
}

int call_roots(Call *call, int index, RefList *roots, bool *is_array) {
  const Value *argument = &call->argv[index];
  RootReader reader = {call->store, roots};
  *is_array = value_has_bytes(argument) && memchr(argument->bytes, '[', (size_t)argument->size);
  if (!*is_array) return read_root(&reader, &(JsonMember){.value = *argument});
  return json_visit(call->connection, argument, JSON_ARRAY, "the roots", read_root, &reader);
}

int call_return_text(Call *call, const char *text) {
  call->result = value_text(text);
  return value_keep(&call->result);
}
