"""A student's solved tasks and practice, as a PDF to hand in."""

from datetime import datetime
from html import escape

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter

from linearlens.engine.coursework.topics import TOPICS
from linearlens.engine.data.listing import counted
from linearlens.gui.coursework.pages import LOOK, Pages
from linearlens.gui.coursework.progress import PracticeRecord
from linearlens.gui.lessons.task.progress import TaskProgress, TaskRecord
from linearlens.gui.theme.look import GAP

TITLE = "Linear Lens: tasks and practice"
CAVEAT = (
    "This is a record, not a proof. It was made from files on the student’s own computer, which "
    "anyone there can edit, and it does not show who did the work."
)
# These lengths are in dots, at the resolution of `Pages`.
TALLEST_PICTURE = 270
SPACE_AFTER = 22


def record_pdf(name: str, tasks: TaskProgress, practice: PracticeRecord) -> bytes:
    solved = tasks.solved_tasks()
    pages = Pages(TITLE)
    summary = (
        f"<h2>{TITLE}</h2><p><b>{escape(name)}</b>{' · ' if name else ''}"
        f"{datetime.now():%Y-%m-%d} · {counted(len(solved), 'task')} solved</p><p>{CAVEAT}</p>"
    )
    _add_block(pages, f"{summary}<h3>Practice</h3>{_practice_table(practice)}", QImage())
    for number, record in enumerate(solved, 1):
        picture = QImage.fromData(tasks.picture_of(record) or b"")
        _add_block(pages, _task_text(number, record), picture)
    return pages.finish()


def _add_block(pages: Pages, content: str, picture: QImage) -> None:
    text = pages.document(content)
    top = text.size().height() + GAP
    size = QSize(0, 0)
    if not picture.isNull():
        fit = Qt.AspectRatioMode.KeepAspectRatio
        size = picture.size().scaled(pages.width, TALLEST_PICTURE, fit)
    with pages.block(top + size.height(), SPACE_AFTER) as painter:
        text.drawContents(painter)
        if not size.isEmpty():
            place = QRectF(0, top, size.width(), size.height())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, picture)
            painter.setPen(LOOK.pen(LOOK.theme.line, 0.5))
            painter.drawRect(place)


def _practice_table(practice: PracticeRecord) -> str:
    rows = [
        f"<tr><td>{topic.title}</td><td align=right>{tally.tried:,}</td>"
        f"<td align=right>{tally.solved:,}</td><td align=right>{tally.at_once:,}</td></tr>"
        for key, topic in TOPICS.items()
        if (tally := practice.of(key)).tried
    ]
    if not rows:
        return "<p>No problems have been tried.</p>"
    counts = ("Tried", "Solved", "At the first try")
    head = "".join(f"<th align=right width=120>{title}</th>" for title in counts)
    return f"<table cellpadding=2><tr><th align=left>Topic</th>{head}</tr>{''.join(rows)}</table>"


def _task_text(number: int, record: TaskRecord) -> str:
    used = [counted(record.hints_used, "hint")] if record.hints_used else []
    used += ["the worked solution"] if record.saw_solution else []
    help_text = f"after seeing {' and '.join(used)}" if used else "with no help"
    return (
        f"<h3>{number}. {escape(record.lesson)} · {escape(record.title)}</h3>"
        f"<p>{escape(record.text)}</p><p><b>Solved</b> on {record.solved_at:%Y-%m-%d at %H:%M}, "
        f"{help_text}.<br>{escape(' · '.join(record.results))}</p>"
    )
