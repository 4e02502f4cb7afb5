"""Builds a level from a glTF model with editor.py, and pastes into another.

Usage: python3 editor_demo.py sql/gltf.sql examples/scene.gltf
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from editor import Editor


def play(loader: Path, model: Path, town: Editor, cave: Editor) -> None:
    def show(what: str, editor: Editor, *nodes: int) -> None:
        print(f"{what}:", "; ".join(editor.ask(
            "format('%s, %d nodes, tint %s, scale %s', pool_get(?1, 'name'),"
            " count(*), pool_get(?1, 'tint'), pool_get(?1, 'scale'))"
            " FROM graph_walk(?1) WHERE pool = 'node'", n) for n in nodes))

    town.load_prefab("plain", loader, model)
    town.set(town.prefab("plain"), "tint", "grey")
    town.add_variant("red", "plain", tint="red")
    ann, bob = town.place("red", "ann"), town.place("red", "bob")
    town.set(town.prefab("plain"), "scale", 2)
    town.set(ann, "tint", "gold")
    show("the prefab grew", town, ann, bob)
    town.apply(ann, "tint")
    show("ann's tint was applied", town, ann, bob)

    town.save()
    town.set(bob, "scale", 5)
    town.reparent(ann, bob)
    print("since the save:", *town.changes(), sep="\n  ")

    clipboard = town.copy(bob)
    first, second = cave.paste(clipboard), cave.paste(clipboard)
    cave.set(cave.prefab("red"), "tint", "black")
    show("pasted twice", cave, first, cave.find(second, "ann"))
    print("prefabs there:", cave.ask("count(*) FROM prefab"))

    town.delete(bob)
    print("deleted, and ann is alive:", town.ask("pool_alive(?)", ann))
    print("undone:", town.undo())
    show("back under their refs", town, ann, bob)
    print("undone:", town.undo(), "and redone:", town.redo())
    town.revert(bob, "scale")
    show("bob's scale was reverted", town, bob)
    print("checked:", town.ask("copyext_check()"), cave.ask("copyext_check()"))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with TemporaryDirectory() as folder:
        town, cave = (Editor(Path(folder, name)) for name in ("town", "cave"))
        play(Path(sys.argv[1]), Path(sys.argv[2]), town, cave)
