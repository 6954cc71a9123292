//! Coordinates in the span of some landmarks, which randomly pivoted Cholesky picks (Chen, Epperly,
//! Tropp and Webber 2022). It computes only the landmarks' columns of the kernel matrix.

use std::ops::Range;

use core_linalg::{
    Dense, Error, Mat, MatRef, Result, check, factor,
    faer::Accum,
    product::{multiply, multiply_into, scaled},
    random::Random,
};

use super::{
    Kernel,
    anchors::{Anchors, KernelMap, Space},
};
use crate::{Moments, algebra::times, blocks::fold};
use crate::{algebra::largest, blocks::runs, data::Data};

/// The default number of landmarks for input past a method's exact limit, and the most that can be asked for.
pub(super) const LANDMARKS: (usize, usize) = (2000, 1 << 14);
/// By default, the most samples of which each may be a landmark. The cost grows with their cube.
pub(super) const MOST_EXACT: usize = 8192;
/// The landmarks are picked among this many samples for each, and among at least the second figure.
const POOL: (usize, usize) = (6, 4096);
/// The pivots that are drawn at a time.
const ROUND: usize = 96;
/// A sample that lies this near the span, squared and beside the longest, adds only rounding.
const SPANNED: f64 = 1e-11;
/// Whitening late squares the landmarks' condition number. Beside the kernel's largest value, it may
/// put this much error into a variance.
const MOST_LATE_ROUNDING: f64 = 1e-9;
const SAFE_TO_SQUARE: Range<f64> = 1e-100..1e100;
/// The first samples, whose scores settle the signs whatever the landmarks are.
pub(super) const SIGN_SAMPLES: usize = 8192;
/// The columns of the triangular whitening that are applied at a time.
const PANEL: usize = 256;
/// The samples whose features one thread forms at a time, and those of all threads.
const PART: usize = 4096;
pub(super) const BATCH: usize = 4 * PART;

pub(crate) struct Features {
    pub(super) anchors: Anchors,
    /// L⁻¹ for the landmarks' own kernel matrix L·Lᵀ.
    whitening: Mat<f64>,
    /// The samples among which the landmarks were picked, rising.
    pub(super) pool: Vec<usize>,
    /// Whether moments are taken of the kernel's values and whitened afterwards, which halves the work.
    whitens_late: bool,
}

impl Features {
    /// Without a number of `landmarks`, any sample may be one.
    pub(crate) fn new(
        data: Data<'_>,
        kernel: &Kernel,
        landmarks: Option<usize>,
        seed: u64,
    ) -> Result<Self> {
        let (space, mut random, samples) =
            (Space::new(kernel, data)?, Random::new(seed), data.samples());
        let most = check::count(
            "the number of landmarks",
            landmarks.unwrap_or(samples).min(samples),
            LANDMARKS.1,
        )?;
        let mut pool = random.indices(samples, (POOL.0 * most).max(POOL.1).min(samples));
        pool.sort_unstable();
        let rows = space.rows(data, &pool);
        let mut rests = Vec::new();
        for run in runs(0..pool.len(), 16) {
            let own = space.anchors(data, &pool[run.clone()]).values(rows.get(run, ..));
            rests.extend(own.diagonal().column_vector().iter().copied());
        }
        if !rests.iter().all(|rest| rest.is_finite()) {
            return Err(Error::Numerical("the kernel has a value that is not finite".into()));
        }
        let floor = SPANNED
            * check::positive(
                "the kernel's largest diagonal entry",
                largest(rests.iter().copied()),
            )?;

        let (mut factor, mut picked) = (Mat::with_capacity(pool.len(), most), Vec::new());
        factor.resize_with(pool.len(), 0, |_, _| 0.0);
        while picked.len() < most && rests.iter().any(|&rest| rest > floor) {
            let drawn = draw(&rests, floor, ROUND.min(most - picked.len()), &mut random);
            let mut columns = space
                .anchors(data, &Vec::from_iter(drawn.iter().map(|&at| pool[at])))
                .values(rows.as_ref());
            let known = Mat::from_fn(picked.len(), drawn.len(), |k, j| -factor[(drawn[j], k)]);
            multiply_into(columns.as_mut(), Accum::Add, factor.as_ref(), known.as_ref());
            let (kept, weights) =
                pivot(Mat::from_fn(drawn.len(), drawn.len(), |i, j| columns[(drawn[i], j)]), floor);
            let (first, new) = (picked.len(), multiply(columns.as_ref(), weights.as_ref()));
            factor.resize_with(pool.len(), first + kept.len(), |i, k| new[(i, k - first)]);
            new.col_iter().for_each(|column| {
                rests.iter_mut().zip(column.iter()).for_each(|(rest, x)| *rest -= x * x)
            });
            picked.extend(kept.iter().map(|&at| drawn[at]));
            // A draw that adds nothing lies in the span, whatever rounding has left of it.
            drawn
                .iter()
                .filter(|at| kept.is_empty() || picked[first..].contains(at))
                .for_each(|&at| rests[at] = 0.0);
        }
        check::count("the kernel's rank", picked.len(), usize::MAX)?;
        let lower = Mat::from_fn(picked.len(), picked.len(), |i, k| {
            if i >= k { factor[(picked[i], k)] } else { 0.0 }
        });
        let anchors = space.anchors(data, &Vec::from_iter(picked.iter().map(|&at| pool[at])));
        let whitening = factor::invert_lower(lower.as_ref());
        let largest_value = floor / SPANNED;
        let late_rounding = f64::EPSILON * whitening.squared_norm_l2() * largest_value;
        let whitens_late = samples > 3 * picked.len()
            && late_rounding <= MOST_LATE_ROUNDING
            && SAFE_TO_SQUARE.contains(&largest_value);
        Ok(Self { anchors, whitening, pool, whitens_late })
    }

