/* Lets a removal go on when each row that is left waits for another. */
#ifndef COPYEXT_ROWS_REMOVE_CYCLES_H
#define COPYEXT_ROWS_REMOVE_CYCLES_H

#include "rows/remove/remover.h"

/* Does away with one link of a cycle, or with the rows of one table. If it cannot, it refuses. */
int cycles_break_one(RowRemover *remover);

#endif
