"""The back end of a level editor. editor_demo.py shows it at work."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import copyext

SCHEMA = """
BEGIN;
CREATE VIRTUAL TABLE mesh USING pool(name, primitives, copy = share);
CREATE VIRTUAL TABLE skin USING pool(
  name, joints WEAK node[] ON COPY KEEP, skeleton WEAK node ON COPY KEEP);
CREATE VIRTUAL TABLE node USING pool(
  name, tint, translation, rotation, scale, matrix, mesh REF mesh,
  skin REF skin, children REF node[] ON REMOVE DROP,
  parent WEAK node INVERSE children);
CREATE VIRTUAL TABLE prefab USING pool(name TEXT UNIQUE, root REF node);
CREATE TABLE level AS SELECT pool_add('node') AS root, NULL AS saved;
UPDATE level SET saved = graph_export(root);
COMMIT;
"""

# The prefabs that the node ? follows, and those that they follow in turn.
PREFABS_NEEDED = """
WITH RECURSIVE needed(root) AS (VALUES (?) UNION
  SELECT origin FROM needed, graph_walk(needed.root) AS part,
    instance_links(part.ref) AS link WHERE part.ref = link.instance)
SELECT json_group_array(ref) FROM prefab WHERE root IN needed
"""


class Editor:
    """One level in one file. Each command is one step of undo."""

    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(path)
        copyext.load(self.db)
        if not self.ask("count(*) FROM sqlite_schema"):
            self.db.executescript(SCHEMA)
        self.level: int = self.ask("root FROM level")

    def ask(self, query: str, *values: object) -> Any:
        rows = self.db.execute(f"SELECT {query}", values).fetchall()
        if not rows:
            raise KeyError(values)
        return rows[0][0]

    @contextmanager
    def step(self, label: str) -> Iterator[None]:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            self.ask("pool_step(?)", label)
            yield

    def prefab(self, name: str) -> int:
        return int(self.ask("root FROM prefab WHERE name = ?", name))

    def find(self, root: int, name: str) -> int:
        return int(self.ask("ref FROM graph_walk(?) JOIN node USING (ref)"
                            " WHERE name = ?", root, name))

    def load_prefab(self, name: str, loader: Path, model: Path) -> None:
        with self.step(f"Load {name}"):
            self.db.execute("DROP TABLE IF EXISTS temp.gltf")
            self.db.execute("CREATE TEMP TABLE gltf AS SELECT ? AS document",
                            (model.read_bytes(),))
            self.db.executescript(loader.read_text(encoding="utf-8"))
            self.db.execute(
                "INSERT INTO prefab(name, root) SELECT ?, pool_add('node',"
                " 'children', pool_get(ref, 'nodes')) FROM gltf_root", (name,))
            self.db.execute("DELETE FROM scene")

    def instantiate(self, prefab: str, fields: dict[str, object]) -> int:
        options = json.dumps({"link": True, "set": fields})
        return int(self.ask("deep_copy(?, ?)", self.prefab(prefab), options))

    def add_variant(self, name: str, base: str, **fields: object) -> None:
        with self.step(f"Add {name}"):
            self.db.execute("INSERT INTO prefab(name, root) VALUES (?, ?)",
                            (name, self.instantiate(base, fields)))

    def place(self, prefab: str, name: str) -> int:
        with self.step(f"Place {name}"):
            fields = {"name": name, "parent": self.level}
            return self.instantiate(prefab, fields)

    def edit(self, label: str, call: str, *values: object) -> None:
        """Make a change, and pass it on to all that follows a prefab."""
        with self.step(label):
            self.ask(call, *values)
            self.ask("sum(instance_refresh(root)) FROM prefab")

    def set(self, node: int, field: str, value: object) -> None:
        self.edit(f"Set {field}", "pool_set(?, ?, ?)", node, field, value)

    def reparent(self, node: int, parent: int) -> None:
        self.edit("Move", "pool_set(?, 'parent', ?)", node, parent)

    def delete(self, node: int) -> None:
        self.edit("Delete", "deep_remove(?)", node)

    def apply(self, node: int, field: str) -> None:
        self.edit("Apply", "instance_apply(?, ?)", node, field)

    def revert(self, node: int, field: str) -> None:
        self.edit("Revert", "instance_revert(?, ?)", node, field)

    def copy(self, node: int) -> str:
        """Return text for the clipboard: the node, and its prefabs."""
        roots = [node, *json.loads(self.ask(f"({PREFABS_NEEDED})", node))]
        options = json.dumps({"link": True})
        return str(self.ask("graph_export(?, ?)", json.dumps(roots), options))

    def paste(self, clipboard: str) -> int:
        """Prefabs and meshes that this file has already are used again."""
        options = json.dumps({"match": {"prefab": "name", "mesh": "name"}})
        with self.step("Paste"):
            node = self.ask("graph_import(?, ?) ->> 0", clipboard, options)
            self.ask("pool_set(?, 'parent', ?)", node, self.level)
            self.ask("instance_refresh(?)", node)
            return int(node)

    def undo(self) -> str | None:
        label: str | None = self.ask("pool_undo()")
        return label

    def redo(self) -> str | None:
        label: str | None = self.ask("pool_redo()")
        return label

    def save(self) -> None:
        with self.db:
            self.db.execute("UPDATE level SET saved = graph_export(root)")

    def changes(self) -> list[str]:
        """Say what has changed in the level since it was saved."""
        return [line for (line,) in self.db.execute(
            "SELECT change || ' ' || path FROM level,"
            " graph_diff(saved, root, '{\"same_database\": true}')")]
