/* A row's key as users write it: one value, or a JSON array if the key has several columns. */
#ifndef COPYEXT_ROWS_RULES_KEYS_H
#define COPYEXT_ROWS_RULES_KEYS_H

#include "base/connection.h"
#include "base/tuples.h"

/* Reads a key of as many values as those of KEYS have, and appends it to KEYS. */
int key_parse(Connection *connection, const Value *typed, Tuples *keys);

/* The same, for a TYPED that is a JSON array even if the key has one column. */
int key_parse_array(Connection *connection, const Value *typed, Tuples *keys);

/* The reverse, for WIDTH VALUES. *KEY may be a view of VALUES. The caller clears it. */
int key_format(Connection *connection, const Value *values, int width, Value *key);

/* key_format for the values of a tuple at WIDTH POSITIONS, or for its first if that is NULL. */
int key_format_tuple(Connection *connection, const Tuples *tuples, int index, const int *positions,
                     int width, Value *key);

#endif
