"""The menu of a run's branches, and of its timelines before and after data edits."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from linearlens.engine.common.progress import Progress
from linearlens.engine.data import Dataset
from linearlens.engine.data.listing import counted
from linearlens.engine.explain.wording import branch_labels
from linearlens.engine.run import Run
from linearlens.engine.timeline.moment import BranchView
from linearlens.engine.what_if import LABELS_SHUFFLED, PIXELS_SHUFFLED
from linearlens.gui.painting.canvas import menu_text
from linearlens.gui.session.session import Session
from linearlens.gui.widgets.actions import add_item, paged

SHUFFLES = {PIXELS_SHUFFLED: "shuffled pixels", LABELS_SHUFFLED: "shuffled labels"}


def fill_branches(session: Session, menu: QMenu) -> None:
    moment = session.moment
    if len(moment.timelines) > 1:
        _data_versions(session, menu.addMenu("Before and after data edits"))
        menu.addSeparator()
    if any(branch.replaced for branch in moment.branches):
        _replaced_weights(session, menu.addMenu("Weights from before an edit"))
        menu.addSeparator()
    if moment.racers:
        add_item(menu, "Go on with this run alone", session.leave_race)
        menu.addSeparator()
    if moment.deleted:
        deleted = menu.addMenu("Bring back a deleted run")
        for page, (branch, text) in paged(deleted, _labelled(moment.deleted), "Older"):
            title = f"{text}  ({counted(branch.length, 'step')})"
            add_item(page, title, partial(session.switch, branch.number))
        menu.addSeparator()
    racing = [racer.branch for racer in moment.racers]
    for page, (branch, text) in paged(menu, _labelled(moment.branches), "Older"):
        compared = branch in moment.others and branch not in racing
        roles = {
            "current": branch is moment.branch,
            "racing": branch in racing,
            "shown": compared,
            "pinned": branch.pinned,
        }
        facts = [counted(branch.length, "step"), *(role for role, holds in roles.items() if holds)]
        entry = page.addMenu(menu_text(f"{text}  ({', '.join(facts)})"))
        add_item(entry, "Go to it", partial(session.switch, branch.number))
        if not branch.pinned:
            add_item(entry, "Pin", partial(session.pin, branch.number))
        if branch.pinned or compared:
            word = "Unpin" if branch.pinned else "Stop showing"
            add_item(entry, word, partial(session.pin, branch.number, False))
        add_item(entry, "Rename…", partial(_rename, session, menu, branch))
        if len(moment.branches) > 1:
            add_item(entry, "Delete", partial(session.delete, branch.number))


def _labelled(branches: Sequence[BranchView]) -> list[tuple[BranchView, str]]:
    """Each branch with its label, the newest first."""
    return list(zip(branches, branch_labels(branches), strict=True))[::-1]


def _rename(session: Session, menu: QMenu, branch: BranchView) -> None:
    from linearlens.gui.panels.runs.dialogs import ask_name

    owner = menu.parentWidget()
    while isinstance(owner, QMenu):
        owner = owner.parentWidget()
    ask_name(owner or menu, session, branch)


def _replaced_weights(session: Session, menu: QMenu) -> None:
    """List the weights that edits replaced, the newest first.

    Those that were set by hand at one step are numbered in order.
    """
    branches = session.moment.branches
    entries = []
    for branch, label in zip(branches, branch_labels(branches), strict=True):
        edits_at: Counter[int] = Counter()
        for weights in branch.replaced:
            step = weights.iteration
            edits_at[step] += weights.set_by_hand
            origin = f"edit {edits_at[step]}" if weights.set_by_hand else "as trained"
            restore = partial(session.restore_weights, branch.number, weights)
            entries.append((f"Step {step:,}, {origin}  ({label})", restore))
    for page, (text, restore) in paged(menu, reversed(entries), "Older"):
        add_item(page, text, restore)


def _data_versions(session: Session, menu: QMenu) -> None:
    """List the versions of the data, the newest first."""

    def go_to(data: Dataset) -> None:
        def act(run: Run, progress: Progress) -> None:
            # Find the timeline by its data, since a queued edit may have renumbered the timelines.
            for each in run.timelines.views():
                if each.data is data:
                    run.switch_data(each.number)

        session.pause_and_do(act)

    for page, each in paged(menu, reversed(session.moment.timelines), "Older"):
        trained = (each.branches, "branch") if each.branches > 1 else (each.length, "step")
        size = counted(len(each.data.train), each.data.noun)
        facts = ", ".join([*_how_edited(each.data), size, counted(*trained)])
        text = f"Data {each.number}  ({facts})"
        add_item(page, text, partial(go_to, each.data), each.number == session.moment.timeline)


def _how_edited(data: Dataset) -> list[str]:
    """What tells apart two versions of the data that have the same size."""
    edits = [words for note, words in SHUFFLES.items() if note in data.notes]
    return [*edits, counted(len(data.corrections), "correction")] if data.corrections else edits
