/* Completes the cycles: replaces each stand-in with the key of the copy that it stood for. */
#ifndef COPYEXT_ROWS_WRITE_REPOINT_H
#define COPYEXT_ROWS_WRITE_REPOINT_H

#include "rows/write/written.h"

/* Call it once every copy is inserted. */
int repoint_links(RowWriter *writer);

#endif
