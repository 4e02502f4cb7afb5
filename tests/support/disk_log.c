#include "disk_log.h"

#include <sqlite3.h>

/* This follows the real VFS's file, whose pMethods then points at it. */
typedef struct LoggedFile {
  sqlite3_io_methods methods;
  const sqlite3_io_methods *real;
  const char *path;
} LoggedFile;

static sqlite3_vfs *real_vfs;
static Tcl_Obj *events; /* NULL outside disk_log */

static const LoggedFile *logged(const sqlite3_file *file) {
  return (const LoggedFile *)file->pMethods;
}

static Tcl_Obj *log_event(const char *kind, const char *path) {
  Tcl_Obj *event =
      Tcl_NewListObj(2, (Tcl_Obj *[]){Tcl_NewStringObj(kind, -1), Tcl_NewStringObj(path, -1)});
  Tcl_ListObjAppendElement(NULL, events, event);
  return event;
}

static int logged_write(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
  if (events) {
    Tcl_Obj *event = log_event("write", logged(file)->path);
    Tcl_ListObjAppendElement(NULL, event, Tcl_NewWideIntObj(offset));
    Tcl_ListObjAppendElement(NULL, event, Tcl_NewByteArrayObj(bytes, size));
  }
  return logged(file)->real->xWrite(file, bytes, size, offset);
}

static int logged_truncate(sqlite3_file *file, sqlite3_int64 size) {
  if (events)
    Tcl_ListObjAppendElement(NULL, log_event("truncate", logged(file)->path),
                             Tcl_NewWideIntObj(size));
  return logged(file)->real->xTruncate(file, size);
}

/* The log is all that a test reads, so it need not wait for the disk. */
static int logged_sync(sqlite3_file *file, int flags) {
  if (!events) return logged(file)->real->xSync(file, flags);
  log_event("sync", logged(file)->path);
  return SQLITE_OK;
}

static int logged_open(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags,
                       int *granted) {
  int rc = real_vfs->xOpen(real_vfs, path, file, flags, granted);
  if (rc != SQLITE_OK || !path) return rc;
  LoggedFile *extra = (LoggedFile *)((char *)file + real_vfs->szOsFile);
  *extra = (LoggedFile){*file->pMethods, file->pMethods, path};
  extra->methods.xWrite = logged_write;
  extra->methods.xTruncate = logged_truncate;
  extra->methods.xSync = logged_sync;
  file->pMethods = &extra->methods;
  return SQLITE_OK;
}

static int logged_delete(sqlite3_vfs *vfs, const char *path, int is_durable) {
  if (events) log_event("delete", path);
  if (events && is_durable) log_event("sync", path);
  return real_vfs->xDelete(real_vfs, path, is_durable && !events);
}

static int disk_log(void *unused, Tcl_Interp *tcl, int argc, Tcl_Obj *const *argv) {
  if (argc != 2 || events) {
    Tcl_SetObjResult(tcl, Tcl_NewStringObj("use disk_log SCRIPT, and not inside another", -1));
    return TCL_ERROR;
  }
  events = Tcl_NewObj();
  Tcl_IncrRefCount(events);
  int rc = Tcl_EvalObjEx(tcl, argv[1], 0);
  if (rc == TCL_OK) Tcl_SetObjResult(tcl, events);
  Tcl_DecrRefCount(events);
  events = NULL;
  return rc;
}

int disk_log_install(Tcl_Interp *tcl) {
  static sqlite3_vfs vfs;
  real_vfs = sqlite3_vfs_find("unix");
  vfs = *real_vfs;
  vfs.zName = "disk_log";
  vfs.szOsFile += (int)sizeof(LoggedFile);
  vfs.xOpen = logged_open;
  vfs.xDelete = logged_delete;
  Tcl_CreateObjCommand(tcl, "disk_log", disk_log, NULL, NULL);
  return sqlite3_vfs_register(&vfs, 1);
}
