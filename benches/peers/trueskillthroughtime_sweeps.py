"""Prints the processor time that trueskillthroughtime takes per match and sweep, in nanoseconds.

Standard input has one match a line: the time, the winner and the loser.
"""

import sys
import time

import trueskillthroughtime  # type: ignore[import-untyped]

SWEEPS = 3


def main() -> None:
    """Times the best of a few sweeps, each one pass back and one forward."""
    rows = [line.split() for line in sys.stdin]
    history = trueskillthroughtime.History(
        [[[winner], [loser]] for _, winner, loser in rows],
        times=[float(row[0]) for row in rows],
        sigma=1.6,
        gamma=0.036,
    )
    seconds = []
    for _ in range(SWEEPS):
        start = time.process_time()
        history.iteration()
        seconds.append(time.process_time() - start)
    print(1e9 * min(seconds) / len(rows))


if __name__ == "__main__":
    main()
