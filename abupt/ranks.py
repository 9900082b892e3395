"""The processes that share one command, a GPU each. Everything here also works for a single process.

A rank learns its place from the variables that torchrun sets, and that launch/ sets likewise under SLURM.
Ranks talk through gloo, on the host, so that no exchange here waits for a GPU.
"""

__lazy_modules__ = ["torch"]

import atexit
import logging
import os
from collections.abc import Callable, Sequence
from typing import Any

import torch

from data_pipelines.errors import InputError, require
from data_pipelines.progress import progress


def count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def index() -> int:
    return int(os.environ.get("RANK", 0))


def index_on_node() -> int:
    return int(os.environ.get("LOCAL_RANK", 0))


def join(device: str) -> None:
    """Meet the other ranks, and make this rank's GPU the one that `cuda` means. Only the first rank keeps logging."""
    if count() == 1 or torch.distributed.is_initialized():
        return
    on_gpu = device != "cpu" and torch.cuda.is_available()
    if on_gpu:
        gpus = torch.cuda.device_count()
        require(index_on_node() < gpus, f"This node has more ranks than its {gpus} GPUs. Start one rank for each GPU.")
        torch.cuda.set_device(index_on_node())
    torch.distributed.init_process_group("cpu:gloo,cuda:nccl" if on_gpu else "gloo")
    atexit.register(torch.distributed.destroy_process_group)
    if index() > 0:
        logging.disable(logging.WARNING)


def gather[R](function: Callable[[], R]) -> list[R]:
    """Call `function` on every rank, and give each the results of all. Bad input on one stops them all alike."""
    if count() == 1:
        return [function()]
    outcome: R | Exception
    try:
        outcome = function()
    except (InputError, OSError) as error:
        outcome = error
    outcomes: list[Any] = [None] * count()
    torch.distributed.all_gather_object(outcomes, outcome)
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome
    return outcomes


def on_first[R](function: Callable[[], R]) -> R:
    """Call `function` on the first rank alone, as for writing a file. The others wait, and get its result."""
    results: list[Any] = gather(function if index() == 0 else lambda: None)
    return results[0]


def share[T, R](function: Callable[[T], R], items: Sequence[T], label: str) -> list[R]:
    """`function` of each item, in order. The items are dealt out, so that each is worked on by one rank, once."""
    own = items[index() :: count()]
    results = gather(lambda: [function(item) for item in progress(own, label, disable=index() > 0)])
    return [results[place % count()][place // count()] for place in range(len(items))]


def highest(*numbers: int) -> list[int]:
    """The highest value that any rank has for each number. This is cheap enough for every step."""
    if count() == 1:
        return list(numbers)
    values = torch.tensor(numbers, dtype=torch.int64)
    torch.distributed.all_reduce(values, torch.distributed.ReduceOp.MAX)
    return values.tolist()
