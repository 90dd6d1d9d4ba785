"""A task runner alone, with no session."""

import threading
import weakref

import pytest
from PySide6.QtCore import QObject

from linearlens.gui.session.tasks import Runners

PATIENCE = 30


@pytest.fixture
def errors():
    return []


@pytest.fixture
def runners(errors):
    made = Runners(errors.append)
    yield made
    made.close()


def answer(qtbot, runner, work):
    answers = []
    runner.request(work, answers.append)
    qtbot.waitUntil(lambda: not runner.busy)
    return answers[0]


def own_thread(progress):
    return threading.current_thread()


@pytest.mark.parametrize(("interrupt", "expected"), [(True, ["last"]), (False, ["first", "last"])])
def test_the_newest_request_wins(qtbot, runners, interrupt, expected):
    runner = runners.add()
    answers = []
    for name in ("first", "middle", "last"):
        runner.request(lambda progress, name=name: name, answers.append, interrupt=interrupt)
    qtbot.waitUntil(lambda: not runner.busy)
    assert answers == expected


def test_one_thread_serves_every_task_even_after_a_failure(qtbot, runners, errors):
    runner = runners.add()
    first = answer(qtbot, runner, own_thread)
    runner.request(lambda progress: 1 / 0, pytest.fail)
    qtbot.waitUntil(lambda: not runner.busy)
    assert [type(error) for error in errors] == [ZeroDivisionError]
    assert answer(qtbot, runner, own_thread) is first
    assert first is not threading.current_thread()


def test_an_idle_thread_ends_and_the_next_task_starts_another(qtbot, runners, monkeypatch):
    monkeypatch.setattr("linearlens.gui.session.standby.IDLE_SECONDS", 0.0)
    runner = runners.add()
    first = answer(qtbot, runner, own_thread)
    first.join(PATIENCE)
    assert answer(qtbot, runner, own_thread) is not first


def test_a_finished_task_is_freed_on_the_windows_thread(qtbot, runners):
    runner = runners.add()
    freed_on = []

    def work(progress):
        return None

    weakref.finalize(work, lambda: freed_on.append(threading.current_thread()))
    runner.request(work, lambda outcome: None)
    del work
    qtbot.waitUntil(lambda: bool(freed_on))
    assert freed_on == [threading.current_thread()]


def test_retiring_an_owner_cancels_its_work_and_ends_its_thread(qtbot, runners):
    owner = QObject()
    runner = runners.add(owner)
    thread = answer(qtbot, runner, own_thread)

    def endless(progress):
        while True:
            progress(0.5)

    runner.request(endless, pytest.fail)
    runners.retire(owner)
    qtbot.waitUntil(lambda: not list(runners))
    assert not thread.is_alive()
