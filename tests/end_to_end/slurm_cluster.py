"""Real Slurm, with one node, on loopback and in a folder of its own."""

import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
from contextlib import ExitStack
from pathlib import Path

PATH = os.environ["PATH"] + ":/usr/sbin"
CONFIG = """
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
GresTypes=gpu
{node} NodeAddr={address} Gres=gpu:1
PartitionName=main Nodes=ALL Default=YES
"""


def free_ports(address):
    with socket.create_server((address, 0)) as first, socket.create_server((address, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


class Cluster(ExitStack):
    """`start` raises SkipTest where the daemons cannot run."""

    def start(self):
        for program in ("munged", "slurmctld", "slurmd", "sbatch"):
            if not shutil.which(program, path=PATH):
                raise unittest.SkipTest(f"{program} is not installed")
        # The daemons listen on whatever the host's name stands for.
        try:
            address = socket.gethostbyname(socket.gethostname())
        except OSError as error:
            raise unittest.SkipTest(f"the host's name has no address: {error}") from error
        if not ipaddress.ip_address(address).is_loopback:
            raise unittest.SkipTest(f"Slurm would listen on {address}, which is not loopback")
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        self.env = {"PATH": PATH, "SLURM_CONF": f"{self.folder}/conf", "SLURM_TIME_FORMAT": "%s"}
        self.configure(address)
        self.daemons = []
        files = {"socket": "munge", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        self.launch("munged", "-Ff", *(f"--{k}={self.folder}/{v}" for k, v in files.items()))
        self.await_daemons((self.folder / "munge").exists)
        self.launch("slurmctld", "-D")
        self.launch("slurmd", "-D")
        self.await_daemons(lambda: self.run("sinfo", "-ho", "%t", check=False).strip() == "idle")
        self.callback(self.empty)

    def configure(self, address):
        (self.folder / "key").touch(0o600)
        (self.folder / "key").write_bytes(os.urandom(128))
        for name in ("state", "spool"):
            (self.folder / name).mkdir()
        node = self.run("slurmd", "-C").splitlines()[0]
        host = node.split()[0].removeprefix("NodeName=")
        values = {"folder": self.folder, "user": getpass.getuser(), "ports": free_ports(address)}
        config = CONFIG.format(host=host, node=node, address=address, **values)
        (self.folder / "conf").write_text(config)
        (self.folder / "gres.conf").write_text("Name=gpu File=/dev/null Flags=CountOnly\n")

    def launch(self, *command):
        with (self.folder / "log").open("a") as log:
            daemon = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        self.daemons.append(daemon)
        self.callback(daemon.wait)
        self.callback(daemon.kill)

    def await_daemons(self, is_ready):
        deadline = time.monotonic() + 60
        while not is_ready():
            if time.monotonic() > deadline or any(d.poll() is not None for d in self.daemons):
                log = (self.folder / "log").read_text()
                raise unittest.SkipTest(f"Slurm's daemons did not start: {log[-600:]}")
            time.sleep(0.1)

    def run(self, *command, check=True):
        return subprocess.run(
            command, env=self.env, capture_output=True, text=True, check=check
        ).stdout

    def jobs(self, *options):
        """Those in the queue, unless `options` ask for others, oldest first."""
        keys = ("id", "name", "state", "start", "end")
        lines = self.run("squeue", "-h", "--sort=i", "-o", "%A %j %T %S %e", *options).splitlines()
        return [dict(zip(keys, line.split())) for line in lines]

    def empty(self):
        deadline = time.monotonic() + 60
        while (left := self.jobs()) and time.monotonic() < deadline:
            self.run("scancel", *(job["id"] for job in left), check=False)
            time.sleep(0.2)
