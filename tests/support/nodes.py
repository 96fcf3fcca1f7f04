"""A Ray cluster of two nodes on loopback, each with a working and a temporary folder of its own."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

NODES = ("head", "worker")


class Nodes:
    def __init__(self, folder, home):
        self.folder, self.raylets = folder, []
        for machine in (*NODES, "driver"):
            (folder / machine).mkdir(parents=True)
            (folder / machine / "requests").touch()
        (folder / "contacts").touch()
        # Without this file, Ray's head asks three clouds' metadata services who hosts it.
        Path(home, "ray_bootstrap_config.yaml").write_text("min_workers: 0\n")
        self.environment = {
            "PYTHONPATH": os.pathsep.join(filter(None, [f"{Path(__file__).parent}/watched", os.getenv("PYTHONPATH")])),
            "WATCHED": str(folder / "driver"),
            "RAY_TMPDIR": home,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": os.urandom(16).hex(),
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "disabled",
        }

    def requests(self, machine):
        return (self.folder / machine / "requests").read_text().splitlines()

    def kill(self, node):
        kill_tree(self.raylets[NODES.index(node)])


def kill_tree(root):
    with suppress(psutil.NoSuchProcess):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@contextmanager
def two_nodes(folder):
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:  # a socket's path must be short
        nodes = Nodes(folder, home)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "VECTORARK_"))}
        environment = inherited | nodes.environment | {"HOME": home, **caches()}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with psutil.Popen([sys.executable, __file__, folder], env=environment, cwd=folder, **pipes) as starter:
            try:
                nodes.environment["RAY_ADDRESS"], *raylets = json.loads(starter.stdout.readline())
                nodes.raylets = [psutil.Process(pid) for pid in raylets]
                yield nodes
            finally:
                kill_tree(psutil.Process(starter.pid))


def caches():
    """With another HOME, the nodes would compile everything again."""
    return {"XDG_CACHE_HOME": os.getenv("XDG_CACHE_HOME", str(Path.home() / ".cache"))}


if __name__ == "__main__":
    from ray.cluster_utils import Cluster

    cluster, raylets = Cluster(), []
    for name in NODES:
        os.chdir(Path(sys.argv[1], name))
        os.environ.update(WATCHED=str(Path.cwd()), TMPDIR=str(Path.cwd()))
        gpus = int(name == "worker")  # Ray only counts them
        node = cluster.add_node(num_cpus=1, num_gpus=gpus, object_store_memory=80 * 2**20, include_dashboard=False)
        raylets.append(node.all_processes["raylet"][0].process.pid)
    print(json.dumps([cluster.address, *raylets]), flush=True)
    sys.stdin.read()
    cluster.shutdown()
