//! How well labels agree with the truth. Only the grouping counts, not the numbers.
//!
//! ```
//! let (truth, found) = ([0, 0, 0, 1, 1], [7, 7, 3, 3, 3]);
//! assert_eq!(cluster::scores::error(&truth, &found)?, 0.2);
//! # Ok::<(), cluster::Error>(())
//! ```

use std::collections::BTreeMap;

use core_linalg::{Error, Missing, Result, check, view};
use pathfinding::{kuhn_munkres::kuhn_munkres, matrix::Matrix};

/// The matching takes time cubic in this.
const MOST_MATCHED: usize = 2048;

/// How many samples have each pair of labels, and each label of either side.
struct Table {
    pairs: BTreeMap<[usize; 2], usize>,
    sides: [Vec<usize>; 2],
    total: usize,
}

impl Table {
    fn new(truth: &[usize], found: &[usize]) -> Result<Self> {
        check::size("the number of true labels", truth.len(), found.len())?;
        let total = check::count("the number of labels", found.len(), usize::MAX)?;
        let mut numbers = [BTreeMap::new(), BTreeMap::new()];
        let (mut pairs, mut sides) = (BTreeMap::new(), [Vec::new(), Vec::new()]);
        for labels in truth.iter().zip(found).map(<[_; 2]>::from) {
            let pair = [0, 1].map(|side| {
                let number = *numbers[side].entry(labels[side]).or_insert(sides[side].len());
                sides[side].resize(numbers[side].len(), 0);
                sides[side][number] += 1;
                number
            });
            *pairs.entry(pair).or_default() += 1;
        }
        Ok(Self { pairs, sides, total })
    }

    /// The sums of `term` of the counts: for the pairs, the truth and the labels found.
    fn sums(&self, term: impl Fn(f64) -> f64) -> [f64; 3] {
        let [truth, found] =
            self.sides.each_ref().map(|side| side.iter().map(|&n| term(n as f64)).sum());
        [self.pairs.values().map(|&n| term(n as f64)).sum(), truth, found]
    }
}

/// The share of samples that are wrong after the best one-to-one matching of clusters.
///
/// # Errors
///
/// The lists are empty or differ in length, or one has over 2,048 clusters.
pub fn error(truth: &[usize], found: &[usize]) -> Result<f64> {
    let table = Table::new(truth, found)?;
    let side = table.sides[0].len().max(table.sides[1].len());
    check::count("the number of clusters to match", side, MOST_MATCHED)?;
    let mut counts = Matrix::new_square(side, 0_i64);
    table.pairs.iter().for_each(|(&[i, j], &count)| counts[(i, j)] = count as i64);
    Ok((table.total as i64 - kuhn_munkres(&counts).0) as f64 / table.total as f64)
}

/// The share of samples that have the commonest true label of their cluster. Unlike [`error`], it
/// lets two clusters claim one class.
///
/// # Errors
///
/// The lists are empty or differ in length.
pub fn purity(truth: &[usize], found: &[usize]) -> Result<f64> {
    let table = Table::new(truth, found)?;
    let mut commonest = vec![0; table.sides[1].len()];
    table.pairs.iter().for_each(|(&[_, j], &count)| commonest[j] = count.max(commonest[j]));
    Ok(commonest.iter().sum::<usize>() as f64 / table.total as f64)
}

/// The mutual information over the mean of the two entropies, from 0 to 1.
///
/// # Errors
///
/// The lists are empty or differ in length.
pub fn nmi(truth: &[usize], found: &[usize]) -> Result<f64> {
    let table = Table::new(truth, found)?;
    let [joint, first, second] = table.sums(|count| count * (table.total as f64 / count).ln());
    Ok(if joint > 0.0 { (2.0 - 2.0 * joint / (first + second)).clamp(0.0, 1.0) } else { 1.0 })
}

/// The adjusted Rand index: 1 for the same grouping, and 0 on average for a random one.
///
/// # Errors
///
/// The lists are empty or differ in length.
pub fn ari(truth: &[usize], found: &[usize]) -> Result<f64> {
    let (table, pairs) = (Table::new(truth, found)?, |count: f64| count * (count - 1.0) / 2.0);
    let [joint, first, second] = table.sums(pairs);
    let (best, expected) = ((first + second) / 2.0, first * second / pairs(table.total as f64));
    Ok(if joint == best { 1.0 } else { (joint - expected) / (best - expected) })
}

/// The area under the ROC curve: the chance that a positive sample scores above a negative one,
/// with ties counting half.
///
/// # Errors
///
/// The lists differ in length, a score is not finite, or all samples are of one kind.
pub fn auc(is_positive: &[bool], scores: &[f64]) -> Result<f64> {
    check::input(view::column_major(scores, is_positive.len(), 1)?, Missing::Reject)?;
    let mut samples: Vec<_> = scores.iter().zip(is_positive).collect();
    samples.sort_unstable_by(|a, b| a.0.total_cmp(b.0));
    let (mut positives, mut negatives, mut wins) = (0.0, 0.0, 0.0);
    for tied in samples.chunk_by(|a, b| a.0 == b.0) {
        let above = tied.iter().filter(|sample| *sample.1).count() as f64;
        let below = tied.len() as f64 - above;
        wins += above * (negatives + 0.5 * below);
        (positives, negatives) = (positives + above, negatives + below);
    }
    if positives * negatives == 0.0 {
        return Err(Error::parameter("the number of positives", positives, "neither none nor all"));
    }
    Ok(wins / (positives * negatives))
}
