"""A second client, which pings a server and samples its memory. It is a process of its own, so nothing delays it."""

import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil

from tests.support.agent import Agent
from tests.support.desk import DESKMATE

PAUSE_SECONDS = 0.005


class Watcher:
    """Within `with`, it watches the server of a desk. Then it has these:

    `stall`: the longest wait for a ping, in seconds. `computing`: the most of one wait that the server spent on a
    processor, which a busy machine does not lengthen. `growth`: the rise of its resident memory to its peak, in bytes.
    """

    def __init__(self, desk):
        argv = [sys.executable, "-m", "benchmarks.watching", str(desk.root), str(desk.records()[0]["pid"])]
        self._process = subprocess.Popen(
            argv, cwd=Path(__file__).parents[1], env=desk.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def __enter__(self):
        self._process.stdout.readline()
        return self

    def __exit__(self, *_):
        self.stall, self.computing, self.growth = json.loads(self._process.communicate()[0])


def watch(root, pid):
    """Until stdin closes."""
    agent, server = Agent([DESKMATE, "mcp"], cwd=root, env=os.environ).initialize(), psutil.Process(pid)
    agent.request("ping")
    over, waits, computed, sizes = threading.Event(), [0.0], [0.0], [server.memory_info().rss]

    def ping():
        before, start = sum(server.cpu_times()[:2]), time.perf_counter()
        agent.request("ping")
        waits.append(time.perf_counter() - start)
        computed.append(min(waits[-1], sum(server.cpu_times()[:2]) - before))

    def repeat(action):
        while not over.wait(PAUSE_SECONDS):
            action()

    actions = (ping, lambda: sizes.append(server.memory_info().rss))
    threads = [threading.Thread(target=repeat, args=(action,)) for action in actions]
    for thread in threads:
        thread.start()
    print("watching", flush=True)
    sys.stdin.read()
    over.set()
    for thread in threads:
        thread.join()
    agent.close()
    print(json.dumps([max(waits), max(computed), max(sizes) - sizes[0]]))


if __name__ == "__main__":
    watch(sys.argv[1], int(sys.argv[2]))
