"""Matrix completion. The answer is the left factor stacked on the right."""

import numpy as np
from job import Job, Matrix


def complete_sparse(triplets: Matrix) -> Job[None]:
    """Run LIBMF's parallel stochastic gradient descent on (row, column, value) rows.

    It computes in f32 only, and is faster than the peers that have f64. Six passes are
    the fewest that reach a held-out error of 1e-3; a step of 0.45 diverges.
    """
    from libmf import mf

    entries = np.ascontiguousarray(triplets, dtype=np.float32)
    model = mf.MF(
        k=10,
        nr_threads=2,
        nr_iters=6,
        eta=0.4,
        lambda_p1=0,
        lambda_q1=0,
        copy_data=False,
        quiet=True,
    )

    def stack_factors(_: None) -> Matrix:
        return np.vstack([model.p_factors(), model.q_factors()], dtype=np.float64)

    return Job(lambda: model.fit(entries), stack_factors)
