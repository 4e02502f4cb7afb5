/*
** A VFS that can log what SQLite asks of the disk, from which power_cut.tcl works out what a power
** cut might leave there.
**
** The Tcl command `disk_log SCRIPT` runs SCRIPT, and gives a list of what it did to named files:
** {write PATH OFFSET BYTES}, {truncate PATH SIZE}, {sync PATH} and {delete PATH}. A deletion that
** SQLite makes durable is followed by a sync.
*/
#ifndef COPYEXT_TESTS_DISK_LOG_H
#define COPYEXT_TESTS_DISK_LOG_H

#include <tcl.h>

/* Makes that VFS the default, and creates the command. Returns a result code of SQLite. */
int disk_log_install(Tcl_Interp *tcl);

#endif
