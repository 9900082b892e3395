"""VTK XML files written a block of points at a time. VTK's own writers need the whole of every array in memory."""

from collections.abc import Callable, Sequence
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np

from data_pipelines.case import Table
from data_pipelines.files import atomic
from data_pipelines.progress import progress

BLOCK = 1_048_576
TYPES = {"<f4": "Float32", "<f8": "Float64", "<i8": "Int64", "|b1": "UInt8"}
type Sections = dict[str, Table]  # arrays, under the XML element that holds them
type Fields = Callable[[np.ndarray], Table]


def write_grid(path: Path, box: np.ndarray, shape: Sequence[int], fields: Fields) -> None:
    """A .vti of `fields` at a regular grid of points that spans `box`."""
    spacing = np.ptp(box, axis=0) / np.maximum(np.subtract(shape, 1), 1)
    spacing[spacing == 0] = 1  # across a slice

    def block(index: np.ndarray) -> Sections:
        return {"PointData": fields(box[0] + spacing * np.stack(np.unravel_index(index, shape, order="F"), axis=1))}

    extent = " ".join(f"0 {count - 1}" for count in shape)
    origin, steps = (" ".join(map(str, vector.tolist())) for vector in (box[0], spacing))
    attributes = f'WholeExtent="{extent}" Origin="{origin}" Spacing="{steps}"'
    _write(path, "ImageData", attributes, f'Extent="{extent}"', int(np.prod(shape)), block)


def write_cloud(path: Path, points: np.ndarray, fields: Fields) -> None:
    """A .vtp of `fields` at loose points, each a vertex so that ParaView draws it."""

    def block(index: np.ndarray) -> Sections:
        position = points[index].astype(np.float64)
        vertices = {"connectivity": index, "offsets": index + 1}
        return {"PointData": fields(position), "Points": {"Points": position}, "Verts": vertices}

    _write(path, "PolyData", "", f'NumberOfPoints="{len(points)}" NumberOfVerts="{len(points)}"', len(points), block)


def _write(path: Path, kind: str, whole: str, piece: str, count: int, block: Callable[[np.ndarray], Sections]) -> None:
    elements, offsets, end = "", {}, 0
    for section, arrays in block(np.arange(1)).items():  # one point shows every array's type and width
        elements += f"<{section}>"
        for name, values in arrays.items():
            elements += (
                f'<DataArray type="{TYPES[values.dtype.str]}" Name={quoteattr(name)} '
                f'NumberOfComponents="{values.size}" format="appended" offset="{end}"/>'
            )
            offsets[section, name], end = end, end + 8 + count * values.nbytes
        elements += f"</{section}>"
    with atomic(path) as draft, draft.open("wb") as file:
        data = file.write(
            f'<VTKFile type="{kind}" version="1.0" byte_order="LittleEndian" header_type="UInt64">'
            f'<{kind} {whole}><Piece {piece}>{elements}</Piece></{kind}>\n<AppendedData encoding="raw">\n_'.encode()
        )
        for start in progress(range(0, count, BLOCK), path.name):
            for section, arrays in block(np.arange(start, min(start + BLOCK, count))).items():
                for name, values in arrays.items():
                    width = values[:1].nbytes
                    file.seek(data + offsets[section, name])
                    file.write((count * width).to_bytes(8, "little"))
                    file.seek(start * width, 1)
                    file.write(values.tobytes())
        file.seek(data + end)
        file.write(b"\n</AppendedData>\n</VTKFile>\n")
