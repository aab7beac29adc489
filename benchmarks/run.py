"""Print the benchmark table: `python benchmarks/run.py [SUITE ...] [--only TEXT]`."""

import argparse
import importlib
import os
import sys

NOTICEABLE = 0.02  # seconds; a row that takes linlab less in all has no target
SUITES = ("b555", "cs760", "adapters", "reading", "workflow", "growth")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES, help=", ".join(SUITES))
    parser.add_argument("--only", default="", help="just the rows whose 'work data' has this text")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"  # for both sides, and before numpy loads

    from harness import Disagreement, measure

    print("| Work | Data | linlab (s) | Fastest correct peer | Peer (s) | Ratio | Target |")
    print("|---|---|--:|---|--:|--:|---|")
    agreed = True
    for suite in (suite for suite in arguments.suites if suite != "growth"):
        for case in importlib.import_module(suite).cases():
            if arguments.only not in f"{case.work} {case.data}":
                continue
            try:
                ours, peer, theirs = measure(case, arguments.rounds)
            except Disagreement as reason:
                agreed, cells = False, f"| {reason} | | |"
            else:
                verdict = "met" if theirs / ours >= case.target else "**missed**"
                target = f"{case.target:.2g}: {verdict}" if ours >= NOTICEABLE else "none"
                cells = f"{ours:.3g} | {peer} | {theirs:.3g} | {theirs / ours:.2f} | {target}"
            print(f"| {case.work} | {case.data} | {cells} |", flush=True)
    if "growth" in arguments.suites and not arguments.only:
        print("", *importlib.import_module("growth").lines(), sep="\n")
    sys.exit(not agreed)


if __name__ == "__main__":
    main()
