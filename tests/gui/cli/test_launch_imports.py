"""Every module that launch imports delays the first screen, whether or not it is used."""

import os
import subprocess
import sys

from linearlens.gui.panels import PANELS
from linearlens.gui.stage.layout import STANDARD

LAUNCH = """
import sys
from linearlens.gui.cli import launch, main
assert "PySide6" not in sys.modules, "Qt is loaded before the check for its libraries"
window = launch.make_window(main.parser_for(None).parse_args([]), remembers=True)
window.show()
window.session.settle()
print(*sys.modules)
window.close()
"""
LIBRARIES = (
    *("chardet", "h5py", "openpyxl", "PIL", "pyarrow", "pypdfium2", "safetensors", "scipy"),
    *("requests", "ssl", "ziamath"),
)
OWN_MODULES = (
    "engine.clusters",
    "engine.coursework",
    "engine.regions",
    "engine.student_runs",
    "engine.weights",
    "gui.chooser",
    "gui.coursework.check_dialog",
    "gui.coursework.practice_dialog",
    "gui.export.animation",
    "gui.export.deck",
    "gui.export.exports",
    "gui.lessons.editor.form",
    "gui.lessons.editor.pane",
    "gui.lessons.editor.scenes",
    "gui.lessons.gallery",
    "gui.lessons.handout",
    "gui.window.deck",
    "gui.window.including",
    "gui.window.presenter_view",
    "gui.window.scene_pictures",
)


def test_launch_imports_only_what_the_first_screen_needs(tmp_path):
    changes = dict.fromkeys(("LINEARLENS_HOME", "LINEARLENS_CACHE"), str(tmp_path))
    environment = os.environ | changes | {"QT_QPA_PLATFORM": "offscreen"}
    command = [sys.executable, "-c", LAUNCH]
    # Only the very first launch typesets its formulas. Later ones find them in the cache.
    subprocess.check_output(command, env=environment)
    loaded = set(subprocess.check_output(command, env=environment, text=True).split())
    # The pipeline's options say which files a lesson names, so the lesson reader needs them.
    hidden_panels = PANELS.keys() - {*STANDARD.panels, "pipeline"}
    own = (*OWN_MODULES, *(f"gui.panels.{key}" for key in hidden_panels))
    unwanted = {*LIBRARIES, *(f"linearlens.{name}" for name in own)}
    assert "linearlens.gui.panels.landscape" in loaded
    assert sorted(loaded & unwanted) == []
