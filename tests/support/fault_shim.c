/*
** A Tcl extension that makes SQLite fail on purpose. Load it while no connection is open.
**
**   fault_arm DB KIND N LASTING   the Nth event of KIND fails, and if LASTING all later ones too
**   fault_disarm DB               ends that, and gives the number of events that there were
**   memory_used                   sqlite3_memory_used
**   set_limit DB NAME VALUE       sqlite3_limit
**   set_locale NAME               setlocale(LC_ALL); gives the decimal point
**   in_child SCRIPT               runs SCRIPT in a forked process; gives 1 if that was killed
**   call_paths LIBRARY SCRIPT     see call_paths.h
**   disk_log SCRIPT               see disk_log.h
*/
#define _POSIX_C_SOURCE 200809L /* NOLINT: for pread and pwrite */

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <tcl.h>
#include <unistd.h>

#include "call_paths.h"
#include "disk_log.h"

typedef enum Kind { ALLOCATION, READ, WRITE, FULL, KILL, INTERRUPT, DENIAL, DISARMED } Kind;
static const char *const kind_names[] = {"allocation", "read",      "write",  "full",
                                         "kill",       "interrupt", "denial", NULL};

static struct {
  Kind kind;
  int events, failing, lasting;
} fault = {DISARMED};

static sqlite3_mem_methods real_memory;

/* Counts an event, and says whether it must fail. */
static bool strikes(Kind kind) {
  if (kind != fault.kind) return false;
  call_paths_note(++fault.events);
  return fault.lasting ? fault.events >= fault.failing : fault.events == fault.failing;
}

static void *faulty_malloc(int size) {
  return strikes(ALLOCATION) ? NULL : real_memory.xMalloc(size);
}

static void *faulty_realloc(void *memory, int size) {
  return strikes(ALLOCATION) ? NULL : real_memory.xRealloc(memory, size);
}

static ssize_t fail_with(int error) {
  errno = error;
  return -1;
}

/* Not EIO, which SQLite reports as corruption when it comes from a read. */
static ssize_t faulty_read(int file, void *bytes, size_t size, off_t offset) {
  return strikes(READ) ? fail_with(ESTALE) : pread(file, bytes, size, offset);
}

static ssize_t faulty_write(int file, const void *bytes, size_t size, off_t offset) {
  if (strikes(KILL)) raise(SIGKILL);
  if (strikes(WRITE)) return fail_with(EIO);
  if (strikes(FULL)) return fail_with(ENOSPC);
  return pwrite(file, bytes, size, offset);
}

/* A progress handler stops one statement; sqlite3_interrupt stops all until none is left. */
static int faulty_progress(void *db) {
  if (!strikes(INTERRUPT)) return 0;
  if (fault.lasting) sqlite3_interrupt(db);
  return !fault.lasting;
}

static int faulty_authorizer(void *unused, int action, const char *first, const char *second,
                             const char *schema, const char *trigger) {
  return strikes(DENIAL) ? SQLITE_DENY : SQLITE_OK;
}

static int refuse(Tcl_Interp *tcl, const char *message) {
  Tcl_SetObjResult(tcl, Tcl_NewStringObj(message, -1));
  return TCL_ERROR;
}

static int answer(Tcl_Interp *tcl, Tcl_WideInt number) {
  Tcl_SetObjResult(tcl, Tcl_NewWideIntObj(number));
  return TCL_OK;
}

/* SQLite's Tcl binding keeps the handle first in its command's data, for tests such as these. */
static sqlite3 *connection_named(Tcl_Interp *tcl, Tcl_Obj *name) {
  Tcl_CmdInfo command;
  if (!Tcl_GetCommandInfo(tcl, Tcl_GetString(name), &command)) return NULL;
  return *(sqlite3 **)command.objClientData;
}

static int fault_arm(void *unused, Tcl_Interp *tcl, int argc, Tcl_Obj *const *argv) {
  sqlite3 *db = argc == 5 ? connection_named(tcl, argv[1]) : NULL;
  if (!db) return refuse(tcl, "use fault_arm DB KIND N LASTING");
  int kind;
  if (Tcl_GetIndexFromObj(tcl, argv[2], kind_names, "kind", TCL_EXACT, &kind) != TCL_OK ||
      Tcl_GetIntFromObj(tcl, argv[3], &fault.failing) != TCL_OK ||
      Tcl_GetBooleanFromObj(tcl, argv[4], &fault.lasting) != TCL_OK) {
    return TCL_ERROR;
  }
  if (kind == INTERRUPT) sqlite3_progress_handler(db, 1, faulty_progress, db);
  if (kind == DENIAL) sqlite3_set_authorizer(db, faulty_authorizer, NULL);
  fault.kind = (Kind)kind;
  fault.events = 0;
  return TCL_OK;
}

