"""What the bundle holds, and under which licences."""

import re
import shutil
import sys
import sysconfig
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

HERE = Path(__file__).parent
# Its wheels hold x265.
GPL_PACKAGES = {"pillow-heif"}
GPL_FILES = re.compile(r"readline|gdbm|heif|x26[45]|virtualkeyboard", re.IGNORECASE)
# These parts of Qt are under the LGPL. Several others are under the GPL alone.
QT_MODULES = {
    *("Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets", "Test"),
    *("DBus", "XcbQpa", "WaylandClient", "WlShellIntegration"),
}
QT_PLUGINS = re.compile(
    r"q(windows|cocoa|xcb|offscreen|svg|svgicon|jpeg|gif|xdgdesktopportal)\."
    r"|qwayland(-generic)?\.|xdg-shell|bradient|(compose|ibus)platforminput"
)
# What Python links to, and the parts of X that a desktop may lack. It has all the rest.
LINUX_LIBRARIES = re.compile(
    r"lib(python|ssl|crypto|ffi|bz2|lzma|mpdec|xcb-(cursor|icccm|image|keysyms|render-util|util))"
)
UNUSED_FILES = re.compile(
    r"opengl32sw|/translations/|arrow\w*_(flight|s3|gcs|azure)|^pyarrow/(include|includes|src|tests)/"
)
UNUSED_MODULES = [
    *("readline", "curses", "dbm", "sqlite3", "tkinter", "_uuid", "PySide6.QtNetwork"),
    *(f"pyqtgraph.{name}" for name in ("examples", "opengl", "jupyter")),
    *(f"scipy.{name}" for name in ("cluster", "fft", "integrate", "interpolate", "ndimage")),
    *(f"scipy.{name}" for name in ("optimize", "signal", "spatial", "stats")),
    *(f"pyarrow.{name}" for name in ("flight", "_flight", "substrait", "_substrait", "tests")),
    *(f"pyarrow._{name}fs" for name in ("s3", "gcs", "azure")),
]


def packages() -> dict[str, Distribution]:
    """The app, what it needs, and those of its extra readers that may go with it."""
    installed = {canonicalize_name(n) for names in packages_distributions().values() for n in names}
    found, waiting = {}, ["linearlens"]
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name in installed - GPL_PACKAGES - found.keys():
            found[name] = distribution(name)
            needs = map(Requirement, found[name].requires or ())
            extra = {"extra": "formats"}
            waiting += [
                need.name for need in needs if not need.marker or need.marker.evaluate(extra)
            ]
    return found


def other_modules() -> list[str]:
    """Whatever else is installed, which a library's optional import would drag in."""
    wanted = packages().keys()
    return [
        module
        for module, names in packages_distributions().items()
        if module.isidentifier() and wanted.isdisjoint(map(canonicalize_name, names))
    ]


def is_wanted(name: str, kind: str) -> bool:
    """For an entry in one of PyInstaller's tables of files."""
    name = Path(name).as_posix()
    if module := re.search(r"(?:^|^PySide6/(?:.*?/)?)(?:lib)?Qt6?([A-Z]\w+)", name):
        is_needed = module[1] in QT_MODULES
    elif name.startswith("PySide6/") and "/plugins/" in name:
        is_needed = bool(QT_PLUGINS.search(name))
    elif sys.platform == "linux" and kind == "BINARY" and "/" not in name:
        is_needed = bool(LINUX_LIBRARIES.match(name))
    else:
        is_needed = not UNUSED_FILES.search(name)
    # A USB stick's file system has no links, and on Linux the wheels find their own libraries.
    return is_needed and not (sys.platform == "linux" and kind == "SYMLINK")


def refuse_gpl(folder: Path) -> None:
    binaries = (path for path in folder.rglob("*") if re.search(r"\.(so|dll|dylib|pyd)", path.name))
    if found := [path.name for path in binaries if GPL_FILES.search(path.name)]:
        sys.exit(f"The bundle must hold nothing under the GPL, but has {', '.join(found)}.")


def write_licences(folder: Path) -> None:
    shutil.copytree(HERE / "licences", folder)
    places = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    shutil.copy(next(p for place in places for p in place.glob("LICENSE*")), folder / "Python.txt")
    texts = re.compile(r"(^|/)(licen[cs]e|copying|notice|ofl)[^/]*(/|$)|/sboms/", re.IGNORECASE)
    lines = []
    for name, package in sorted(
        (packages() | {"pyinstaller": distribution("pyinstaller")}).items()
    ):
        for file in package.files or ():
            if texts.search(file.as_posix()) and file.suffix not in (".py", ".pyc"):
                (folder / name).mkdir(exist_ok=True)
                shutil.copy(file.locate(), folder / name / "-".join(file.parts[1:]))
        about = package.metadata
        unstated = "see its folder" if (folder / name).exists() else "no licence is stated"
        terms = about.get("License-Expression") or about.get("License") or unstated
        lines.append(f"{name} {package.version}: {terms.splitlines()[0]}")
    for path in (HERE.parents[1] / "resources").rglob("*LICENSE*"):
        shutil.copy(path, folder / f"{path.parent.name}-{path.name}")
    (folder / "packages.txt").write_text("\n".join(lines) + "\n", "utf-8")
