"""The peers' side of `cargo xtask compare`: peers.py WORKLOAD INPUT.npy ANSWER.npy."""

import contextlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import classical
import clustering
import coding
import completion
import kernels
import numpy as np
import reading
import representation
import robust_pca
import segmenting
from job import Job, Matrix
from threadpoolctl import threadpool_limits

WORKLOADS: dict[str, Callable[[Matrix], Job[Any]]] = {
    "rpca-video": robust_pca.pursuit,
    "rpca-square": robust_pca.pursuit,
    "rpca-known-rank": robust_pca.known_rank,
    "lrr-faces": representation.lrr_faces,
    "lrr-hopkins": representation.lrr_hopkins,
    "irpca-faces": representation.irpca_faces,
    "outlier-pursuit": representation.outlier_pursuit,
    "complete-sparse": completion.complete_sparse,
    "omp-patches": coding.omp(256, 10),
    "omp-large": coding.omp(1024, 32),
    "omp-odd": coding.omp(101, 7),
    "omp-f32": coding.omp(256, 10, dtype=np.float32),
    "omp-single": coding.omp(256, 10, singly=True),
    "omp-missing": coding.omp_missing,
    "elastic-net": coding.lasso(256, ridge=0.1),
    "lasso-patches": coding.lasso(256),
    "lasso-odd": coding.lasso(101),
    "dictionary": coding.dictionary,
    "ksvd": coding.ksvd,
    "denoise": coding.denoise,
    "spectral": clustering.spectral,
    "kmeans": clustering.kmeans,
    "neighbors": clustering.neighbors,
    "ssc-faces": clustering.ssc_faces,
    "ssc-omp": clustering.ssc_omp,
    "pca-tall": classical.pca(32, "covariance_eigh"),
    "pca-wide": classical.pca(50, "randomized"),
    "pca-sparse": classical.sparse_pca,
    "pca-incremental": classical.incremental_pca,
    "cca": classical.cca,
    "lda": classical.lda,
    "factor": classical.factor,
    "ica": classical.ica,
    "ica-picard": classical.ica_picard,
    "kernel-pca": kernels.pca,
    "nystroem": kernels.nystroem,
    "kernel-cca": kernels.cca,
    "kernel-lda": kernels.lda,
    "slic": segmenting.superpixels,
    "segment": segmenting.segment,
    "read-csv": reading.read_csv,
    "read-csv-short": reading.read_csv,
    "read-loadtxt": reading.loadtxt,
    "read-npy": reading.load,
}


def peak_bytes() -> int | None:
    """Return this process's peak resident memory, where the system tells it."""
    status = Path("/proc/self/status")
    if not status.exists():
        return None
    return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])


def main(workload: str, input_path: str, answer_path: str) -> None:
    """Time one fit, save its answer and print its cost as JSON."""
    with contextlib.redirect_stdout(None):
        job = WORKLOADS[workload](np.load(input_path))
        threadpool_limits(job.blas_threads, user_api="blas")
        started = time.perf_counter()
        fitted = job.fit()
        seconds = time.perf_counter() - started
    print(json.dumps({"seconds": seconds, "peak_bytes": peak_bytes()}))
    np.save(answer_path, job.answer(fitted))


if __name__ == "__main__":
    main(*sys.argv[1:])
