/* SQLite's WebAssembly build calls this as it starts. Every connection then has copyext. */
#include "copyext.h"

int sqlite3_wasm_extra_init(const char *unused) {
  return sqlite3_auto_extension((void (*)(void))sqlite3_copyext_init);
}
