use anyhow::Result;
use rayon::prelude::*;
use sparse_coding::{KSvd, Update, planted::Mixtures};

use super::{Experiment, Findings, Form, Source};
use crate::page::{Block, Table};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ksvd-recovery",
    protocol: "Aharon, Elad and Bruckstein 2006, Fig. 3. 1,500 signals of 3 atoms from a random \
               dictionary of 50 atoms in 20 dimensions, with white noise; 80 iterations; the mean \
               of 50 trials. An atom is found if a learned one has a cosine above 0.99 with it. \
               The published figures are read off the plot; there MOD finds 43 to 45. Here all \
               methods replace an atom with at most 3 users, or 0.99 parallel to another, by the \
               worst-fitted signal, if that gains more than it loses. K-SVD by default also splits \
               overworked atoms, which the paper does not.",
    needs_download: false,
    run,
};

/// The ratio of signal to noise in decibels, and the atoms found in the paper.
const PUBLISHED: [(f64, f64); 4] =
    [(10.0, 45.1), (20.0, 47.8), (30.0, 47.9), (f64::INFINITY, 47.8)];

fn run(form: Form, findings: &mut Findings) -> Result<()> {
    let (trials, ksvd) = (form.choose(25, 50), KSvd::new(50).sparsity(3).iterations(80));
    let mut table =
        Table::new(&["Noise", "K-SVD", "Exact update", "Parallel update", "No splitting", "MOD"]);
    for (decibels, published) in PUBLISHED {
        let mean_found = |ksvd: KSvd| {
            let trial = |seed| {
                let planted = Mixtures::new(1500, 20, 50, 3)
                    .decibels(decibels)
                    .seed(seed)
                    .generate::<f64>()?;
                Ok(planted.atoms_found(ksvd.fit(&planted.signals)?.dictionary().atoms()))
            };
            let found: Result<usize> = (1..=trials).into_par_iter().map(trial).sum();
            found.map(|found| found as f64 / trials as f64)
        };
        let noise = if decibels.is_finite() { format!("{decibels} dB") } else { "no noise".into() };
        let mut row = vec![noise.clone()];
        for (name, ksvd) in [("K-SVD", ksvd), ("exact update", ksvd.update(Update::Exact))] {
            let (found, least) = (mean_found(ksvd)?, published - 1.0);
            let (what, source) =
                (format!("{noise}, {name}: atoms found"), Source::Paper(&published.to_string()));
            findings.check(
                &what,
                source,
                &format!("≥ {least:.1}"),
                &format!("{found:.1}"),
                found >= least,
            );
            row.push(format!("{found:.1}"));
        }
        for other in [ksvd.parallel(true), ksvd.split(false), ksvd.update(Update::Mod)] {
            row.push(format!("{:.1}", mean_found(other)?));
        }
        table.push(row);
    }
    println!("{table}");
    findings.exhibits.push(Block::Table(table));
    Ok(())
}
