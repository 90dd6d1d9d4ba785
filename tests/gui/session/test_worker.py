"""The worker alone, with no session and no window."""

import threading

import pytest

from linearlens.engine import Run
from linearlens.gui.session.worker import Command, Goal, Worker
from tests.engine.tiny import fingerprint_of, made_up

PATIENCE = 30


class Bench:
    def __init__(self):
        self.errors = []
        self.gate = threading.Event()
        self.gate.set()
        self._news = threading.Condition()
        self.worker = Worker(Run(made_up()), self.gate, self._published, self.errors.append)

    def _published(self):
        with self._news:
            self._news.notify_all()

    def idle_status(self):
        def is_idle():
            status = self.worker.status
            return status.commands_done == self.worker.commands_sent and not status.playing

        with self._news:
            assert self._news.wait_for(is_idle, PATIENCE)
        return self.worker.status

    def hold(self):
        """Keep the worker busy until the returned event is set."""
        release = threading.Event()
        self.worker.send(Command(lambda run, progress: release.wait(PATIENCE) and None))
        return release


@pytest.fixture
def bench():
    made = Bench()
    yield made
    made.gate.set()
    made.worker.close()


def test_commands_keep_their_order_and_a_newer_one_replaces_its_own_kind(bench):
    obeyed = []
    release = bench.hold()
    for name, kind in [("a", "seek"), ("b", "seek"), ("c", None), ("d", None), ("e", "seek")]:
        bench.worker.send(Command(lambda run, progress, name=name: obeyed.append(name), kind))
    release.set()
    assert bench.idle_status().commands_done == 6
    assert obeyed == ["b", "c", "d", "e"]


def test_play_stops_at_its_goal_with_the_weights_of_plain_training(bench):
    bench.worker.play(Goal(lambda run: 25 - run.iteration))
    assert bench.idle_status().moment.iteration == 25
    plain = Run(made_up())
    plain.step(25)
    assert fingerprint_of(bench.worker.close()) == fingerprint_of(plain)


def test_a_failure_is_reported_and_the_next_command_is_obeyed(bench):
    other = Run(made_up(classes=2))
    bench.worker.send(Command(lambda run, progress: 1 / 0))
    bench.worker.send(Command(lambda run, progress: other))
    assert bench.idle_status().moment.data is other.data
    assert [type(error) for error in bench.errors] == [ZeroDivisionError]


def test_a_command_waits_at_a_closed_gate(bench):
    arrived = threading.Event()
    gate_was_open = []

    def act(run, progress):
        arrived.set()
        progress(0.5)
        gate_was_open.append(bench.gate.is_set())

    bench.gate.clear()
    bench.worker.send(Command(act))
    assert arrived.wait(PATIENCE)
    bench.gate.set()
    bench.idle_status()
    assert gate_was_open == [True]


def test_closing_stops_slow_commands_and_still_obeys_quick_ones(bench):
    saved = []

    def endless(run, progress):
        while True:
            progress(0.0)

    bench.worker.send(Command(endless))
    bench.worker.send(Command(lambda run, progress: saved.append(run)))
    assert [bench.worker.close()] == saved
