"""Which folders are cases, and which of a case's files hold results, going by their names."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from data_pipelines.errors import require
from data_pipelines.meshes import is_mesh, read_blocks
from data_pipelines.plan import OUTPUTS, find_cases
from data_pipelines.sources import Folder
from data_pipelines.splits import natural

GEOMETRY = (".stl", ".obj", ".ply")
NO_RESULTS = re.compile(r"\..*|postProcessing|processor\d+|constant|system|slices|images")
NUMBER = re.compile(r"(?<![\d.])\d+(\.\d+)?(?![\dA-Za-z])")
FOAM = "system/controlDict"
WHOLE = ""  # the kind of result that is a case by itself
SAMPLE = 8  # cases that a pattern is tried on


@dataclass
class Layout:
    source: Path
    patterns: list[str]
    cases: dict[str, str]  # the path of each, by name

    @property
    def first(self) -> Path:
        return self.source / next(iter(self.cases.values()))

    @property
    def folder(self) -> Path:
        """Where the first case's files are."""
        return self.first.parent if self.first.is_file() else self.first

    def meshes(self) -> list[Path]:
        """The first case's results and geometry: of several time steps the last, and of an index not its pieces."""
        if self.first.is_file():
            return [self.first]
        files = [*_results(self.first, deep=True), *self.files(*GEOMETRY), *self.first.glob("constant/*/*.stl")]
        if not any(self.first.glob("VTK/*")) and (self.first / FOAM).is_file():
            files = [self.first / FOAM, *(file for file in files if file.suffix.lower() in GEOMETRY)]
        # foamToVTK's own index joins the volume to the patches, which are quicker to read apart.
        files = [file for file in files if not (file.with_suffix("") / "boundary.vtm").exists()]
        pieces = {piece for file in files for piece in _pieces(file)}
        latest = {
            (NUMBER.sub("", str(file)) if file.suffix.lower() not in GEOMETRY else str(file)): file
            for file in sorted(set(files) - pieces, key=lambda file: natural(str(file)))
            if file.suffix != ".foam" or not (self.first / FOAM).is_file()
        }
        return list(latest.values())

    def files(self, *suffixes: str) -> list[Path]:
        """Those of the first case's own files that are of these kinds."""
        files = self.folder.glob(f"{glob.escape(self.first.stem)}.*" if self.first.is_file() else "[!.]*")
        return sorted(file for file in files if file.suffix.lower() in suffixes)

    def pattern(self, file: Path) -> str:
        """What stands for one of the first case's files in every case."""
        relative = file.relative_to(self.folder)
        if self.first.is_file():
            return "{case}" + relative.suffix
        stem = relative.with_suffix("").as_posix()
        named = re.sub(rf"(?<![A-Za-z0-9]){re.escape(self.first.name)}(?![A-Za-z0-9])", "{case}", stem)
        options = [NUMBER.sub("[0-9]*", glob.escape(text)) + relative.suffix for text in (stem, named)]
        # Failing those, the only file of its kind; foamToVTK also names a folder after the case.
        any_name = re.sub("[^/]+$", "*", options[0]) + relative.suffix
        for loose in (any_name, re.sub("^VTK/[^/]*/", "VTK/*/", options[0])):
            if len(self.matches(loose)) == len(self.matches(options[0])):
                options.append(loose)
        return max(options, key=lambda option: sum(bool(self.matches(option, case)) for case in self._sample()))

    def matches(self, pattern: str, case: Path | None = None) -> list[Path]:
        case = case or self.first
        if case.is_file():
            return list(case.parent.glob(pattern.replace("{case}", glob.escape(case.stem))))
        return list(case.glob(pattern.replace("{case}", glob.escape(case.name))))

    def _sample(self) -> list[Path]:
        return [self.source / path for path in list(self.cases.values())[:SAMPLE]]


