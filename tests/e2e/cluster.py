"""A real Slurm of two nodes, in namespaces of its own: nothing is seen outside, or is left."""

import subprocess
from pathlib import Path

from conftest import wait_until

NODES = {"node1", "node2"}
SETTINGS = """
ClusterName=test
SlurmctldHost=node1(127.0.0.2)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,max_array_tasks=4
MaxArraySize=6
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=1
MailProg=/bin/true
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/%n.log
NodeName=node1 NodeAddr=127.0.0.2 Port=6818 CPUs=1 RealMemory=4000
NodeName=node2 NodeAddr=127.0.0.2 Port=6819 CPUs=1 RealMemory=4000
PartitionName=all Nodes=ALL Default=YES
PartitionName=other Nodes=ALL
"""
# Slurm cannot resolve names unless there is an address other than 127.0.0.1.
START = """
ip link set lo up && ip address add 127.0.0.2/8 dev lo && hostname node1 || exit
slurmctld -D >/dev/null 2>&1 &
for node in node1 node2; do
    unshare --uts sh -c "hostname $node && exec slurmd -D -N $node" >/dev/null 2>&1 &
done
echo started
wait
"""
APART = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]


def can_start():
    return subprocess.run([*APART, "slurmd", "-V"], capture_output=True).returncode == 0


class Cluster:
    def __init__(self, folder: Path):
        folder.mkdir()
        settings = folder / "slurm.conf"
        settings.write_text(SETTINGS.format(folder=folder))
        environment = ["env", f"SLURM_CONF={settings}", f"TMPDIR={folder}"]
        self.process = subprocess.Popen(
            [*environment, *APART, "sh", "-c", START], stdout=subprocess.PIPE
        )
        assert self.process.stdout.readline() == b"started\n"
        self.prefix = [*environment, "nsenter", "--net", f"--target={self.process.pid}"]

    def run(self, *words):
        return subprocess.run([*self.prefix, *words], capture_output=True, text=True).stdout

    def wait_until_ready(self):
        wait_until(lambda: self.run("sinfo", "-hp", "all", "--format=%t %D").strip() == "idle 2")

    def stop(self):
        self.process.kill()
        self.process.communicate()
