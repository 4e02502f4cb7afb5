"""Object pools with generational refs, and deep copies, for SQLite."""

import sqlite3
import sys
from pathlib import Path

__all__ = ["load", "loadable_path"]


def loadable_path() -> str:
    """Return the absolute path of the extension's shared library."""
    suffix = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
    return str(Path(__file__).resolve().with_name("copyext" + suffix))


def load(db: sqlite3.Connection) -> None:
    """Load copyext into a connection, and leave extension loading off."""
    if not hasattr(db, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            f"copyext.load: this {type(db).__name__} cannot load extensions;"
            " pass a sqlite3.Connection, in a Python that was built with"
            " --enable-loadable-sqlite-extensions"
        )
    db.enable_load_extension(True)
    try:
        db.load_extension(loadable_path())
    finally:
        db.enable_load_extension(False)
