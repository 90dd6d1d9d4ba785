"""`linearlens handout`: a lesson file with only what its scenes show or train on."""

import os
from argparse import Namespace

from linearlens.engine.common.atomic import check_target
from linearlens.gui.cli.commands import print_lines, shown_progress
from linearlens.gui.cli.system_check import check_system


def handout(arguments: Namespace) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    check_system()
    from linearlens.gui.cli.application import application
    from linearlens.gui.lessons.handout import check_not_source, make_handout
    from linearlens.gui.lessons.reading import open_lesson

    application()
    opened = open_lesson(arguments.lesson)
    if arguments.out:
        check_not_source(arguments.out, opened.path)
        check_target(arguments.out, "lesson")
    with shown_progress("Preparing") as progress:
        made = make_handout(opened, progress)
    ink = ["Your ink"] if made.contents.ink else []
    included = made.included + (ink if arguments.ink else [])
    left_out = made.left_out + ([] if arguments.ink else ink)
    for heading, lines in (("Goes in", included), ("Stays out", left_out)):
        print_lines([f"{heading}:", *(f"  {line}" for line in lines)])
    if arguments.out:
        (made if arguments.ink else made.without_ink()).contents.write(arguments.out)
        print_lines([f"Wrote {arguments.out}."])
