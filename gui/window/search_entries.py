"""The search's entries, made from the settings, registries, menus, glossary and lessons."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import BUILTINS, is_available
from linearlens.engine.explain.glossary import glossary
from linearlens.engine.explain.wording import significant
from linearlens.engine.features import features_for
from linearlens.engine.settings import DECLARED, SIMPLE_SETTINGS, Settings, full_choices_of
from linearlens.gui.lessons.library import outlines
from linearlens.gui.panels import PANELS
from linearlens.gui.panels.shared.setting_controls import WORDS
from linearlens.gui.widgets.controls import NumberControl, parse_number
from linearlens.gui.window.actions import MENUS, Action, Submenu, Window
from linearlens.gui.window.experiments import show_or_enlarge, show_with_options
from linearlens.gui.window.glossary import entry_for
from linearlens.gui.window.menus import Menus
from linearlens.gui.window.search_ranking import Entry

# The setting that decides whether another has any effect.
DEPENDS_ON = {name: each.owner for name, each in DECLARED.items()} | {"pixel_range": "features"}
# For each setting that has no control: the panel that sets it, and the options to open it with.
SET_IN: dict[str, tuple[str, dict[str, Any]]] = {
    "class_weights": ("scores", {"weights": True}),
    "trainable": ("landscape", {"view": "weights"}),
}
# The tip for a disabled command, by its `Action.needs`.
WHY_DISABLED = {
    "lesson": "Only inside a lesson.",
    "controls": "It opens a dialog, so not while presenting on one display.",
    None: "There is nothing for it to do now.",
}


def all_entries(window: Window, menus: Menus) -> list[Entry]:
    return [
        *_settings(window),
        *_panels(window),
        *_datasets(window),
        *_commands(window, menus),
        *_terms(window),
        *_jumps(window),
    ]


def _settings(window: Window) -> Iterator[Entry]:
    moment = window.session.moment
    for name, field in Settings.model_fields.items():
        title = field.title or name
        tip = field.description or ""
        if name not in SIMPLE_SETTINGS:
            yield Entry(
                "setting", title, tip, partial(show_with_options, window.stage, *SET_IN[name]), name
            )
            continue
        if name == "pixel_range" and (moment.data.raw or not moment.data.is_images):
            yield Entry("setting", title, "Only images have it.", None, name)
            continue
        choices = features_for(moment.data.shape) if name == "features" else full_choices_of(name)
        if field.annotation is bool:
            choices = {True: "on", False: "off"}
        words = WORDS.get(name, {})
        value = getattr(moment.settings, name)
        named = {meaning: word for word, meaning in words.items()} | dict(choices)
        now = f"now {named.get(value) or _number(value)}"
        names = [name] if moment.settings.applies(name) else [DEPENDS_ON[name], name]
        entry = Entry("setting", title, tip, partial(_adjust, window, names), name, now)
        synonyms = (word for term in glossary() if term.setting == name for word in term.spellings)
        entry = entry._replace(synonyms=" ".join(synonyms))
        change = partial(_change, window, name)
        yield entry if choices else _taking_number(entry, change, words)
        for key, text in choices.items():
            act = partial(change, key, text)
            aside = "in use" if key == value else ""
            yield Entry("setting", f"{title}: {text}", tip, act, f"{name} {key}", aside)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) and abs(value) < 1e10 else significant(value, 6)


def _taking_number(
    entry: Entry, change: Callable[[Any, str], object], words: Mapping[str, Any]
) -> Entry:
    """The entry, extended to accept a value after its name, as in "margin 5".

    `words` maps any words that may be typed instead of a number to their values.
    """

    def given(word: str) -> Entry | None:
        try:
            value = words[word.lower()] if word.lower() in words else parse_number(word)
        except LensError:
            return None
        text = word.lower() if word.lower() in words else _number(value)
        return entry._replace(title=f"{entry.title}: {text}", act=partial(change, value, text))

    return entry._replace(given=given)


def _adjust(window: Window, names: list[str]) -> None:
    window.detour.depart(names[-1])
    window.search.adjust(names)


def _change(window: Window, name: str, value: Any, text: str) -> None:
    """Change a setting, and confirm it in a message, as the audience may see no control."""
    session = window.session
    window.detour.depart(name)
    fields = Settings.model_fields
    changed = session.moment.settings.changed(**{name: value})
    message = f"{fields[name].title} is now {text}."
    if not changed.applies(name):
        message += f" It has no effect until you change the {DEPENDS_ON[name]}."

    def tell(settings: Settings) -> None:
        if getattr(settings, name) == value:
            session.notify(message)

    session.change(**{name: getattr(changed, name)})
    session.ask(lambda run: run.settings, tell)


def _panels(window: Window) -> Iterator[Entry]:
    stage = window.stage
    for key, panel in PANELS.items():
        if panel.in_menus:
            does = "Enlarge it." if key in stage.shown else "Show it beside the others."
            tip = f"{panel.subtitle}. {does}" if panel.subtitle else does
            yield Entry("panel", panel.title, tip, partial(show_or_enlarge, stage, key), key)
    for key in stage.shown:
        title = PANELS[key].title
        if stage.layout_wanted.without(key).panels != stage.layout_wanted.panels:
            hide = partial(stage.set_shown, key, False)
            yield Entry("command", f"Hide: {title}", "Take this panel away.", hide, f"hide {key}")
        for option in stage.panels[key].bar.options:
            if option.offered:
                option.add_to(menu := QMenu())
                for entry in _items(menu, "option", title, option.tip):
                    yield entry._replace(aliases=f"{title} {option.name}")
        for control in stage.panels[key].findChildren(NumberControl):
            if control.isVisible():
                name = control.title.text()
                tip = control.slider.accessibleDescription()
                entry = Entry("option", name, tip, control.slider.setFocus, title, title)
                yield _taking_number(entry, partial(_enter, control), {})


def _enter(control: NumberControl, value: float, text: str) -> None:
    control.field.entered.emit(value)


def _items(root: QMenu, kind: str, place: str, tip: str) -> Iterator[Entry]:
    """Every item of a menu and of its submenus."""

    # The default argument keeps the menu, which owns the action, from being garbage collected.
    def trigger(action: QAction, keeping_alive: QMenu = root) -> None:
        action.trigger()

    submenus = root.findChildren(QMenu)
    openers = [menu.menuAction() for menu in submenus]
    for menu in (root, *submenus):
        for action in menu.actions():
            if action.text() and action.isEnabled() and action not in openers:
                title = ": ".join(filter(None, (menu.title(), action.text()))).replace("&&", "&")
                aside = f"{place}, on now" if action.isChecked() else place
                yield Entry(kind, title, tip, partial(trigger, action), place, aside)


def _datasets(window: Window) -> Iterator[Entry]:
    for name, data in BUILTINS.items():
        entry = Entry(
            "dataset", data.title, data.description, partial(window.detour.use_builtin, name), name
        )
        if is_available(name):
            yield entry
        elif window.presenter.covers_controls:
            yield entry._replace(tip="Download it first, in the data chooser.", act=None)
        else:
            fetch = partial(window.files.choose_data, name, window.detour.use_data)
            yield entry._replace(act=fetch, aside="dataset, to download")


def _commands(window: Window, menus: Menus) -> Iterator[Entry]:
    for heading, items in MENUS.items():
        place = heading.replace("&", "")
        kind = "what if" if place == "What if" else "command"
        # The names of the teacher's files are not for the audience.
        is_private = place == "File" and window.presenter.covers_controls
        for item in items:
            if isinstance(item, Action) and item.id != "search":
                action = menus.actions[item.id]
                key = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
                entry = Entry(kind, item.title, item.tip, action.trigger, item.id, key)
                yield (
                    entry
                    if action.isEnabled()
                    else entry._replace(tip=WHY_DISABLED[item.needs], act=None)
                )
            elif isinstance(item, Submenu) and item.filler != "panels" and not is_private:
                menu = QMenu(item.title)
                getattr(menus, item.filler)(menu)
                yield from _items(menu, kind, place, f"From the {place} menu.")


def _terms(window: Window) -> Iterator[Entry]:
    """The search entries for terms.

    Each opens the glossary or, where a dialog would cover a presentation, the term's scene.
    """
    for term in glossary():
        entry = entry_for(term)
        if not window.presenter.covers_controls:
            yield entry._replace(act=partial(window.dialogs.glossary, term.name))
        elif term.scene:
            act = partial(window.detour.jump, partial(window.dialogs.open_scene_of, term))
            yield entry._replace(act=act, aside="term, opens its scene")
        else:
            yield entry


def _jumps(window: Window) -> Iterator[Entry]:
    for entry in _scenes(window):
        assert entry.act is not None
        yield entry._replace(act=partial(window.detour.jump, entry.act))


def _scenes(window: Window) -> Iterator[Entry]:
    """The search entries for scenes, with those of the open lesson first."""
    player = window.player
    in_open_lesson = set()
    if lesson := player.lesson:
        in_open_lesson = {(scene.section or lesson.title, scene.title) for scene in lesson.scene}
        for number, scene in enumerate(lesson.scene):
            go = partial(player.go_to, number, 0)
            yield _scene(scene.title, number, lesson.title, go)
    for key, (title, summary, scenes) in outlines().items():
        yield Entry("lesson", title, summary, partial(player.open, key), key)
        for number, name in enumerate(scenes):
            if (title, name) not in in_open_lesson:
                yield _scene(name, number, title, partial(player.open, key, number))


def _scene(title: str, number: int, lesson: str, go: Callable[[], object]) -> Entry:
    return Entry("scene", title, f"Scene {number + 1} of “{lesson}”", go, f"{number + 1} {lesson}")