static int fault_disarm(void *unused, Tcl_Interp *tcl, int argc, Tcl_Obj *const *argv) {
  sqlite3 *db = argc == 2 ? connection_named(tcl, argv[1]) : NULL;
  if (!db) return refuse(tcl, "use fault_disarm DB");
  sqlite3_progress_handler(db, 0, NULL, NULL);
  fault.kind = DISARMED;
  return answer(tcl, fault.events);
}

static int memory_used(void *unused, Tcl_Interp *tcl, int argc, Tcl_Obj *const *argv) {
  return answer(tcl, sqlite3_memory_used());
}

static int set_limit(void *unused, Tcl_Interp *tcl, int argc, Tcl_Obj *const *argv) {
  /* In the order of the SQLITE_LIMIT_ numbers. */
  static const char *const names[] = {"length",          "sql_length",      "column",
                                      "expr_depth",      "compound_select", "vdbe_op",
                                      "function_arg",    "attached",        "like_pattern_length",
                                      "variable_number", "trigger_depth",   NULL};
  sqlite3 *db = argc == 4 ? connection_named(tcl, argv[1]) : NULL;
  if (!db) return refuse(tcl, "use set_limit DB NAME VALUE");
  int limit, value;
  if (Tcl_GetIndexFromObj(tcl, argv[2], names, "limit", TCL_EXACT, &limit) != TCL_OK ||
      Tcl_GetIntFromObj(tcl, argv[3], &value) != TCL_OK) {
    return TCL_ERROR;
  }
  return answer(tcl, sqlite3_limit(db, limit, value));
}

static int set_locale(void *unused, Tcl_Interp *tcl, int argc, Tcl_Obj *const *argv) {
  if (argc != 2) return refuse(tcl, "use set_locale NAME");
  if (!setlocale(LC_ALL, Tcl_GetString(argv[1]))) return refuse(tcl, "no such locale");
  Tcl_SetObjResult(tcl, Tcl_NewStringObj(localeconv()->decimal_point, -1));
  return TCL_OK;
}

static int in_child(void *unused, Tcl_Interp *tcl, int argc, Tcl_Obj *const *argv) {
  if (argc != 2) return refuse(tcl, "use in_child SCRIPT");
  pid_t child = fork();
  if (child == 0) {
    int rc = Tcl_EvalObjEx(tcl, argv[1], 0);
    if (rc != TCL_OK) fprintf(stderr, "%s\n", Tcl_GetStringResult(tcl));
    _exit(rc);
  }
  int status;
  if (child < 0 || waitpid(child, &status, 0) != child) return refuse(tcl, "cannot fork");
  bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  return killed || status == 0 ? answer(tcl, killed) : refuse(tcl, "the child failed");
}

/* With lookaside off, every allocation comes to us. With no spill size, so does every write. */
static int install_faults(void) {
  sqlite3_shutdown();
  int rc = sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real_memory);
  sqlite3_mem_methods memory = real_memory;
  memory.xMalloc = faulty_malloc;
  memory.xRealloc = faulty_realloc;
  if (rc == SQLITE_OK) rc = sqlite3_config(SQLITE_CONFIG_MALLOC, &memory);
  if (rc == SQLITE_OK) rc = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1);
  if (rc == SQLITE_OK) rc = sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
  if (rc == SQLITE_OK) rc = sqlite3_config(SQLITE_CONFIG_STMTJRNL_SPILL, 0);
  sqlite3_vfs *vfs = sqlite3_vfs_find("unix");
  if (rc == SQLITE_OK) rc = vfs->xSetSystemCall(vfs, "pread64", (sqlite3_syscall_ptr)faulty_read);
  if (rc == SQLITE_OK) rc = vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)faulty_write);
  return rc;
}

int Fault_Init(Tcl_Interp *tcl) {
  int rc = install_faults();
  if (rc == SQLITE_OK) rc = disk_log_install(tcl);
  if (rc != SQLITE_OK) return refuse(tcl, sqlite3_errstr(rc));
  call_paths_install(tcl);
  Tcl_CreateObjCommand(tcl, "fault_arm", fault_arm, NULL, NULL);
  Tcl_CreateObjCommand(tcl, "fault_disarm", fault_disarm, NULL, NULL);
  Tcl_CreateObjCommand(tcl, "memory_used", memory_used, NULL, NULL);
  Tcl_CreateObjCommand(tcl, "set_limit", set_limit, NULL, NULL);
  Tcl_CreateObjCommand(tcl, "set_locale", set_locale, NULL, NULL);
  Tcl_CreateObjCommand(tcl, "in_child", in_child, NULL, NULL);
  return TCL_OK;
}
