#include "pool/copy/misplaced.h"

#include "base/tuples.h"
#include "pool/store/load.h"
#include "pool/store/origins.h"
#include "pool/store/overrides.h"

enum { CLUE_POOL, CLUE_FIELD, CLUE_VALUE, CLUE_PART, CLUE_WIDTH };

typedef struct MisplacedSearch {
  Store *store;
  const RefMap *guessed;
  OriginList links; /* of the members whose origins were guessed */
  OverrideList overrides;
  RefMap members, parts; /* of LoadedObject */
  RefMap claimed;        /* the parts that a member matches in full */
  Tuples clues;          /* for each value of a field, the first unclaimed part that has it */
} MisplacedSearch;

static int want_guessed_part(MisplacedSearch *search, Ref ref) {
  LoadedObject *part;
  if (!ref_map_find(search->guessed, ref)) return SQLITE_OK;
  return REF_MAP_ADD(&search->parts, ref, &part, NULL);
}

/* The parts include those that the instance goes without, which only an override names. */
static int load_members_and_parts(MisplacedSearch *search, Ref instance) {
  OriginList *links = &search->links;
  TRY(origins_of_instance(search->store, instance, links));
  TRY(overrides_of_instance(search->store, instance, &search->overrides));
  int count = 0;
  for (int i = 0; i < links->count; i++) {
    LoadedObject *member;
    if (!ref_map_find(search->guessed, links->at[i].origin)) continue;
    TRY(REF_MAP_ADD(&search->members, links->at[i].ref, &member, NULL));
    TRY(want_guessed_part(search, links->at[i].origin));
    links->at[count++] = links->at[i];
  }
  links->count = count;
  for (int i = 0; i < search->overrides.count; i++) {
    const Override *row = &search->overrides.at[i];
    if (override_names_lost_origin(row)) TRY(want_guessed_part(search, row->item));
  }
  TRY(objects_load(search->store, &search->members, 0));
  return objects_load(search->store, &search->parts, 0);
}

/*
** NULL says nothing, since an export or an import may have left the value out. Nor does a dynamic
** value: the numbers in an array, such as a position, often trade places with no element moved.
*/
static bool is_clue(const LoadedObject *object, const Field *field) {
  return field->kind == FIELD_VALUE && !field->owner->dynamic && !field_is_local(field) &&
         !value_is_null(&object->record.cells[field->index].value);
}

static bool is_followed_clue(const MisplacedSearch *search, const LoadedObject *member,
                             const Field *field) {
  Override key = override_of_field(member->ref, OVERRIDE_FIELD, field, 0);
  return is_clue(member, field) && !override_list_find(&search->overrides, &key);
}

/* How many of the values that MEMBER took from its true origin are not those of PART. */
static int count_unlike_values(const MisplacedSearch *search, const LoadedObject *member,
                               Ref part) {
  const Record *own = &member->record;
  const Record *other = &((const LoadedObject *)ref_map_find(&search->parts, part))->record;
  int count = 0;
  for (int i = 0; own->type && i < own->type->field_count; i++) {
    const Field *field = own->type->fields[i];
    if (!is_followed_clue(search, member, field)) continue;
    count += !other->type || !pool_is_a(other->type, field->owner) ||
             !value_identical(&own->cells[i].value, &other->cells[i].value);
  }
  return count;
}

/*
** Fills CLUE for OBJECT's value of FIELD, and finds it among the clues: *INDEX is -1 if it is new.
*/
static int find_clue(MisplacedSearch *search, const LoadedObject *object, const Field *field,
                     Value *clue, int *index) {
  clue[CLUE_POOL] = value_integer(field->owner->id);
  clue[CLUE_FIELD] = value_integer(field->index);
  clue[CLUE_VALUE] = value_borrow(&object->record.cells[field->index].value);
  clue[CLUE_PART] = value_integer(object->ref);
  return tuples_find(&search->clues, clue, index);
}

static int add_clues(MisplacedSearch *search, const LoadedObject *part) {
  const Pool *type = part->record.type;
  for (int i = 0; type && i < type->field_count; i++) {
    Value clue[CLUE_WIDTH];
    int index;
    if (!is_clue(part, type->fields[i])) continue;
    TRY(find_clue(search, part, type->fields[i], clue, &index));
    if (index < 0) TRY(tuples_append(&search->clues, clue));
  }
  return SQLITE_OK;
}

/* Tries only one part for each of the member's values, so that the search takes linear time. */
static int find_likelier_origin(MisplacedSearch *search, const Origin *link, Misplaced *found) {
  const LoadedObject *member = ref_map_find(&search->members, link->ref);
  int fewest = count_unlike_values(search, member, link->origin);
  for (int i = 0; fewest > 0 && i < member->record.type->field_count; i++) {
    const Field *field = member->record.type->fields[i];
    Value clue[CLUE_WIDTH];
    int index;
    if (!is_followed_clue(search, member, field)) continue;
    TRY(find_clue(search, member, field, clue, &index));
    if (index < 0) continue;
    Ref part = tuples_value(&search->clues, index, CLUE_PART).integer;
    int unlike = count_unlike_values(search, member, part);
    if (unlike >= fewest) continue;
    fewest = unlike;
    *found = (Misplaced){link->origin, part};
  }
  return SQLITE_OK;
}

static int search_for_misplaced(MisplacedSearch *search, Ref instance, Misplaced *found) {
  TRY(load_members_and_parts(search, instance));
  for (int i = 0; i < search->links.count; i++) {
    const Origin *link = &search->links.at[i];
    if (count_unlike_values(search, ref_map_find(&search->members, link->ref), link->origin) == 0)
      TRY(ref_set_add(&search->claimed, link->origin));
  }
  for (int i = 0; i < search->parts.count; i++) {
    const LoadedObject *part = ref_map_at(&search->parts, i);
    if (!ref_map_find(&search->claimed, part->ref)) TRY(add_clues(search, part));
  }
  for (int i = 0; i < search->links.count && !found->origin; i++)
    TRY(find_likelier_origin(search, &search->links.at[i], found));
  return SQLITE_OK;
}

int misplaced_find(Store *store, Ref instance, const RefMap *guessed, Misplaced *found) {
  *found = (Misplaced){0};
  if (guessed->count == 0) return SQLITE_OK;
  MisplacedSearch search = {store, guessed, .clues = {.key_width = CLUE_PART, .width = CLUE_WIDTH}};
  int rc = search_for_misplaced(&search, instance, found);
  origin_list_clear(&search.links);
  override_list_clear(&search.overrides);
  objects_unload(&search.members);
  objects_unload(&search.parts);
  ref_map_clear(&search.claimed);
  tuples_clear(&search.clues);
  return rc;
}
