"""`cargo xtask scaling`: each command on inputs of other sizes, layouts and precisions.

Usage: scaling.py SUBSPACE [NAME...]. The fit's own time is that of the library.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Maker = Callable[[np.random.Generator, int, int], Matrix]

FEATURES = 73
GROUPS = 7
WIDE = (150, 6007)
ROUNDS = 2
# Runs this long are steady enough not to be repeated.
ENOUGH_SECONDS = 2.0


def mixed(random: np.random.Generator, rows: int, columns: int) -> Matrix:
    """Return a few Laplace sources, mixed, with noise."""
    count = min(GROUPS, columns - 1)
    clean = random.laplace(size=(rows, count)) @ random.normal(size=(count, columns))
    return clean + 0.3 * random.normal(size=clean.shape)


def low_rank(random: np.random.Generator, rows: int, columns: int) -> Matrix:
    """Return a product of Gaussian factors, of rank 3 or else 1."""
    rank = 3 if columns > 3 else 1
    return random.normal(size=(rows, rank)) @ random.normal(size=(rank, columns))


def spiked(random: np.random.Generator, rows: int, columns: int) -> Matrix:
    """Return a low-rank matrix with gross errors in 4% of its entries."""
    spikes = random.uniform(-20, 20, (rows, columns))
    hit = random.random(spikes.shape) < 0.04
    return low_rank(random, rows, columns) + hit * spikes


def gappy(random: np.random.Generator, rows: int, columns: int) -> Matrix:
    """Return a low-rank matrix with NaN in a quarter of its entries."""
    known = random.random((rows, columns)) < 0.75
    return np.where(known, low_rank(random, rows, columns), np.nan)


def flats(random: np.random.Generator, rows: int, columns: int) -> Matrix:
    """Return noisy samples of several subspaces, in turn."""
    data = 0.1 * random.normal(size=(rows, columns))
    for group in range(GROUPS):
        data[group::GROUPS] += low_rank(random, len(data[group::GROUPS]), columns)
    return data


def blobs(random: np.random.Generator, rows: int, columns: int) -> Matrix:
    """Return samples around several centres, in turn."""
    centres = random.normal(size=(GROUPS, columns))
    return centres[np.arange(rows) % GROUPS] + random.normal(size=(rows, columns))


def scene(random: np.random.Generator, rows: int, columns: int) -> Matrix:
    """Return a grey image of as many pixels: squares with stripes, and noise."""
    side = max(16, int((rows * columns) ** 0.5))
    y, x = np.ogrid[:side, :side]
    squares = 40.0 * ((3 * y // side + 2 * (4 * x // side)) % 5)
    stripes = 20 * np.sin(0.7 * x + squares * y / 100)
    return np.asarray(squares + stripes + 15 * random.normal(size=(side, side)))


def scratched(random: np.random.Generator, rows: int, columns: int) -> Matrix:
    """Return that image with NaN in a third of its pixels."""
    image = scene(random, rows, columns)
    return np.where(random.random(image.shape) < 1 / 3, np.nan, image)


# A name, the input, its large number of rows, and the arguments. K stands for a count.
METHODS: list[tuple[str, Maker, int, str]] = [
    ("pca", mixed, 400_000, "pca x.npy --components K"),
    ("factor", mixed, 400_000, "factor x.npy --components K"),
    ("cca", mixed, 200_000, "cca x.npy x.npy --components K --ridge 0.1"),
    ("lda", blobs, 400_000, "lda x.npy labels.npy"),
    ("ica", mixed, 400_000, "ica x.npy --components K"),
    (
        "nystroem",
        mixed,
        100_000,
        "pca x.npy --components K --kernel rbf --landmarks 500",
    ),
    ("rpca", spiked, 100_000, "rpca x.npy"),
    ("irpca", spiked, 20_000, "irpca x.npy"),
    ("lrr", flats, 100_000, "lrr x.npy"),
    ("outliers", mixed, 100_000, "outliers x.npy"),
    ("complete", gappy, 100_000, "complete x.npy --missing"),
    ("omp", mixed, 200_000, "encode x.npy --dictionary atoms.npy --sparsity K"),
    ("lasso", mixed, 100_000, "encode x.npy --dictionary atoms.npy --lasso 3"),
    ("learn", flats, 100_000, "learn x.npy --atoms K --sparsity 1"),
    ("kmeans", blobs, 200_000, "cluster x.npy --method kmeans --clusters K"),
    ("spectral", flats, 100_000, "cluster x.npy --method spectral --clusters K"),
    ("auto", flats, 100_000, "cluster x.npy --clusters K"),
    ("denoise", scene, 50_000, "denoise x.npy"),
    ("inpaint", scratched, 10_000, "inpaint x.npy"),
    ("segment", scene, 50_000, "segment x.npy"),
]


@dataclass(frozen=True, order=True)
class Cost:
    """Seconds of the fit and of the whole command, and its peak memory in MiB."""

    fit: float
    whole: float
    memory: float


def run_once(command: list[str], folder: Path) -> Cost:
    """Run a command, which must succeed."""
    started = time.perf_counter()
    child = subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    memory = 0.0
    # The kernel's count of a child's peak includes this process's, so it is sampled.
    while child.poll() is None:
        status = Path(f"/proc/{child.pid}/status").read_text().split("VmHWM:")
        memory = int(status[1].split()[0]) / 1024 if status[1:] else memory
        time.sleep(0.002)
    whole, errors = time.perf_counter() - started, child.communicate()[1]
    if child.returncode:
        sys.exit(f"{' '.join(command)}: {errors.decode()}")
    report = json.loads((folder / "out/report.json").read_text())
    return Cost(report["seconds"], whole, memory)


def measure(program: str, arguments: str, data: Matrix, threads: int = 2) -> Cost:
    """Return the best cost of the command on `data`."""
    rows, columns = data.shape
    count = GROUPS if columns > 3 else 1
    command = [program, *arguments.replace("K", str(count)).split()]
    command += ["--out", "out", "--overwrite", "--threads", str(threads)]
    command += ["--f32"] * (data.dtype == np.float32)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "x.npy", data)
        np.save(folder / "labels.npy", np.arange(rows) % max(count, 2))
        atoms = np.random.default_rng(1).normal(size=(211, columns))
        np.save(folder / "atoms.npy", atoms / columns**0.5)
        costs = [run_once(command, folder)]
        while len(costs) < ROUNDS and costs[0].whole < ENOUGH_SECONDS:
            costs.append(run_once(command, folder))
    return min(costs)


def row(program: str, name: str, make: Maker, rows: int, arguments: str) -> list[str]:
    """Return the cells of one method."""
    random = np.random.default_rng(2027)
    data = make(random, rows, FEATURES)
    large = measure(program, arguments, data)
    tenth = measure(program, arguments, make(random, rows // 10, FEATURES))
    single = measure(program, arguments, data.astype(np.float32))
    by_columns = measure(program, arguments, np.asfortranarray(data))
    wide = (
        arguments.split()[0] not in ("factor", "cca", "lda") and data.shape[0] == rows
    )
    return [
        f"{name}, {data.shape[0]:,} x {data.shape[1]:,}",
        f"{large.fit:.2f}; {large.whole:.2f} s",
        f"{large.memory * 2**20 / data.nbytes:.1f}x",
        f"{large.fit / tenth.fit:.0f}x; {large.memory / tenth.memory:.0f}x",
        f"{measure(program, arguments, data, threads=1).fit / large.fit:.1f}x",
        f"{large.fit / single.fit:.1f}x",
        f"{by_columns.fit / large.fit:.1f}x",
        f"{measure(program, arguments, make(random, *WIDE)).fit:.2f} s" if wide else "",
        f"{1e3 * measure(program, arguments, make(random, 10, 3)).fit:.2f} ms",
    ]


def main(program: str, *names: str) -> None:
    """Print a Markdown table."""
    header = [
        "Method and input",
        "Fit; command",
        "Memory / input",
        "Over a tenth: time; memory",
        "Gain of two threads",
        "Gain of `f32`",
        "Column-major / row-major",
        f"{WIDE[0]} x {WIDE[1]:,}",
        "10 x 3",
    ]
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for method in METHODS:
        if not names or method[0] in names:
            print(f"| {' | '.join(row(program, *method))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
