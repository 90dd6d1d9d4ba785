"""What must hold whatever a user does: no fault of any kind, true figures and no lost work."""

import faulthandler
import logging
import os
import re
import sys
import threading
import time
import traceback
import warnings
from collections import deque
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QtMsgType, qInstallMessageHandler

from linearlens.engine import softmax_loss
from linearlens.engine.common.errors import LensError
from linearlens.engine.explain.wording import fixed
from tests import tiny_network
from tests.engine.tiny import example_loss
from tests.gui.audit import texts

HANG_SECONDS = 120


class Overseer(logging.Handler):
    """`faults` holds a report for each distinct fault, with the actions that led to it."""

    def __init__(self):
        super().__init__(logging.WARNING)
        self.faults, self.trail = {}, deque(maxlen=30)
        self._last_action = time.perf_counter()

    def note(self, action):
        self.trail.append(action)
        self._last_action = time.perf_counter()

    def fault(self, text, key=None):
        self.faults.setdefault(key or text, "\n  ".join([f"{text}\nLast actions:", *self.trail]))

    def exception(self, error):
        places = [
            (each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)
        ]
        self.fault("".join(traceback.format_exception(error)), (type(error), *places[-2:]))

    def emit(self, record):
        self.exception(record.exc_info[1]) if record.exc_info else self.fault(record.getMessage())

    @contextmanager
    def watching(self):
        """Downloads are refused meanwhile, as on a machine with no network.

        The pretrained weights are a tiny network's, which a mock of the Hub's client gives.
        """
        over = threading.Event()
        with ExitStack() as stack:
            for name, value in {
                "sys.excepthook": lambda kind, error, trace: self.exception(error),
                "sys.unraisablehook": lambda raised: self.exception(raised.exc_value),
                "threading.excepthook": lambda raised: self.exception(raised.exc_value),
                "linearlens.engine.data.download": _no_network,
            }.items():
                stack.enter_context(patch(name, value))
            stack.enter_context(tiny_network.published(side=32))
            stack.enter_context(warnings.catch_warnings())
            warnings.simplefilter("error", RuntimeWarning)
            logging.getLogger("linearlens").addHandler(self)
            stack.callback(logging.getLogger("linearlens").removeHandler, self)
            stack.callback(qInstallMessageHandler, qInstallMessageHandler(self._heard_from_qt))
            stack.callback(over.set)
            threading.Thread(target=self._end_a_hang, args=(over,), daemon=True).start()
            yield self

    def _heard_from_qt(self, kind, context, text):
        quiet = kind in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg)
        if not (quiet or "This plugin does not support" in text):
            self.fault(f"Qt: {text}\n{''.join(traceback.format_stack(limit=6))}", text[:30])

    def _end_a_hang(self, over):
        while not over.wait(1):
            if time.perf_counter() - self._last_action > HANG_SECONDS:
                self.fault("The window hangs.")
                print(*self.faults.values(), sep="\n\n", file=sys.__stderr__, flush=True)
                faulthandler.dump_traceback(sys.__stderr__)
                os._exit(1)


def _no_network(*args, **kwargs):
    raise LensError("There is no network.")


def assert_panels_agree(window):
    """A settled window's score table, readout and curve, against sums done here in doubles."""
    moment, stage = window.session.moment, window.stage
    assert window.player.lesson is None or window.documents.shows_scene
    assert window.player.lesson is not None or not window.documents.shows_scene
    settings, labels = moment.settings, moment.data.train.y
    x = moment.inputs.rows(np.arange(len(labels))).astype(float)
    weights, bias = moment.params[:, :-1].astype(float), moment.params[:, -1].astype(float)
    scores = x @ weights.T + bias
    # The engine works in single precision, and on pixels before they are centred.
    slack = 1e-5 * ((np.abs(x).max() + 1) * np.abs(weights).sum(axis=1) + np.abs(bias)).max() + 1e-6

    for key in stage.shown:
        painted = " ".join(texts(stage.panels[key]))
        assert not re.search(r"\b(nan|inf)\b", painted, re.IGNORECASE), (key, painted)

    if "scores" in stage.shown:
        sheet = stage.panels["scores"].table.cells.sheet
        for place, (split, row) in enumerate(sheet.examples):
            if split == "train":
                np.testing.assert_allclose(sheet.scores.exact[place], scores[row], atol=slack)

    if settings.loss == "softmax":
        losses = softmax_loss(scores, labels)
    elif settings.squared:
        return
    else:
        pairs = zip(scores.tolist(), labels.tolist(), strict=True)
        losses = np.array([example_loss(row, label, settings) for row, label in pairs])
    factors = np.array(settings.class_weights or np.ones(len(bias)))
    assert moment.is_measured
    loss = moment.evaluation.train.loss
    loss_slack = 2 * slack * len(bias) * factors.max()
    np.testing.assert_allclose(loss, (losses * factors[labels]).mean(), 1e-4, loss_slack)

    for readout in (window.transport.readout, window.audience.status):
        if readout.isVisible():
            shown = {figure.name: figure.value for figure in readout.figures}
            assert (shown["step"], shown["data loss"]) == (f"{moment.iteration:,}", fixed(loss, 3))

    curve = stage.panels.get("curve")
    if "curve" in stage.shown and (curve.options.show, curve.options.against) == ("loss", "steps"):
        line = next((each for each in curve.lines if each.width), None)
        if line is not None:
            np.testing.assert_allclose(line.curve.y[line.curve.x == moment.iteration], loss, 1e-6)


def assert_no_thread_is_left():
    assert not [each.name for each in threading.enumerate() if each.name.startswith("linearlens")]
