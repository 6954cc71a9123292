//! One pass over the samples that checks, shifts and sums them.

use std::ops::Range;

use core_linalg::{
    Mat, MatRef, Real,
    faer::{Accum, MatMut, reborrow::ReborrowMut},
    panel,
    product::{gram_into, multiply},
};

use crate::{
    algebra::weigh,
    blocks::{WORK_PER_THREAD, block_samples, fold, runs},
    data::Data,
    frame::Frame,
};

/// A thread's own matrix of products pays from this many samples for each feature.
const SAMPLES_PER_FEATURE: usize = 16;

/// How much each sample counts, and where.
#[derive(Clone, Copy)]
pub(crate) enum Roles<'a> {
    Equal,
    /// The square root of each weight.
    Roots(&'a [f64]),
    /// The class of each sample, and a point near each class, a column each, to measure from.
    Classes(&'a [usize], MatRef<'a, f64>),
}

pub(super) struct Sums {
    /// The lower triangle of Σ x·xᵀ, column by column.
    pub(super) products: Vec<f64>,
    /// Σ x for each class, a column each.
    pub(super) totals: Mat<f64>,
}

/// Each leaf is summed in `T`, and the leaves in `f64`. Gives none if a sum is not finite.
pub(super) fn sums<T: Real>(data: Data<'_>, frame: &Frame, roles: Roles<'_>) -> Option<Sums> {
    let features = data.features();
    let leaf = (SAMPLES_PER_FEATURE * features).max(WORK_PER_THREAD / (features * (features + 32)));
    let add = |mut sums: Sums, next: Sums| {
        for lower in (0..features).map(|j| j * features + j..(j + 1) * features) {
            let pairs = sums.products[lower.clone()].iter_mut().zip(&next.products[lower]);
            pairs.for_each(|(sum, more)| *sum += more);
        }
        sums.totals += next.totals;
        sums
    };
    let sums =
        fold(0..data.samples(), leaf, &|samples| leaf_sums::<T>(data, samples, frame, roles), &add);
    (0..features).all(|j| sums.products[j * features + j].is_finite()).then_some(sums)
}

fn leaf_sums<T: Real>(
    data: Data<'_>,
    samples: Range<usize>,
    frame: &Frame,
    roles: Roles<'_>,
) -> Sums {
    let features = data.features();
    let classes = if let Roles::Classes(_, anchors) = roles { anchors.ncols() } else { 1 };
    let (mut totals, mut buffer) = (Mat::zeros(features, classes), Vec::new());
    let mut products = panel::zeros::<T>(features * features);
    for run in runs(samples, block_samples(features)) {
        let block = match roles {
            Roles::Classes(classes, anchors) => {
                buffer.resize(run.len() * features, T::zero());
                let out = MatMut::from_row_major_slice_mut(&mut buffer, run.len(), features);
                data.read_into(run.start, frame, out);
                for (row, &class) in buffer.chunks_exact_mut(features).zip(&classes[run.clone()]) {
                    let anchor =
                        anchors.col(class).try_as_col_major().map_or(&[][..], |c| c.as_slice());
                    for ((value, anchor), total) in
                        row.iter_mut().zip(anchor).zip(totals.col_as_slice_mut(class))
                    {
                        *value = T::of(value.widen() - anchor);
                        *total += value.widen();
                    }
                }
                MatRef::from_row_major_slice(&buffer, run.len(), features)
            }
            _ => weighted_block(data, run, frame, roles, &mut buffer, &mut totals),
        };
        let out = MatMut::from_column_major_slice_mut(&mut products, features, features);
        gram_into(out, Accum::Add, block.transpose());
    }
    Sums { products: products.into_iter().map(T::widen).collect(), totals }
}

/// The samples times the roots of their weights. Adds their weighted sum to `totals`.
pub(super) fn weighted_block<'a, T: Real>(
    data: Data<'_>,
    samples: Range<usize>,
    frame: &Frame,
    roles: Roles<'_>,
    buffer: &'a mut Vec<T>,
    totals: &mut Mat<f64>,
) -> MatRef<'a, T> {
    let mut block = data.read(samples.clone(), frame, buffer);
    let mut roots = Mat::<T>::ones(samples.len(), 1);
    if let Roles::Roots(all) = roles {
        weigh(block.rb_mut(), &all[samples.clone()]);
        weigh(roots.as_mut(), &all[samples]);
    }
    let block = core_linalg::faer::reborrow::IntoConst::into_const(block);
    let sums = multiply(block.transpose(), roots.as_ref());
    let pairs = totals.col_as_slice_mut(0).iter_mut().zip(sums.col_as_slice(0));
    pairs.for_each(|(total, sum)| *total += sum.widen());
    block
}
