"""A sheet of problems, or its worked key, as a PDF whose text can be searched."""

import html
import re
from collections.abc import Sequence

from linearlens.engine.coursework.problem import Blank, Problem
from linearlens.engine.coursework.topics import problem_sheet
from linearlens.engine.explain.arithmetic import Line
from linearlens.gui.coursework.matrices import paint_row, row_size
from linearlens.gui.coursework.pages import FOOT, LOOK, Pages
from linearlens.gui.theme.look import GAP

# The space under each problem for the student's working, in dots.
SPACE_TO_WORK = 44
INDENT = 16
BLANK = "_" * 9


def sheet_pdf(seed: int, count: int, answers: bool, topics: Sequence[str]) -> bytes:
    """A sheet of problems, or their key, as a PDF. No problem is split between two pages."""
    title = f"Linear classifiers: {'worked key' if answers else 'problems'}, seed {seed}"
    problems = problem_sheet(seed, count, topics)
    pages = Pages(title)
    for number, (topic, problem) in enumerate(problems, start=1):
        heading = f"<h2>{title}</h2>" if number == 1 else ""
        above = pages.document(
            f"{heading}<h3>{number}. {topic.title}</h3><p>{statement(problem)}</p>"
        )
        below = pages.document(_answer_section(problem, answers))
        middle = above.size().height() + GAP
        lower = middle + row_size(problem.tables)[1]
        space = FOOT if answers else SPACE_TO_WORK
        with pages.block(lower + below.size().height(), space) as painter:
            above.drawContents(painter)
            paint_row(painter, LOOK, problem.tables, INDENT, middle)
            painter.translate(0, lower)
            below.drawContents(painter)
    return pages.finish()


def statement(problem: Problem) -> str:
    """The problem's text as HTML. Non-breaking spaces keep each formula on one line."""
    text = re.sub(r" (?=[=←×+−/≠] )|(?<=[=←×+−/≠λμαΣ]) ", "&nbsp;", html.escape(problem.text))
    return re.sub(r"_(\w)", r"<sub>\1</sub>", text)


def _answer_section(problem: Problem, answers: bool) -> str:
    """The blanks to fill in or, for the key, the answers and their working."""
    blanks = "&nbsp; &nbsp; &nbsp; ".join(_space_for(blank, answers) for blank in problem.blanks)
    working = f"<table cellpadding=2>{''.join(map(_line, problem.working))}</table>"
    return f'<p style="line-height: 150%">{blanks}</p>{working if answers else ""}'


def _space_for(blank: Blank, answers: bool) -> str:
    """The HTML for a blank or for its answer. Only its list of choices may wrap."""
    filled = f"<b>{blank.key}</b>" if answers else BLANK
    text = f"{blank.title}: {filled}".replace(" ", "&nbsp;")
    return f"{text} ({' / '.join(blank.choices)})" if blank.choices and not answers else text


def _line(line: Line) -> str:
    text = html.escape(f"{' '.join(line.worked or ())} {line.remark}")
    return f"<tr><td width=130>{line.title}</td><td>{text}</td></tr>"
