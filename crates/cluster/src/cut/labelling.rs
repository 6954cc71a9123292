//! From an embedding with k columns to k clusters.

use core_linalg::{
    Mat, Result, Stages, factor,
    product::multiply,
    simd::{add_multiple, dot},
};
use serde::{Deserialize, Serialize};

use crate::{
    KMeans,
    samples::{Rows, map_rows, place_of_largest, select, unit_rows},
};

/// Each round of discretisation raises its objective, and ten are usual.
const MOST_ROUNDS: usize = 100;

/// How the embedded vertices get their labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Labelling {
    /// By k-means.
    #[default]
    KMeans,
    /// By the rotation that brings the unit rows nearest to the axes (Yu and Shi 2003), starting
    /// from that of pivoted QR. It needs no seed.
    Discretize,
    /// By the axes through the k rows that pivoted QR picks (Damle, Minden and Ying 2019). It
    /// needs no seed and no iteration.
    PivotedQr,
}

impl Labelling {
    pub(super) fn apply(
        self,
        points: &Rows,
        (starts, seed): (Option<usize>, u64),
        stages: &Stages<'_>,
    ) -> Result<Vec<usize>> {
        match self {
            Self::KMeans => {
                let means = KMeans::new(points.shape().1).seed(seed);
                Ok(starts
                    .into_iter()
                    .fold(means, KMeans::starts)
                    .partition(points, stages)?
                    .1
                    .labels)
            }
            Self::PivotedQr => nearest_axes(points, &pivots(points)),
            Self::Discretize => discretize(&unit_rows(points), pivots(points)),
        }
    }
}

/// The rows that, one after another, lie farthest from the span of those before.
fn pivots(points: &Rows) -> Rows {
    let (mut rests, mut picked) = (points.clone(), Vec::new());
    for _ in 0..points.shape().1 {
        let pivot = place_of_largest(map_rows(&rests, |i| dot(&rests[i], &rests[i])));
        let direction = unit_rows(&select(&rests, &[pivot]));
        for rest in rests.values_mut().chunks_exact_mut(points.stride()) {
            add_multiple(rest, -dot(rest, &direction[0]), &direction[0]);
        }
        picked.push(pivot);
    }
    select(points, &picked)
}

/// Each point's nearest among the orthonormal axes that lie closest to the `targets`.
fn nearest_axes(points: &Rows, targets: &Rows) -> Result<Vec<usize>> {
    let svd = factor::svd(targets.view())?;
    let axes: Mat<f64> = multiply(svd.left.as_ref(), svd.right.transpose());
    let along = multiply(axes.as_ref(), points.view().transpose());
    Ok(map_rows(points, |i| place_of_largest(along.col_as_slice(i).iter().copied())))
}

fn discretize(points: &Rows, mut targets: Rows) -> Result<Vec<usize>> {
    let mut labels = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let next = nearest_axes(points, &targets)?;
        if next == labels {
            break;
        }
        labels = next;
        targets.values_mut().fill(0.0);
        labels
            .iter()
            .enumerate()
            .for_each(|(i, &l)| add_multiple(&mut targets[l], 1.0, &points[i]));
    }
    Ok(labels)
}
