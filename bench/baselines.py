"""The NumPy and Numba programs that hopnet is measured against.

Usage: baselines.py NAME [ARGUMENT...]. The reply is one JSON object. Its "seconds" are for computing alone, with the
inputs in memory and the code compiled. Final states go to baseline.npy, where the caller checks them.
"""

import ctypes
import importlib
import json
import platform
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

Spins: TypeAlias = NDArray[np.int8]
Singles: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.uint32]
Reply: TypeAlias = dict[str, float | str]

REPEATS = 3
ENOUGH_SECONDS = 5


def measure(compute: Callable[[], NDArray[Any]]) -> tuple[float, NDArray[Any]]:
    """Return the median time and the answer. The first call only warms up, unless it is too long to need that."""
    laps: list[float] = []
    while len(laps) <= REPEATS and sum(laps[1:] or laps) < ENOUGH_SECONDS:
        start = time.perf_counter()
        answer = compute()
        laps.append(time.perf_counter() - start)
    np.save("baseline.npy", answer)
    return statistics.median_low(laps[1:] or laps), answer


def load_singles(path: str) -> Singles:
    return np.asarray(np.load(path), np.float32)


def recall(pattern_file: str, probe_file: str) -> Reply:
    """Hebbian recall in synchronous sweeps, h = X^T X s - P s, with two BLAS calls for all runs that still move."""
    patterns, probes = load_singles(pattern_file), load_singles(probe_file)

    def compute() -> Spins:
        ends = np.empty(probes.shape, np.int8)
        runs, states = np.arange(len(probes)), probes
        for _ in range(20):
            fields = states @ patterns.T @ patterns
            on = fields >= len(patterns) * states
            quiet = (on == (states > 0)).all(axis=1)
            spins = 2 * on.view(np.int8) - 1
            ends[runs] = spins
            if quiet.all():
                break
            runs, states = runs[~quiet], spins[~quiet].astype(np.float32)
        return ends

    return {"seconds": measure(compute)[0]}


def settle(weights: Spins, states: Spins, fields: NDArray[np.int16]) -> None:
    """Visit the neurons round and round, until a whole round is quiet. A flip adds its row to the cached fields."""
    size = len(weights)
    for run in numba.prange(len(states)):
        state, field = states[run], fields[run]
        neuron = quiet = 0
        while quiet < size:
            wanted = 1 if field[neuron] >= 0 else -1
            quiet += 1
            if wanted != state[neuron]:
                state[neuron], quiet = wanted, 0
                push, row = np.int16(2 * wanted), weights[neuron]
                for other in range(size):
                    field[other] += push * row[other]
            neuron = neuron + 1 if neuron + 1 < size else 0


def quench(weight_file: str, start_file: str) -> Reply:
    """Sequential descent on int8 weights, with a thread for each run and the first fields from BLAS."""
    weights, starts = np.load(weight_file), np.load(start_file)
    wide = weights.astype(np.float32)
    compiled = numba.njit("void(i1[:, ::1], i1[:, ::1], i2[:, ::1])", parallel=True)(settle)

    def compute() -> Spins:
        states: Spins = starts.copy()
        compiled(weights, states, (states.astype(np.float32) @ wide).astype(np.int16))
        return states

    return {"seconds": measure(compute)[0]}


def euler(weight_file: str, start_file: str, steps: str) -> Reply:
    """Steps of 0.01 along du/dt = W tanh(u) - u, with one BLAS call a step."""
    transposed, starts = load_singles(weight_file).T, load_singles(start_file)

    def compute() -> Singles:
        potentials, activations, slopes = starts.copy(), np.tanh(starts), np.empty_like(starts)
        for _ in range(int(steps)):
            np.matmul(activations, transposed, out=slopes)
            slopes -= potentials
            slopes *= 0.01
            potentials += slopes
            np.tanh(potentials, out=activations)
        return activations

    return {"seconds": measure(compute)[0]}


