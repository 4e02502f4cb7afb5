"""Spawns instances of a glTF scene, despawns one, and tries its old refs.

Usage: python3 scene.py sql/gltf.sql examples/scene.gltf
"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import copyext


def number(db: sqlite3.Connection, expression: str, *values: int) -> int:
    """Evaluate one expression. Fetching every row ends the statement."""
    [(result,)] = db.execute(f"SELECT {expression}", values).fetchall()
    return int(result)


def write(db: sqlite3.Connection, call: str, *values: int) -> int:
    """Call a function that writes, and return its result."""
    db.execute(f"INSERT INTO copyext_run SELECT {call}", values)
    return number(db, "last_insert_rowid()")


def spawn(db: sqlite3.Connection, template: int) -> tuple[int, list[int]]:
    """Copy the template, and return the refs of the copy and of its nodes."""
    root = write(db, "deep_copy(?)", template)
    query = "SELECT made FROM copy_map WHERE pool_type(made) = 'node'"
    return root, [ref for (ref,) in db.execute(query)]


def play(db: sqlite3.Connection) -> None:
    template = number(db, "ref FROM gltf_root")
    instances = [spawn(db, template) for _ in range(3)]
    nodes = {node for _, own in instances for node in own}
    meshes = number(db, "count(*) FROM mesh")
    print(f"spawned 3: nodes {len(nodes)}, meshes {meshes}")

    root, stale = instances[1]
    print("despawned 1: objects", write(db, "deep_remove(?)", root))

    _, fresh = spawn(db, template)
    slots = {number(db, "ref_slot(?)", ref) for ref in fresh}
    reused = sum(number(db, "ref_slot(?)", ref) in slots for ref in stale)
    alive = sum(number(db, "pool_alive(?)", ref) for ref in stale)
    print(f"its node refs: {len(stale)}, slots reused {reused}, alive {alive}")


def main(loader: Path, scene: Path) -> None:
    with closing(sqlite3.connect(":memory:")) as db:
        copyext.load(db)
        db.execute("CREATE TEMP TABLE gltf(document)")
        db.execute("INSERT INTO gltf VALUES (?)", (scene.read_bytes(),))
        db.executescript(loader.read_text(encoding="utf-8"))
        with db:
            play(db)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
