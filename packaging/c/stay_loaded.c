/*
** Keeps the library in memory once it is loaded. If the entry point fails half-way, SQLite unloads
** the library, yet keeps the functions and modules that it had registered, and calls them at close.
**
** This is for Windows and macOS, whose linkers have no `-z nodelete`.
*/
#ifdef _WIN32
#include <windows.h>
#else
#define _GNU_SOURCE /* NOLINT: the C library's name, for dladdr */
#include <dlfcn.h>
#endif

static const char address_in_library;

__attribute__((constructor)) static void stay_loaded(void) {
#ifdef _WIN32
  HMODULE library;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     &address_in_library, &library);
#else
  Dl_info library;
  if (dladdr(&address_in_library, &library)) dlopen(library.dli_fname, RTLD_LAZY | RTLD_NODELETE);
#endif
}
