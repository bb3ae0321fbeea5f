#!/usr/bin/env python3
"""Runs Amber scripts through libwavestep. Prints `pass`, `fail` or `skip` for each, then the totals.

A script passes only if it ran to its end and each of its expectations was compared and held. The exit
status is 1 if any failed.
"""

import argparse
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, Union

from amber_data import Failure, Unsupported
from amber_pipeline import Runner
from amber_script import AmberScript
from amber_vkscript import VkScript
from libwavestep import BUILD, Library, describe_finding


@dataclass
class Outcome:
    verdict: str
    reason: str
    findings: list[str] = field(default_factory=list)


def run_once(path: Path, options: dict[str, object], cache: Path) -> Outcome:
    text = path.read_text(errors="replace")
    with Library() as library:
        runner = Runner(library, options, cache)
        script: Union[AmberScript, VkScript]
        script = AmberScript(path, text, runner) if text.startswith("#!amber") else VkScript(text, runner)
        try:
            script.execute()
            if not runner.dispatches:
                outcome = Outcome("skip", "it dispatches nothing")
            else:
                outcome = Outcome("pass", f"{runner.expectations} of {runner.expectations} expectations hold")
        except Unsupported as cause:
            outcome = Outcome("skip", f"line {script.line}: {cause}")
        except Failure as cause:
            outcome = Outcome("fail", f"line {script.line}, wave {options['wave']}: {cause}")
        except (LookupError, ValueError) as cause:
            outcome = Outcome("fail", f"line {script.line}: the script is malformed ({cause!r})")
    outcome.findings = [describe_finding(finding) for finding in runner.findings]
    return outcome


def run_script(path: Path, arguments: argparse.Namespace) -> Outcome:
    findings: list[str] = []
    for width in arguments.wave:
        options = {"wave": width, "mode": arguments.mode, "device": arguments.device}
        outcome = run_once(path, options, arguments.cache)
        findings += [finding for finding in outcome.findings if finding not in findings]
        if outcome.verdict != "pass":
            break
    return Outcome(outcome.verdict, outcome.reason, findings)


def run_all(paths: list[Path], arguments: argparse.Namespace) -> Iterator[tuple[Path, Outcome]]:
    """In another process, so that a crash fails one script and no more."""
    worker = ProcessPoolExecutor(1)
    for path in paths:
        try:
            yield path, worker.submit(run_script, path, arguments).result()
        except BrokenProcessPool:
            yield path, Outcome("fail", "the library crashed")
            worker = ProcessPoolExecutor(1)
    worker.shutdown()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FILE|DIR")
    parser.add_argument(
        "--wave",
        "--waves",
        type=lambda text: [int(width) for width in text.split(",")],
        default=[32],
        help="the widths at which a script must pass, such as 32,64 (default: 32)",
    )
    parser.add_argument("--device", default="generic")
    parser.add_argument("--mode", choices=["fast", "checked", "timed"], default="fast")
    parser.add_argument("--findings", action="store_true", help="run the checks, and print what they find")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep compiled shaders there between runs")
    arguments = parser.parse_args()
    for path in [*arguments.paths, BUILD / "libwavestep.so"]:
        if not path.exists():
            parser.error(f"{path} does not exist")
    if arguments.findings and arguments.mode == "fast":
        arguments.mode = "checked"
    return arguments


def main() -> int:
    arguments = parse_arguments()
    paths = [
        script
        for path in arguments.paths
        for script in (
            sorted([*path.rglob("*.amber"), *path.rglob("*.vkscript")]) if path.is_dir() else [path]
        )
    ]
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        arguments.cache = (arguments.cache or Path(scratch)).resolve()
        arguments.cache.mkdir(parents=True, exist_ok=True)
        for path, outcome in run_all(paths, arguments):
            totals[outcome.verdict] += 1
            print(outcome.verdict, path, " ".join(outcome.reason.split()), flush=True)
            for finding in outcome.findings if arguments.findings else []:
                print(f"    {finding}")
    print(f"{len(paths)} scripts: {totals['pass']} pass, {totals['fail']} fail, {totals['skip']} skip")
    return 1 if totals["fail"] or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
