#define _GNU_SOURCE /* NOLINT: for dlinfo */

#include "call_paths.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdint.h>

enum { MOST_FRAMES = 256 };

/* The return addresses of a path, from the innermost. Zeros fill the rest. */
typedef struct Path {
  int offsets[48];
} Path;

static const struct link_map *library; /* NULL unless `call_paths` is running */
static Tcl_HashTable events_by_path;

static Path present_path(void) {
  void *frames[MOST_FRAMES];
  int count = backtrace(frames, MOST_FRAMES);
  Path path = {{0}};
  size_t length = 0;
  for (int i = 0; i < count && length < sizeof path / sizeof(int) - 1; i++) {
    /* A library's code lies between its start and its dynamic section. */
    uintptr_t address = (uintptr_t)frames[i];
    if (address < library->l_addr || address >= (uintptr_t)library->l_ld) continue;
    path.offsets[length++] = (int)(address - library->l_addr);
  }
  return path;
}

void call_paths_note(int number) {
  if (!library) return;
  Path path = present_path();
  int is_new;
  Tcl_HashEntry *entry = Tcl_CreateHashEntry(&events_by_path, &path, &is_new);
  if (is_new) Tcl_SetHashValue(entry, Tcl_NewObj());
  Tcl_ListObjAppendElement(NULL, Tcl_GetHashValue(entry), Tcl_NewIntObj(number));
}

static Tcl_Obj *take_paths(void) {
  Tcl_Obj *paths = Tcl_NewObj();
  Tcl_HashSearch search;
  Tcl_HashEntry *entry = Tcl_FirstHashEntry(&events_by_path, &search);
  for (; entry; entry = Tcl_NextHashEntry(&search)) {
    Tcl_Obj *path = Tcl_NewObj();
    for (const int *offset = Tcl_GetHashKey(&events_by_path, entry); *offset; offset++) {
      Tcl_ListObjAppendElement(NULL, path, Tcl_NewIntObj(*offset));
    }
    Tcl_ListObjAppendElement(NULL, paths, path);
    Tcl_ListObjAppendElement(NULL, paths, Tcl_GetHashValue(entry));
  }
  Tcl_DeleteHashTable(&events_by_path);
  return paths;
}

static int call_paths(void *unused, Tcl_Interp *tcl, int argc, Tcl_Obj *const *argv) {
  void *handle = argc == 3 ? dlopen(Tcl_GetString(argv[1]), RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &library) != 0) {
    Tcl_SetObjResult(tcl, Tcl_NewStringObj("use call_paths LOADED_LIBRARY SCRIPT", -1));
    return TCL_ERROR;
  }
  Tcl_InitHashTable(&events_by_path, sizeof(Path) / sizeof(int));
  int rc = Tcl_EvalObjEx(tcl, argv[2], 0);
  library = NULL;
  dlclose(handle);
  Tcl_Obj *paths = take_paths();
  Tcl_IncrRefCount(paths);
  if (rc == TCL_OK) Tcl_SetObjResult(tcl, paths);
  Tcl_DecrRefCount(paths);
  return rc;
}

void call_paths_install(Tcl_Interp *tcl) {
  void *frame;
  backtrace(&frame, 1); /* loads the unwinder once, and not again in each forked process */
  Tcl_CreateObjCommand(tcl, "call_paths", call_paths, NULL, NULL);
}
