"""The `linearlens` command. Only the window, `render`, `handout` and `problems` load Qt."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn, TextIO

from linearlens.engine.common.errors import USER_ERRORS, LensError, describe
from linearlens.engine.data.listing import listing
from linearlens.engine.data.options import ROLES
from linearlens.engine.settings import SIMPLE_SETTINGS, Settings, choices_of
from linearlens.engine.training.length import USUAL_LENGTH

BAD_INPUT = 2
INTERRUPTED = 130
SOURCE_HELP = "a built-in name such as fashion, or a file or folder"
HANDLERS = {
    None: "launch:open_window",
    "train": "train:train",
    "sweep": "sweep:sweep",
    "data": "commands:data",
    "lessons": "commands:lessons",
    "render": "launch:render",
    "handout": "handout:handout",
    "check": "coursework:check",
    "problems": "coursework:problems",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LensError(message)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    command = words.pop(0) if words and words[0] in HANDLERS else None
    has_console = sys.stderr is not None
    sys.stdout, sys.stderr = (each or _nowhere() for each in (sys.stdout, sys.stderr))
    try:
        arguments = parser_for(command).parse_args(words)
        status: int | None = resolve_name(f"linearlens.gui.cli.{HANDLERS[command]}")(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except USER_ERRORS as error:
        print(f"linearlens: {describe(error)}", file=sys.stderr)
        if not has_console and command is None:
            resolve_name("linearlens.gui.cli.launch:show_error")(describe(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return status or 0


def parser_for(command: str | None) -> Parser:
    parser = Parser(prog=f"linearlens {command or ''}".strip())
    define = {
        None: _define_window,
        "train": _define_train,
        "sweep": _define_sweep,
        "data": _define_data,
        "lessons": _define_lessons,
        "render": _define_render,
        "check": _define_check,
        "problems": _define_problems,
        "handout": _define_handout,
    }[command]
    define(parser)
    return parser


def _define_window(parser: Parser) -> None:
    add = parser.add_argument
    _add_what_to_open(parser)
    parser.description = "Watch a linear image classifier learn."
    others = ", ".join(filter(None, HANDLERS))
    parser.epilog = f"Other commands, each with its own --help: {others}."
    # `show` passes this when the run is a temporary copy. The file is made once the run is open.
    add("--copy-opened", type=Path, help=argparse.SUPPRESS)
    _add_data_options(parser)


def _define_render(parser: Parser) -> None:
    add = parser.add_argument
    _add_what_to_open(parser)
    parser.description = "Draw the window or one panel into a file. It needs no display."
    add("--step", type=count, metavar="N", help="train or rewind to this step; a GIF ends there")
    add("--scene", type=count, default=1, metavar="N", help="the lesson's scene, from 1")
    add("--reveal", type=count, default=0, metavar="N", help="how many of its reveals to show")
    add("--deck", action="store_true", help="a PDF page for each scene and reveal of --lesson")
    add("--notes", action="store_true", help="in a deck, the notes and answers under each page")
    add("--tasks", action="store_true", help="in a deck, a page for each task too")
    add("--ink", action="store_true", help="in a deck, the ink that the lesson file holds")
    add("--panel", metavar="ID", help="one panel alone")
    add("--figure", action="store_true", help="that panel without its card and title")
    add("--theme", choices=("light", "dark", "projector"), default="light")
    add("--size", default="1920x1080", metavar="WIDTHxHEIGHT")
    add(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help="ends in .png, .svg, .pdf or .gif",
    )
    _add_data_options(parser)


def _define_train(parser: Parser) -> None:
    add = parser.add_argument
    _add_training_options(parser, several=False)
    parser.description = f"Train without a window, by default for {USUAL_LENGTH}."
    add("--save", type=Path, metavar="FILE.lens", help="save the run, to open in the window")
    _add_data_options(parser)
    _add_json_flag(parser)


def _define_sweep(parser: Parser) -> None:
    add = parser.add_argument
    _add_training_options(parser, several=True)
    parser.description = (
        f"Train every combination of the values given, by default for {USUAL_LENGTH}, "
        "and choose on validation. With no values, it tries the usual learning rates and L2 "
        "regularization strengths."
    )
    add("--csv", type=Path, metavar="FILE.csv", help="also write a row for each trial")
    add("--test", action="store_true", help="then measure the best on the test split")
    _add_data_options(parser)
    _add_json_flag(parser)


def _define_data(parser: Parser) -> None:
    add = parser.add_argument
    parser.description = "Describe a dataset: its classes, its shape and its splits."
    add("data", metavar="SOURCE", help=SOURCE_HELP)
    add("--download", action="store_true", help="fetch a built-in dataset if it is not here")
    _add_data_options(parser)
    _add_json_flag(parser)


def _define_check(parser: Parser) -> None:
    add = parser.add_argument
    from linearlens.engine.coursework.checked_losses import CHECKED_LOSSES

    parser.description = (
        "Run your losses, train, predict and kNN, and check them. The exit status is 0 if all are "
        "right, 1 if one is wrong, and 2 if one cannot be checked."
    )
    add("file", metavar="FILE.py[:FUNCTION]", help="with no name, each of those in the file")
    add("--loss", choices=CHECKED_LOSSES, help="detected from the function by default")
    add("--python", metavar="PATH", help="your own Python or its environment, for PyTorch")
    add("--time-limit", type=count, metavar="SECONDS", help="for each call; the default is 10")
    add("--memory-limit", type=count, metavar="MB", help="the default is 2000")
    add("--train", action="store_true", help="train with each loss, beside the reference")
    add("--save", type=Path, metavar="FILE.lens", help="with --train, save the run")
    _add_training_options(parser, several=False, without="loss")
    _add_data_options(parser)


def _define_handout(parser: Parser) -> None:
    add = parser.add_argument
    parser.description = "Make a lesson file with only what its scenes show or train on."
    add("lesson", metavar="LESSON", help="a lesson file, or a built-in lesson's ID")
    add("--ink", action="store_true", help="keep the ink that the lesson file holds")
    add("--out", type=Path, metavar="FILE.lesson", help="without it, only say what would go in")


def _define_problems(parser: Parser) -> None:
    add = parser.add_argument
    parser.description = "Print problems to work by hand. It needs no display."
    add("--seed", type=count, default=0, metavar="N", help="the same seed gives the same problems")
    add("--count", type=count, metavar="N", help="the default is 8, or one of each topic if more")
    add("--topics", metavar="A,B", help="such as hinge,doubling, or all; the default is arithmetic")
    add("--answers", action="store_true", help="print the worked answers instead")
    add("--out", type=Path, required=True, metavar="FILE.pdf")


def _define_lessons(parser: Parser) -> None:
    parser.description = "List the built-in lessons."
    _add_json_flag(parser)


def _add_what_to_open(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="a saved run; the window also opens a lesson, a PDF or data",
    )
    add("--data", metavar="SOURCE", help=SOURCE_HELP)
    add("--lesson", metavar="ID", help="a built-in lesson's ID, or a lesson file")
    add("--present", action="store_true", help="full screen, with text for the back row")


def _add_training_options(parser: Parser, several: bool, without: str = "") -> None:
    """Add the flags for data and settings. With `several`, each setting takes a list of values."""
    add = parser.add_argument
    add("--data", default="fashion", metavar="SOURCE", help=SOURCE_HELP)
    for name in SIMPLE_SETTINGS:
        flag = _flag_for(name, several)
        if name != without:
            add(f"--{name.replace('_', '-')}", default=argparse.SUPPRESS, **flag)
    add(
        "--class-weights",
        default=argparse.SUPPRESS,
        type=class_weights,
        nargs="+" if several else None,
        metavar="WEIGHTS",
        help="balanced, so that every class has the same total weight; equal; or a factor on the "
        "loss of each class, as 5,1,1",
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--epochs", type=count, metavar="N")
    length.add_argument("--steps", type=count, metavar="N")


def _add_data_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--label", metavar="COLUMN", help="the column of a table that holds the class")
    add("--image-size", type=count, metavar="N", help="resize images to N by N")
    add("--classes", nargs="+", metavar="NAME", help="keep only these classes")
    add("--per-class", type=count, metavar="N", help="keep N training examples of each class")
    add(
        "--role",
        dest="roles",
        action="append",
        type=column_role,
        metavar="COLUMN=ROLE",
        help=f"what a column is for: {', '.join(ROLES)}; may be repeated",
    )
    add("--val-size", metavar="SIZE", help="the validation share, as 0.2 or 20%%, or a count")
    add("--test-size", metavar="SIZE", help="the test share, or a count")
    add("--class-level", type=count, metavar="N", help="how deep the class folders are, from 1")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="how a text file is encoded, such as cp1250")
    add("--delimiter", metavar="CHARACTER", help="what separates cells, such as ; or tab")
    add("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    add("--header-row", type=count, metavar="N", help="the line of column names; 0 for none")
    add("--picture-shape", metavar="HxW[xC]", help="fold rows into pictures, as 28x28, or none")
    add(
        "--column-major",
        action=argparse.BooleanOptionalAction,
        help="whether those rows were unrolled column by column",
    )
    add(
        "--whole-picture",
        action="store_const",
        const=True,
        help="fit the whole of each picture instead of cropping it",
    )


def _add_json_flag(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def class_weights(text: str) -> str | tuple[float, ...] | None:
    if text in ("balanced", "equal"):
        return None if text == "equal" else text
    try:
        return tuple(map(float, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not balanced, equal, or a number for each class, as 5,1,1"
        ) from None


def column_role(text: str) -> tuple[str, str]:
    column, _, role = text.rpartition("=")
    if not column or role not in ROLES:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not COLUMN=ROLE, with {listing(ROLES, 'or')}"
        )
    return column, role


def _nowhere() -> TextIO:
    return Path(os.devnull).open("w", encoding="utf-8")


def _flag_for(name: str, several: bool) -> dict[str, Any]:
    """The argparse options of a setting's flag.

    Values stay text here, for `Settings` to read and check.
    """
    field = Settings.model_fields[name]
    described: dict[str, Any] = {"help": (field.description or "").replace("%", "%%")}
    if field.annotation is bool:
        return described | {"action": argparse.BooleanOptionalAction}
    if several:
        described["nargs"] = "+"
    if choices := choices_of(name):
        return described | {"choices": [str(choice) for choice in choices]}
    return described | {"metavar": "N" if field.annotation is int else "X"}
