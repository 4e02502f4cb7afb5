/* graph_diff: the differences between two graphs, each in the pools or in an exported document. */
#ifndef COPYEXT_POOL_DIFF_DIFF_H
#define COPYEXT_POOL_DIFF_DIFF_H

#include "base/table_function.h"
#include "pool/diff/source.h"
#include "pool/store/store.h"

/* SOURCES are the graph before and the graph after. Adds rows (path, change, old, new) to ROWS. */
int graph_diff(Store *store, const DiffSource *sources, const Value *options, ResultRows *rows);

#endif
