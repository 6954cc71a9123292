//! The iterate L = U·Vᵀ, and the sweep of alternating least squares that all solvers share.
//!
//! The factors are kept balanced, UᵀU = VᵀV = diag(σ). Then ½‖U‖² + ½‖V‖² is the nuclear norm of L,
//! a ridge on each column is a weight on one singular value, and the normal equations are nearly
//! diagonal however far apart the singular values lie.

use core_linalg::{
    Mat, Missing, Result, check,
    factor::{self, Svd},
    gather::{self, Block, Effort},
    product::{multiply, scale_columns},
};

use super::{directions::Directions, known::Known};

/// Sweeps that shrink the step by this factor gain nothing from momentum.
const FAST_RATE: f64 = 0.35;
/// They gain from overshooting by this much, which turns any rate up to that into about this one
/// (Young's theory of over-relaxation).
const OVERSHOOT: f64 = 0.1;
/// A singular value below this share of the largest is rounding.
const NEGLIGIBLE: f64 = 1e-14;

#[derive(Clone)]
pub(super) struct Factors {
    pub(super) left: Block,
    pub(super) right: Block,
    /// σ.
    pub(super) values: Vec<f64>,
    /// How much the last sweep moved L, in the Frobenius norm.
    pub(super) step: f64,
    /// The last change of V.
    velocity: Block,
    /// Sweeps since the momentum was last dropped.
    streak: f64,
    effort: Effort,
}

impl Factors {
    pub(super) fn zero(known: &Known) -> Self {
        let (rows, columns) = known.rows.shape();
        let (left, right) = (Block::zeros(rows, 0), Block::zeros(columns, 0));
        Self {
            velocity: right.clone(),
            left,
            right,
            values: Vec::new(),
            step: 0.0,
            streak: 0.0,
            effort: Effort::Improve,
        }
    }

    pub(super) fn rank(&self) -> usize {
        self.values.len()
    }

    /// ‖L‖ in the Frobenius norm, kept above zero.
    pub(super) fn norm(&self) -> f64 {
        self.values.iter().map(|value| value * value).sum::<f64>().sqrt().max(f64::MIN_POSITIVE)
    }

    /// Fits U and then V, from V carried on by Nesterov's momentum. Returns ‖P(X − L)‖².
    pub(super) fn sweep(&mut self, known: &Known, ridge: &[f64]) -> Result<f64> {
        let ((columns, rank), momentum) = (self.right.shape(), self.streak / (self.streak + 3.0));
        let ahead = |j: usize, k: usize| self.right.row(j)[k] + momentum * self.velocity.row(j)[k];
        let mut next = Block::from_fn(columns, rank, ahead);
        gather::fit_rows(&known.rows, &next, ridge, self.effort, &mut self.left);
        let error = gather::fit_rows(&known.columns, &self.left, ridge, self.effort, &mut next);

        let velocity = Block::from_fn(columns, rank, |j, k| next.row(j)[k] - self.right.row(j)[k]);
        let (mut squared_step, mut agreement) = (0.0, 0.0);
        for j in 0..columns {
            let changes = velocity.row(j).iter().zip(self.velocity.row(j));
            for ((new, old), value) in changes.zip(&self.values) {
                squared_step += value * new * new;
                agreement += (new - momentum * old) * new;
            }
        }
        // The momentum is dropped once the sweep turns against it (O'Donoghue and Candès 2015).
        let helps =
            agreement > 0.0 && squared_step.sqrt() > FAST_RATE * self.step && self.step > 0.0;
        self.streak = if helps { self.streak + 1.0 } else { 0.0 };
        let rate = squared_step.sqrt() / self.step;
        let overshoots = rate <= FAST_RATE && (rate > OVERSHOOT || self.effort != Effort::Improve);
        self.effort = if overshoots { Effort::Overshoot(OVERSHOOT) } else { Effort::Improve };
        (self.right, self.velocity, self.step) = (next, velocity, squared_step.sqrt());
        self.rebalance(0.0)?;
        Ok(error)
    }

    /// For each component, how much of its singular value the known entries see.
    pub(super) fn seen_values(&self, known: &Known) -> Vec<f64> {
        let exposures = known.exposures(&self.left, &self.right).into_iter();
        exposures.zip(&self.values).map(|(exposure, value)| exposure * value).collect()
    }

