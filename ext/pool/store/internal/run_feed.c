#include "pool/store/internal/run_feed.h"

static bool run_feed_next(Feed *feed) {
  RunFeed *runs = (RunFeed *)feed;
  if (runs->run_end >= runs->end) return false;
  runs->run_start = runs->run_end;
  runs->run_end = slot_order_run_end(&runs->order, runs->map, runs->run_start);
  feed->cells[0] = slot_order_ref(&runs->order, runs->map, runs->run_start);
  feed->cells[1] = slot_order_ref(&runs->order, runs->map, runs->run_end - 1);
  return true;
}

int run_feed_init(RunFeed *runs, const RefMap *map, int first) {
  *runs = (RunFeed){{run_feed_next}, map};
  for (int i = first; i < map->count; i++)
    TRY(index_list_add(&runs->order, i));
  return slot_order_sort(&runs->order, map);
}

void run_feed_bind(RunFeed *runs, sqlite3_stmt *stmt, int start, int end) {
  assert(start >= 0 && start <= end && end <= runs->order.count);
  runs->run_start = runs->run_end = start;
  runs->end = end;
  feed_bind(stmt, 1, &runs->feed);
}

void *run_feed_entry(const RunFeed *runs, Ref ref) {
  i64 position = runs->run_start + ref_slot(ref) - ref_slot(runs->feed.cells[0]);
  if (position < runs->run_start || position >= runs->run_end) return NULL;
  Ref *entry = ref_map_at(runs->map, runs->order.at[position]);
  return *entry == ref ? entry : NULL;
}
