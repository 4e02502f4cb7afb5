/* Chooses what a copy holds in a link while the copy that it should point at does not exist. */
#ifndef COPYEXT_ROWS_WRITE_STAND_IN_H
#define COPYEXT_ROWS_WRITE_STAND_IN_H

#include "rows/write/written.h"

/* Call changes_decide first. */
int stand_ins_choose(RowWriter *writer);

#endif