    /// Appends the directions at these indices, with these singular values.
    pub(super) fn grow(&mut self, directions: &Directions, chosen: &[(usize, f64)]) {
        if chosen.is_empty() {
            return;
        }
        self.effort = Effort::Improve;
        let rank = self.rank();
        let roots: Vec<f64> = chosen.iter().map(|(_, value)| value.sqrt()).collect();
        let extend = |old: &Block, new: &Block, weight: f64| {
            Block::from_fn(old.shape().0, rank + chosen.len(), |i, k| match k.checked_sub(rank) {
                None => old.row(i)[k],
                Some(k) => weight * roots[k] * new.row(i)[chosen[k].0],
            })
        };
        self.left = extend(&self.left, &directions.left, 1.0);
        self.right = extend(&self.right, &directions.right, 1.0);
        self.velocity = extend(&self.velocity, &directions.right, 0.0);
        self.values.extend(chosen.iter().map(|(_, value)| value));
    }

    /// A proximal gradient step of this `size` on the weighted nuclear norm, within the span of V
    /// and the `directions`. `image` is the residual times V.
    pub(super) fn threshold(
        &self,
        (image, directions): (&Block, &Directions),
        size: f64,
        weight: f64,
    ) -> Result<Self> {
        let mut next = self.clone();
        let shares: Vec<f64> = self.values.iter().map(|value| size / value).collect();
        next.left = Block::from_fn(image.shape().0, self.rank(), |i, k| {
            self.left.row(i)[k] + shares[k] * image.row(i)[k]
        });
        let steps: Vec<_> = directions.pulls.iter().map(|pull| size * pull).enumerate().collect();
        next.grow(directions, &steps);
        next.rebalance(size * weight)?;
        Ok(next)
    }

    /// Keeps the components for whose index `keep` is true.
    pub(super) fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        let kept: Vec<usize> = (0..self.rank()).filter(|&k| keep(k)).collect();
        if kept.len() < self.rank() {
            for block in [&mut self.left, &mut self.right, &mut self.velocity] {
                *block = Block::from_fn(block.shape().0, kept.len(), |i, k| block.row(i)[kept[k]]);
            }
            self.values = kept.iter().map(|&k| self.values[k]).collect();
        }
    }

    /// Balances the factors, and takes `shrinkage` off each singular value.
    fn rebalance(&mut self, shrinkage: f64) -> Result<()> {
        if self.rank() == 0 {
            return Ok(());
        }
        let Svd { left, mut values, right } = balancing(&self.left, &self.right)?;
        let least = (NEGLIGIBLE * values[0]).max(NEGLIGIBLE * NEGLIGIBLE);
        values.retain(|&value| value - shrinkage > least);
        let weights: Vec<f64> =
            values.iter().map(|value| (value - shrinkage).sqrt() / value).collect();
        let for_right = scale_columns(right.as_ref(), &weights);
        self.left.multiply_by(scale_columns(left.as_ref(), &weights).as_ref());
        self.right.multiply_by(for_right.as_ref());
        self.velocity.multiply_by(for_right.as_ref());
        self.values = values.iter().map(|value| value - shrinkage).collect();
        Ok(())
    }
}

/// The singular values σ of U·Vᵀ, and the matrices that turn U and V into its singular vectors
/// times σ. With UᵀU = AAᵀ, VᵀV = BBᵀ and AᵀB = PσQᵀ, they are BQ and AP.
pub(super) fn balancing(left: &Block, right: &Block) -> Result<Svd<f64>> {
    let (a, b) = (gram_root(left)?, gram_root(right)?);
    let svd = factor::svd(multiply(a.transpose(), b.as_ref()).as_ref())?;
    let (left, right) =
        (multiply(b.as_ref(), svd.right.as_ref()), multiply(a.as_ref(), svd.left.as_ref()));
    Ok(Svd { left, values: svd.values, right })
}

/// The Cholesky factor of the Gram matrix, which keeps the digits of short columns beside long ones.
fn gram_root(block: &Block) -> Result<Mat<f64>> {
    let products = block.gram();
    check::entries(products.as_ref(), Missing::Reject)?;
    let mut shift = f64::EPSILON;
    loop {
        let mut root = products.clone();
        for k in 0..root.nrows() {
            root[(k, k)] += (shift * root[(k, k)]).max(NEGLIGIBLE.powi(8));
        }
        if factor::cholesky_in_place(root.as_mut()) {
            return Ok(root);
        }
        shift *= 100.0;
    }
}
