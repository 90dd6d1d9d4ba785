"""The `data` and `lessons` commands, and helpers for every command that prints."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, TextIO

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data import BUILTINS, Dataset, LoadOptions, download, load_dataset
from linearlens.engine.data.dataset import SPLIT_NAMES
from linearlens.engine.data.guesses import as_flags
from linearlens.engine.data.networks import NETWORKS, is_network, read_weights_file
from linearlens.engine.data.summaries import summary, treatment
from linearlens.engine.settings import Settings

MOST_SKIPPED_SHOWN = 20


def load(arguments: Namespace) -> Dataset:
    options = {name: getattr(arguments, name) for name in LoadOptions.model_fields}
    options["roles"] = dict(arguments.roles or ())
    with shown_progress("Loading") as progress:
        source = "fashion" if arguments.data is None else arguments.data
        return load_dataset(source, **options, progress=progress)


def given_settings(arguments: Namespace) -> dict[str, Any]:
    """The arguments that are fields of `Settings`."""
    return {name: value for name, value in vars(arguments).items() if name in Settings.model_fields}


def data(arguments: Namespace) -> None:
    if is_network(arguments.data):
        _report_weights(arguments)
        return
    if arguments.download:
        if arguments.data not in BUILTINS:
            raise LensError(f"Only built-in data can be downloaded, and {arguments.data!r} is not.")
        with shown_progress("Downloading") as progress:
            download(arguments.data, progress)
    dataset = load(arguments)
    report: dict[str, Any] = {
        "name": dataset.name,
        "class_names": dataset.class_names,
        "shape": dataset.shape,
        "feature_names": dataset.feature_names,
        "counts": {name: len(dataset.split(name)) for name in SPLIT_NAMES},
        "skipped": [asdict(each) for each in dataset.skipped],
        "columns": [asdict(each) for each in dataset.columns],
        "guessed": dict(dataset.guessed),
        **described(dataset),
    }
    if arguments.json:
        print(json.dumps(report))
        return
    lines = [
        dataset.name,
        *(f"{name:<8} {text}" for name, text in said(dataset).items()),
        *([f"guessed  {as_flags(dataset.guessed)}"] if dataset.guessed else []),
        f"classes  {len(dataset.class_names)}: {', '.join(dataset.class_names)}",
        f"shape    {' x '.join(map(str, dataset.shape))}",
        "counts   " + ", ".join(f"{count:,} {name}" for name, count in report["counts"].items()),
        *(f"skipped  {each.item}: {each.reason}" for each in dataset.skipped[:MOST_SKIPPED_SHOWN]),
    ]
    if (more := len(dataset.skipped) - MOST_SKIPPED_SHOWN) > 0:
        lines.append(f"skipped  {more:,} more; --json lists them all")
    print_lines(lines)


def _report_weights(arguments: Namespace) -> None:
    name = arguments.data
    if arguments.download:
        with shown_progress("Downloading") as progress:
            download(name, progress)
    read_weights_file(name)
    network = NETWORKS[name]
    if arguments.json:
        print(json.dumps(asdict(network)))
    else:
        print_lines([f"The weights of {network.title} are ready. Train with --features {name}."])


def described(dataset: Dataset) -> dict[str, str | None]:
    """The fields that describe a dataset in a command's JSON."""
    return {"label": dataset.label_column, "summary": summary(dataset)}


def said(dataset: Dataset) -> dict[str, str]:
    """The printed lines on a dataset's label column and preparation, without any empty ones."""
    lines = {"label": dataset.label_column, "prepared": treatment(dataset)}
    return {name: text for name, text in lines.items() if text}


def print_lines(lines: Iterable[str], stream: TextIO | None = None) -> None:
    """Print lines, with "?" for any character that is unprintable or cannot be encoded."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    for line in lines:
        # Names come from files, and a terminal would obey control characters in them.
        printable = "".join(char if char.isprintable() else "?" for char in line)
        print(printable.encode(encoding, "replace").decode(encoding), file=stream)


def lessons(arguments: Namespace) -> None:
    from linearlens.gui.lessons.library import headings, lectures

    titles = headings()
    if arguments.json:
        listed = [
            {"id": key, "title": titles[key][0], "lecture": lecture}
            for lecture, keys in lectures().items()
            for key in keys
        ]
        print(json.dumps(listed))
        return
    for lecture, keys in lectures().items():
        print(lecture, *(f"  {key:<15} {titles[key][0]}" for key in keys), sep="\n")


@contextmanager
def shown_progress(title: str) -> Iterator[Progress]:
    """Yield a progress callback that shows a percentage on a terminal. It is erased at the end."""
    shown = ""

    def show(fraction: float) -> None:
        nonlocal shown
        if shown != (text := f"{title} {fraction:4.0%}"):
            shown = text
            print(text, end="\r", file=sys.stderr, flush=True)

    try:
        yield show if sys.stderr.isatty() else silent
    finally:
        if shown:
            print(" " * len(shown), end="\r", file=sys.stderr)
