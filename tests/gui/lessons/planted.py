"""A teacher's folder with something private planted in every place, and a search for it."""

import io
import zipfile

import numpy as np
from PIL import Image

from linearlens.engine import Run, load_dataset
from linearlens.engine.data import exclude

# Only raw files hold these.
RAW = [b"PLANTED-EMAIL", b"PLANTED-TAG", b"PLANTED-STRAY-TEXT"]
LESSON = """
title = 'Week 1'

[[scene]]
title = 'Marks'
data = 'PLANTED-TABLE.csv'
load.roles.PLANTED-COLUMN = 'left-out'
panels = ['plane']
notes = 'PLANTED-NOTE'
unfinished.caption.text = 'PLANTED-TYPING {'
options.points.items = ['PLANTED-UNSHOWN']

[[scene.reveal]]
steps = 3
notes = 'PLANTED-SECOND-NOTE'

[[scene]]
title = 'Photographs'
data = 'PLANTED-FOLDER'
panels = ['templates']

[[scene]]
title = 'Without one'
run = 'PLANTED-RUN.lens'
panels = ['curve']

[[scene]]
title = 'A slide'
panels = ['picture', 'points']
options.picture.file = 'PLANTED-PICTURE.jpg'
options.points = {items = ['Seen', 'PLANTED-UNREVEALED'], shown = 1}
"""


def lesson_in(folder):
    """Returns the lesson's path, and the pixels of the picture that its saved run excludes."""
    random = np.random.default_rng(0)
    rows = [f"PLANTED-EMAIL{n}@x.org,{n % 7},{n % 5}.5,{'ab'[n % 2]}\n" for n in range(30)]
    (folder / "PLANTED-TABLE.csv").write_text("PLANTED-COLUMN,hours,sleep,label\n" + "".join(rows))
    tags = Image.Exif()
    tags.get_ifd(0x8825)[27] = b"PLANTED-TAG"
    for name in ("PLANTED-FOLDER", "PLANTED-OTHERS"):
        for number in range(12):
            path = folder / name / ("cups", "pens")[number % 2] / f"PLANTED-NAME-{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(random.integers(0, 256, (8, 8, 3), np.uint8)).save(path, exif=tags)
        (folder / name / "cups" / "PLANTED-STRAY.txt").write_text("PLANTED-STRAY-TEXT")
    Image.new("RGB", (40, 30), (200, 30, 30)).save(folder / "PLANTED-PICTURE.jpg", exif=tags)
    data = load_dataset(folder / "PLANTED-OTHERS")
    run = Run(data)
    run.step(2)
    run.change_data(exclude(data, "train", 1))
    run.seek(4)
    run.save(folder / "PLANTED-RUN.lens")
    (folder / "week.toml").write_text(LESSON)
    return folder / "week.toml", data.train.x[1].tobytes()


def found_in(path, secrets):
    everything = _unpacked(path.read_bytes())
    return [each for each in secrets if each in everything]


def _unpacked(content):
    """The bytes, and those of all that is zipped in them, however deep."""
    if not content.startswith(b"PK\x03\x04"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return content + b"".join(_unpacked(archive.read(name)) for name in archive.namelist())
