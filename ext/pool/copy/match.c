#include "pool/copy/match.h"

#include "base/json_read.h"
#include "base/memory.h"

/*
** A key, for the objects of exactly one type. A pool's subtypes each get a MatchKey of their own.
*/
typedef struct MatchKey {
  const Pool *type;
  const Field **at;
  int count, capacity;
  const UniqueKey *unique; /* the constraint that `true` took it from, or NULL */
  sqlite3_stmt *lookup;    /* prepared on first use */
} MatchKey;

static Connection *matcher_connection(const Matcher *matcher) {
  return matcher->copy->store->connection;
}

static int begin_match_key(Matcher *matcher, const Pool *type, const UniqueKey *unique) {
  TRY(ARRAY_RESERVE(&matcher->keys));
  matcher->keys.at[matcher->keys.count++] = (MatchKey){type, .unique = unique};
  return SQLITE_OK;
}

static int extend_match_key(Matcher *matcher, const Field *field) {
  MatchKey *key = &matcher->keys.at[matcher->keys.count - 1];
  TRY(ARRAY_RESERVE(key));
  key->at[key->count++] = field;
  return SQLITE_OK;
}

/* Reads the fields of one key, as they are named in POOL. */
typedef struct MatchKeyReader {
  Matcher *matcher;
  const Pool *pool;
} MatchKeyReader;

static int read_match_field(void *context, const JsonMember *member) {
  const MatchKeyReader *reader = context;
  const Field *field;
  TRY(pool_field(reader->pool, &member->value, &field));
  if (!field->list) return extend_match_key(reader->matcher, field);
  return fail(pool_connection(reader->pool), "%s is a list, which cannot be matched", field->label);
}

static int add_unique_match_keys(Matcher *matcher, const Pool *type, const Pool *pool) {
  for (int i = 0; i < pool->level_count; i++) {
    const Declaration *declaration = &pool->levels[i]->declaration;
    for (int j = 0; j < declaration->keys.count; j++) {
      const UniqueKey *unique = &declaration->keys.at[j];
      TRY(begin_match_key(matcher, type, unique));
      for (int k = 0; k < unique->count; k++)
        TRY(extend_match_key(matcher, unique->at[k].field));
    }
  }
  return SQLITE_OK;
}

/* Adds the keys that FIELDS, the member of "match" for POOL, gives to objects of TYPE. */
static int add_match_keys(Matcher *matcher, const Pool *type, const Pool *pool,
                          const JsonMember *fields) {
  Connection *connection = pool_connection(pool);
  int before = matcher->keys.count;
  if (fields->kind == JSON_BOOLEAN) {
    TRY(add_unique_match_keys(matcher, type, pool));
    if (matcher->keys.count > before) return SQLITE_OK;
    return fail(connection, "pool %s has no UNIQUE field; name the fields to match", pool->name);
  }
  TRY(begin_match_key(matcher, type, NULL));
  TRY(json_visit_list(connection, fields, read_match_field, &(MatchKeyReader){matcher, pool}));
  if (matcher->keys.at[before].count > 0) return SQLITE_OK;
  return fail(connection, "name at least one field of pool %s", pool->name);
}

static int read_matched_pool(void *context, const JsonMember *member) {
  Matcher *matcher = context;
  const Catalog *catalog = matcher->copy->catalog;
  const Pool *pool;
  TRY(catalog_pool(catalog, &member->key, &pool));
  bool is_false = member->kind == JSON_BOOLEAN && !member->value.integer;
  if (is_false || value_is_null(&member->value)) return SQLITE_OK;
  if (pool->dynamic) {
    return fail(catalog->connection, "pool %s is dynamic, and has no fields to name", pool->name);
  }
  for (int i = pool->index; i < catalog->count; i++) {
    if (pool_is_a(catalog->at[i], pool)) TRY(add_match_keys(matcher, catalog->at[i], pool, member));
  }
  return SQLITE_OK;
}

int matcher_init(Matcher *matcher, Copy *copy, const Document *document) {
  *matcher = (Matcher){copy, document};
  const Value *match = &copy->options->match;
  if (value_is_null(match)) return SQLITE_OK;
  Connection *connection = matcher_connection(matcher);
  int rc = json_visit(connection, match, JSON_OBJECT, "it", read_matched_pool, matcher);
  if (rc == SQLITE_ERROR) error_prefix(connection, rc, "\"match\"");
  return rc;
}

void matcher_clear(Matcher *matcher) {
  for (int i = 0; i < matcher->keys.count; i++) {
    sqlite3_finalize(matcher->keys.at[i].lookup);
    sqlite3_free(matcher->keys.at[i].at);
  }
  sqlite3_free(matcher->keys.at);
  ref_map_clear(&matcher->tried);
  ref_list_clear(&matcher->waiting);
  *matcher = (Matcher){0};
}

