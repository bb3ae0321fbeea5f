#!/usr/bin/env python3
"""Runs `wavestep inspect` on the Vulkan modules that are compiled into ggml.

    tests/outside/ggml_modules.py PREFIX/lib/libggml-vulkan.so

conda-forge's llama.cpp has that library. A module either lowers (exit 0) or is refused by name (exit 3);
anything else is a failure, and so is this script's exit status then.
"""

import argparse
import collections
import os
import re
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SPIRV_MAGIC = struct.pack("<I", 0x07230203)
DYNAMIC_SYMBOLS = 11
TIMEOUT_SECONDS = 120


class Section(NamedTuple):
    kind: int
    address: int
    offset: int
    size: int
    link: int


class Outcome(NamedTuple):
    name: str
    status: int
    message: str
    seconds: float


def read_sections(image: bytes) -> list[Section]:
    if image[:6] != b"\x7fELF\x02\x01":
        sys.exit("the library is not a 64-bit little-endian ELF file")
    table, entry_bytes, count = struct.unpack_from("<Q10xHH", image, 0x28)
    return [Section(*struct.unpack_from("<4xI8xQQQI", image, table + i * entry_bytes)) for i in range(count)]


def extract_modules(library: Path) -> dict[str, bytes]:
    """Each module is an exported array called NAME_data."""
    image = library.read_bytes()
    sections = read_sections(image)
    symbols = next(section for section in sections if section.kind == DYNAMIC_SYMBOLS)
    modules = {}
    for name_at, index, address, size in struct.iter_unpack(
        "<I2xHQQ", image[symbols.offset :][: symbols.size]
    ):
        start = sections[symbols.link].offset + name_at
        name = image[start : image.index(b"\0", start)].decode()
        if name.endswith("_data") and 0 < index < len(sections):
            offset = address - sections[index].address + sections[index].offset
            if image.startswith(SPIRV_MAGIC, offset):
                modules[name.removesuffix("_data")] = image[offset : offset + size]
    return modules


def inspect(program: Path, path: Path) -> Outcome:
    started = time.monotonic()
    try:
        done = subprocess.run(
            [program, "inspect", path], capture_output=True, text=True, timeout=TIMEOUT_SECONDS
        )
        status, message = done.returncode, done.stderr.strip()
    except subprocess.TimeoutExpired:
        status, message = -1, f"no answer in {TIMEOUT_SECONDS} seconds"
    return Outcome(path.stem, status, message, time.monotonic() - started)


def summarize(outcomes: list[Outcome]) -> bool:
    """Prints the totals, and says whether all went well."""
    failures = [outcome for outcome in outcomes if outcome.status not in (0, 3)]
    reasons = collections.Counter(
        re.sub(r"^.*\.spv: (\w+ at word \d+: )?", "", outcome.message)
        for outcome in outcomes
        if outcome.status == 3
    )
    for outcome in failures:
        print(f"fail {outcome.name}: exit {outcome.status}: {outcome.message}")
    for reason, count in reasons.most_common():
        print(f"{count:5} {reason}")
    slowest = max(outcomes, key=lambda outcome: outcome.seconds)
    refused = sum(reasons.values())
    print(f"slowest: {slowest.name}, {slowest.seconds:.2f} s")
    print(
        f"{len(outcomes)} modules: {len(outcomes) - refused - len(failures)} lower, {refused} refused, "
        f"{len(failures)} fail"
    )
    return not failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path, help="libggml-vulkan.so")
    parser.add_argument("--wavestep", type=Path, default=ROOT / "build/wavestep", help="the program to run")
    parser.add_argument("--match", default="", metavar="REGEX", help="only the modules with such a name")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth module")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the modules there")
    options = parser.parse_args()

    modules = extract_modules(options.library)
    names = [name for name in sorted(modules) if re.search(options.match, name)][:: options.every]
    if not names:
        sys.exit(f"{options.library} has no such module")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{name}.spv" for name in names]
        for path in paths:
            path.write_bytes(modules[path.stem])
        return 0 if summarize(list(pool.map(lambda path: inspect(options.wavestep, path), paths))) else 1


if __name__ == "__main__":
    sys.exit(main())
