/*
** Finds the keys that lie inside one value: at a path in JSON, or between separators in text.
**
** SQLite checks the JSON and decodes its strings, but it does not say where in the text a value
** is. That is worked out here, so that a copy can change its keys and keep every other byte.
*/
#ifndef COPYEXT_ROWS_RULES_EMBEDDING_H
#define COPYEXT_ROWS_RULES_EMBEDDING_H

#include "rows/rules/rules.h"

/* These read a "path" or a "separator". IN_NAMES makes the names of the object at PATH the keys. */
int embedding_in_json(RowRules *rules, const Value *path, bool in_names,
                      const Embedding **embedding);
int embedding_in_text(RowRules *rules, const Value *separator, const Embedding **embedding);

/* The path or the separator, as it was given. */
const char *embedding_text(const Embedding *embedding);

typedef enum KeySpelling { SPELT_AS_NUMBER, SPELT_AS_STRING, SPELT_BARE } KeySpelling;

typedef struct EmbeddedKey {
  Value key;      /* a view, valid until the visitor returns */
  int start, end; /* its bytes in the text, with the quotes of a string */
  KeySpelling spelling;
} EmbeddedKey;

typedef int EmbeddedKeyVisitor(void *context, const EmbeddedKey *key);

/* VALUE as the text in which its keys are sought. DIGITS is room for that of a number. */
Value embedding_source(const Value *value, ValueLabel *digits);

/* Visits the keys of VALUE in the order of its text. NULL and '' have none. */
int embedding_visit(Connection *connection, const Embedding *embedding, const Value *value,
                    EmbeddedKeyVisitor *visitor, void *context);

/* Appends KEY to TEXT, spelt as the key OLD was in SOURCE. */
int embedding_write_key(Connection *connection, sqlite3_str *text, const Value *source,
                        const EmbeddedKey *old, const Value *key);

#endif