def find_layout(path: Path, patterns: list[str] | None = None) -> Layout:
    require(path.exists(), f"{path} does not exist. Give a folder of cases, one case, or one result file.")
    source = path.parent if path.is_file() else path
    patterns = patterns or ([glob.escape(path.name)] if path.is_file() else _case_patterns(path))
    cases = find_cases(Folder(source), patterns)
    # A run that failed may have left no results, and cannot show what the others hold.
    ordered = sorted(cases, key=natural)
    first = next((name for name in ordered if (case := source / cases[name]).is_file() or _cases(case)), ordered[0])
    return Layout(source, patterns, {name: cases[name] for name in [first, *ordered]})


def _case_patterns(root: Path) -> list[str]:
    cases = _cases(root, is_root=True)
    require(cases, f"{root} holds no CFD results. Give a folder of VTK, EnSight, CGNS or OpenFOAM cases.")
    if cases == [root]:
        return _files_as_cases(root) or ["."]
    depth = Counter(len(case.parts) for case in cases).most_common(1)[0][0]
    names = [case.name for case in cases if len(case.parts) == depth]
    starts = {re.sub(r"[^_-]*$", "", name) for name in names}  # such as run_
    shared = starts.pop() if len(starts) == 1 < len(names) else ""
    return ["*/" * (depth - len(root.parts) - 1) + glob.escape(shared) + "*"]


def _cases(folder: Path, is_root: bool = False) -> list[Path]:
    """The case folders in and below `folder`. Subfolders are cases if they hold alike results; if not, parts of one."""
    own = list(_results(folder))
    if _is_foam(folder) or any(map(_pieces, own)):
        return [folder]
    children = [child for child in _subfolders(folder) if not (is_root and child.name in OUTPUTS)]
    below = [case for child in children for case in _cases(child)]
    kinds = Counter(kind for case in below for kind in _kinds(case))
    are_cases = len(below) > 2 or max(kinds.values(), default=0) > 1 or (len(below) == 2 and WHOLE in kinds)
    if are_cases or (is_root and len(below) == 1 and not own):
        return below
    return [folder] if own or below else []


def _kinds(case: Path) -> set[str]:
    """What a case's results are called, without its name and any numbers."""
    files = [] if _is_foam(case) else list(_results(case, deep=True))
    if not files or any(file.suffix in (".cgns", ".case", ".encas") for file in files):
        return {WHOLE}
    return {re.sub(r"\d+", "", file.name.removeprefix(case.name)) for file in files}


def _is_foam(folder: Path) -> bool:
    return (folder / "VTK").is_dir() or (folder / FOAM).is_file()


def _files_as_cases(folder: Path) -> list[str]:
    """Numbered files are time steps if they share a mesh, and cases if they do not."""
    files = sorted(_results(folder), key=lambda file: natural(file.name))
    series = [NUMBER.sub("[0-9]*", glob.escape(file.stem)) + file.suffix for file in files]
    if len(set(series)) != 1 or len(files) < 2:
        return []
    one, other = ([block.mesh.bounds for block in read_blocks(file, (), "last")] for file in files[:2])
    return series[:1] if one != other else []


def _subfolders(folder: Path) -> list[Path]:
    children = (child for child in folder.iterdir() if child.is_dir() and not NO_RESULTS.fullmatch(child.name))
    return sorted(child for child in children if not (child / "store.json").exists())


def _results(folder: Path, deep: bool = False) -> Iterator[Path]:
    for file in folder.glob("[!.]*"):
        is_result = file.suffix == ".npy" or (is_mesh(file) and file.suffix.lower() not in GEOMETRY)
        if is_result and file.is_file() and (file.suffix != ".dat" or re.search(rb"(?i)variables\s*=", _start(file))):
            yield file
    for child in _subfolders(folder) if deep else ():
        yield from _results(child, deep)


def _pieces(file: Path) -> list[Path]:
    """The files that a VTK index names."""
    if file.suffix not in (".vtm", ".vtmb", ".pvtu", ".pvd"):
        return []
    names = re.findall(rb"(?:file|Source)=['\"]([^'\"]+)", file.read_bytes())
    return [Path(os.path.normpath(file.parent / os.fsdecode(name))) for name in names]


def _start(file: Path) -> bytes:
    with file.open("rb") as handle:
        return handle.read(4096)