    /// The features of some `samples`, a row each.
    pub(crate) fn of(&self, data: Data<'_>, samples: Range<usize>) -> Mat<f64> {
        self.settled(self.drafts(data, samples))
    }

    /// The rows of which moments are taken: the features, or what [`settled`](Self::settled) turns into them.
    pub(super) fn drafts(&self, data: Data<'_>, samples: Range<usize>) -> Mat<f64> {
        let values = self
            .anchors
            .values(data.read(samples, &self.anchors.space.frame, &mut Vec::new()).as_ref());
        if self.whitens_late { values } else { self.whitened(values.as_ref()) }
    }

    /// The features for rows of drafts, or for means of them.
    pub(super) fn settled(&self, drafts: Mat<f64>) -> Mat<f64> {
        if self.whitens_late { self.whitened(drafts.as_ref()) } else { drafts }
    }

    pub(super) fn settled_mean(&self, mean: &[f64]) -> Vec<f64> {
        self.settled(Mat::from_fn(1, mean.len(), |_, j| mean[j])).row(0).iter().copied().collect()
    }

    pub(super) fn settled_covariance(&self, covariance: Mat<f64>) -> Mat<f64> {
        self.settled(self.settled(covariance).transpose().to_owned())
    }

    fn whitened(&self, values: MatRef<'_, f64>) -> Mat<f64> {
        let mut features = Mat::zeros(values.nrows(), values.ncols());
        for panel in runs(0..values.ncols(), PANEL) {
            let weights = self.whitening.get(panel.clone(), ..panel.end).transpose();
            multiply_into(
                features.get_mut(.., panel.clone()),
                Accum::Replace,
                values.get(.., ..panel.end),
                weights,
            );
        }
        features
    }

    /// The weights of the anchors for these weights of the features.
    pub(super) fn lift(&self, weights: MatRef<'_, f64>) -> Mat<f64> {
        multiply(self.whitening.transpose(), weights)
    }

    /// The map to the scores (features − `mean`) · `weights`.
    pub(super) fn into_map(self, mean: &[f64], weights: MatRef<'_, f64>) -> KernelMap {
        let offset =
            multiply(weights.transpose(), MatRef::from_column_major_slice(mean, mean.len(), 1));
        KernelMap {
            weights: Dense::copy_of(self.lift(weights).as_ref()),
            offset: offset.col_as_slice(0).into(),
            anchors: self.anchors,
        }
    }
}

/// Up to `count` different places, in proportion to their `rests` above the `floor`.
fn draw(rests: &[f64], floor: f64, count: usize, random: &mut Random) -> Vec<usize> {
    let open = rests.iter().enumerate().filter(|(_, rest)| **rest > floor);
    let mut race =
        Vec::from_iter(open.map(|(at, rest)| (-(1.0 - random.uniform()).ln() / rest, at)));
    race.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    race.iter().take(count).map(|entry| entry.1).collect()
}

/// Greedy Cholesky of a small `gram`. Returns the pivots, and the weights that make their columns
/// orthonormal. One far below the first is left for a later round.
fn pivot(mut gram: Mat<f64>, floor: f64) -> (Vec<usize>, Mat<f64>) {
    let size = gram.nrows();
    let floor = largest((0..size).map(|i| 1e-4 * gram[(i, i)])).max(floor);
    let (mut mixing, mut weights, mut kept) =
        (Mat::<f64>::identity(size, size), Mat::zeros(size, size), Vec::new());
    while let Some(best) = (0..size)
        .filter(|&i| gram[(i, i)] > floor)
        .max_by(|&a, &b| gram[(a, a)].total_cmp(&gram[(b, b)]))
    {
        let scale = gram[(best, best)].sqrt().recip();
        let [column, mix] =
            [&gram, &mixing].map(|matrix| scaled::<f64, f64>(matrix.subcols(best, 1), scale));
        gram -= times(&column, column.transpose());
        mixing -= times(&mix, column.transpose());
        gram[(best, best)] = 0.0;
        weights.subcols_mut(kept.len(), 1).copy_from(mix);
        kept.push(best);
    }
    weights.truncate(size, kept.len());
    (kept, weights)
}

/// The moments of some `samples`, from parts that threads `add` to moments of their own.
pub(super) fn moments_of(
    samples: Range<usize>,
    add: &(dyn Fn(&mut Moments, Range<usize>) -> Result<()> + Sync),
) -> Result<Moments> {
    let of_part = |part| {
        let mut moments = Moments::new();
        add(&mut moments, part).map(|()| moments)
    };
    fold(samples, PART, &of_part, &|low, high| {
        let mut moments = low?;
        moments.merge(&high?).map(|()| moments)
    })
}
