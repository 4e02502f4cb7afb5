#!/usr/bin/env bash
# Keeps a pool on three dqlite nodes on loopback, kills the leader, and carries on with the other
# two. Run it as `make demo-dqlite`. The nodes listen on DQLITE_PORT and the two ports after it.
set -euo pipefail

node_program=$1
port=${DQLITE_PORT:-29101}
addresses=("127.0.0.1:$port" "127.0.0.1:$((port + 1))" "127.0.0.1:$((port + 2))")
work=$(mktemp -d)
declare -A process

stop_cluster() {
  kill "${process[@]}" 2>/dev/null || true
  wait
  rm -rf "$work"
}
trap stop_cluster EXIT

# The dqlite shell finds the leader, and puts each statement between BEGIN and COMMIT.
sql() {
  timeout 60 dqlite --servers "$(IFS=,; echo "${addresses[*]}")" game "$1"
}

# Makes a call that writes, in autocommit, and prints its result. dqlite would lose what a bare
# SELECT wrote there.
call() {
  "${PYTHON:-python3}" "$(dirname "$0")/dqlite_exec.py" "$(sql .leader)" game \
    "INSERT INTO copyext_run SELECT $1"
}

report() {
  sql "SELECT format('  %-10s %d %s', name, ref, iif(pool_alive(ref), 'alive', 'dead')) FROM known"
  sql "SELECT format('  objects %d, check %s', count(*), copyext_check()) FROM npc"
}

for position in 1 2 3; do
  "$node_program" "$work/$position" "$position" "${addresses[@]}" &
  process[${addresses[position - 1]}]=$!
done

# A node whose port is taken exits at once, and what listens there is not ours to write to.
sleep 1
for id in "${process[@]}"; do kill -0 "$id"; done

sql "CREATE VIRTUAL TABLE npc USING pool(name TEXT, pet REF npc, target WEAK npc)"
sql "CREATE TABLE known(name TEXT, ref INTEGER)"
orc=$(call "pool_add('npc', 'name', 'orc')")
wolf=$(call "pool_add('npc', 'name', 'wolf')")
elf=$(call "pool_add('npc', 'name', 'elf', 'pet', $wolf, 'target', $orc)")
call "pool_remove($orc)" >/dev/null
copy=$(call "deep_copy($elf)")
sql "INSERT INTO known VALUES ('orc', $orc), ('elf', $elf), ('first copy', $copy)"

# The outer call fails, which undoes the copy too.
call "pool_set(deep_copy($elf), 'pet', $orc)" 2>&1 | sed 's/^/Refused: /' || true
echo "On three nodes:"
report

leader=$(sql .leader)
kill -KILL "${process[$leader]}"
wait "${process[$leader]}" 2>/dev/null || true
unset "process[$leader]"

copy=$(call "deep_copy($elf)")
sql "INSERT INTO known VALUES ('next copy', $copy)"
successor=$(sql .leader)
[[ -v process[$successor] ]]
echo "Under a new leader, with one more copy made:"
report
