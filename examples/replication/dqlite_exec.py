"""Runs SQL on a dqlite leader, in autocommit, and prints the last rowid.

Usage: python3 dqlite_exec.py HOST:PORT DATABASE SQL

The dqlite shell cannot do that: it puts every statement in a transaction.
"""

import socket
import struct
import sys
from typing import BinaryIO

# From dqlite's wire protocol. A message is little-endian words of 8 bytes.
PROTOCOL_VERSION = 1
OPEN, EXEC_SQL = 3, 8
FAILURE = 0


def word(number: int) -> bytes:
    return struct.pack("<Q", number)


def text(string: str) -> bytes:
    encoded = string.encode()
    return encoded + bytes(8 - len(encoded) % 8)


def ask(
    link: socket.socket, replies: BinaryIO, request: int, body: bytes
) -> bytes:
    link.sendall(struct.pack("<IB3x", len(body) // 8, request) + body)
    words, kind = struct.unpack("<IB3x", replies.read(8))
    reply = replies.read(8 * words)
    if kind == FAILURE:
        sys.exit(reply[8:].partition(b"\0")[0].decode())
    return reply


def main(address: str, database: str, sql: str) -> None:
    host, _, port = address.rpartition(":")
    with socket.create_connection((host, int(port)), timeout=60) as link:
        replies = link.makefile("rb")
        link.sendall(word(PROTOCOL_VERSION))
        opened = ask(link, replies, OPEN, text(database) + word(0) + text(""))
        (handle,) = struct.unpack_from("<I", opened)
        result = ask(link, replies, EXEC_SQL, word(handle) + text(sql))
        print(*struct.unpack_from("<q", result))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
