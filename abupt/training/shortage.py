"""Advice for a run that has used up the GPU's memory or the disk."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from abupt.training.folder import RunFolder
from data_pipelines.errors import InputError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def advising(folder: RunFolder) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise InputError(
            f"The GPU ran out of memory: {'. '.join(str(error).split('. ')[1:3])}.\n"
            f"{_kept(folder)}If other programs share the GPU, end them and repeat the command. Otherwise lower "
            "trainer.batch_size (trainer.accumulate makes up for it), points.queries or points.anchors, "
            "or set trainer.precision=fp16, in a new run_dir."
        ) from None
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise InputError(
            f"There is no room to write {error.filename or f'in {folder.path}'}: {error.strerror}.\n"
            f"{_kept(folder)}Free some space or raise your quota, then repeat the command to go on."
        ) from None


def _kept(folder: RunFolder) -> str:
    return f"{folder.checkpoint} is whole. " if folder.checkpoint.exists() else ""
