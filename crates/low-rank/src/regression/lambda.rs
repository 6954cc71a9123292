//! The default λ: the largest that still keeps the errors out of Z.
//!
//! A direction enters Z once λ times its strength in the dictionary, times its strength in the
//! gradient of the loss, passes 1. Each rule estimates those two strengths for the errors. They
//! look at the dictionary alone, so the same λ serves any samples.

use core_linalg::{
    MatRef, Real,
    statistics::{median, median_magnitude},
};

use super::{
    ErrorModel,
    problem::{Atoms, Problem, column_lengths},
};

/// The share of outliers to be ready for.
const OUTLIER_SHARE: f64 = 0.2;
/// Outliers are neither exactly isotropic nor all of the median length, so stay this far inside.
const OUTLIER_MARGIN: f64 = 0.75;
/// In outlier pursuit noise pulls as hard as an outlier, so every sample counts as one, and that
/// estimate needs less room.
const PURSUIT_MARGIN: f64 = 0.9;
/// λ · median σ · (√rows + √columns) for scattered errors. They point only partly along their
/// signs, which allows more than 1.
const FOR_SCATTERED: f64 = 1.8;
/// The same for correlated errors, such as the foreground of a video.
const FOR_CORRELATED: f64 = 0.35;
/// It falls from one to the other with this power of the spectrum's slope over that of noise.
const FALL: f64 = 1.7;
/// An isolated spike is rejected up to 1/λ. This keeps that above half the norm of typical data.
const SPIKE_ALLOWANCE: f64 = 2.0;
/// The largest singular value of noise is within this multiple of the median one.
const NOISE_EDGE: f64 = 2.5;

/// In the caller's unit.
pub(super) fn default<T: Real>(problem: &Problem<'_, T>) -> f64 {
    if problem.rank() == 0 {
        return 1.0;
    }
    let (unit, values) = (problem.dictionary.unit, &problem.dictionary.svd.values);
    let atoms = match problem.atoms {
        Atoms::Given { atoms: Some(atoms), .. } => atoms,
        _ => problem.samples,
    };
    match (problem.errors, &problem.atoms) {
        (_, Atoms::Identity) => PURSUIT_MARGIN / outlier_strength(atoms.shape(), 1.0),
        (ErrorModel::Entries, _) => for_entries(atoms, values, unit) / unit,
        (ErrorModel::Gaussian, _) => {
            let noise = NOISE_EDGE * quantile(values, atoms.shape(), 0.5);
            // Clean data has no noise to go by, and then nothing of it should be cut.
            let cut = noise.max(1e-3 * values[values.len() - 1]).min(0.1 * values[0]);
            0.5 / (cut * cut) / unit / problem.unit
        }
        _ => {
            let length = median(&column_lengths(atoms, unit)).unwrap_or(1.0);
            OUTLIER_MARGIN
                / (length * outlier_strength(atoms.shape(), OUTLIER_SHARE).powi(2))
                / unit
        }
    }
}

/// The spectral norm of this `share` of outliers at unit length: 1 for a single one.
fn outlier_strength((rows, columns): (usize, usize), share: f64) -> f64 {
    1.0 + ((share * columns as f64 - 1.0).max(0.0) / rows as f64).sqrt()
}

fn for_entries<T: Real>(atoms: MatRef<'_, T>, values: &[f64], unit: f64) -> f64 {
    let (rows, columns) = (atoms.nrows() as f64, atoms.ncols() as f64);
    let [upper, middle, lower] = [0.25, 0.5, 0.75].map(|at| quantile(values, atoms.shape(), at));
    // The errors make the middle of the spectrum. If scattered, they give it the slope of the
    // Marchenko–Pastur law, to which this is a fit.
    let aspect = rows.min(columns) / rows.max(columns);
    let usual = (0.85 * aspect.sqrt() * (1.0 + 0.4 * aspect)).exp();
    let slope = upper / lower.max(f64::MIN_POSITIVE) / usual;
    let share = (FOR_SCATTERED / slope.powf(FALL)).clamp(FOR_CORRELATED, FOR_SCATTERED);
    let typical = median_magnitude(atoms).unwrap_or(unit) / unit;
    let for_spikes = SPIKE_ALLOWANCE / (typical * (rows * columns).sqrt());
    for_spikes.min(share / (middle * (rows.sqrt() + columns.sqrt())))
}

/// The singular value that lies this far down the spectrum, zeros included.
fn quantile(values: &[f64], (rows, columns): (usize, usize), at: f64) -> f64 {
    values.get((at * rows.min(columns) as f64) as usize).copied().unwrap_or(0.0)
}
