"""Times pyAgrum on one network: reading it, then all marginals given some evidence.

Usage: pyagrum_exact.py NETWORK.bif EVIDENCE_JSON ENGINE

Prints the least processor seconds for each, and the peak resident bytes that they added.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pyagrum  # type: ignore[import-untyped, import-not-found, unused-ignore]

MEMORY_LIMIT = 8 << 30
REPEAT_SECONDS = 0.3


def least_seconds(job: Callable[[], object]) -> float:
    """Repeats a job for a while, and returns its best time."""
    times: list[float] = []
    while sum(times) < REPEAT_SECONDS:
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def status_bytes(field: str) -> int:
    """One of the sizes that Linux reports for this process."""
    lines = Path("/proc/self/status").read_text(encoding="utf-8").splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def main() -> None:
    """Measures the network and the engine named on the command line."""
    path, evidence_json, engine_name = sys.argv[1:]
    evidence: dict[str, str] = json.loads(evidence_json)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    pyagrum.setNumberOfThreads(1)
    at_rest = status_bytes("VmRSS")
    network = pyagrum.loadBN(path)

    def infer() -> None:
        engine = getattr(pyagrum, engine_name)(network)
        engine.setNumberOfThreads(1)
        engine.setEvidence(evidence)
        engine.makeInference()
        for node in network.nodes():
            engine.posterior(node)

    inference = least_seconds(infer)
    peak = status_bytes("VmHWM") - at_rest
    print(least_seconds(lambda: pyagrum.loadBN(path)), inference, peak)


if __name__ == "__main__":
    main()
