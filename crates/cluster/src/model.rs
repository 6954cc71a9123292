//! The rules by which new samples are labelled.

use std::sync::{Arc, OnceLock};

use core_linalg::{
    Dense, Error, MatRef, Matrix, Missing, Real, Result, check, model_file::Model, model_methods,
};
use serde::{Deserialize, Serialize};

use crate::{
    Flat,
    auto::whitened,
    flats::nearest_flats,
    neighbors::{Frame, Index, Metric, Space, assign},
    samples::{self, Rows, draw, map_rows, place_of_largest, select},
};

/// The most samples that a model keeps, apart from one of each cluster.
const MOST_STORED: usize = 32_768;
const VOTERS: usize = 5;

/// Labels new samples: by the nearest centre after k-means, by the nearest subspace after a method
/// that fits subspaces, and otherwise by a vote of the five nearest of up to 32,768 stored samples,
/// each weighted by the reciprocal of its distance. It holds `f64`, and takes either precision.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClusterModel(Rule);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Rule {
    Centres(Rows),
    Flats(Vec<Flat>),
    Vote(Voters),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Voters {
    rows: Arc<Rows>,
    labels: Vec<usize>,
    /// If there is one, the rows are samples times this, at unit length, and angles count.
    whitening: Option<Dense<f64>>,
    #[serde(skip)]
    index: OnceLock<(Frame, Index<f64>)>,
}

impl ClusterModel {
    pub(crate) fn of_centres(centres: Rows) -> Self {
        Self(Rule::Centres(centres))
    }

    pub(crate) fn of_flats(flats: Vec<Flat>) -> Self {
        Self(Rule::Flats(flats))
    }

    pub(crate) fn of_voters(
        mut rows: Arc<Rows>,
        labels: &[usize],
        whitening: Option<Dense<f64>>,
    ) -> Self {
        let mut labels = labels.to_vec();
        if labels.len() > MOST_STORED {
            let mut picked = draw(labels.len(), MOST_STORED, 0);
            picked.extend(samples::groups(&labels).iter().filter_map(|members| members.first()));
            rows = Arc::new(select(&rows, &picked));
            labels = picked.iter().map(|&row| labels[row]).collect();
        }
        Self(Rule::Vote(Voters { rows, labels, whitening, index: OnceLock::new() }))
    }

    /// The cluster of each of the `samples`.
    ///
    /// # Errors
    ///
    /// They are empty, are not finite or have another number of features.
    pub fn predict<T: Real>(&self, samples: impl Matrix<T>) -> Result<Vec<usize>> {
        Ok(self.label(&samples::unseen(samples.as_mat_ref(), self.features())?))
    }

    /// For k-means, the centres: clusters x features.
    pub fn centers(&self) -> Option<MatRef<'_, f64>> {
        if let Rule::Centres(centres) = &self.0 { Some(centres.view()) } else { None }
    }

    /// For a method that fits subspaces, that of each cluster.
    pub fn subspaces(&self) -> &[Flat] {
        if let Rule::Flats(flats) = &self.0 { flats } else { &[] }
    }

    model_methods!();

    fn features(&self) -> usize {
        match &self.0 {
            Rule::Centres(centres) => centres.shape().1,
            Rule::Flats(flats) => flats.first().map_or(0, |flat| flat.origin().len()),
            Rule::Vote(Voters { whitening: Some(whitening), .. }) => whitening.view().nrows(),
            Rule::Vote(voters) => voters.rows.shape().1,
        }
    }

    pub(crate) fn label(&self, rows: &Rows) -> Vec<usize> {
        match &self.0 {
            Rule::Centres(centres) => assign(Space::euclidean(centres), rows),
            Rule::Flats(flats) => nearest_flats(flats, rows).iter().map(|near| near.0).collect(),
            Rule::Vote(voters) => match &voters.whitening {
                Some(whitening) => voters.vote(&whitened(rows, whitening), Metric::Angle),
                None => voters.vote(rows, Metric::Euclidean),
            },
        }
    }

    /// Numbers the clusters anew, given the `former` number of each.
    pub(crate) fn reorder(&mut self, former: &[usize]) {
        match &mut self.0 {
            Rule::Centres(centres) => *centres = select(centres, former),
            Rule::Flats(flats) => *flats = former.iter().map(|&old| flats[old].clone()).collect(),
            Rule::Vote(voters) => {
                let mut numbers = vec![0; former.len()];
                former.iter().enumerate().for_each(|(new, &old)| numbers[old] = new);
                voters.labels.iter_mut().for_each(|label| *label = numbers[*label]);
            }
        }
    }
}

impl Voters {
    fn vote(&self, queries: &Rows, metric: Metric) -> Vec<usize> {
        let (space, count) = (Space { rows: &self.rows, metric }, VOTERS.min(self.labels.len()));
        let (frame, index) = self.index.get().unwrap_or_else(|| {
            // Made outside the cell: a thread that waited on it could be given work that needs it.
            let frame = Frame::of(space);
            let index = Index::new(&frame.place(&self.rows), metric);
            self.index.get_or_init(|| (frame, index))
        });
        let closest = index.closest(&frame.place(queries), count);
        map_rows(queries, |query| {
            let ballot = |&voter: &u32| {
                let voter = (voter as usize).min(self.labels.len() - 1);
                (self.labels[voter], space.squared_distance(&queries[query], voter).sqrt().recip())
            };
            let ballots: Vec<_> = closest[query * count..][..count].iter().map(ballot).collect();
            let total = |(label, _): &(usize, f64)| {
                ballots.iter().filter(|other| other.0 == *label).map(|other| other.1).sum()
            };
            ballots[place_of_largest(ballots.iter().map(total))].0
        })
    }
}

impl Model for ClusterModel {
    const KIND: &'static str = "clusters";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        let features = check::count("the number of features", self.features(), usize::MAX)?;
        match &self.0 {
            Rule::Centres(_) => Ok(()),
            Rule::Flats(flats) => flats.iter().try_for_each(|flat| flat.validate(features)),
            Rule::Vote(Voters { rows, labels, whitening, .. }) => {
                check::size("the number of labels", labels.len(), rows.shape().0)?;
                if let Some(label) = labels.iter().find(|&&label| label >= labels.len()) {
                    return Err(Error::parameter("a label", label, "below the number of samples"));
                }
                whitening.iter().try_for_each(|whitening| {
                    check::input(whitening.view(), Missing::Reject)?;
                    check::size("the rank", whitening.view().ncols(), rows.shape().1)
                })
            }
        }
    }
}
