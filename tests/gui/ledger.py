"""Everything that a user was seen to make, and a search of their disk for each of it.

What was trained counts once it has been on screen at all. Weights set by hand, edited data and
corrections count once they have stood there for two seconds, until the user discards them.
"""

import hashlib
import time
from collections import Counter
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

from linearlens.engine import Run, storage
from linearlens.engine.data.drawing import is_drawing
from linearlens.engine.data.fingerprints import fingerprint
from linearlens.engine.timeline import safekeeping
from linearlens.gui.documents import unsaved_dialog
from linearlens.gui.documents.backups import unsaved_work
from tests.gui.lesson_ledger import LessonLedger


def _key(data, state):
    return fingerprint(data), state.iteration, hashlib.sha1(state.params.tobytes()).hexdigest()


def _made_by_hand(data, state):
    """A key for each thing on show that the user made other than by training."""
    keys = {(fingerprint(data.as_loaded), 0, correction) for correction in data.corrections}
    if is_drawing(data):
        keys.add((fingerprint(data), 0, "drawing"))
    if state.change.edited and state.change.iteration == state.iteration:
        keys.add(_key(data, state))
    return keys


def _points(data):
    return {(x.tobytes(), y) for s in data.splits.values() for x, y in zip(s.x, s.y, strict=True)}


def _at_branch_ends(run):
    ends = ((h.data, branch.tip) for h in run.timelines.histories for branch in h.branches)
    return {key for data, state in ends for key in _made_by_hand(data, state)}


def _trials(experiment):
    asked = experiment.kind, experiment.settings.model_dump_json(), repr(experiment.options)
    return fingerprint(experiment.data), experiment.size, asked


class Ledger:
    """`folder` holds the user's own files. `when` says where the user has got to."""

    def __init__(self, folder, when):
        self.folder, self.when = folder, when
        self.trained, self.discarded = {}, []
        self.stood = {}
        self.lessons = LessonLedger(folder, when)
        self._seconds_skipped = 0
        self._replaceable = Counter()

    def watch(self, window):
        """A scene's states may be the lesson's own, so those count only once they are `note`d."""

        def look():
            if window.session.caught_up and not window.documents.shows_scene:
                self.note(window.session.moment)

        window.session.frame.connect(look)

    def note(self, moment):
        for state in (moment.state, *(branch.path[-1] for branch in moment.branches)):
            if state.iteration > state.change.iteration:
                self.trained.setdefault(_key(moment.data, state), self.when())
        for experiment in moment.experiments:
            self.trained.setdefault(_trials(experiment), self.when())

    def let_stand(self, moment):
        """Skip two seconds, in which the user only looks at this moment."""
        self._seconds_skipped += 2
        for key in _made_by_hand(moment.data, moment.state):
            self.stood.setdefault(key, self.when())

    def may_replace(self, path):
        """The user has chosen this name in a dialog, and so gives up the file once."""
        self._replaceable[path] += 1

    @contextmanager
    def following_discards(self):
        write, discard = storage.write, unsaved_dialog.discard
        undo, change_data = Run.undo, Run.change_data

        def write_over(path, *others, **named):
            if self._replaceable[path]:
                self._replaceable[path] -= 1
                self._give_up(path)
            return write(path, *others, **named)

        def discard_one(path):
            self._give_up(path)
            discard(path)

        def undo_one(run):
            with self._discarding(run):
                undo(run)

        def change_or_correct(run, data, order=None):
            is_correction = data.as_loaded is run.data.as_loaded
            is_stroke = is_drawing(run.data) and _points(run.data) < _points(data)
            with self._discarding(run) if is_correction or is_stroke else nullcontext():
                change_data(run, data, order)

        def clock():
            return time.perf_counter() + self._seconds_skipped

        with (
            self.lessons.following(),
            patch.object(safekeeping, "perf_counter", clock),
            patch.object(Run, "undo", undo_one),
            patch.object(Run, "change_data", change_or_correct),
            patch.object(storage, "write", write_over),
            patch.object(unsaved_dialog, "discard", discard_one),
        ):
            yield

    def lost(self):
        """With every window closed: when each thing that cannot be reached was first seen."""
        made = self.trained | self.stood
        missing = set(made)
        listed = [each.path for each in unsaved_work() if each.path.suffix != ".lesson"]
        for path in [*listed, *self.folder.glob("*.lens"), *self.discarded]:
            missing -= _found_in(Run.open(path), missing)
        lost = sorted((made[key], key[1]) for key in missing)
        return lost + self.lessons.lost(self.discarded)

    @contextmanager
    def _discarding(self, run):
        """An undo, a correction or an added stroke may end one edit, with its data and weights."""
        before = _at_branch_ends(run)
        racers = len(run.history.heads)
        yield
        gone = before - _at_branch_ends(run)
        assert len(gone) <= 2 + max(racers, len(run.history.heads)), gone
        for key in gone:
            self.stood.pop(key, None)

    def _give_up(self, path):
        self.lessons.give_up(path)
        if path.exists() and path.suffix != ".lesson":
            self.discarded.append(self.folder / f"discarded {len(self.discarded)}")
            self.discarded[-1].write_bytes(path.read_bytes())


def _found_in(run, wanted):
    """Goes to each state as a user would: by its data, its branch and its step."""
    found = set()
    for data, size, asked in map(_trials, run.moment().experiments):
        found |= {key for key in wanted if key[::2] == (data, asked) and key[1] <= size}
    for timeline in run.moment().timelines:
        run.switch_data(timeline.number)
        found |= _on_show(run)
        steps = sorted({key[1] for key in wanted if key[0] == fingerprint(run.data)})
        for branch in (*run.moment().branches, *run.moment().deleted):
            for step in (each for each in steps if each <= branch.length):
                run.switch(branch.number, step)
                found |= _on_show(run)
            for index in reversed(range(len(branch.replaced))):
                if branch.replaced[index].iteration in steps:
                    run.restore_weights(branch.number, index)
                    found |= _on_show(run)
    return found


def _on_show(run):
    return {_key(run.data, run.state), *_made_by_hand(run.data, run.state)}
