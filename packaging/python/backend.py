"""The build backend that pip calls (PEP 517). make does the building."""

from __future__ import annotations

import base64
import hashlib
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
SOURCE_TREE = ["Makefile", "pyproject.toml", "docs", "ext", "packaging", "sql"]


def make(*arguments: str) -> str:
    command = ["make", "--silent", "--no-print-directory", *arguments]
    return subprocess.check_output(command, cwd=PROJECT, text=True).strip()


def metadata(version: str) -> bytes:
    head = (PROJECT / "packaging/python/METADATA.in").read_bytes()
    page = (PROJECT / "docs/guides/python.md").read_bytes()
    return head.replace(b"@VERSION@", version.encode()) + page


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest())
    return f"{name},sha256={digest.decode().rstrip('=')},{len(content)}\n"


def build_wheel(
    wheel_directory: str,
    config_settings: object = None,
    metadata_directory: str | None = None,
) -> str:
    version = make("version")
    with tempfile.TemporaryDirectory() as folder:
        make("python-package", f"PYTHON_PACKAGE={folder}")
        files = {
            f"copyext/{path.name}": path.read_bytes()
            for path in sorted(Path(folder).iterdir())
        }

    # The extension is for SQLite and not for Python, so any Python 3 will do.
    platform = make("wheel-platform") or sysconfig.get_platform()
    tag = "py3-none-" + platform.replace("-", "_").replace(".", "_")
    info = f"copyext-{version}.dist-info"
    files[f"{info}/METADATA"] = metadata(version)
    files[f"{info}/WHEEL"] = (
        "Wheel-Version: 1.0\nGenerator: copyext\n"
        f"Root-Is-Purelib: false\nTag: {tag}\n"
    ).encode()
    record = "".join(record_line(*item) for item in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel_name = f"copyext-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel_name), "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # undated, so that builds repeat
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel_name


def for_anyone(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Leave out of an archive what belongs to the machine that made it."""
    if member.name.endswith("__pycache__"):
        return None
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    version = make("version")
    top = f"copyext-{version}"
    with tarfile.open(Path(sdist_directory, f"{top}.tar.gz"), "w:gz") as sdist:
        for name in SOURCE_TREE:
            sdist.add(PROJECT / name, f"{top}/{name}", filter=for_anyone)
        with tempfile.NamedTemporaryFile(buffering=0) as package_info:
            package_info.write(metadata(version))
            sdist.add(package_info.name, f"{top}/PKG-INFO", filter=for_anyone)
    return f"{top}.tar.gz"
