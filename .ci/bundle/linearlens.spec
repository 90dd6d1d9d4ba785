# PyInstaller's recipe, which build.py runs: two programs that share one folder of libraries.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import (
    collect_data_files,
    collect_dynamic_libs,
    collect_submodules,
    copy_metadata,
)

sys.path.insert(0, SPECPATH)
import contents

# Panels, commands and readers are imported by name.
readers = {
    "h5py": "h5py",
    "pyarrow": "pyarrow.parquet",
    "python-calamine": "python_calamine",
    "scipy": "scipy.io",
}
modules = [readers[name] for name in readers.keys() & contents.packages().keys()]
modules += collect_submodules("linearlens.engine") + collect_submodules("linearlens.gui")
# chardet is compiled, which hides its imports.
modules += collect_submodules("chardet")
modules += ["ziamath.fonts", "ziafont.fonts"]
# The Hub's client imports its parts by name, and its HTTP library reads its own version.
modules += ["huggingface_hub.file_download"]
data = copy_metadata("linearlens") + copy_metadata("huggingface-hub", recursive=True)
for package in ("linearlens.resources", "ziamath", "ziafont", "latex2mathml", "chardet"):
    data += collect_data_files(package)
for package in ("pypdfium2", "pypdfium2_raw"):
    data += collect_data_files(package, includes=["version.json"])

found = Analysis(
    ["start.py"],
    # ctypes loads pdfium by its path, which the analysis cannot follow.
    binaries=collect_dynamic_libs("pypdfium2_raw"),
    hiddenimports=modules,
    datas=data,
    excludes=contents.UNUSED_MODULES + contents.other_modules(),
    module_collection_mode={
        "linearlens.engine.data.readers.mat_to_npz": "pyz+py",
        "linearlens.engine.coursework.student_runner": "pyz+py",
    },
)
code, icon = PYZ(found.pure), str(Path(DISTPATH).parent / "icon.png")
programs = [
    EXE(
        code,
        found.scripts,
        [("X utf8", None, "OPTION")],
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else icon,
        exclude_binaries=True,
        upx=False,
    )
    for name, console in (("Linear Lens", False), ("linearlens", True))
]
entries = found.binaries + found.datas
files = [(name, source, kind) for name, source, kind in entries if contents.is_wanted(name, kind)]
folder = COLLECT(*programs, files, name="Linear Lens", upx=False)

if sys.platform == "darwin":
    documents = [
        {"CFBundleTypeExtensions": ["lens"], "LSHandlerRank": "Owner"},
        {"LSItemContentTypes": ["public.data", "public.folder"], "LSHandlerRank": "None"},
    ]
    BUNDLE(
        folder,
        name="Linear Lens.app",
        icon=icon,
        version=version("linearlens"),
        bundle_identifier="linearlens",
        info_plist={
            "CFBundleExecutable": "Linear Lens",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [each | {"CFBundleTypeRole": "Editor"} for each in documents],
        },
    )
