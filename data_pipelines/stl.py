"""STL files, in the forms that CAD programs and editors save."""

import codecs
import re
from pathlib import Path

import pyvista as pv
import pyvista_stl
from vtkmodules.vtkIOCore import vtkMemoryResourceStream

from data_pipelines.errors import require

HEADER, FACET = 84, 50  # bytes of a binary file
TEXT = int.from_bytes(b"\t\t\t\t")  # the least that characters can make of its count of facets


def read_stl(reader: pv.STLReader, path: Path) -> pv.PolyData:
    """pyvista-stl is four times as fast as VTK, but it passes over faults in a text and refuses a count that is low."""
    with path.open("rb") as file:
        start = file.read(4096)
    stated = int.from_bytes(start[HEADER - 4 : HEADER], "little")
    found, rest = divmod(path.stat().st_size - HEADER, FACET)
    if (found, rest) == (stated, 0):
        return pyvista_stl.read_as_mesh(path)
    cut_short = f"{path} is cut short: it has {found:,} of its {stated:,} facets. Copy or export it again."
    require(not 0 < found < stated < TEXT, cut_short)
    require(not re.search(rb"(?i)vertex\s+-?\d+,\d", start), f"{path} has decimal commas. Export it as binary STL.")
    if start.startswith(codecs.BOM_UTF8) or b"ENDFACET" in start:  # VTK would take it for binary
        text, stream = path.read_bytes().removeprefix(codecs.BOM_UTF8).lower(), vtkMemoryResourceStream()
        stream.SetBuffer(text, len(text))
        reader.reader.SetStream(stream)
    return reader.read()
