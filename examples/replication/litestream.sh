#!/usr/bin/env bash
# Changes a scene while Litestream replicates it to a folder, loses the database, and restores it.
# Run it as `make demo-litestream`.
set -euo pipefail

work=$(mktemp -d)
replicator=
trap 'stop_replicator; rm -rf "$work"' EXIT
mkdir "$work/live"
database=$work/live/game.db
replica=file://$work/replica

# Litestream takes the write lock for a moment now and then, so a writer has to wait its turn.
cat >"$work/init.sql" <<SQL
.bail on
.timeout 10000
.load '$COPYEXT'
SQL

sql() {
  sqlite3 -batch -init "$work/init.sql" "$@"
}

# Killed outright, as if its machine had died.
stop_replicator() {
  [ -n "$replicator" ] || return 0
  { kill -KILL "$replicator" && wait "$replicator"; } 2>/dev/null || true
  replicator=
}

# Litestream runs behind the writer. This waits until a trial restore has every instance.
await_replica() {
  local count='SELECT count(*) FROM instance'
  for _ in {1..60}; do
    sleep 0.5
    rm -f "$work"/trial.db*
    "$LITESTREAM" restore -o "$work/trial.db" "$replica" >>"$work/log" 2>&1 || continue
    if [ "$(sql "$work/trial.db" "$count")" = "$(sql "$database" "$count")" ]; then return 0; fi
  done
  cat "$work/log" >&2
  echo "The replica did not catch up." >&2
  return 1
}

report() {
  sql "$1" "SELECT format('  %-8s %d %s', name, ref, iif(pool_alive(ref), 'alive', 'dead'))
            FROM instance" \
    "SELECT format('  nodes %d, check %s', count(*), copyext_check()) FROM node"
}

sql "$database" >/dev/null <<'SQL'
PRAGMA journal_mode = WAL;
CREATE TEMP TABLE gltf AS SELECT readfile('examples/scene.gltf') AS document;
.read sql/gltf.sql
CREATE TABLE instance(name TEXT, ref INTEGER);
INSERT INTO instance SELECT 'template', ref FROM gltf_root;
SQL

"$LITESTREAM" replicate "$database" "$replica" >"$work/log" 2>&1 &
replicator=$!
await_replica

# The third instance takes the slots of the second.
sql "$database" >/dev/null <<'SQL'
INSERT INTO instance SELECT 'first', deep_copy(ref) FROM instance WHERE name = 'template';
INSERT INTO instance SELECT 'second', deep_copy(ref) FROM instance WHERE name = 'template';
INSERT INTO copyext_run SELECT deep_remove(ref) FROM instance WHERE name = 'second';
INSERT INTO instance SELECT 'third', deep_copy(ref) FROM instance WHERE name = 'template';
SQL
await_replica

echo "Before the loss:"
report "$database"
stop_replicator
rm -r "$work/live"

"$LITESTREAM" restore -o "$work/restored.db" "$replica" >/dev/null
echo "Restored from the replica, with one more instance spawned:"
sql "$work/restored.db" \
  "INSERT INTO instance SELECT 'fourth', deep_copy(ref) FROM instance WHERE name = 'first'"
report "$work/restored.db"
