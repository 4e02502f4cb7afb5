// SQLite's API looks for the memory here. Emscripten 3.1.6 exports it only in a build with threads.
/* global Module, wasmMemory */
Module.wasmMemory = wasmMemory;
