"""A copy of the store on the node's own disk, for file systems that are slow at small random reads."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from abupt import ranks
from abupt.training.signals import leave, on_stop
from data_pipelines.errors import require
from data_pipelines.progress import progress
from data_pipelines.store import Store


@contextmanager
def local_copy(store: Store, names: Sequence[str]) -> Iterator[Store]:
    """The cases `names` under TMPDIR, until the block ends. Each node's first rank copies for the whole node."""
    copies = ranks.index_on_node() == 0
    with on_stop(leave), ExitStack() as stack:  # a signal that killed the process would leave the copy behind
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="abupt-")) if copies else ""
        local = Store(Path(ranks.gather(lambda: folder)[ranks.index() - ranks.index_on_node()]))
        ranks.gather(lambda: _require_room(store, names, local) if copies else None)
        for name in progress(names, "copying the store", disable=ranks.index() > 0):
            # The ranks meet after each case, as one long wait would time out.
            ranks.gather(lambda: copies and shutil.copytree(store.folder(name), local.folder(name)))  # noqa: B023
        yield local


def _require_room(store: Store, names: Sequence[str], local: Store) -> None:
    size = sum(file.stat().st_size for name in names for file in store.folder(name).iterdir())
    free = shutil.disk_usage(local.path).free
    require(
        size < free,
        f"{local.path.parent} has {free / 1e9:.1f} GB free, and the copy of {store.path} needs {size / 1e9:.1f} GB. "
        "Point TMPDIR at a larger local disk, or set trainer.copy_store=false.",
    )
