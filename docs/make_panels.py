"""Writes panels.md from the panels themselves. Run it after changing a panel's options."""

import json
import os
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from linearlens.engine import Run, load_dataset
from linearlens.gui.cli.application import application
from linearlens.gui.panels import PANELS, panel_class
from linearlens.gui.session.session import Session

INTRODUCTION = """# Panels

View ▸ Panels lists all of these except the slides, the PDF page and the whiteboard, and
`linearlens render --panel ID` draws any one. A [lesson](lessons.md)
sets a panel's options as `options.ID.NAME`, and quotes its figures as
`{ID.NAME}`. `make_panels.py` writes this page.
"""


def section(key: str, panel: Any) -> str:
    lines = [f"## {PANELS[key].title} (`{key}`)", "", panel.help, ""]
    lines += ["| Option | Default | Meaning |", "|---|---|---|"]
    defaults = panel.options.model_dump(mode="json")
    for name, field in panel.options_model.model_fields.items():
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        among = f" One of {', '.join(f'`{each}`' for each in choices)}." if choices else ""
        default = "" if defaults[name] is None else f"`{json.dumps(defaults[name])}`"
        lines.append(f"| `{name}` | {default} | {field.description}{among} |")
    if figures := panel.values():
        lines += ["", f"Figures: {', '.join(f'`{name}`' for name in figures)}."]
    return "\n".join(lines) + "\n"


def page() -> str:
    application()
    session = Session(Run(load_dataset("fashion")))
    try:
        sections = [section(key, panel_class(key)(session)) for key in PANELS]
    finally:
        session.close()
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    Path(__file__).with_name("panels.md").write_text(page(), "utf-8")