def tour(city_file: str, runs: str, steps: str) -> Reply:
    """The Hopfield-Tank net from line sums and one product with the distances. Axes are city, stop and run."""
    places = np.loadtxt(city_file, np.float32)
    cities = len(places)
    dt, line, total, leg, gain = 1e-5, 500, 200, 500, 50
    distances = dt * leg * np.linalg.norm(places[:, None] - places, axis=2)
    shape = (cities, cities, int(runs))
    starts = np.random.default_rng(1).uniform(-0.002, 0.002, shape) - np.log(cities - 1) / (2 * gain)

    def compute() -> Singles:
        u: Singles = starts.astype(np.float32)
        v, beside, legs = np.empty_like(u), np.empty_like(u), np.empty_like(u)
        for _ in range(int(steps)):
            np.tanh(np.multiply(u, gain, out=v), out=v)
            v += 1
            v *= 0.5
            by_city, by_stop = v.sum(axis=1), v.sum(axis=0)
            np.add(v[:, :-2], v[:, 2:], out=beside[:, 1:-1])
            beside[:, 0], beside[:, -1] = v[:, -1] + v[:, 1], v[:, -2] + v[:, 0]
            np.matmul(distances, beside.reshape(cities, -1), out=legs.reshape(cities, -1))
            u *= 1 - dt
            u -= legs
            u += np.multiply(v, 2 * dt * line, out=legs)
            u -= dt * line * by_city[:, None]
            u += dt * (total * (cities + 5 - by_stop.sum(axis=0)) - line * by_stop)
        return v

    return {"seconds": measure(compute)[0]}


def cool(bounds: Indices, others: Indices, couplings: Doubles, betas: Doubles, states: Spins) -> None:
    """Metropolis sweeps on the sum of J s s over the edges, with cached fields. Hopeless flips draw no number."""
    size = states.shape[1]
    for run in numba.prange(len(states)):
        state, field = states[run], np.zeros(size)
        bits = np.uint64(88172645463325252) + np.uint64(run)
        for spin in range(size):
            for edge in range(bounds[spin], bounds[spin + 1]):
                field[others[edge]] += couplings[edge] * state[spin]
        for beta in betas:
            for spin in range(size):
                log_odds = 2 * beta * state[spin] * field[spin]
                if log_odds < -44:
                    continue
                if log_odds < 0:
                    bits ^= bits << np.uint64(7)
                    bits ^= bits >> np.uint64(9)
                    if np.int64(bits >> np.uint64(1)) >= 2.0**63 * np.exp(log_odds):
                        continue
                state[spin] = -state[spin]
                push = 2.0 * state[spin]
                for edge in range(bounds[spin], bounds[spin + 1]):
                    field[others[edge]] += push * couplings[edge]


def anneal(edge_file: str, vertices: str, runs: str, sweeps: str) -> Reply:
    """Max-Cut as dwave-samplers anneals it: from where any flip has even odds to where a sweep seldom makes one."""
    edges, size = np.load(edge_file), int(vertices)
    arcs = np.concatenate([edges, edges[:, [1, 0, 2]]])
    arcs = arcs[np.lexsort((arcs[:, 1], arcs[:, 0]))]
    tails, heads, couplings = arcs[:, 0].astype(np.uint32), arcs[:, 1].astype(np.uint32), arcs[:, 2].copy()
    bounds = np.searchsorted(tails, np.arange(size + 1)).astype(np.uint32)
    dearest, cheapest = 2 * np.bincount(tails, np.abs(couplings)).max(), 2 * np.abs(couplings).min()
    betas = np.geomspace(np.log(2) / dearest, np.log(100 * size) / cheapest, int(sweeps))
    starts = 2 * np.random.default_rng(1).integers(2, size=(int(runs), size), dtype=np.int8) - 1
    compiled = numba.njit("void(u4[::1], u4[::1], f8[::1], f8[::1], i1[:, ::1])", parallel=True, fastmath=True)(cool)

    def compute() -> Spins:
        states: Spins = starts.copy()
        compiled(bounds, heads, couplings, betas, states)
        return states

    return {"seconds": measure(compute)[0]}


def versions() -> Reply:
    """Name the libraries. OpenBLAS is asked itself, since NumPy knows only what it was built against."""
    library = ctypes.CDLL(importlib.import_module("numpy._core._multiarray_umath").__file__)
    blas = "a BLAS other than OpenBLAS"
    for name in ("openblas_get_config", "scipy_openblas_get_config64_"):
        if hasattr(library, name):
            blas = " ".join(ctypes.CFUNCTYPE(ctypes.c_char_p)((name, library))().decode().split())
    python = platform.python_version()
    return {"versions": f"Python {python}, Numba {numba.__version__}, NumPy {np.__version__} with {blas}"}


BASELINES: list[Callable[..., Reply]] = [recall, quench, euler, tour, anneal, versions]

if __name__ == "__main__":
    chosen = {baseline.__name__: baseline for baseline in BASELINES}[sys.argv[1]]
    print(json.dumps(chosen(*sys.argv[2:])))
