use std::{sync::mpsc, time::Instant};

use anyhow::Result;
use low_rank::{
    Control, Rpca, RpcaSolver,
    planted::{Errors, Planted},
};

use super::{Experiment, Findings, Form, Source};
use crate::page::plot::{Series, log_lines};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "rpca-solvers",
    protocol: "Lin, Chen and Ma 2010. L is n x n of rank 0.05n, with standard normal factors, and \
               5% of its entries get an error within ±500. Each solver runs with its published \
               schedule. One iteration is one singular value thresholding, which the paper counts \
               as an SVD.",
    needs_download: false,
    run,
};

const SOLVERS: [(&str, RpcaSolver); 5] = [
    ("APG", RpcaSolver::Apg),
    ("inexact ALM", RpcaSolver::InexactAlm),
    ("exact ALM", RpcaSolver::ExactAlm),
    ("ADM", RpcaSolver::Adm),
    ("default", RpcaSolver::Certified),
];

fn run(form: Form, findings: &mut Findings) -> Result<()> {
    for &n in form.choose(&[500][..], &[500, 1000]) {
        let problem =
            Planted::new(n, n, n / 20).errors(Errors::Uniform(500.0)).generate::<f64>()?;
        let (mut results, mut curves) = (Vec::new(), Vec::new());
        for (name, solver) in SOLVERS {
            let (sender, steps) = mpsc::channel();
            let control = Control::new()
                .on_progress(|step| _ = sender.send((step.iteration as f64, step.residual)));
            let started = Instant::now();
            let parts = Rpca::new().solver(solver).fit_with(&problem.data, &control)?;
            let (seconds, svds) = (started.elapsed().as_secs_f64(), parts.report().iterations);
            let error = problem.error_of(parts.low_rank());
            let ours = format!("{error:.1e} ({svds} SVDs, {seconds:.2} s)");
            findings.check(
                &format!("n = {n}, {name}: error of L"),
                Source::Own,
                "≤ 2e-5",
                &ours,
                error <= 2e-5,
            );
            results.push((svds, error));
            curves.push(Series { name: name.into(), points: steps.try_iter().collect() });
        }
        let ((apg_svds, apg_error), (alm_svds, alm_error)) = (results[0], results[1]);
        findings.check(
            &format!("n = {n}, inexact ALM against APG"),
            Source::Paper("over 5x faster, more precise"),
            "< 1/4 of the SVDs, lower error",
            &format!("{alm_svds} of {apg_svds}, {alm_error:.1e} and {apg_error:.1e}"),
            4 * alm_svds < apg_svds && alm_error < apg_error,
        );
        findings.plot(
            &format!("The residual that each solver watches, for n = {n}."),
            log_lines("SVDs", "residual", &curves)?,
        );
    }
    Ok(())
}
