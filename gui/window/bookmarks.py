"""Remembering where each lesson was left, and offering to go on from there."""

import logging
import time
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QObject, Qt, QTimer

from linearlens.engine.common.atomic import write_file
from linearlens.engine.common.errors import USER_ERRORS
from linearlens.gui.documents.backups import is_backup
from linearlens.gui.documents.preferences import Bookmark, Preferences, cover_path
from linearlens.gui.export.pictures import image_of, png_bytes
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.library import FOLDER, headings
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.session.notices import Notice
from linearlens.gui.stage.stage import Stage
from linearlens.gui.theme.look import look_of
from linearlens.gui.window.audience import AudienceView

log = logging.getLogger("linearlens")

# The bookmark is saved this long after the page last changed, so that it survives a crash.
SAVE_MS = 1500
# At launch, a lesson that was left longer ago than this is not offered.
OFFER_SECONDS = 60 * 24 * 3600
COVER_WIDTH = 560


class Bookmarks(QObject):
    """Remembers where each lesson was left.

    Opening a lesson at its start, or editing it, does not move its bookmark. With
    `remembers=False`, no bookmarks are made.
    """

    def __init__(
        self,
        stage: Stage,
        player: Player,
        author: Author,
        audience: AudienceView,
        preferences: Preferences,
        remembers: bool,
    ) -> None:
        super().__init__(stage.session)
        self._stage = stage
        self._session = stage.session
        self._player = player
        self._author = author
        self._audience = audience
        self._preferences = preferences
        # The source, scene and page that were last on show.
        self._seen: tuple[str, int, int] | None = None
        # The current lesson's earlier bookmark, kept while the lesson is still at its start.
        self._ahead: Bookmark | None = None
        self._offer: Notice | None = None
        # The lessons whose gallery picture has been retaken, from their first scene, since launch.
        self._covered: set[str] = set()
        self._save_due = QTimer(self, singleShot=True, interval=SAVE_MS)
        self._save_due.timeout.connect(self._save)
        if remembers:
            player.changed.connect(self._note_place)
            # Saving a draft gives it a file to come back to.
            author.changed.connect(self._note_place)
            player.turning.connect(self._withdraw_offer)

    @property
    def latest(self) -> Bookmark | None:
        """The lesson that was played last, if it was left part of the way through."""
        bookmark = max(self._preferences.bookmarks, key=lambda each: each.time, default=None)
        return bookmark if bookmark and bookmark.is_midway and bookmark.exists else None

    @property
    def can_resume(self) -> bool:
        player = self._player
        return bool(self._ahead if player.lesson else player.path.name or self.latest)

    def resume(self) -> None:
        """Go back to the scene that was left, whether that was just now or before this launch."""
        player = self._player
        if player.lesson is None and player.opened:
            player.resume()
        elif bookmark := self._ahead if player.lesson else self.latest:
            self.go_on(bookmark)

    def go_on(self, bookmark: Bookmark) -> None:
        """Open a lesson at its bookmark."""
        player = self._player
        is_on_show = player.lesson and self._source() == bookmark.source
        opened = player.opened if is_on_show and player.opened else open_lesson(bookmark.source)
        number, page = opened.lesson.find_again(bookmark.scene_id, bookmark.scene, bookmark.page)
        player.play(opened, number, page, animate=False)

    def offer_at_launch(self, has_unsaved_work: bool) -> bool:
        """Offer to resume a lesson, and return whether an offer was made.

        If there is unsaved work, each bookmark is offered only once, so that the work gets its
        turn.
        """
        bookmark = self.latest
        if bookmark is None:
            return self._offer_next_lesson(has_unsaved_work)
        if time.time() - bookmark.time > OFFER_SECONDS:
            return False
        if has_unsaved_work and bookmark.was_offered:
            return False
        bookmark.was_offered = True
        self._make_offer(bookmark, " Unsaved work is under File." if has_unsaved_work else "")
        return True

    def _offer_next_lesson(self, has_unsaved_work: bool) -> bool:
        """Offer the next lesson, after a built-in lesson that was played to its end."""
        last = max(self._preferences.bookmarks, key=lambda each: each.time, default=None)
        following = dict(pairwise(headings())).get(last.source) if last else None
        if last is None or following is None or time.time() - last.time > OFFER_SECONDS:
            return False
        if has_unsaved_work and last.was_offered:
            return False
        last.was_offered = True
        text = f"You finished “{last.title}”. The next lesson is “{headings()[following][0]}”."
        go_on = partial(self._session.attempt, partial(self._player.open, following))
        self._offer = Notice(text, "Go on", go_on)
        self._session.noticed.emit(self._offer)
        return True

    def _make_offer(self, bookmark: Bookmark, more: str = "") -> None:
        text = f"You left “{bookmark.title}” at “{bookmark.scene_title}”.{more}"
        go_on = partial(self._session.attempt, partial(self.go_on, bookmark))
        self._offer = Notice(text, "Go on from there", go_on)
        self._session.noticed.emit(self._offer)

    def _withdraw_offer(self) -> None:
        notices = self._audience.notices
        if self._offer and notices.notice == self._offer:
            notices.dismiss()

    def _source(self) -> str | None:
        """The ID or path that reopens the current lesson. None for a draft that has no file."""
        path = self._player.path
        if path.parent == FOLDER:
            return path.stem
        return str(path.resolve()) if path.is_file() and not is_backup(path) else None

    def _note_place(self) -> None:
        player = self._player
        lesson = player.lesson
        scene = player.scene
        source = self._source()
        if not (lesson and scene and source):
            self._seen = None
            self._ahead = None
            return
        seen = source, player.scene_number, player.page_number
        if seen == self._seen:
            return
        is_just_opened = self._seen is None or self._seen[0] != source
        self._seen = seen
        self._ahead = None
        is_at_start = player.place_beside(-1) is None
        is_editing = self._author.is_editing and not look_of(self._audience).presenting
        old = self._preferences.bookmark_of(source)
        if old and (is_editing or (is_just_opened and is_at_start)):
            bookmark = old.model_copy(update={"title": lesson.title})
        else:
            is_being_played = not (is_editing or is_at_start)
            bookmark = Bookmark(
                source=source,
                title=lesson.title,
                scene_id=scene.id,
                scene_title=scene.title,
                scene=player.scene_number,
                page=player.page_number,
                is_midway=is_being_played and not player.at_end,
                time=time.time() if is_being_played else 0,
            )
        self._preferences.note_bookmark(bookmark)
        if bookmark.is_midway and is_at_start and not is_editing:
            self._ahead = bookmark
            self._make_offer(bookmark)
        self._save_due.start()

    def _save(self) -> None:
        self._preferences.save()
        source = self._seen[0] if self._seen else None
        if source is None or self._player.path.parent == FOLDER:
            return
        is_new_start = self._player.place_beside(-1) is None and source not in self._covered
        if is_new_start:
            self._covered.add(source)
        if is_new_start or not cover_path(source).exists():
            self._save_cover(source)

    def _save_cover(self, source: str) -> None:
        """Save a lesson's picture, so that the gallery can show it without opening the lesson."""
        smooth = Qt.TransformationMode.SmoothTransformation
        picture = image_of(self._stage).scaledToWidth(COVER_WIDTH, smooth)
        try:
            cover_path(source).parent.mkdir(parents=True, exist_ok=True)
            write_file(cover_path(source), png_bytes(picture))
        except USER_ERRORS:
            log.warning("A lesson's picture could not be saved", exc_info=True)
