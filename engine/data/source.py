"""What a reader hands back, before any choice of classes or validation split."""

from dataclasses import dataclass

from linearlens.engine.data.dataset import Skipped, Split, SplitName


@dataclass(frozen=True, eq=False)
class Source:
    """Only the splits that the file has. Its arrays are given away: they may be rearranged."""

    class_names: list[str]
    parts: dict[SplitName, Split]
    feature_names: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    label_column: str | None = None
    label_choices: tuple[str, ...] = ()
