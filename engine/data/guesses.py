"""The options that readers guess, in words."""

from collections.abc import Mapping
from typing import Any

from linearlens.engine.data.listing import listing
from linearlens.engine.data.options import DELIMITERS

# Python's name for each encoding that the chooser offers, and the languages or systems that use it.
ENCODINGS = {
    "utf-8": "Unicode",
    "utf-16": "Unicode",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "mac-roman": "older Macs",
}
# The options of an ordinary CSV file. The summary omits them, so that unusual ones stand out.
_PLAIN = {"encoding": "utf-8", "delimiter": ",", "decimal": ".", "header_row": 1}


def guess_notes(guessed: Mapping[str, Any]) -> list[str]:
    """A sentence for the summary, or none if the file is a plain one."""
    unusual = {name: value for name, value in guessed.items() if value != _PLAIN.get(name)}
    phrases = [_phrase(name, value) for name, value in unusual.items()]
    return [f"Guessed {listing(phrases)}."] if phrases else []


def as_flags(guessed: Mapping[str, Any]) -> str:
    """The guesses as the flags that would set them."""
    flags = []
    for name, value in guessed.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            flags.append(f"--{'' if value else 'no-'}{flag}")
        elif name == "picture_shape":
            flags.append(f"--{flag} {'x'.join(map(str, value))}")
        else:
            flags.append(f"--{flag} {DELIMITERS[value] if name == 'delimiter' else value}")
    return " ".join(flags)


def encoding_title(name: str) -> str:
    return f"{name} ({ENCODINGS[name]})" if name in ENCODINGS else name


def shape_title(shape: tuple[int, ...]) -> str:
    return f"{shape[0]} × {shape[1]}{'' if shape[2:] in ((), (1,)) else ' colour'}"


def _phrase(name: str, value: Any) -> str:
    match name:
        case "encoding":
            return f"the encoding {encoding_title(value)}"
        case "delimiter":
            return f"{DELIMITERS[value]}s between cells"
        case "decimal":
            return "decimal commas" if value == "," else "decimal points"
        case "header_row":
            return f"the header in row {value}" if value else "no header row"
        case "picture_shape":
            return f"{shape_title(value)} pictures"
        case _:
            return "column-major order" if value else "row-major order"
