"""`abupt train`, but the first rank waits in step 2 for a signal, so that no race decides where the run stops."""

import time
from pathlib import Path

from abupt import ranks
from abupt.train import main
from abupt.training.saving import Saving


def hold(self, trainer, *_):
    while trainer.global_step == 1 and ranks.index() == 0 and not self.signal:
        Path("held").touch()
        time.sleep(0.1)


if __name__ == "__main__":
    Saving.on_before_backward = hold
    main()
