"""Cuts fashion.npz, the bundled part of Fashion-MNIST, from the full set.

    python resources/data/make_fashion.py [FOLDER]

FOLDER holds the four gzipped IDX files. The default is where Debian's dataset-fashion-mnist
puts them. The first images of each class are taken, in the order of the full set.
"""

import gzip
import sys
from pathlib import Path

import numpy as np

DEBIAN_FOLDER = "/usr/share/datasets/fashion-mnist"


def cut(folder: Path, prefix: str, per_class: int) -> tuple[np.ndarray, np.ndarray]:
    def read(name: str, header: int) -> np.ndarray:
        content = gzip.decompress((folder / f"{prefix}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    images = read("images-idx3", 16).reshape(-1, 28, 28, 1)
    labels = read("labels-idx1", 8)
    rows = np.sort(np.concatenate([np.flatnonzero(labels == k)[:per_class] for k in range(10)]))
    return images[rows], labels[rows]


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else DEBIAN_FOLDER)
    x_train, y_train = cut(folder, "train", 1000)
    x_test, y_test = cut(folder, "t10k", 200)
    target = Path(__file__).with_name("fashion.npz")
    np.savez_compressed(target, x_train=x_train, y_train=y_train, x_test=x_test, y_test=y_test)


if __name__ == "__main__":
    main()
