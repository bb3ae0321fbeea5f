#!/usr/bin/python3
"""Runs other people's OpenCL programs under `wavestep exec`, and lists the findings that they raise.

apt install clinfo python3-pyopencl clfft-client clblast-tests
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
CLBLAST_PASSED = r"\b[1-9]\d* test\(s\) passed"

# Each command, and what it prints when its own check passes.
CLIENTS = {
    "clinfo": (["clinfo"], r"Device Name +wavestep"),
    "pyopencl": ([sys.executable, str(HERE / "pyopencl_algorithms.py")], r"sort matches numpy"),
    "clfft": (["clFFT-client", "-x", "1024", "-p", "1"], r"\*PASS\*"),
    "xaxpy": (["clblast_test_xaxpy", "-q"], CLBLAST_PASSED),
    "xdot": (["clblast_test_xdot", "-q"], CLBLAST_PASSED),
    "xgemv": (["clblast_test_xgemv", "-q"], CLBLAST_PASSED),
}


def run(wavestep: list[str], name: str) -> bool:
    command, passed = CLIENTS[name]
    start = time.monotonic()
    done = subprocess.run(
        [*wavestep, "--json", "--", *command],
        capture_output=True,
        text=True,
        errors="replace",
        env={**os.environ, "PYOPENCL_NO_CACHE": "1"},
    )
    report = json.loads(done.stdout)
    output = re.sub(r"\x1b\[[\d;]*m", "", done.stderr)
    good = report.get("program_status") == 0 and bool(re.search(passed, output))
    dispatches = sum(kernel["dispatches"] for kernel in report.get("kernels", []))
    print(
        f"{name}: {'pass' if good else 'FAIL'}, {dispatches} dispatches in {time.monotonic() - start:.1f} s"
    )
    for each in report["findings"]:
        print(f"    {each['kind']} in {each['kernel']}, line {each['line']}: {each['message']}")
    if not good:
        print(output, *report.get("messages", []), sep="\n")
    return good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clients", nargs="*", help=f"of {', '.join(CLIENTS)} (default all)")
    parser.add_argument("--wavestep", default=str(HERE.parents[1] / "build/wavestep"))
    parser.add_argument("--wave", default="32")
    parser.add_argument("--mode", help="as for wavestep exec")
    arguments = parser.parse_args()
    wavestep = [arguments.wavestep, "exec", "--wave", arguments.wave]
    wavestep += ["--mode", arguments.mode] if arguments.mode else []
    return 0 if all([run(wavestep, name) for name in arguments.clients or CLIENTS]) else 1


if __name__ == "__main__":
    sys.exit(main())
