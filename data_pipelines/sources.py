"""Where raw cases come from. A folder and a Hub repository answer the same questions, about relative paths."""

import glob
import re
from collections import defaultdict
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from data_pipelines.errors import require
from data_pipelines.files import atomic, read_json, remove, write_json
from data_pipelines.store import Store

PICTURES = (".png", ".jpg")  # most of the entries in some repositories


class File(NamedTuple):
    size: int
    version: str  # changes when the content does


def is_repository(source: str) -> bool:
    """`owner/name`, unless `owner` is a folder here: a mistyped path is not sent to the Hub."""
    return bool(re.fullmatch(r"\w[\w-]*/[\w.-]+", source)) and not Path(source).parent.exists()


@dataclass(frozen=True)
class Folder:
    root: Path

    def __str__(self) -> str:
        return str(self.root)

    def glob(self, pattern: str) -> list[str]:
        return glob.glob(pattern, root_dir=self.root)  # noqa: PTH207, as Path.glob would take hidden files

    def is_file(self, path: str) -> bool:
        return (self.root / path).is_file()

    def describe(self, path: str) -> File:
        status = (self.root / path).stat()
        return File(status.st_size, str(status.st_mtime_ns))

    def record(self, path: str) -> Path:
        return self.root / path

    def fetcher(self) -> "Folder":
        return self

    def fetch(self, files: dict[str, File], scratch: Path) -> Path:
        return self.root


@dataclass(frozen=True)
class Commit:
    """One state of a Hub repository: all that a worker needs to fetch from it."""

    repo: str
    id: str

    def fetch(self, files: dict[str, File], scratch: Path) -> Path:
        """The folder below which `files` lie afterwards."""
        from data_pipelines import hub  # not at the top, which Python 3.12 cannot make lazy

        for path, file in files.items():
            hub.download(self.repo, self.id, path, file.version, scratch)
        return scratch


class Repository:
    """A Hub data set. The store keeps its listing and small files, so that a full store needs no network."""

    def __init__(self, repo: str, revision: str | None, store: Store) -> None:
        self._cache = store.path / "source"
        file = self._cache / "listing.json"
        listing = read_json(file) if file.exists() else {}
        if listing.get("repo") != repo or revision not in (None, listing["revision"], listing["commit"]):
            from data_pipelines import hub

            commit, files = hub.list_files(repo, revision)
            files = {path: entry for path, entry in files.items() if not path.endswith(PICTURES)}
            listing = {"repo": repo, "revision": revision, "commit": commit, "files": files}
            write_json(file, listing)
        self._commit = Commit(repo, listing["commit"])
        self._files = {path: File(*entry) for path, entry in listing["files"].items()}
        self._children: dict[str, set[str]] = defaultdict(set)
        for path in self._files:
            parts = path.split("/")
            for depth, part in enumerate(parts):
                self._children["/".join(parts[:depth])].add(part)

    def __str__(self) -> str:
        return self._commit.repo

    def glob(self, pattern: str) -> list[str]:
        found = [""]
        for part in PurePosixPath(pattern).parts:
            found = [
                f"{folder}/{name}".lstrip("/")
                for folder in found
                for name in (self._children[folder] if glob.has_magic(part) else {part} & self._children[folder])
                if fnmatchcase(name, part) and not name.startswith(".")
            ]
        return found

    def is_file(self, path: str) -> bool:
        return path in self._files

    def describe(self, path: str) -> File:
        return self._files[path]

    def record(self, path: str) -> Path:
        """A small file, fetched once."""
        if Path(path).is_absolute():
            return Path(path)
        require(self.is_file(path), f"{self} has no file {path}. Correct the data set's settings.")
        kept = self._cache / self._files[path].version / path
        if not kept.exists():
            scratch = kept.with_name(f".download-{kept.name}")
            with atomic(kept) as draft:
                (self._commit.fetch({path: self._files[path]}, scratch) / path).replace(draft)
            remove(scratch)
        return kept

    def fetcher(self) -> Commit:
        return self._commit


Source = Folder | Repository
