"""Which split and class each picture belongs to, as its folders or its name tell."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import Skipped, SplitName
from linearlens.engine.data.files import File, natural
from linearlens.engine.data.listing import counted
from linearlens.engine.data.pictures import PICTURE_SUFFIXES
from linearlens.engine.data.readers.names import split_named
from linearlens.engine.data.source import ReadContext

# A file without a picture suffix is still tried as a picture, if it is smaller than this.
_LARGEST_UNNAMED_BYTES = 20_000_000
_UNPLACED = "not in a class folder"
_MASK_FOLDERS = {"mask", "masks", "segmentation", "segmentations", "annotations"}
# This matches names such as cat.12, Abyssinian_3, cat (2), cat7 and 7_cat.
_NUMBERED = re.compile(r"(.*?[^\W_])[\W_]+\d+\W*|(.*[^\W\d_])\d+|\d+[\W_]+(\D+)")
_TEACHABLE_NAME = re.compile(r".+-!-\d+\.\w+")
# Names that cameras and screenshot tools give to files, which are not classes.
_NO_CLASS = re.compile(
    r"(?i)(img|dscn?|dscf|pxl|image|photo|pic|picture|frame|scan|screenshot)(\W.*|_.*)?|\d{4}.*"
)


@dataclass(frozen=True)
class FilePlace:
    """A file, its split, and the folders between the split's folder and the file."""

    file: File
    split: SplitName
    folders: tuple[str, ...]

    @property
    def is_training_picture(self) -> bool:
        return self.split == "train" and is_picture(self.file)


@dataclass(frozen=True)
class LabelledFile:
    file: File
    split: SplitName
    label: str


def is_picture(file: File) -> bool:
    return file.ends_with(*PICTURE_SUFFIXES)


def is_teachable_machine(files: list[File]) -> bool:
    """Whether the pictures are from a Teachable Machine project, named as CLASS-!-N.jpg."""
    pictures = list(filter(is_picture, files))
    if not pictures or not all(_TEACHABLE_NAME.fullmatch(file.name) for file in pictures):
        return False
    has_manifest = any(file.name == "manifest.json" for file in files)
    return has_manifest or len({file.folders for file in pictures}) == 1


def teachable_machine_items(files: list[File]) -> list[LabelledFile]:
    # A slash in a class's name makes a folder, so the names start where the manifest is.
    manifests = [file for file in files if file.name == "manifest.json"]
    pictures = sorted(filter(is_picture, files), key=lambda file: natural(file.path))
    depth = len((manifests or pictures)[0].folders)
    paths = ["/".join(file.parts[depth:]) or file.name for file in pictures]
    return [
        LabelledFile(file, "train", path.rpartition("-!-")[0])
        for file, path in zip(pictures, paths, strict=True)
    ]


def labelled_items(
    files: list[File], context: ReadContext, skipped: list[Skipped], notes: list[str]
) -> list[LabelledFile]:
    """The files that have a class. The rest are added to `skipped`."""
    found = places(files, skipped)
    trained = [place.folders for place in found if place.is_training_picture]
    deepest = max(map(len, trained), default=0)
    levels = [len({each[n] for each in trained if len(each) > n}) for n in range(deepest)]
    context.choices.levels = levels if deepest > 1 else []
    level = context.options.class_level or 1
    if level > max(deepest, 1):
        raise LensError(f"There is no class level {level}: the folders are {deepest} deep.")
    labels = [place.folders[level - 1] if len(place.folders) >= level else "" for place in found]
    unplaced = _UNPLACED
    if levels in ([], [1]) and (named := _classes_in_names(found)):
        labels = named
        unplaced = "no class in its name"
        notes.append("Each file's name gives its class.")
    elif level > 1:
        notes.append(f"The classes are the folders at level {level}.")
    if level < deepest and levels[level] > 1:
        notes.append(
            f"The class folders hold subfolders: class level {level + 1} would give "
            f"{counted(levels[level], 'class')}."
        )
    items = []
    for place, label in zip(found, labels, strict=True):
        if label:
            items.append(LabelledFile(place.file, place.split, label))
        else:
            skipped.append(_left_out(place.file, unplaced))
    return _match_spellings(items)


def places(files: list[File], skipped: list[Skipped]) -> list[FilePlace]:
    """The files that may be pictures, in natural order. The rest are added to `skipped`."""
    files = _without_masks(files, skipped)
    pictures = [file.parts for file in files if is_picture(file)]
    root = _root(pictures)
    inside = [parts[len(root) :] for parts in pictures if parts[: len(root)] == root]
    subfolders = _subfolders(inside)
    splits = {top: named for top in subfolders if (named := split_named(top))}
    by_split = _has_splits(splits, subfolders)
    trained = {name for top in splits if splits[top] == "train" for name in subfolders[top]}
    wrapping = {top: _wrapping(top, inside, trained) for top in splits if by_split}
    copies = set() if by_split else _copies(subfolders)

    found = []
    for file in sorted(files, key=lambda file: [natural(part) for part in file.parts]):
        folders = file.parts[len(root) : -1] if file.parts[: len(root)] == root else ()
        if folders and folders[0] in copies:
            skipped.append(Skipped(file.path, "in a second copy of the class folders"))
            continue
        if folders and folders[0] not in subfolders:
            folders = ()
        split: SplitName | None = "train"
        if by_split:
            top = folders[0] if folders else ""
            split = splits.get(top)
            above = wrapping.get(top, ())
            folders = folders[len(above) :] if folders[: len(above)] == above else ()
        if split and (is_picture(file) or file.size < _LARGEST_UNNAMED_BYTES):
            found.append(FilePlace(file, split, folders))
        else:
            skipped.append(_left_out(file, _UNPLACED))
    return found


