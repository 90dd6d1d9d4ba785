"""What both of the bundle's programs run."""

import os
import runpy
import sys
from pathlib import Path

# The presenter view starts a module with `python -P -m`.
if sys.argv[1:3] == ["-P", "-m"]:
    del sys.argv[:3]
    runpy.run_module(sys.argv[0], run_name="__main__")
    sys.exit()
# The MAT reader starts a script with `python -P`, and here this program is the only Python.
if sys.argv[1:2] == ["-P"]:
    del sys.argv[:2]
    runpy.run_path(sys.argv[0], run_name="__main__")
    sys.exit()

program = Path(sys.executable)
# On a Mac it is Linear Lens.app/Contents/MacOS/Linear Lens.
os.environ.setdefault(
    "LINEARLENS_FOLDER", str(program.parents[3 if sys.platform == "darwin" else 0])
)
if program.stem != "linearlens":
    # Nobody reads what a double-clicked program prints, so errors must go in a box.
    sys.stderr = None

from linearlens.gui.cli.main import main  # noqa: E402

sys.exit(main())
