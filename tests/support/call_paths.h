/*
** Says by which calls copyext reaches each event of fault_shim.c, so that a sweep can fail each
** place in the code without failing every event.
**
** The Tcl command `call_paths LIBRARY SCRIPT` runs SCRIPT, and gives a dict. Each key is a path:
** the return addresses within the loaded LIBRARY that were on the stack. Its value lists events.
*/
#ifndef COPYEXT_TESTS_CALL_PATHS_H
#define COPYEXT_TESTS_CALL_PATHS_H

#include <tcl.h>

void call_paths_install(Tcl_Interp *tcl);

/* Files the event of that NUMBER under the present path, if `call_paths` is running. */
void call_paths_note(int number);

#endif
