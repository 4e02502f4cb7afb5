#include "pool/instance/list_merge.h"

#include "base/memory.h"

int item_pairing_init(ItemPairing *pairing, const ItemList *items, int first, int end) {
  *pairing = (ItemPairing){.next = memory_zeroed(end, sizeof *pairing->next)};
  if (!pairing->next) return SQLITE_NOMEM;
  for (int i = end - 1; i >= first; i--) {
    RefCount *unpaired;
    TRY(REF_MAP_ADD(&pairing->unpaired, items->at[i].ref, &unpaired, NULL));
    pairing->next[i] = (int)unpaired->count;
    unpaired->count = i + 1;
  }
  return SQLITE_OK;
}

int item_pairing_take(ItemPairing *pairing, Ref ref) {
  RefCount *unpaired = ref_map_find(&pairing->unpaired, ref);
  int index = unpaired ? (int)unpaired->count - 1 : -1;
  if (index >= 0) unpaired->count = pairing->next[index];
  return index;
}

void item_pairing_clear(ItemPairing *pairing) {
  ref_map_clear(&pairing->unpaired);
  sqlite3_free(pairing->next);
  *pairing = (ItemPairing){0};
}

/*
** A "gap" is a place for own items: gap n comes after n of the following items. This sets STARTS[n]
** to one more than the index in `current` where that gap's own items begin, if it has any. They
** run from there to the next item that is paired, which is marked in IS_PAIRED.
*/
static int find_gaps(const ListMerge *merge, int *starts, bool *is_paired) {
  ItemPairing pairing;
  int rc = item_pairing_init(&pairing, merge->items, 0, merge->items->count);
  starts[0] = 1;
  for (int i = 0; i < merge->current->count && rc == SQLITE_OK; i++) {
    int partner = merge->is_own[i] ? -1 : item_pairing_take(&pairing, merge->current->at[i].ref);
    is_paired[i] = partner >= 0;
    if (is_paired[i]) starts[partner + 1] = i + 2;
  }
  item_pairing_clear(&pairing);
  return rc;
}

static int fill_gaps(const ListMerge *merge, const int *starts, const bool *is_paired,
                     ItemList *merged) {
  const ItemList *current = merge->current;
  for (int gap = 0; gap <= merge->items->count; gap++) {
    if (gap > 0) TRY(item_list_add(merged, merge->items->at[gap - 1]));
    for (int i = starts[gap] - 1; i >= 0 && i < current->count && !is_paired[i]; i++) {
      if (!merge->is_own[i]) continue;
      if (merge->was_own) merge->was_own[merged->count] = true;
      TRY(item_list_add(merged, (Item){0, current->at[i].ref, value_borrow(&current->at[i].key)}));
    }
  }
  return SQLITE_OK;
}

int list_merge(const ListMerge *merge) {
  ItemList merged = {0};
  int *starts = memory_zeroed(merge->items->count + 1, sizeof *starts);
  bool *is_paired = memory_zeroed(merge->current->count, sizeof *is_paired);
  int rc = starts && is_paired ? find_gaps(merge, starts, is_paired) : SQLITE_NOMEM;
  if (rc == SQLITE_OK) rc = fill_gaps(merge, starts, is_paired, &merged);
  sqlite3_free(starts);
  sqlite3_free(is_paired);
  item_list_clear(merge->items);
  *merge->items = merged;
  return rc;
}
