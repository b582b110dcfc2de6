"""Usage: make_jars.py CLASS_FILE
Packs boot.Packed into the folder good/ as real tools do, and into bad/ with damage.
"""

import io
import sys
import warnings
import zipfile
from pathlib import Path

CLASS = Path(sys.argv[1]).read_bytes()
MANIFEST = b"Manifest-Version: 1.0\nMain-Class: boot.Packed\nPremain-Class: boot.Packed\n"
SCRIPT = b'#!/bin/sh\nexec java -jar "$0" "$@"\n'


class Pipe(io.BytesIO):
    """A writer that cannot seek puts each entry's sizes after its data."""

    def seek(self, *_):
        raise OSError


def jar(manifest=MANIFEST, method=zipfile.ZIP_DEFLATED, stream=None, before=(), after=(), comment=b""):
    stream = stream or io.BytesIO()
    entries = [("META-INF/MANIFEST.MF", manifest), ("boot/Packed.class", CLASS), ("note ü.txt", b"found")]
    with zipfile.ZipFile(stream, "a" if stream.getvalue() else "w", method) as archive:
        archive.comment = comment
        for name, content in [*before, *entries, *after]:
            archive.writestr(name, content)
    return stream.getvalue()


def zip64():
    return jar(before=[(f"filler/{number}", b"") for number in range(0x10000)], method=zipfile.ZIP_STORED)


def flipped(content):
    """The class's compressed data starts with a block of the reserved type."""
    start = content.index(b"boot/Packed.class") + len("boot/Packed.class")
    return content[:start] + b"\xff" + content[start + 1:]


warnings.simplefilter("ignore")
JARS = {
    "good/plain": jar(),
    "good/with spaces, ü and 类": jar(),
    "good/100%25 #1": jar(),
    "good/stored": jar(method=zipfile.ZIP_STORED),
    "good/data-descriptors": jar(stream=Pipe()),
    "good/zip64": zip64(),
    "good/script-in-front": SCRIPT + jar(),
    "good/script-with-adjusted-offsets": jar(stream=io.BytesIO(SCRIPT)),
    "good/comment": jar(comment=b"built on Tuesday"),
    "good/duplicates": jar(after=[("boot/Packed.class", CLASS), ("note ü.txt", b"found")]),
    "good/odd-names": jar(before=[(name, b"") for name in ("__MACOSX/boot/._Packed.class", "a\\b", "/c", "d" * 2000)]),
    "good/manifest-crlf": jar(MANIFEST.replace(b"\n", b"\r\n")),
    "good/manifest-cr": jar(MANIFEST.replace(b"\n", b"\r")),
    "good/manifest-continued": jar(MANIFEST.replace(b"boot.", b"bo\n ot.")),
    "bad/empty": b"",
    "bad/web-page": b"<html>404 Not Found</html>\n",
    "bad/truncated": jar()[:-30],
    "bad/flipped": flipped(jar()),
}
for name, content in JARS.items():
    path = Path(f"{name}.jar")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
