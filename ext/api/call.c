#include "api/call.h"

#include "base/copy_map.h"
#include "base/json_read.h"
#include "base/memory.h"
#include "pool/store/access.h"
#include "pool/store/objects.h"

enum { OPTIONAL_ARGUMENTS = 3, USUAL_ARGUMENTS = 8 };

int call_refuse_usage(Call *call) {
  return fail(call->connection, "wrong arguments; use %s(%s)", call->function->name,
              call->function->usage);
}

static int call_work(void *argument) {
  Call *call = argument;
  return call->function->run(call);
}

static int call_in_store(Call *call) {
  Store *store = call->store;
  sqlite3 *db = call->connection->db;
  if ((call->function->flags & NEEDS_TRANSACTION) && sqlite3_get_autocommit(db) &&
      sqlite3_txn_state(db, store->schema) != SQLITE_TXN_WRITE) {
    return fail(call->connection, "it needs a write transaction; run BEGIN first");
  }
  TRY(store_enter(store));
  int presented = store->presented.count;
  int rc = call->function->flags & WRITES ? store_write(store, call_work, call) : call_work(call);
  store->presented.count = presented;
  store_leave(store);
  return rc;
}

static int call_with_arguments(Call *call, Value *views, sqlite3_value **argv) {
  const Function *function = call->function;
  if (call->argc < function->least || call->argc > function->most) return call_refuse_usage(call);
  for (int i = 0; i < call->argc; i++)
    TRY(value_view(argv[i], &views[i]));
  call->argv = views;
  if (!(function->flags & (READS | WRITES))) return function->run(call);
  TRY(stores_choose(&call->extension->stores, &call->store));
  return call_in_store(call);
}

int call_run(Call *call, int argc, sqlite3_value **argv) {
  Extension *extension = call->extension;
  Connection *connection = call->connection = &extension->connection;
  Value usual[USUAL_ARGUMENTS + OPTIONAL_ARGUMENTS] = {{0}};
  Value *views = usual;
  if (argc > USUAL_ARGUMENTS) views = memory_zeroed(argc + OPTIONAL_ARGUMENTS, sizeof *views);
  if (!views) return SQLITE_NOMEM;
  call->argc = argc;
  error_clear(connection);

  /* A copy that fails leaves no trace in copy_map, and one inside a running copy gives way to it.
   */
  CopyMap *map = copy_map_retain(connection->copy_map);
  extension->calls++;
  int rc = call_with_arguments(call, views, argv);
  extension->calls--;
  const Store *writing = extension->stores.writing;
  if (rc != SQLITE_OK || (writing && writing->copy)) copy_map_publish(connection, map);
  copy_map_release(map);

  if (extension->calls == 0) statements_trim(connection);
  if (views != usual) sqlite3_free(views);
  call->argv = NULL;
  return rc;
}

typedef struct BoundFunction {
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

static void bound_function_free(void *bound) {
  extension_release(((BoundFunction *)bound)->extension);
  sqlite3_free(bound);
}

int function_register(Extension *extension, const Function *function) {
  BoundFunction *bound = memory_zeroed(1, sizeof *bound);
  if (!bound) return SQLITE_NOMEM;
  *bound = (BoundFunction){extension_retain(extension), function};
  int flags = SQLITE_UTF8;
  if (function->flags & INNOCUOUS) flags |= SQLITE_INNOCUOUS;
  if (function->flags & DIRECT_ONLY) flags |= SQLITE_DIRECTONLY;
  flags |= function->flags & DETERMINISTIC ? SQLITE_DETERMINISTIC
                                           : SQLITE_SUBTYPE | SQLITE_RESULT_SUBTYPE;
  return sqlite3_create_function_v2(extension->connection.db, function->name, -1, flags, bound,
                                    function_call, NULL, NULL, bound_function_free);
}

int call_ref(Call *call, int index, Ref *ref) {
  return access_resolve(call->store, &call->argv[index], ref);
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
