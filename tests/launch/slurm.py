"""A SLURM cluster of two nodes on the loopback address, with its own config, ports and munge socket."""

import getpass
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.processes import free_ports, wait_until

CONFIG = """
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
# A requeued job waits for cred_expire seconds.
AuthInfo=socket={root}/munge.socket,cred_expire=10
StateSaveLocation={root}/state
SlurmdSpoolDir={root}/spool-%n
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/slurmd-%n.pid
SlurmctldLogFile={root}/slurmctld.log
SlurmdLogFile={root}/slurmd-%n.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MessageTimeout=60
KillWait=120
ReturnToService=2
MailProg=/bin/true
FirstJobId={first_job}
NodeName=one NodeHostname={host} NodeAddr={address} Port={ports[1]} CPUs=32 RealMemory=500000
NodeName=two NodeHostname={host} NodeAddr={address} Port={ports[2]} CPUs=32 RealMemory=500000
PartitionName=main Nodes=one,two Default=YES
"""


class Slurm:
    def __init__(self, root):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])
        settings = {"SLURM_CONF": str(root / "slurm.conf"), "OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}
        self.environment = os.environ | settings | {"PATH": path}

    def call(self, *command, check=True):
        result = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert not check or result.returncode == 0, result.stderr
        return result.stdout.strip()

    def states(self, job):
        """Of a job, or of each task of an array."""
        return self.call("squeue", "--noheader", "--array", "--states=all", f"--jobs={job}", "--format=%T").split()

    def is_queued(self, job):
        return job in self.call("squeue", "--noheader", "--format=%F").split()

    def wait(self, job):
        """The final states."""
        wait_until(lambda: not self.is_queued(job), pause=0.5)
        return self.states(job)


@contextmanager
def cluster(root, address):
    slurm, host = Slurm(root), socket.gethostname().split(".")[0]
    first_job = 1 + os.getpid() % 10_000  # a job's id chooses its port, so two test runs should differ in it
    facts = {"host": host, "address": address, "ports": free_ports(3), "user": getpass.getuser()}
    (root / "slurm.conf").write_text(CONFIG.format(root=root, first_job=first_job, **facts))
    (root / "munge.key").touch(0o600)
    (root / "munge.key").write_bytes(os.urandom(128))
    with ExitStack() as stack:

        def start(*command):
            log = stack.enter_context((root / "daemons.log").open("a"))
            daemon = subprocess.Popen(command, env=slurm.environment, stdout=log, stderr=log)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "--foreground", "--force", *(f"--{name}={root}/munge.{end}" for name, end in files.items()))
        wait_until((root / "munge.socket").exists)
        start("slurmctld", "-D")
        for node in ("one", "two"):
            start("slurmd", "-D", "-N", node)
        wait_until(lambda: slurm.call("sinfo", "--noheader", "--format=%D %T", check=False) == "2 idle", pause=0.5)
        try:
            yield slurm
        finally:
            slurm.call("scancel", "--partition=main")
            wait_until(lambda: not slurm.call("squeue", "--noheader"), pause=0.5)
