//! An even draw from a stream of signals, in fixed memory (Vitter 1985).

use core_linalg::{MatRef, Matrix, Missing, Real, Result, check, random::Random};

/// Signals drawn evenly from all that were offered, to learn from a stream that may be sorted.
///
/// ```
/// use sparse_coding::{Missing, Reservoir, view};
///
/// let mut drawn = Reservoir::new(2000, 0);
/// for signal in 0..10_000 {
///     drawn.offer(view::row_major(&[f64::from(signal), 1.0], 1, 2)?, Missing::Reject)?;
/// }
/// assert!((drawn.rows().col(0).sum() / 1000.0 - 5000.0).abs() < 300.0);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Debug)]
pub struct Reservoir<T> {
    values: Vec<T>,
    features: usize,
    room: usize,
    seen: usize,
    random: Random,
}

impl<T: Real> Reservoir<T> {
    /// With room for so many `values`, and for at least one signal.
    pub fn new(values: usize, seed: u64) -> Self {
        Self { values: Vec::new(), features: 0, room: values, seen: 0, random: Random::new(seed) }
    }

    /// Gives each signal of a `batch` the chance that all earlier ones have.
    ///
    /// # Errors
    ///
    /// The batch is empty, is not finite or has other features than before.
    pub fn offer(&mut self, batch: impl Matrix<T>, missing: Missing) -> Result<()> {
        let (batch, features) = (batch.as_mat_ref(), batch.as_mat_ref().ncols());
        check::entries(batch, missing)?;
        check::size(
            "the number of features",
            features,
            if self.seen == 0 { features } else { self.features },
        )?;
        let room =
            (self.room / check::count("the number of features", features, usize::MAX)?).max(1);
        for signal in batch.row_iter() {
            (self.seen, self.features) = (self.seen + 1, features);
            if self.seen <= room {
                self.values.extend(signal.iter());
            } else if let Some(old) = self
                .values
                .chunks_exact_mut(features)
                .nth((self.random.uniform() * self.seen as f64) as usize)
            {
                old.iter_mut().zip(signal.iter()).for_each(|(old, new)| *old = *new);
            }
        }
        Ok(())
    }

    /// The signals: all, and in their order, as long as there was room.
    pub fn rows(&self) -> MatRef<'_, T> {
        MatRef::from_row_major_slice(
            &self.values,
            self.values.len() / self.features.max(1),
            self.features,
        )
    }
}
