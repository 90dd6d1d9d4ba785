"""Runs the benchmarks, each in a process of its own, and prints every figure beside its target."""

import argparse
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from linearlens.engine.data import cache

NAMES = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)


def show(ratio):
    least, most = ratio.at_least, ratio.at_most
    target = f">= {least:,g}" if least is not None else f"<= {most:,g}" if most is not None else ""
    missed = (least is not None and ratio.value < least) or (
        most is not None and ratio.value > most
    )
    figure = f"{ratio.value:,.2f}{ratio.unit if ratio.unit in 'x%' else ' ' + ratio.unit}"
    verdict = "MISSED" if missed else "met" if target else ""
    print(f"{ratio.work:<62} {figure:>12} {target:>9} {verdict:<7} {ratio.detail}", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    parser.add_argument("--cifar", type=Path, help="the folder of CIFAR-10's binary batches")
    arguments = parser.parse_args()
    copy = cache.noted_copy("cifar10")
    cifar = arguments.cifar or (copy and copy.path)
    if not cifar or not (cifar / "data_batch_1.bin").is_file():
        parser.error("give --cifar FOLDER, the unpacked cifar-10-batches-bin")
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"there is no benchmark {unknown.pop()!r}")
    if len(arguments.names) != 1:
        command = [sys.executable, "-m", __package__, "--cifar", cifar]
        return max(subprocess.run([*command, name]).returncode for name in arguments.names or NAMES)
    print(f"\n{arguments.names[0]}")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(LINEARLENS_HOME=home, LINEARLENS_CACHE=home)
        for ratio in import_module(f"{__package__}.bench_{arguments.names[0]}").measure(cifar):
            show(ratio)
    return 0


sys.exit(main())
