"""Opening data, against the plainest way to get at the same bytes."""

import shutil
import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from linearlens.engine.data import load_dataset
from tests.benchmarks.timing import Ratio, seconds, slowdown, speedup

PHONE = (4032, 3024)


def measure(cifar: Path) -> Iterator[Ratio]:
    yield from open_cifar(cifar)
    with tempfile.TemporaryDirectory() as scratch:
        yield open_download(cifar, Path(scratch, "cifar10.npz"))
        yield phone_photos(Path(scratch, "photos"))
        yield many_files(Path(scratch))
        yield many_rows(Path(scratch))
        yield mixed_rows(Path(scratch))


def open_cifar(cifar):
    def read_bytes():
        return [np.fromfile(path, np.uint8) for path in sorted(cifar.rglob("*.bin"))]

    ours, baseline = seconds(lambda: load_dataset(cifar), 7), seconds(read_bytes, 7)
    yield slowdown("Open CIFAR-10, against reading its bytes", ours, baseline)

    tracemalloc.start()
    data = load_dataset(cifar)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    pixels = data.train.x.nbytes + data.val.x.nbytes + data.test.x.nbytes
    detail = f"{peak / 1e6:.0f} MB against {pixels / 1e6:.0f} MB"
    yield Ratio(
        "Peak memory opening CIFAR-10, against its pixels", peak / pixels, detail, at_most=1.25
    )


def open_download(cifar, path):
    """A download is kept as an npz, whose checksums are verified on every opening."""
    data = load_dataset(cifar)
    x, y = (np.concatenate([getattr(s, name) for s in (data.train, data.val)]) for name in "xy")
    np.savez(path, x_train=x, y_train=y, x_test=data.test.x, y_test=data.test.y)

    def numpy_load():
        with np.load(path) as arrays:
            return dict(arrays)

    ours, baseline = seconds(lambda: load_dataset(path), 7), seconds(numpy_load, 7)
    return slowdown("Open CIFAR-10 as downloaded, against np.load", ours, baseline, at_most=2)


def photo(size, grain):
    """Smooth shapes under sensor noise, which compress about as a photograph does."""
    random = np.random.default_rng(0)
    shapes = Image.fromarray(random.integers(20, 235, (24, 32, 3), np.uint8)).resize(size)
    return Image.fromarray(
        np.asarray(shapes) + random.integers(0, grain, (*size[::-1], 1), np.uint8)
    )


def fill_folder(folder, image, count):
    paths = [folder / f"class {number % 2}" / f"{number}.jpg" for number in range(count)]
    for path in paths[:2]:
        path.parent.mkdir(parents=True)
    image.save(paths[0], quality=90)
    # A folder of pictures that are all the same is refused.
    ImageOps.invert(image).save(paths[1], quality=90)
    for number, path in enumerate(paths[2:]):
        shutil.copyfile(paths[number % 2], path)
    return paths


def phone_photos(folder):
    paths = fill_folder(folder, photo(PHONE, 14), 16)

    def plain_loop():
        return [np.asarray(Image.open(path).convert("RGB").resize((32, 32))) for path in paths]

    ours, peer = seconds(lambda: load_dataset(folder), 2), seconds(plain_loop, 2)
    return speedup("Open 12-megapixel JPEGs, against a Pillow loop", ours, peer, at_least=2)


def many_files(scratch):
    def cost(count):
        fill_folder(scratch / str(count), photo((96, 72), 14), count)
        return seconds(lambda: load_dataset(scratch / str(count)))

    return slowdown("Open 3,000 pictures, against 300", cost(3000), cost(300), at_most=13)


def many_rows(scratch):
    def cost(count):
        path = scratch / f"{count}.csv"
        header = ",".join(["label", *(f"pixel{number}" for number in range(784))])
        rows = np.random.default_rng(0).integers(0, 256, (count, 785))
        rows[:, 0] %= 10
        np.savetxt(path, rows, "%d", ",", header=header, comments="")
        return seconds(lambda: load_dataset(path), 2)

    return slowdown("Open 5,000 CSV rows of pixels, against 500", cost(5000), cost(500), at_most=13)


def mixed_rows(scratch):
    def cost(count):
        path, random = scratch / f"mixed{count}.csv", np.random.default_rng(0)
        rows = (
            f"{n},Person {n},{'fm'[a % 2]},{a if a > 9 else ''},{fare:.2f},{b % 2}\n"
            for n, ((a, b), fare) in enumerate(
                zip(random.integers(0, 80, (count, 2)), random.gamma(2, 9, count), strict=True)
            )
        )
        path.write_text("id,name,sex,age,fare,label\n" + "".join(rows))
        return seconds(lambda: load_dataset(path), 2)

    title = "Open 200,000 rows with names, categories and gaps, against 20,000"
    return slowdown(title, cost(200_000), cost(20_000), at_most=13)
