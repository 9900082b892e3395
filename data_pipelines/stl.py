"""Binary STL files, whose header says how many facets follow."""

from pathlib import Path

from data_pipelines.errors import require

HEADER, FACET = 84, 50  # bytes
TEXT = int.from_bytes(b"\t\t\t\t")  # the least that characters can make of the count


def is_exact_binary_stl(path: Path) -> bool:
    """Whether it has as many facets as it says. Some programs write too low a count, and VTK reads those whole."""
    if path.suffix.lower() != ".stl":
        return False
    with path.open("rb") as file:
        stated = int.from_bytes(file.read(HEADER)[HEADER - 4 :], "little")
    found, rest = divmod(path.stat().st_size - HEADER, FACET)
    cut_short = f"{path} is cut short: it has {found:,} of its {stated:,} facets. Copy or export it again."
    require(not 0 < found < stated < TEXT, cut_short)
    return (found, rest) == (stated, 0)
