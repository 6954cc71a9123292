use anyhow::Result;
use classical::{Ica, IcaModel, IcaSolver, KernelIca, Mat, amari_error};
use core_linalg::{factor, random::Random};
use matrix_io::Reader;
use sparse_coding::Patches;

use super::{Experiment, Findings, Form, Source, pictures::traces};
use crate::{
    data::locate,
    labelled::{mean, standardized, table},
    photographs,
};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "ica",
    protocol: "Nine sounds are mixed by a random matrix and unmixed. Eight channels of a pregnant \
               woman's ECG and 12 x 12 patches of a photograph are unmixed as they are. After Bach \
               and Jordan 2002, pairs of uniform, exponential, two-peaked or lopsided sources of 1,000 \
               samples are mixed by a random rotation, 25 times each (8 in the quick form).",
    needs_download: true,
    run,
};

/// The ECG's samples in a minute.
const ECG_RATE: f64 = 250.0 * 60.0;

fn run(form: Form, findings: &mut Findings) -> Result<()> {
    let folder = locate("cocktail-party")?;
    let read = |k| Reader::new().read::<f64>(folder.join(format!("source{k}.wav")));
    let sounds = (1..=9).map(read).collect::<Result<Vec<_>, _>>()?;
    let sounds = Mat::from_fn(sounds[0].matrix().nrows(), 9, |i, k| sounds[k].matrix()[(i, 0)]);
    let mixed = &sounds * Random::new(0).normal_matrix::<f64>(9, 9);
    let found = Ica::new().fit(&mixed)?.transform(&mixed)?;
    let correlations = standardized(found.as_ref()).transpose() * standardized(sounds.as_ref());
    let least = correlations.col_iter().fold(1.0, |least, column| column.norm_max().min(least));
    findings.check(
        "the least correlation of a sound",
        Source::Own,
        "≥ 0.99",
        &format!("{least:.4}"),
        least >= 0.99,
    );

    let ecg = table(&locate("foetal-ecg")?.join("foetal_ecg.dat"), false)?;
    let sources = Ica::new().fit(ecg.subcols(1, 8))?.transform(ecg.subcols(1, 8))?;
    let rates = heart_rates(&sources);
    let has_foetus = rates.iter().any(|rate| (110..=160).contains(rate));
    findings.check(
        "beats a minute of the sources that beat",
        Source::Own,
        "one from 110 to 160",
        &format!("{rates:?}"),
        has_foetus,
    );
    findings.picture("Ten seconds of the ECG's sources.", &traces(sources.as_ref(), 900))?;

    let patches = Patches::new(12)
        .stride(form.choose(5, 2))
        .mean_free(true)
        .extract(&photographs::named("boat")?)?;
    let filters = Ica::new().components(64).fit(&patches)?;
    findings.note("image patches", "", &filters.report().to_string());
    findings.atoms(
        "The patterns of independent components in a photograph: edges.",
        filters.mixing().transpose(),
    )?;
    compare_solvers(form, findings)
}

/// From the lag at which a source's power repeats, for those in which it clearly does.
fn heart_rates(sources: &Mat<f64>) -> Vec<usize> {
    let length = sources.nrows();
    let powers = standardized(
        Mat::from_fn(length, sources.ncols(), |i, k| sources[(i, k)].powi(2)).as_ref(),
    );
    let rate = |k| {
        let likeness =
            |lag| (lag..length).map(|i| powers[(i, k)] * powers[(i - lag, k)]).sum::<f64>();
        let lag = (75..210).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b)))?;
        (likeness(lag) > 0.2).then(|| (ECG_RATE / lag as f64).round() as usize)
    };
    (0..sources.ncols()).filter_map(rate).collect()
}

fn compare_solvers(form: Form, findings: &mut Findings) -> Result<()> {
    let kinds: [fn(&mut Random) -> f64; 4] = [
        |random| random.uniform(),
        |random| -(1.0 - random.uniform()).ln(),
        |random| random.normal() + 4.0 * f64::from(random.uniform() < 0.5),
        |random| random.normal() + 4.0 * f64::from(random.uniform() < 0.25),
    ];
    let (mut random, mut errors) = (Random::new(0), [const { Vec::new() }; 3]);
    for draw in kinds.iter().flat_map(|kind| vec![kind; form.choose(8, 25)]) {
        let mixing = factor::qr(random.normal_matrix::<f64>(2, 2).as_ref())?.q;
        let mixed = Mat::from_fn(1000, 2, |_, _| draw(&mut random)) * mixing.transpose();
        let fast = Ica::new().solver(IcaSolver::Symmetric).max_iterations(1000);
        let models: [IcaModel; 3] =
            [fast.fit(&mixed)?, Ica::new().fit(&mixed)?, KernelIca::new().fit(&mixed)?];
        for (errors, model) in errors.iter_mut().zip(models) {
            errors.push(amari_error(model.unmixing(), &mixing)?);
        }
    }
    let [fast, picard, kernel] = errors.map(mean);
    let ours = format!("{fast:.3}, {picard:.3}, {kernel:.3}");
    findings.check(
        "mean Amari error: FastICA, Picard, kernel ICA",
        Source::Own,
        "the last is lowest",
        &ours,
        kernel < fast.min(picard),
    );
    Ok(())
}
