"""Reports a missing library or display on Linux, where Qt would abort with no useful message."""

import ctypes
import os
import sys

from linearlens.engine.common.errors import LensError

# Each library's Debian and Fedora package.
ALWAYS = {
    "libEGL.so.1": ("libegl1", "mesa-libEGL"),
    "libGL.so.1": ("libgl1", "mesa-libGL"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
}
FOR_X11 = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def check_system() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    wayland = os.environ.get("WAYLAND_DISPLAY")
    uses_x11 = platform.startswith("xcb") or not (platform or wayland)
    needed = ALWAYS | (FOR_X11 if uses_x11 else {})
    if missing := {name: packages for name, packages in needed.items() if not _loads(name)}:
        debian, fedora = (" ".join(names) for names in zip(*missing.values(), strict=True))
        raise LensError(
            f"Qt needs {', '.join(missing)}. On Debian or Ubuntu run `sudo apt install {debian}`; "
            f"on Fedora, `sudo dnf install {fedora}`."
        )
    if uses_x11 and not os.environ.get("DISPLAY"):
        raise LensError(
            "There is no display for a window. `linearlens render` and `train` need none."
        )


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True
