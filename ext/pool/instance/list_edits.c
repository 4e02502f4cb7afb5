#include "pool/instance/list_edits.h"

#include "base/memory.h"
#include "base/subsequence.h"
#include "pool/instance/list_merge.h"
#include "pool/store/find.h"
#include "pool/store/holders.h"
#include "pool/store/items.h"
#include "pool/store/overrides.h"

int list_edits_note_key(Store *store, Ref ref, const Value *key) {
  Override row = {ref, OVERRIDE_KEY};
  TRY(items_normalize_key(store->connection, key, &row.field));
  int rc = overrides_put(store, &row);
  value_clear(&row.field);
  return rc;
}

/* A dead weak ref counts as the null that a refresh would make of it. */
static int note_taken(Store *store, const Origin *member, const Occurrence *taken) {
  Origin item;
  Object object = {0};
  TRY(origin_find(store, taken->item, &item));
  if (item.instance == member->instance) return overrides_note_removal(store, taken, item.origin);
  if (taken->field->kind == FIELD_WEAK) TRY(object_find(store, taken->item, &object));
  bool is_null = taken->field->kind == FIELD_WEAK && !object.type;
  return overrides_note_removal(store, taken, is_null ? 0 : taken->item);
}

/*
** An object that has no holder but this one cannot be in the list twice, which saves a search.
** Counts change before the report, so an item that comes IS_COUNTED, and one that goes is not.
*/
static int locate_item(Store *store, Occurrence *occurrence, i64 position, bool is_counted) {
  if (occurrence->field->kind == FIELD_STRONG) {
    Object object;
    Holders holders;
    TRY(object_find(store, occurrence->item, &object));
    if (object.type) TRY(holders_read(&object, &holders));
    if (object.type && holders.count - holders.retains <= is_counted) return SQLITE_OK;
  }
  return occurrence_locate(occurrence, position);
}

int list_edits_note_item(Store *store, const Origin *member, const StoreChange *change) {
  const Item *item = change->item;
  if (item->key.type == SQLITE_TEXT) return list_edits_note_key(store, member->ref, &item->key);
  if (change->kind != CHANGE_INSERT) {
    Ref ref = change->kind == CHANGE_TAKE ? item->ref : change->former;
    Occurrence taken = {member->ref, change->field, ref};
    TRY(locate_item(store, &taken, item->position, false));
    TRY(note_taken(store, member, &taken));
  }
  if (change->kind == CHANGE_TAKE) return SQLITE_OK;
  Occurrence inserted = {member->ref, change->field, item->ref};
  TRY(locate_item(store, &inserted, item->position, change->kind == CHANGE_INSERT));
  return overrides_note_insertion(store, &inserted);
}

/* A list before and after it is written whole. */
typedef struct ListWrite {
  Store *store;
  const Origin *member;
  const Field *field;
  ItemList before;
  const ItemList *after;
  int *partners; /* for each item of `after`: the index in `before` of the same item, or -1 */
  bool *stays;   /* for each item of `after` */
  bool *stayed;  /* for each item of `before` */
  Arena arena;
} ListWrite;

/* Items at the two ends are paired first, so that one edit among equal items is one override. */
static int pair_items(ListWrite *write) {
  const ItemList *before = &write->before, *after = write->after;
  int head = 0, tail = 0, least = before->count < after->count ? before->count : after->count;
  for (; head < least && before->at[head].ref == after->at[head].ref; head++)
    write->partners[head] = head;
  for (; head + tail < least; tail++) {
    int old_index = before->count - 1 - tail, new_index = after->count - 1 - tail;
    if (before->at[old_index].ref != after->at[new_index].ref) break;
    write->partners[new_index] = old_index;
  }
  ItemPairing pairing = {0};
  int rc = item_pairing_init(&pairing, before, head, before->count - tail);
  for (int i = head; i < after->count - tail && rc == SQLITE_OK; i++)
    write->partners[i] = item_pairing_take(&pairing, after->at[i].ref);
  item_pairing_clear(&pairing);
  return rc;
}

/* In a hash, an element stays if its key does, wherever that is. */
static int find_unchanged_items(ListWrite *write) {
  const ItemList *after = write->after;
  write->partners = arena_zeroed(&write->arena, after->count, sizeof *write->partners);
  write->stays = arena_zeroed(&write->arena, after->count, sizeof *write->stays);
  write->stayed = arena_zeroed(&write->arena, write->before.count, sizeof *write->stayed);
  TRY(arena_status(&write->arena));
  TRY(pair_items(write));
  TRY(subsequence_longest(write->partners, after->count, write->stays));
  for (int i = 0; i < after->count; i++) {
    int partner = write->partners[i];
    if (partner >= 0 && after->at[i].key.type == SQLITE_TEXT) {
      write->stays[i] = value_identical(&after->at[i].key, &write->before.at[partner].key);
    }
    if (write->stays[i]) write->stayed[partner] = true;
  }
  return SQLITE_OK;
}

/* Notes the items of one side that are not UNCHANGED, as if they were edited one after another. */
static int note_changed_items(const ListWrite *write, const ItemList *items, const bool *unchanged,
                              RefMap *seen) {
  bool are_taken = items == &write->before;
  for (int i = 0; i < items->count; i++) {
    const Item *item = &items->at[i];
    RefCount *earlier;
    TRY(REF_MAP_ADD(seen, item->ref, &earlier, NULL));
    Occurrence occurrence = {write->member->ref, write->field, item->ref, earlier->count};
    earlier->count += unchanged[i] || !are_taken;
    if (unchanged[i]) continue;
    TRY(item->key.type == SQLITE_TEXT
            ? list_edits_note_key(write->store, occurrence.holder, &item->key)
        : are_taken ? note_taken(write->store, write->member, &occurrence)
                    : overrides_note_insertion(write->store, &occurrence));
  }
  return SQLITE_OK;
}

int list_edits_note_write(Store *store, const Origin *member, const Field *field,
                          const ItemList *after) {
  ListWrite write = {store, member, field, .after = after};
  RefMap seen = {0};
  int rc = items_load(field, member->ref, &write.before);
  if (rc == SQLITE_OK) rc = find_unchanged_items(&write);
  if (rc == SQLITE_OK) rc = note_changed_items(&write, &write.before, write.stayed, &seen);
  ref_map_clear(&seen);
  if (rc == SQLITE_OK) rc = note_changed_items(&write, after, write.stays, &seen);
  ref_map_clear(&seen);
  item_list_clear(&write.before);
  arena_clear(&write.arena);
  return rc;
}
