"""Small datasets, as files, of the kinds that break assumptions."""

import numpy as np
from PIL import Image

ODD_NAMES = ["<b>x</b>", "=1+1", "a_b & 50%", "$x$", "a very long name " * 6 + "indeed", "猫"]


def image_folder(folder, classes, each, side=6, identical=False):
    """`identical` spares the first picture, since a folder of nothing but copies is refused."""
    rng = np.random.default_rng(0)
    for klass in range(classes):
        (folder / f"class {klass}").mkdir(parents=True)
        for number in range(each):
            pixels = rng.integers(0, 256, (side, side, 3), np.uint8)
            is_copy = identical and (klass, number) != (0, 0)
            picture = Image.fromarray(np.full_like(pixels, 90) if is_copy else pixels)
            picture.save(folder / f"class {klass}" / f"{number}.png")
    return folder


def table(path, names, columns, rows=60):
    """Its last column is constant, unless that is the only one."""
    values = np.random.default_rng(0).normal(size=(rows, columns)).round(3)
    values[:, max(1, columns - 1) :] = 7
    lines = [",".join([*(f"x{n}" for n in range(columns)), "label"])]
    lines += [",".join([*map(str, row), names[n % len(names)]]) for n, row in enumerate(values)]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


MAKERS = {
    "one image a class": lambda folder: image_folder(folder / "single", 3, 1),
    "identical images": lambda folder: image_folder(folder / "same", 2, 12, identical=True),
    "100 classes": lambda folder: image_folder(folder / "hundred", 100, 3, side=8),
    "odd names": lambda folder: table(folder / "names.csv", ODD_NAMES, 5),
    "two columns": lambda folder: table(folder / "plane.csv", ODD_NAMES[:3], 2),
    "one column": lambda folder: table(folder / "line.csv", ["no", "yes"], 1),
}
