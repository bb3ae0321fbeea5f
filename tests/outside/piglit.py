#!/usr/bin/python3
"""Runs piglit's OpenCL tests under `wavestep exec` (apt install piglit)."""

import argparse
import collections
import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {
    "execute": "tests/cl/program/execute",
    "generated": "generated_tests/cl",
    "build": "tests/cl/program/build",
}
PROGRAMS = {"api": "cl-api-*", "custom": "cl-custom-*"}


def find_piglit() -> Path:
    for tester in Path("/usr/lib").glob("*/piglit/bin/cl-program-tester"):
        return tester.parents[1]
    sys.exit("piglit is not installed")


def tests_of(piglit: Path, group: str) -> list[Path]:
    if group in PROGRAMS:
        return sorted((piglit / "bin").glob(PROGRAMS[group]))
    files = (piglit / SOURCES[group]).rglob("*")
    return sorted(path for path in files if path.suffix in (".cl", ".program_test"))


def run(wavestep: list[str], piglit: Path, test: Path) -> tuple[str, list[str], str]:
    """Piglit's verdict, wavestep's findings and messages, and the test's output."""
    program = [piglit / "bin/cl-program-tester", test] if test.suffix else [test]
    done = subprocess.run(
        [*wavestep, "--json", "--", *program], capture_output=True, text=True, errors="replace"
    )
    report = json.loads(done.stdout)
    # A skip also exits 0, so only this line tells.
    verdicts = re.findall(r'^PIGLIT: \{"result": "(\w+)"', done.stderr, re.MULTILINE)
    verdict = verdicts[-1] if verdicts else "crash"
    remarks = [
        f"{each['kind']} in {each['kernel']}, line {each['line']}: {each['message']}"
        for each in report["findings"]
    ]
    return verdict, remarks + (report.get("messages", []) if verdict != "pass" else []), done.stderr


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join([*SOURCES, *PROGRAMS])} (default all)")
    parser.add_argument("--wavestep", default=str(ROOT / "build/wavestep"))
    parser.add_argument("--wave", default="32")
    parser.add_argument("--only", default="", metavar="REGEX", help="tests whose path matches")
    parser.add_argument("--required", type=Path, help="a list of the only tests whose failure counts")
    parser.add_argument("--verbose", action="store_true", help="show the output of a test that fails")
    arguments = parser.parse_args()

    piglit = find_piglit()
    required = set(arguments.required.read_text().split()) if arguments.required else None
    failed = []
    for group in arguments.groups or [*SOURCES, *PROGRAMS]:
        counts: collections.Counter[str] = collections.Counter()
        for test in tests_of(piglit, group):
            name = str(test.relative_to(piglit))
            if not re.search(arguments.only, name):
                continue
            verdict, remarks, output = run(
                [arguments.wavestep, "exec", "--wave", arguments.wave], piglit, test
            )
            counts[verdict] += 1
            if verdict != "pass" or remarks:
                print(f"{verdict}: {name}", *remarks, sep="\n    ", flush=True)
            if verdict not in ("pass", "skip") and arguments.verbose:
                print(output)
            if (
                verdict not in ("pass", "skip")
                if required is None
                else verdict != "pass" and name in required
            ):
                failed.append(name)
        print(f"{group}: {dict(counts)} of {sum(counts.values())}", flush=True)
    print(f"{len(failed)} {'required ' if required else ''}tests failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
