"""Training in processes of its own, forked from one that has paid for the imports."""

import multiprocessing
import os
import socket
import time
from contextlib import ExitStack

PATIENCE = 180  # seconds; only a failing test waits for so long
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["abupt.training.run", "abupt.evaluation.run", "abupt.cli", "torch._dynamo", "pytest"])


def wait_until(condition, pause=0.01):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "Gave up waiting."
        time.sleep(pause)


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def launch(function, log, ranks=1, environment=None):
    """Call `function` in a process for each rank, with all output in `log`, and return the exit codes."""
    log.write_text("")
    meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_ports(1)[0], "GLOO_SOCKET_IFNAME": "lo"}
    places = [meeting | {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": ranks} for rank in range(ranks)]
    children = [CONTEXT.Process(target=_child, args=(function, log, place | (environment or {}))) for place in places]
    try:
        for child in children:
            child.start()
        wait_until(lambda: all(child.exitcode is not None for child in children))
    finally:
        for child in children:
            if child.is_alive():
                child.kill()
    return [child.exitcode for child in children]


def _child(function, log, environment):
    import torch

    torch.set_num_threads(1)
    os.setpgid(0, 0)  # so that it can signal itself and its workers together, as SLURM does
    os.environ.update({name: str(value) for name, value in environment.items()})
    with log.open("a") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    function()
