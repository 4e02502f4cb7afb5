#include "pool/store/holders.h"

#include "pool/store/internal/counts.h"

int holders_read(const Object *object, Holders *holders) {
  return counts_read(object, holders);
}

int holders_retain(Store *store, Object *object) {
  assert(store->write_depth > 0);
  return counts_change(store, object, (Holders){.count = 1, .retains = 1});
}

int holders_release(Store *store, Object *object) {
  assert(store->write_depth > 0);
  Holders holders;
  TRY(counts_read(object, &holders));
  if (holders.retains == 0) {
    return fail(store->connection, "%s %lld is not retained", object->type->name, object->ref);
  }
  return counts_change(store, object, (Holders){.count = -1, .retains = -1});
}

int holders_hand_over(Store *store, Ref ref) {
  assert(store->write_depth > 0);
  HandedOver *handed;
  TRY(REF_MAP_ADD(&store->handed_over, ref, &handed, NULL));
  handed->stays = true;
  return SQLITE_OK;
}
