"""Times copy.deepcopy on a graph, and prints the nanoseconds.

Usage: deepcopy_peer.py OUTLINE COPIES. outline.c describes the file. An object
is a list of its values and its targets, the form that deepcopy does fastest.
"""
import copy
import gc
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

Node = list[Any]


def build(lines: list[str]) -> list[Node]:
    nodes: list[Node] = [[] for _ in lines]
    for node, line in zip(nodes, lines):
        values, *targets = line.split("\t")
        node.append(values)
        node.extend(None if t == "-1" else nodes[int(t)] for t in targets)
    return nodes


def is_copy(root: Node, original: Node) -> bool:
    made = {id(original): root}
    pairs = [(root, original)]
    for new, old in pairs:
        if new is old or len(new) != len(old) or new[0] != old[0]:
            return False
        for new_target, old_target in zip(new[1:], old[1:]):
            if old_target is not None and id(old_target) not in made:
                made[id(old_target)] = new_target
                pairs.append((new_target, old_target))
            elif made.get(id(old_target)) is not new_target:
                return False
    return True


def measure(path: str, copies: int) -> int:
    with open(path, encoding="utf-8") as outline:
        root = build(outline.read().splitlines())[0]
    start = time.perf_counter_ns()
    made = [copy.deepcopy(root) for _ in range(copies)]
    elapsed = time.perf_counter_ns() - start
    if not is_copy(made[-1], root):
        raise RuntimeError("what deepcopy made is not a copy")
    return elapsed


def main() -> None:
    gc.disable()
    # deepcopy recurses once for each link of a chain.
    sys.setrecursionlimit(10**8)
    threading.stack_size(1 << 30)
    with ThreadPoolExecutor(1) as thread:
        print(thread.submit(measure, sys.argv[1], int(sys.argv[2])).result())


if __name__ == "__main__":
    main()
