"""The recipe in docs/architecture.md is true: one file and one registry line are all it takes."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from linearlens.engine import settings
from linearlens.engine.model.choice import Span, setting
from linearlens.engine.model.losses import LOSSES
from tests.engine.registries import Square

PROJECT = Path(__file__).parents[1]
RECIPE = PROJECT / "tests" / "recipe"
# Each new file, the module of its registry, and the line that it gets there.
ADDITIONS = [
    ("losses/focal", "losses/__init__.py", "Focal", 'LOSSES["focal"]'),
    ("optimizers/clipped", "optimizers/__init__.py", "Clipped", 'OPTIMIZERS["clipped"]'),
    ("warm_up", "schedules.py", "WarmUp", 'SCHEDULES["warm-up"]'),
]
# `Settings` is built as the engine is imported, so the changed engine needs a process of its own.
PYTEST_ON_COPY = """
import sys, linearlens, pytest
linearlens.__path__ = [sys.argv[1], *linearlens.__path__]
sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", *sys.argv[2:]]))
"""


def test_a_loss_an_optimizer_and_a_schedule_with_settings_work_everywhere(tmp_path):
    model = shutil.copytree(PROJECT / "engine", tmp_path / "engine") / "model"
    for module, registry, name, entry in ADDITIONS:
        shutil.copy(RECIPE / f"{Path(module).name}.py", model / f"{module}.py")
        with (model / registry).open("a", encoding="utf-8") as file:
            file.write(f"from linearlens.engine.model.{module.replace('/', '.')} import {name}\n")
            file.write(f"{entry} = {name}\n")
    command = [sys.executable, "-c", PYTEST_ON_COPY, tmp_path, RECIPE / "use_them.py"]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_wrong_declaration_is_refused_with_its_cause(monkeypatch):
    @dataclass(frozen=True)
    class Undeclared(Square):
        gamma: float = 2.0

    @dataclass(frozen=True)
    class Clashing(Square):
        momentum: float = setting(2.0, "Momentum", "Not the optimizer's.", Span(0, 5))

    for loss, cause in [(Undeclared, "declared with setting"), (Clashing, "another setting")]:
        monkeypatch.setitem(LOSSES, "new", loss)
        with pytest.raises(TypeError, match=cause):
            settings._declared_settings()
    with pytest.raises(TypeError, match="usual range"):
        setting(2.0, "Focusing", "It has no slider.")
