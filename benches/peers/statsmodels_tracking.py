"""Times statsmodels on the tracking model of benches/custom_models.rs.

pip install statsmodels
python benches/peers/statsmodels_tracking.py
"""

import os
import time
from collections.abc import Callable

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from statsmodels.tsa.statespace import kalman_smoother  # type: ignore[import-untyped]

STEPS = 10_000
REPEATS = 20


def build() -> kalman_smoother.KalmanSmoother:
    """A smoother that is asked only for the states' means and covariances."""
    model = kalman_smoother.KalmanSmoother(k_endog=2, k_states=4)
    steps = np.arange(STEPS, dtype=float)
    model.bind(np.column_stack([steps % 17, steps % 29]))
    model["transition"] = np.kron([[1.0, 1.0], [0.0, 1.0]], np.eye(2))
    model["state_cov"] = 0.01 * np.kron([[1 / 3, 1 / 2], [1 / 2, 1.0]], np.eye(2))
    model["selection"] = np.eye(4)
    model["design"] = np.eye(2, 4)
    model["obs_cov"] = np.eye(2)
    model.initialize_known(np.zeros(4), 100 * np.eye(4))
    model.set_smoother_output(kalman_smoother.SMOOTHER_STATE | kalman_smoother.SMOOTHER_STATE_COV)
    return model


def milliseconds(work: Callable[[], object]) -> float:
    """The least CPU time of the repeats."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1e3 * min(times)


def main() -> None:
    """Prints the times, and the evidence to compare."""
    model = build()
    print(f"solve, evidence and covariances: {milliseconds(model.smooth):.1f} ms")
    print(f"all from nothing: {milliseconds(lambda: build().smooth()):.1f} ms")
    print(f"log evidence: {model.smooth().llf:.4f}")


if __name__ == "__main__":
    main()
