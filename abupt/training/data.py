"""Batches that follow from the seed and their number alone, so that a resumed run sees what an unbroken one would."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch.utils._pytree import tree_map
from torch.utils.data import DataLoader, Dataset, Sampler

from abupt.batch import Batch
from abupt.sampling import draw_batch
from abupt.setup import Setup
from abupt.training.signals import obey_parent_only
from data_pipelines.case import Case
from data_pipelines.store import Store


class Batches(Dataset[Batch]):
    """An endless sequence that passes through all `names`, in a new order each time."""

    def __init__(self, store: Store, names: Sequence[str], setup: Setup, batch_size: int, seed: int) -> None:
        self.store, self.names, self.setup, self.batch_size, self.seed = store, names, setup, batch_size, seed

    def __getitem__(self, index: int) -> Batch:
        samples = [self._sample(number) for number in self._numbers(index)]
        return tree_map(lambda *parts: None if parts[0] is None else torch.cat(parts), *samples)

    def cases(self, index: int) -> list[str]:
        """The names of the cases in batch `index`."""
        return [self.name(number) for number in self._numbers(index)]

    def name(self, number: int) -> str:
        """The case that sample `number` is drawn from."""
        epoch, place = divmod(number, len(self.names))
        return self.names[np.random.default_rng([self.seed, 0, epoch]).permutation(len(self.names))[place]]

    def _numbers(self, index: int) -> range:
        return range(index * self.batch_size, (index + 1) * self.batch_size)

    def _sample(self, number: int) -> Batch:
        name = self.name(number)
        case = Case(self.store.facts(name), self.store.tables(name, ["geometry", *self.setup.branches]))
        return draw_batch(self.setup, case, np.random.default_rng([self.seed, 1, number]))


class Resumed(Sampler[int]):
    """`indices` without the first `done`. Its length stays whole, because Lightning counts the batches done too."""

    def __init__(self, indices: range, done: int = 0) -> None:
        self.indices, self.done = indices, done

    def __iter__(self) -> Iterator[int]:
        return iter(self.indices[self.done :])

    def __len__(self) -> int:
        return len(self.indices)


def loader(batches: Batches, sampler: Sampler[int], workers: int, device: torch.device) -> DataLoader:
    return DataLoader(
        batches,
        batch_size=None,
        sampler=sampler,
        num_workers=workers,
        worker_init_fn=obey_parent_only,
        pin_memory=device.type == "cuda",
        multiprocessing_context="fork" if workers else None,  # forkserver imports torch again in every worker
    )