/* The lookup reads the pool's own table, which knows its indexes, subtypes and accesses. */
static int prepare_match_lookup(Connection *connection, MatchKey *key) {
  sqlite3_str *terms = sqlite3_str_new(connection->db);
  for (int i = 0; i < key->count; i++) {
    sqlite3_str_appendf(terms, "%sp.%s = ?", i ? " AND " : "", key->at[i]->column);
    const char *collation = key->unique ? key->unique->at[i].collation : NULL;
    if (collation) sqlite3_str_appendf(terms, " COLLATE \"%w\"", collation);
  }
  char *where;
  TRY(memory_finish_text(terms, &where));
  return statement_prepare(connection, &key->lookup,
                           "SELECT p.ref FROM \"%w\".\"%w\" AS p WHERE %z", key->type->schema,
                           key->type->name, where);
}

/* Binds OBJECT's values of KEY. *CAN_MATCH is false if one of them equals nothing. */
static int bind_match_key(const Matcher *matcher, const MatchKey *key, const DocumentObject *object,
                          bool *can_match) {
  *can_match = true;
  for (int i = 0; i < key->count; i++) {
    const Field *field = key->at[i];
    Value value = document_value(matcher->document, object, field);
    if (value.type == VALUE_ABSENT && !key->unique) {
      return fail(matcher_connection(matcher), "the document does not give its %s%s", field->name,
                  object->is_outside ? ", since an outside object has only UNIQUE fields" : "");
    }
    if (field->kind != FIELD_VALUE && value.type == SQLITE_INTEGER) {
      const CopyEntry *target = copy_find(matcher->copy, value.integer);
      value = ref_value(target && target->state == STATE_MAPPED ? target->made : 0);
    }
    *can_match &= !value_is_null(&value);
    TRY(value_bind(key->lookup, i + 1, &value));
  }
  return SQLITE_OK;
}

/* FOUND is the match by an earlier key, or 0. It becomes the match by KEY, if there is one. */
static int look_up_match(const Matcher *matcher, MatchKey *key, const DocumentObject *object,
                         Ref *found) {
  Connection *connection = matcher_connection(matcher);
  bool can_match;
  if (!key->lookup) TRY(prepare_match_lookup(connection, key));
  int rc = bind_match_key(matcher, key, object, &can_match);
  while (can_match && statement_next(connection, key->lookup, &rc)) {
    Ref ref = sqlite3_column_int64(key->lookup, 0);
    if (*found && *found != ref) {
      rc =
          fail(connection, "both %lld and %lld match it; name one of them in \"map\"", *found, ref);
    }
    *found = ref;
  }
  sqlite3_reset(key->lookup);
  return rc;
}

static int search_for_match(Matcher *matcher, const DocumentObject *object) {
  const Pool *type = document_type(matcher->document, object);
  assert(type);
  Ref found = 0;
  for (int i = 0; i < matcher->keys.count; i++) {
    if (matcher->keys.at[i].type != type) continue;
    int rc = look_up_match(matcher, &matcher->keys.at[i], object, &found);
    if (rc == SQLITE_ERROR) {
      error_prefix(matcher_connection(matcher), rc, "\"match\": the document's %s %lld", type->name,
                   object->ref);
    }
    TRY(rc);
  }
  if (!found) return SQLITE_OK;
  CopyEntry *entry;
  TRY(WALK_MEET(&matcher->copy->walk, object->ref, &entry, NULL));
  entry_set_copy(entry, type, STATE_MAPPED, found);
  return SQLITE_OK;
}

static bool awaits_search(const Matcher *matcher, Ref ref) {
  const Pool *type = document_type(matcher->document, document_find(matcher->document, ref));
  for (int i = 0; i < matcher->keys.count; i++) {
    if (matcher->keys.at[i].type != type) continue;
    return !copy_find(matcher->copy, ref) && !ref_map_find(&matcher->tried, ref);
  }
  return false;
}

/* A target of OBJECT's keys that must be searched for before OBJECT is, or 0. */
static Ref target_to_search_first(const Matcher *matcher, const DocumentObject *object) {
  for (int i = 0; i < matcher->keys.count; i++) {
    const MatchKey *key = &matcher->keys.at[i];
    if (key->type != document_type(matcher->document, object)) continue;
    for (int j = 0; j < key->count; j++) {
      Value value = document_value(matcher->document, object, key->at[j]);
      if (key->at[j]->kind == FIELD_VALUE || value.type != SQLITE_INTEGER) continue;
      if (awaits_search(matcher, value.integer)) return value.integer;
    }
  }
  return 0;
}

/* Keys that lead round in a circle match nothing: the last finds its target still unmatched. */
int matcher_find(Matcher *matcher, Ref ref) {
  RefList *waiting = &matcher->waiting;
  if (matcher->keys.count == 0 || !awaits_search(matcher, ref)) return SQLITE_OK;
  while (ref || waiting->count > 0) {
    if (ref) TRY(ref_set_add(&matcher->tried, ref));
    if (ref) TRY(ref_list_add(waiting, ref));
    const DocumentObject *object =
        document_find(matcher->document, waiting->at[waiting->count - 1]);
    ref = target_to_search_first(matcher, object);
    if (ref) continue;
    waiting->count--;
    TRY(search_for_match(matcher, object));
  }
  return SQLITE_OK;
}
