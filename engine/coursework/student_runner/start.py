"""The script that the child process runs."""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    package = Path(__file__).parent
    usual_path = [entry for entry in sys.path if Path(entry).resolve() != package.resolve()]
    sys.dont_write_bytecode = True
    sys.path[:] = [*usual_path, str(package.parent)]
    server = import_module(f"{package.name}.server")
    # The modules of Linear Lens must not be found in place of the student's.
    sys.path[:] = usual_path
    server.serve()