def _left_out(file: File, reason: str) -> Skipped:
    return Skipped(file.path, reason if is_picture(file) else "not a picture")


def _without_masks(files: list[File], skipped: list[Skipped]) -> list[File]:
    """Leave out segmentation masks: a masks/ folder beside images/ is not a class."""
    folders = {file.parts[:end] for file in files for end in range(1, len(file.parts))}
    parents = {folder[:-1] for folder in folders if folder[-1].casefold() in ("images", "imgs")}
    masks = {f for f in folders if f[-1].casefold() in _MASK_FOLDERS and f[:-1] in parents}
    kept = []
    for file in files:
        if masks and any(file.parts[:end] in masks for end in range(1, len(file.parts))):
            skipped.append(Skipped(file.path, "in a folder of masks"))
        else:
            kept.append(file)
    return kept


def _classes_in_names(found: list[FilePlace]) -> list[str]:
    """Each file's name without its number, or nothing if those are not classes."""
    labels = []
    for place in found:
        match = is_picture(place.file) and _NUMBERED.fullmatch(place.file.name.rpartition(".")[0])
        label = (match[1] or match[2] or match[3]) if match else ""
        labels.append("" if _NO_CLASS.fullmatch(label) else label)
    own = [label for label, place in zip(labels, found, strict=True) if place.is_training_picture]
    sizes = Counter(filter(None, own))
    if (
        len(sizes) < 2
        or all(map(split_named, sizes))
        or sizes.total() < max(2 * len(sizes), len(own) / 2)
    ):
        return []
    return labels


def _root(pictures: list[tuple[str, ...]]) -> tuple[str, ...]:
    """The outer folders that all the pictures share, above the class or split folders."""
    root: tuple[str, ...] = ()
    while True:
        pictures = [parts for parts in pictures if len(parts) > len(root) + 1]
        folders = {parts[len(root)] for parts in pictures}
        if len(folders) != 1 or all(len(parts) == len(root) + 2 for parts in pictures):
            return root
        root = (*root, *folders)


def _subfolders(pictures: list[tuple[str, ...]]) -> dict[str, set[str]]:
    """Each top-level folder, with its immediate subfolders that contain pictures."""
    found: dict[str, set[str]] = {}
    for top, *below in pictures:
        if below:
            found.setdefault(top, set()).update(below[:-1][:1])
    return found


def _has_splits(splits: dict[str, SplitName], subfolders: dict[str, set[str]]) -> bool:
    """Whether the top folders are splits. Beside bus/ and car/, train/ is a class."""
    if len(set(splits.values())) >= 2:
        # Among many classes, bullet_train/ and test_tube/ may both turn up.
        return any(subfolders[top] for top in splits) or 2 * len(splits) > len(subfolders)
    for top, split in splits.items():
        others = [below for other, below in subfolders.items() if other != top]
        holds_classes = sum(not split_named(folder) for folder in subfolders[top]) > 1
        if split == "train" and holds_classes and others and not any(others):
            raise LensError(
                f"{top}/ could be a class or the training split. If its subfolders are the "
                f"classes, open {top}/ itself; if not, move their pictures up into it."
            )
    return False


def _wrapping(top: str, pictures: list[tuple[str, ...]], trained: set[str]) -> tuple[str, ...]:
    """The path from a split's folder down to its class folders, such as train/images/."""
    own = [parts for parts in pictures if parts[0] == top]
    above = _root(own) or (top,)
    # A held-out split's only subfolder may be a class, and not an extra level.
    if len(above) > 1 and len(trained) > 1 and above[1] in trained:
        return (top,)
    return above


def _copies(subfolders: dict[str, set[str]]) -> set[str]:
    """The folders that hold a second copy of the class folders, as many downloads have."""
    return {
        top
        for top, below in subfolders.items()
        if len(below) > 1 and below == subfolders.keys() - {top}
    }


def _match_spellings(items: list[LabelledFile]) -> list[LabelledFile]:
    """Give held-out labels the letter case used in training, so test/Cat matches train/cat."""
    trained = {item.label for item in items if item.split == "train"}
    spelling = {label.casefold(): label for label in sorted(trained)}
    return [
        item
        if item.label in trained
        else replace(item, label=spelling.get(item.label.casefold(), item.label))
        for item in items
    ]
