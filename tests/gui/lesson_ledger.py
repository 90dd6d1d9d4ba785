"""The words and the ink that a user was seen to make, and a search for each of them."""

import copy
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from unittest.mock import patch

from linearlens.engine import LensError
from linearlens.gui.documents.backups import all_backups
from linearlens.gui.lessons.archive import Contents
from linearlens.gui.lessons.editor import draft as drafts
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.editor.boxes import TextBox
from linearlens.gui.lessons.editor.draft import Place
from linearlens.gui.lessons.editor.sections import texts_of
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.stage.view import open_run
from linearlens.gui.window.ink import Ink


class LessonLedger:
    """Typed words must be reachable by undo or redo. Each draft and its ink must end on disk."""

    def __init__(self, folder, when):
        self.folder = folder
        self.when = when
        # By (draft, scene's ID, page, section, words), and by stroke: when each was seen.
        self.words = {}
        self.strokes = {}
        # Every draft that an editor has had, the oldest first.
        self._drafts = []
        self._seconds_skipped = 0
        # What was in each lesson file that the user discarded or chose to replace.
        self._given_up = []

    def let_stand(self, window):
        """Skip two seconds, in which the user only looks at the editor."""
        if window.author.is_editing and window.author.is_on_show:
            self._note_words(window)
        self._seconds_skipped += 2

    def _note_words(self, window):
        author = window.author
        for key, section in window.editor.sections.items():
            boxes = {n: b.value for n, b in section.boxes.items() if isinstance(b, TextBox)}
            # Its pause would have ended by now.
            section.send_pending()
            scene = author.draft.lesson.scene[author.place.scene]
            for words in filter(None, map(str.strip, boxes.values())):
                seen = author.draft, scene.id, author.place.page, key, words
                self.words.setdefault(seen, self.when())

    def give_up(self, path):
        if path.suffix == ".lesson" and path.exists():
            self._given_up.append(open_lesson(str(path)))

    @contextmanager
    def following(self):
        put = Ink._put
        write = Contents.write
        take_up = Author._take_up

        def take_up_and_note(author, draft, source):
            self._drafts.append(draft)
            take_up(author, draft, source)

        def put_and_note(ink, strokes):
            before = ink.strokes
            put(ink, strokes)
            for stroke in set(before) - set(strokes):
                self.strokes.pop(stroke, None)
            self.strokes |= dict.fromkeys(set(strokes) - set(before), self.when())

        def write_over(contents, path, *others):
            # Only a name that was chosen in a dialog is written with no stamp to expect.
            if path.parent == self.folder and not any(others[1:]):
                self.give_up(path)
            return write(contents, path, *others)

        clock = SimpleNamespace(perf_counter=lambda: time.perf_counter() + self._seconds_skipped)
        with (
            patch.object(Ink, "_put", put_and_note),
            patch.object(Author, "_take_up", take_up_and_note),
            patch.object(Contents, "write", write_over),
            patch.object(drafts, "time", clock),
        ):
            yield

    def lost(self, discarded_runs):
        """With every window closed: when each thing that cannot be reached was first seen."""
        paths = [*(each.path for each in all_backups()), *self.folder.iterdir()]
        lessons = [open_lesson(str(path)) for path in paths if path.suffix == ".lesson"]
        lessons += self._given_up
        runs = [*(path for path in paths if path.suffix == ".lens"), *discarded_runs]
        versions = {draft: _versions_of(draft) for draft in self._drafts}
        lost = [
            (when, *seen[-2:])
            for seen, when in self.words.items()
            if not any(_has_words(lesson, *seen[1:]) for lesson in versions[seen[0]])
        ]
        for number, draft in enumerate(self._drafts, 1):
            # A draft that was reopened goes on as a new one, whose undo leads back to it.
            later = [each for other in self._drafts[number:] for each in versions[other]]
            kept = [*(each.lesson for each in lessons), *later]
            if draft.is_modified and draft.lesson not in kept:
                lost.append((self.when(), draft.lesson.title))
        found = {s for each in lessons for strokes in each.ink.values() for s in strokes}
        if self.strokes.keys() - found:
            found |= {stroke for path in runs for stroke in open_run(path)[1].ink}
        for draft in self._drafts:
            # Deleting a scene, or undoing its addition, discards its ink.
            deleted = draft.ink.keys() - draft.contents.ink.keys()
            found |= {stroke for key in deleted for stroke in draft.ink[key]}
        return lost + [(when, "ink") for each, when in self.strokes.items() if each not in found]


def _versions_of(draft):
    """Every lesson that undo or redo leads to, found by pressing them on a copy."""
    twin = copy.copy(draft)
    twin.undos = list(draft.undos)
    twin.redos = list(draft.redos)
    versions = [twin.lesson]
    for press in (twin.undo, twin.redo):
        with suppress(LensError):
            while True:
                versions.append(press(Place()).lesson)
    return versions


def _has_words(lesson, scene_id, page, section, words):
    scenes = [each for each in lesson.scene if each.id == scene_id and page < len(each.pages)]
    return any(words in map(str.strip, texts_of(each, page, section).values()) for each in scenes)
