use anyhow::Result;
use core_linalg::{factor, product::multiply};
use low_rank::{ErrorModel, Lrr, planted::Union};

use super::{Experiment, Findings, Form, Source, pictures::magnitudes};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "lrr-dependent",
    protocol: "Liu et al. 2013, Fig. 3. Eleven subspaces of dimension 20 in 200 dimensions cannot \
               be independent. Each has 20 clean samples. V is from a dense SVD of the data.",
    needs_download: false,
    run,
};

const SIZE: usize = 20;

fn run(_: Form, findings: &mut Findings) -> Result<()> {
    let data = Union::new(11, SIZE, 200).samples_each(SIZE).generate::<f64>()?.data;
    let z = Lrr::new().errors(ErrorModel::None).fit(&data)?.to_dense()?;

    let v = factor::svd(data.as_ref())?.left;
    let distance = (&z - multiply(v.as_ref(), v.transpose())).norm_max();
    findings.check(
        "largest entry of Z − VVᵀ",
        Source::Own,
        "≤ 1e-8",
        &format!("{distance:.1e}"),
        distance <= 1e-8,
    );

    let blocks =
        (0..z.nrows()).step_by(SIZE).map(|at| z.submatrix(at, at, SIZE, SIZE).squared_norm_l2());
    let share = blocks.sum::<f64>() / z.squared_norm_l2();
    findings.check(
        "share of ‖Z‖² in the diagonal blocks",
        Source::Paper("nearly block diagonal"),
        "≥ 0.9",
        &format!("{share:.3}"),
        share >= 0.9,
    );
    findings.picture("|Z|, with 0.1 and more as white.", &magnitudes(&[z.as_ref()], 0.1, 2))
}
