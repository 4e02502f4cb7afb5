#include "base/copy_map.h"

CopyMap *copy_map_retain(CopyMap *map) {
  if (map) map->references++;
  return map;
}

void copy_map_release(CopyMap *map) {
  if (map && --map->references == 0) map->methods->free(map);
}

void copy_map_publish(Connection *connection, CopyMap *map) {
  CopyMap *previous = connection->copy_map;
  connection->copy_map = copy_map_retain(map);
  copy_map_release(previous);
}
