"""Parquet, read by pyarrow. Its columns may hold pictures, as the Hugging Face Hub's do."""

import json
import math
from typing import Any

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress
from linearlens.engine.data import limits
from linearlens.engine.data.files import File, clean_name, in_memory
from linearlens.engine.data.readers.libraries import using
from linearlens.engine.data.readers.tables.columns import CELL_END, Column, NumberColumn
from linearlens.engine.data.readers.tables.table import Table, column_names
from linearlens.engine.data.source import ReadContext

# A list of at least this many integers is taken to be pixels.
_FEWEST_PIXELS = 16


def is_parquet(file: File) -> bool:
    return file.ends_with(".parquet") or file.head(4) == b"PAR1"


def read(file: File, context: ReadContext, progress: Progress) -> Table:
    with using("pyarrow.parquet", "a Parquet file", file) as parquet, file.open() as stream:
        opened = parquet.ParquetFile(stream, page_checksum_verification=True)
        about = opened.metadata
        limits.check_size(about.num_rows, 8 * about.num_columns)
        groups = [about.row_group(number) for number in range(about.num_row_groups)]
        limits.check_bytes(sum(g.total_byte_size for g in groups))
        if not about.num_rows:
            raise LensError(f"{file.name} has no rows of data.")
        content = opened.read(use_threads=False)
        described = json.loads((content.schema.metadata or {}).get(b"huggingface", "{}"))
        features = described.get("info", {}).get("features", {})
        table = Table(lines=list(range(1, content.num_rows + 1)))
        every_name = column_names(content.column_names)
        for done, (names, values) in enumerate(zip(every_name, content.columns, strict=True)):
            progress(done / len(every_name))
            if (vectors := _vectors(values)) is None:
                feature = features.get(content.column_names[done])
                classes = feature.get("names", ()) if isinstance(feature, dict) else ()
                table.columns.append(_column(names, values, list(map(clean_name, classes)), file))
                continue
            if vectors.ndim > 2 and vectors[0].size > max(vectors.shape[1:]):
                table.nested_shape = vectors.shape[1:]
            for place, numbers in enumerate(vectors.reshape(len(vectors), -1).T):
                name = f"{names[0]}[{place}]"
                table.columns.append(NumberColumn(name, name, numbers))
    return table


def _vectors(values: Any) -> Array | None:
    """A column of equally shaped lists of numbers as one array, with an entry for each row."""
    import pyarrow as pa
    import pyarrow.compute as pc

    shape = [len(values)]
    values = values.combine_chunks()
    values = getattr(values, "storage", values)
    while pa.types.is_nested(values.type) and hasattr(values.type, "value_type"):
        lengths = pc.unique(pc.list_value_length(values)).to_pylist()
        if len(lengths) != 1 or not lengths[0]:
            return None
        shape.append(lengths[0])
        values = values.flatten()
    width = math.prod(shape[1:])
    # A short list of whole numbers is more likely to be a label, or a set of them.
    is_pixels = pa.types.is_integer(values.type) and width >= _FEWEST_PIXELS
    if len(shape) == 1 or not (is_pixels or pa.types.is_floating(values.type)):
        return None
    limits.check(width, limits.MAX_VALUES, "columns")
    limits.check_size(shape[0], 8 * width)
    numbers: Array = values.to_numpy(zero_copy_only=False)
    return numbers.astype(np.float64).reshape(shape)


def _column(names: tuple[str, str], values: Any, classes: list[str], file: File) -> Column:
    import pyarrow as pa

    kind = values.type
    is_bytes = pa.types.is_binary(kind) or pa.types.is_large_binary(kind)
    if is_bytes or (pa.types.is_struct(kind) and kind.get_field_index("bytes") >= 0):
        cells = [{"bytes": cell} if is_bytes else cell or {} for cell in values.to_pylist()]
        # Older writers store text as bytes too, so only long cells are taken to be pictures.
        if not is_bytes or any(len(cell["bytes"] or b"") > 60 for cell in cells[:100]):
            return _pictures(names, cells, file)
    if classes:
        # The Hub hides a test split's labels as -1.
        named = dict(enumerate(classes))
        texts = [named.get(number) for number in values.to_pylist()]
    elif pa.types.is_nested(kind):
        texts = [str(cell) for cell in values.to_pylist()]
    else:
        texts = values.cast(pa.string()).to_pylist()
    return Column(*names, CELL_END.join((t or "").replace(CELL_END, "") for t in texts), classes)


def _pictures(names: tuple[str, str], cells: list[dict[str, Any]], file: File) -> Column:
    paths = [
        clean_name(cell.get("path") or "").replace("\\", "/").rpartition("/")[2] for cell in cells
    ]
    titles = [
        f"row {row} {path}".replace(CELL_END, "").strip() for row, path in enumerate(paths, 1)
    ]
    column = Column(*names, CELL_END.join(titles))
    column.pictures = [
        in_memory((*file.parts, title), content) if content else None
        for title, content in zip(titles, (cell.get("bytes") for cell in cells), strict=True)
    ]
    return column
