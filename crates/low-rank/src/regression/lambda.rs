//! The default λ: the largest that still keeps the errors out of Z.
//!
//! A direction enters Z once λ times its strength in the dictionary, times its strength in the
//! gradient of the loss, passes 1. Each rule estimates those two strengths for the errors. They
//! look at the dictionary alone, so the same λ serves any samples. A given dictionary is trusted.

use core_linalg::{
    Error, MatRef, Real, Result, factor,
    product::gram,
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
/// The same for outlier pursuit, where lengths do not matter.
const PURSUIT_MARGIN: f64 = 0.9;
/// Outlier pursuit shrinks a sample whose leverage exceeds λ. Times the strength of the weakest
/// direction, few leverages exceed the first of these, and in Gaussian data none the second.
const USUAL_LEVERAGE: f64 = 1.5;
const LARGEST_LEVERAGE: f64 = 5.0;
/// With λ · an atom's size above 1, a dictionary represents even a lone sample like that atom.
const LONE_SAMPLE: f64 = 2.0;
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

/// With fewer features than this, the middle of the spectrum may well be signal. Then losing a typical
/// feature is made to cost more than a rank, up to [`MOST_CAUTION`] times as much.
const FEW_FEATURES: f64 = 16.0;
const MOST_CAUTION: f64 = 8.0;

/// In the caller's unit.
pub(super) fn default<T: Real>(problem: &Problem<'_, T>) -> Result<f64> {
    if problem.rank() == 0 {
        return Ok(1.0);
    }
    let (unit, values) = (problem.dictionary.unit, &problem.dictionary.svd.values);
    let given = match problem.atoms {
        Atoms::Given { atoms, .. } => atoms,
        _ => None,
    };
    let atoms = given.unwrap_or(problem.samples);
    let length = || median(&column_lengths(atoms, unit)).unwrap_or(1.0) * unit;
    let lambda = match (problem.errors, given) {
        _ if matches!(problem.atoms, Atoms::Identity) => for_pursuit(problem)?,
        (ErrorModel::Gaussian, _) => {
            let noise = NOISE_EDGE * quantile(values, atoms.shape(), 0.5);
            // Clean data has no noise to go by, and then nothing of it should be cut.
            let cut = noise.max(1e-3 * values[values.len() - 1]).min(0.1 * values[0]);
            0.5 / (cut * cut) / unit / problem.unit
        }
        (ErrorModel::Entries, None) => for_entries(atoms, values, unit) / unit,
        (ErrorModel::Entries, Some(_)) => {
            let sizes: Vec<f64> = atoms.col_iter().map(|atom| atom.norm_l1().widen()).collect();
            (for_entries(atoms, values, unit) / unit)
                .max(LONE_SAMPLE / median(&sizes).unwrap_or(unit))
        }
        (_, None) => {
            OUTLIER_MARGIN / outlier_strength(atoms.shape(), OUTLIER_SHARE).powi(2) / length()
        }
        (_, Some(_)) => LONE_SAMPLE / length(),
    };
    if !lambda.is_normal() {
        return Err(Error::Numerical(
            "lambda is out of range in this data's unit; rescale it".into(),
        ));
    }
    Ok(lambda)
}

/// Low enough to keep noise out of L, unless that would shrink the weakest direction of the inliers.
fn for_pursuit<T: Real>(problem: &Problem<'_, T>) -> Result<f64> {
    let (rank, length) = (problem.rank(), median(&problem.lengths).unwrap_or(1.0));
    let units: Vec<f64> = problem.scaled_coordinates(&vec![length.recip(); rank], length);
    let units = MatRef::from_column_major_slice(&units, rank, problem.count());
    let squares = factor::symmetric_eigenvalues(gram(units).as_ref())?;
    let [noise, outliers] =
        [1.0, OUTLIER_SHARE].map(|share| outlier_strength(problem.samples.shape(), share));
    let strong = || squares.iter().map(|square| square.sqrt()).filter(|&value| value > outliers);
    let weakest = strong().reduce(f64::min).unwrap_or(outliers);
    Ok(if strong().count() == rank {
        (LARGEST_LEVERAGE / weakest).min(PURSUIT_MARGIN)
    } else {
        (USUAL_LEVERAGE / weakest).clamp(PURSUIT_MARGIN / noise, PURSUIT_MARGIN / outliers)
    })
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
    let short = rows.min(columns);
    let for_few =
        (FEW_FEATURES / short).powi(2).min(MOST_CAUTION) * short / (typical * rows * columns);
    for_spikes.min(for_few.max(share / (middle * (rows.sqrt() + columns.sqrt()))))
}

/// The singular value that lies this far down the spectrum, zeros included.
fn quantile(values: &[f64], (rows, columns): (usize, usize), at: f64) -> f64 {
    values.get((at * rows.min(columns) as f64) as usize).copied().unwrap_or(0.0)
}
