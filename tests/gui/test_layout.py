"""The window and every lesson scene, at each size, normal and presenting."""

import re

import pytest

from linearlens.gui.lessons.library import sequences
from linearlens.gui.panels.shared.live_text import UNKNOWN
from linearlens.gui.stage.layout import STANDARD, Layout, fitted
from tests.gui.audit import painted_text, text_faults
from tests.gui.support import hit, walk

SIZES = [(1024, 768), (1280, 720), (1920, 1080), (3840, 2160)]
POSES = [(size, presenting) for presenting in (False, True) for size in SIZES]


def pose(window, size, presenting):
    if presenting != window.presenter.active:
        window.presenter.start(full_screen=False) if presenting else window.presenter.stop()
    window.resize(*size)
    window.session.settle()


def faults(window, size, presenting):
    found = text_faults(window, size[1] / 45 if presenting else 0)
    if window.size().toTuple() != size:
        found.append(f"the window is {window.size()}")
    caption = window.audience.caption_bar.caption
    if presenting and caption.isVisible():
        least = min((each.pixels for each in painted_text(caption)), default=size[1])
        if least < size[1] / 28:
            found.append(f"the caption is {least} px")
    for key in window.stage.shown:
        panel = window.stage.panels[key]
        is_hidden = not panel.mask().isEmpty()
        if not is_hidden and panel.visibleRegion().boundingRect() != panel.rect():
            found.append(f"{key} does not fit")
    return [f"{size}, presenting={presenting}: {fault}" for fault in found]


@pytest.mark.parametrize("data", ["fashion", "worked-svm", "worked-pixels", "blobs", "imbalanced"])
def test_the_main_window(window_on, data):
    window, found = window_on(data), []
    for keys in ([], ["E", "E", "P", "R", "E"]):
        hit(window, *keys)
        for size, presenting in POSES:
            pose(window, size, presenting)
            found += faults(window, size, presenting)
            assert presenting or not window.stage.crowded_out
    assert found == []


@pytest.mark.parametrize("lesson", [key for keys in sequences().values() for key in keys])
def test_every_scene(window_on, lesson):
    """Each reveal on the tightest projector, and each scene's last in every pose."""
    window, found = window_on("worked-svm"), []
    tightest = SIZES[0], True
    pose(window, *tightest)
    for scene, reveal in walk(window, lesson):
        if not reveal:
            space = window.stage.geometry()
        elif window.stage.geometry() != space:
            found.append(f"scene {scene}, reveal {reveal} moves the panels")
        is_last = reveal == len(window.player.scene.reveal)
        for each in [*(p for p in POSES if is_last and p != tightest), tightest]:
            pose(window, *each)
            problems = faults(window, *each) + [
                f"no room for {key}" for key in window.stage.crowded_out
            ]
            caption = window.audience.caption_bar.text
            problems += [caption] * bool(re.search(rf"{UNKNOWN}|\[\w+ has no ", caption))
            found += [f"scene {scene}, reveal {reveal}, {problem}" for problem in problems]
    assert found == []
    assert window.notices == []


def test_panels_are_moved_beside_above_and_in_place_of_each_other():
    layout = Layout(tree=[["curve", "hinge"], "scores"])
    assert layout.moved("scores", "left", "hinge").tree == [["curve", "scores", "hinge"]]
    assert layout.moved("curve", "below", "scores").tree == [["hinge"], "scores", "curve"]
    assert layout.moved("step", "above", "hinge").tree == [["curve", ["step", "hinge"]], "scores"]
    assert layout.moved("scores", "swap", "curve").tree == [["scores", "hinge"], "curve"]


@pytest.mark.parametrize(
    ("space", "keep", "tree"),
    [
        ((300, 200), None, STANDARD.tree),
        ((200, 200), None, [[[["curve", "landscape"], ["scores", "hinge"]]]]),
        ((100, 300), None, [[[["curve"], ["scores"]]]]),
        ((10, 10), "hinge", [[[["hinge"]]]]),
    ],
)
def test_later_panels_give_way_when_room_is_short(space, keep, tree):
    assert fitted(STANDARD.tree, space, lambda key: (100, 100), 0, keep) == tree
