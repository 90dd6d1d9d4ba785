"""Every command, with its menu, keys and help. Menus and the shortcut sheet are made from this."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from linearlens.engine import what_if
from linearlens.gui.coursework.commands import Coursework
from linearlens.gui.documents.documents import Documents
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.lessons.detour import Detour
from linearlens.gui.lessons.editor.author import Author
from linearlens.gui.lessons.player import Player
from linearlens.gui.lessons.task_bar import TaskBar
from linearlens.gui.panels.shared import class_balance
from linearlens.gui.session.phases import next_phase, previous_phase
from linearlens.gui.session.session import Session
from linearlens.gui.stage.stage import Stage
from linearlens.gui.widgets.keys import key_name, keys_with_alternatives
from linearlens.gui.window.appearance import Appearance
from linearlens.gui.window.audience import AudienceView
from linearlens.gui.window.bookmarks import Bookmarks
from linearlens.gui.window.dialogs import Dialogs, Shortcut
from linearlens.gui.window.experiments import (
    draw_dataset,
    draw_decision_boundary,
    show_with_options,
)
from linearlens.gui.window.files import Files
from linearlens.gui.window.ink import Ink
from linearlens.gui.window.navigator import Navigator
from linearlens.gui.window.presenter import Presenter
from linearlens.gui.window.search_box import SearchBox
from linearlens.gui.window.student import Student
from linearlens.gui.window.transport import change_speed

if TYPE_CHECKING:
    from linearlens.gui.export.exports import Exports
    from linearlens.gui.lessons.editor.scenes import Scenes
    from linearlens.gui.window.deck import Decks
    from linearlens.gui.window.handouts import Handouts
    from linearlens.gui.window.including import Including


class Window(Protocol):
    """The parts of the window that commands act on."""

    session: Session
    stage: Stage
    documents: Documents
    preferences: Preferences
    player: Player
    author: Author
    task_bar: TaskBar
    files: Files
    coursework: Coursework
    dialogs: Dialogs
    navigator: Navigator
    audience: AudienceView
    appearance: Appearance
    presenter: Presenter
    detour: Detour
    search: SearchBox
    bookmarks: Bookmarks
    ink: Ink
    student: Student

    @property
    def scenes(self) -> Scenes: ...

    @property
    def exports(self) -> Exports: ...

    @property
    def decks(self) -> Decks: ...

    @property
    def handouts(self) -> Handouts: ...

    @property
    def including(self) -> Including: ...

    def toggle_sidebar(self) -> None: ...

    def toggle_overview(self) -> None: ...

    def escape(self) -> None: ...

    def undo(self) -> None: ...

    def close(self) -> bool: ...


class Action(NamedTuple):
    """A command, with its menu item and keys.

    `needs` is "lesson" if it works only in a lesson. It is "controls" if it is disabled while a
    presentation covers the window, usually because it opens a dialog.
    """

    id: str
    title: str
    keys: tuple[str, ...]
    tip: str
    run: Callable[[Window], object]
    needs: Literal["lesson", "controls"] | None = None


class Submenu(NamedTuple):
    """A submenu that is filled each time it opens, by the method of `Menus` named in `filler`."""

    title: str
    filler: str


def _toggle_veil(window: Window, blank: bool = False, spotlight: bool = False) -> None:
    veil = window.audience.veil
    veil.set(veil.blank != blank, veil.spotlight != spotlight)


# fmt: off
MENUS: dict[str, list[Action | Submenu | None]] = {
    "&File": [
        Action("open", "Open…", ("Ctrl+O",), "Open a saved run, or a file of data.",
               lambda w: w.files.open(), "controls"),
        Submenu("Open recent", "recent"),
        Submenu("Unsaved work", "unsaved"),
        Action("save", "Save", ("Ctrl+S",), "Save the timeline, the selection and the layout.",
               lambda w: (w.author if w.author.is_editing else w.files).save(), "controls"),
        Action("save_as", "Save as…", ("Ctrl+Shift+S",), "Save under another name.",
               lambda w: (w.author if w.author.is_editing else w.files).save(ask=True), "controls"),
        Action("import", "Import weights…", (), "Weights trained elsewhere, as npy or npz.",
               lambda w: w.files.choose_weights(), "controls"),
        None,
        Action("picture", "Export picture…", ("Ctrl+E",), "The window as PNG, SVG or PDF.",
               lambda w: w.exports.picture(None), "controls"),
        Action("copy", "Copy picture", ("Ctrl+Shift+C",), "Put the window on the clipboard.",
               lambda w: w.exports.copy(None)),
        Action("animation", "Export animation…", (), "A range of the timeline as a GIF.",
               lambda w: w.exports.animation(None), "controls"),
        Action("table", "Export score table…", (), "The table as CSV, Markdown or LaTeX.",
               lambda w: w.exports.table(), "controls"),
        Action("curve", "Export curve…", (), "Losses and accuracies of the runs on show, as CSV.",
               lambda w: w.exports.curve(), "controls"),
        Action("weights", "Export weights…", (), "The weights with their preprocessing, as npz.",
               lambda w: w.exports.weights(), "controls"),
        Action("sweep", "Export sweep…", (), "The sweep or grid on show as CSV.",
               lambda w: w.exports.sweep(), "controls"),
        Action("script", "Export Python script…", (), "A short script that repeats this run.",
               lambda w: w.exports.script(), "controls"),
        None,
        Action("quit", "Quit", ("Ctrl+Q",), "Unsaved work is kept for next time.",
               lambda w: w.close()),
    ],
    "&Data": [
        Action("data", "Choose data…", ("Ctrl+D",), "Built-in data, a download, or your own files.",
               lambda w: w.files.choose_data(), "controls"),
        Action("worked", "Worked example", ("W",), "The lecture's cat, car and frog, as a run.",
               lambda w: w.documents.use_builtin("worked-svm")),
        Action("draw", "Draw a dataset…", (), "Paint points of your own on a blank plane.",
               lambda w: draw_dataset(w.stage, w.documents), "controls"),
        Action("examples", "Export data…", (), "A drawing or a table as CSV, with its splits.",
               lambda w: w.exports.examples(), "controls"),
        Action("return", "Back to the previous run", ("Ctrl+Backspace",),
               "Return to the run that you had before changing the data.",
               lambda w: w.documents.return_to_previous()),
        None,
        Action("try", "Classify a picture…", (), "See the scores of a picture of your own.",
               lambda w: w.files.choose_picture(), "controls"),
        Action("paste", "Paste a picture", ("Ctrl+V",), "See the scores of the copied picture.",
               lambda w: w.files.paste()),
        None,
        Submenu("Relabel or exclude", "corrections"),
        Action("corrections", "Export corrections…", (),
               "The images that you relabelled or excluded, as CSV.",
               lambda w: w.exports.corrections(), "controls"),
    ],
    "&Run": [
        Action("play", "Play or pause", ("Space",), "Train at the chosen speed, or stop.",
               lambda w: w.navigator.toggle_play()),
        Action("step", "Step", ("Right",), "Draw one batch and update the weights once.",
               lambda w: w.navigator.step(1)),
        Action("back", "Step back", ("Left",), "Go back one update. Going on repeats it exactly.",
               lambda w: w.navigator.step(-1)),
        Action("epoch", "Finish the epoch", ("E",), "Train until every example has been used.",
               lambda w: w.session.step_epoch()),
        Action("run_to", "Run to…", ("Ctrl+G",), "Go to a chosen step or epoch.",
               lambda w: w.dialogs.run_to(), "controls"),
        Action("start", "Go to the start", ("Home",), "Show step 0, keeping the timeline.",
               lambda w: w.session.seek(0)),
        Action("end", "Go to the end", ("End",), "Show the latest step.",
               lambda w: w.session.seek(w.session.moment.length)),
        Action("faster", "Faster", ("]",), "More steps each second.",
               lambda w: change_speed(w.session, 1)),
        Action("slower", "Slower", ("[",), "Fewer steps each second.",
               lambda w: change_speed(w.session, -1)),
        None,
        Action("phase", "Take the step apart", ("I",),
               "Walk through the next step. Escape ends it.",
               lambda w: w.navigator.walk_phases(next_phase)),
        Action("phase_back", "Previous phase", ("Shift+I",), "Walk back through the phases.",
               lambda w: w.navigator.walk_phases(previous_phase)),
        Action("one_gradient", "Gradient of one image", (), "For the example that is selected.",
               lambda w: show_with_options(w.stage, "step", {"one_example": True})),
        None,
        Action("reset", "Reset", ("R",),
               "Start again, and keep this run. A second reset also drops edited weights.",
               lambda w: w.session.reset()),
        Action("undo", "Undo", ("Ctrl+Z",), "Take back the last change, edit, reset or deletion.",
               lambda w: w.ink.undo() if w.ink.tool else w.undo()),
        Action("pin", "Pin this run", ("P",), "Keep this run on show, to compare it with the next.",
               lambda w: w.session.pin(pinned=not w.session.moment.branch.pinned)),
        Action("race", "Race…", ("Ctrl+R",), "Train several values of a setting together.",
               lambda w: w.navigator.race(), "controls"),
        Submenu("Branches", "branches"),
    ],
    "What &if": [
        Action("double", "Double the weights", (), "The same predictions, and another loss.",
               lambda w: w.navigator.what_if(what_if.scale_weights)),
        Action("halve", "Halve the weights", (), "The same predictions, with smaller weights.",
               lambda w: w.navigator.what_if(partial(what_if.scale_weights, factor=0.5))),
        Action("zero", "Zero the weights", (), "The loss at chance level.",
               lambda w: w.navigator.what_if(what_if.zero_weights)),
        Action("shuffle_pixels", "Shuffle the pixels", (), "Noise to us, but the same accuracy.",
               lambda w: w.navigator.what_if(what_if.shuffle_pixels)),
        Action("shuffle_labels", "Shuffle the labels", (), "Random labels can only be memorized.",
               lambda w: w.navigator.what_if(what_if.shuffle_labels)),
        Action("balance", class_balance.TITLE, (), class_balance.TIP,
               lambda w: class_balance.balance_classes(w.session)),
        Action("draw-boundary", "Draw a decision boundary", (), "Your line becomes the classifier.",
               lambda w: draw_decision_boundary(w.stage)),
    ],
    "&Learn": [
        Action("tour", "Take the tour", (), "What the five panels show, and one step by hand.",
               lambda w: w.student.tour.start(), "controls"),
        Action("gallery", "All lessons…", ("L",), "Sixteen lessons that cover two lectures.",
               lambda w: w.dialogs.gallery(w.student.done_by_lesson()), "controls"),
        Action("lesson_file", "Open a lesson file…", (), "Open a lesson that a teacher wrote.",
               lambda w: w.files.open_lesson(), "controls"),
        Action("resume", "Resume the lesson", ("Shift+X",), "Go back to the scene that you left.",
               lambda w: w.bookmarks.resume()),
        None,
        Action("lesson_practice", "Practise this lesson…", (), "Problems on what it has taught.",
               lambda w: w.student.practise_lesson(), "controls"),
        Action("practice", "Practice…", (), "Problems to work by hand, marked as you go.",
               lambda w: w.coursework.practise(), "controls"),
        Action("record", "Export my record…", (), "Your solved tasks and practice, to hand in.",
               lambda w: w.student.export_record(), "controls"),
        None,
        Action("check", "Check my code…", (), "Run your Python file, and check the losses in it.",
               lambda w: w.coursework.check_code(), "controls"),
        Action("train_code", "Train with my code…", (),
               "Run your loss function, and let it train beside the reference.",
               lambda w: w.coursework.own_runs.choose_code(), "controls"),
        Action("own_loop", "Watch my own loop…", (),
               "Open snapshots of your weights as a run, with what they show.",
               lambda w: w.coursework.own_runs.choose_snapshots(), "controls"),
        Action("findings", "What my run shows", (),
               "The first wrong step of your code, or the diagnosis of your loop.",
               lambda w: w.coursework.own_runs.show_findings(), "controls"),
        None,
        Action("glossary", "Glossary", ("G",), "Each term's meaning, its formula and its scene.",
               lambda w: w.dialogs.glossary(), "controls"),
    ],
    "&Scene": [
        Action("next", "Next", ("PgDown",), "The next reveal or scene; outside a lesson, a step.",
               lambda w: w.navigator.turn_page(1)),
        Action("previous", "Previous", ("PgUp",), "The reveal or scene before; or a step back.",
               lambda w: w.navigator.turn_page(-1)),
        Action("end_detour", "Back from a detour", ("Shift+R",),
               "Undo all that was done since the last reveal. Your work is kept under File.",
               lambda w: w.detour.go_back()),
        Action("restart", "Reset the scene", ("Ctrl+Shift+R",), "Put the scene back as it began.",
               lambda w: w.player.restart_scene(), "lesson"),
        None,
        Action("explanation", "Show or fold the explanation", ("A",),
               "The paragraph beside the picture. It is never presented.",
               lambda w: w.audience.explanation.toggle(), "lesson"),
        Action("hint", "Hint", ("Shift+H",), "A task's next hint, and last its worked solution.",
               lambda w: w.task_bar.give_help(), "lesson"),
        Action("larger", "Use the larger dataset", (), "This scene on data where it shows more.",
               lambda w: w.files.toggle_larger_data(), "lesson"),
        Action("motion", "Animate reveals", (), "Ease each reveal in, and play its training.",
               lambda w: setattr(w.preferences, "motion", not w.preferences.motion)),
        None,
        Action("explore", "Explore from here", ("X",), "Keep this run, with all the controls.",
               lambda w: w.player.explore(), "lesson"),
        Action("leave", "Leave the lesson", ("Shift+L",), "Go back to your own run.",
               lambda w: w.player.leave(), "lesson"),
    ],
    "&Teach": [
        Action("present", "Present", ("F5", "Shift+F5"), "Full screen, legible from the back row.",
               lambda w: w.presenter.toggle()),
        Submenu("Present on", "displays"),
        Action("lecture_tasks", "Stop at tasks when presenting", (),
               "A lecture skips the students' tasks unless this is on.",
               lambda w: setattr(w.player, "presents_tasks", not w.player.presents_tasks)),
        Action("overview", "All scenes", ("O",), "On two displays: pictures of them, to jump from.",
               lambda w: w.toggle_overview()),
        Action("spotlight", "Spotlight", ("S",), "Dim everything but the pointer's surroundings.",
               lambda w: _toggle_veil(w, spotlight=True)),
        Action("blank", "Blank the screen", (".", "B"), "Turn attention back to you.",
               lambda w: _toggle_veil(w, blank=True)),
        None,
        Action("new_lesson", "New lesson", (), "Write a lesson of your own, from nothing.",
               lambda w: w.author.new(), "controls"),
        Action("edit", "Edit the lesson", ("Ctrl+L",),
               "Open or close the editor. A built-in lesson is copied, with its lecture.",
               lambda w: w.author.toggle(), "controls"),
        Action("include_built_in", "Add built-in scenes…", (), "Choose them by their pictures.",
               lambda w: w.including.ask_built_in(), "controls"),
        Action("include_file", "Add from a PDF or a lesson file…", (),
               "Add pages of your slides, or another lesson's scenes, to the one in the editor.",
               lambda w: w.including.ask_file(), "controls"),
        Action("redo", "Redo in the lesson", ("Ctrl+Shift+Z",), "Bring back an undone edit.",
               lambda w: w.author.redo(), "controls"),
        Action("save_scene", "Save this view as a scene…", (), "Add it to a lesson of your own.",
               lambda w: w.scenes.save_view(), "controls"),
        None,
        Action("handout", "Export a handout…", (),
               "A lesson file for students, with no notes and only the data that its scenes use.",
               lambda w: w.handouts.ask(), "controls"),
        Action("deck", "Export as a PDF deck…", (), "A page for each scene and reveal.",
               lambda w: w.decks.ask(), "lesson"),
        Action("problems", "Print a problem sheet…", (), "Problems, or their worked key, as PDF.",
               lambda w: w.coursework.print_sheet(), "controls"),
    ],
    "&View": [
        Submenu("Panels", "panels"),
        Action("enlarge", "Enlarge a panel", ("F",),
               "Fill the window with the panel in focus, or go back. 1 to 9 pick by place.",
               lambda w: w.navigator.enlarge()),
        Action("next_panel", "Focus the next panel", ("F6",), "The keys then act in it.",
               lambda w: w.navigator.focus_next_panel()),
        Action("sidebar", "Show or hide the settings", ("Ctrl+B",), "Every setting, at the left.",
               lambda w: w.toggle_sidebar()),
        Action("layout", "Reset the layout", (), "Put the panels back as they began.",
               lambda w: w.navigator.reset_layout()),
        None,
        Action("zoom_in", "Zoom in on a plot", ("Z",),
               "The plot under the pointer. The wheel zooms too, and Alt with an arrow pans.",
               lambda w: w.navigator.zoom_plot(1)),
        Action("zoom_out", "Zoom out of a plot", ("Shift+Z",), "The plot under the pointer.",
               lambda w: w.navigator.zoom_plot(-1)),
        Action("whole_view", "Whole view", ("V",), "Undo the zoom of every plot on show.",
               lambda w: w.navigator.show_whole_views()),
        None,
        Submenu("Theme", "themes"),
        Action("theme", "Next theme", ("T",), "Light, dark, or high contrast for a projector.",
               lambda w: w.appearance.next_theme()),
        Action("larger_text", "Larger text", ("Ctrl++", "Ctrl+=", "+"), "Lines and marks follow.",
               lambda w: w.appearance.zoom(1)),
        Action("smaller_text", "Smaller text", ("Ctrl+-", "-"), "Lines and marks follow.",
               lambda w: w.appearance.zoom(-1)),
        Action("usual_text", "Usual text size", ("Ctrl+0",), "Go back to the usual size.",
               lambda w: w.appearance.zoom(None)),
        None,
        Action("escape", "Back to normal", ("Esc",), "Undo one thing, or else end a presentation.",
               lambda w: w.escape()),
    ],
    "In&k": [
        Action("pen", "Pen", ("D",), "Draw over the panels. Escape puts it down.",
               lambda w: w.ink.take("pen")),
        Action("highlighter", "Highlighter", ("H",), "Mark with broad, clear ink.",
               lambda w: w.ink.take("highlighter")),
        Action("eraser", "Eraser", ("Shift+D",), "Rub out whole strokes of ink.",
               lambda w: w.ink.take("eraser")),
        Action("whiteboard", "Whiteboard", ("Shift+W",), "A blank page and the pen, or back again.",
               lambda w: w.ink.toggle_whiteboard()),
        None,
        Action("undo_ink", "Undo ink", ("U",), "Take back a stroke, an erasure or a clearing.",
               lambda w: w.ink.undo()),
        Action("clear_ink", "Clear the ink", ("C",), "Wipe this scene. Others keep theirs.",
               lambda w: w.ink.clear()),
    ],
    "&Help": [
        Action("search", "Search…", ("/", "Ctrl+K"),
               "Find any setting, panel, dataset, scene, term, what-if or command.",
               lambda w: w.search.open()),
        Action("keys", "Keyboard shortcuts", ("F1", "?"), "Every key.",
               lambda w: w.dialogs.shortcuts(shortcuts()), "controls"),
        Action("about", "About Linear Lens", (), "The version, and credits for the data.",
               lambda w: w.dialogs.about(), "controls"),
    ],
}
# fmt: on

ACTIONS = {item.id: item for items in MENUS.values() for item in items if isinstance(item, Action)}


def shortcuts() -> dict[str, list[Shortcut]]:
    """The keyboard shortcuts of each menu, starting with the Run menu."""

    def keys_of(action: Action) -> str:
        return " or ".join(map(key_name, keys_with_alternatives(action.keys)[:2]))

    return {
        title.replace("&", ""): [
            (keys_of(item), item.title.rstrip("…"), item.tip)
            for item in MENUS[title]
            if isinstance(item, Action) and item.keys
        ]
        for title in sorted(MENUS, key=lambda title: title != "&Run")
    }
