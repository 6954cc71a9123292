//! The rank-one fit of K-SVD. The matrix E that it fits is never formed: its row for a signal is
//! that signal's residual plus its weight times the old atom.

use core_linalg::{
    Real,
    simd::{self, Pack, Padded, Simd, WithSimd},
};

/// The signals that use an atom: each one's row, and the place of its weight.
pub(crate) type Users<'a> = &'a [(u32, u32)];

/// An atom and a candidate for it. Where `masked`, NaN in a residual marks a missing entry.
#[derive(Clone, Copy)]
pub(crate) struct RankOne<'a, T> {
    pub(crate) old: &'a [T],
    pub(crate) new: &'a [T],
    pub(crate) masked: bool,
}

impl<T: Real> RankOne<'_, T> {
    /// With t the best weights for the candidate, adds Eᵀt to the first half of `sums`, and to the
    /// second the sum of t² over the signals that have each entry.
    pub(crate) fn gather(
        self,
        users: Users<'_>,
        residuals: &Padded<T>,
        weights: &[T],
        sums: &mut [T],
    ) {
        simd::dispatch(Gather { fit: self, users, residuals, weights, sums });
    }

    /// Puts the candidate in the old atom's place, with its best weights.
    pub(crate) fn apply(self, users: Users<'_>, residuals: &mut Padded<T>, weights: &mut [T]) {
        simd::dispatch(Apply { fit: self, users, residuals, weights });
    }

    /// The weight that fits the candidate best to one row of E.
    #[inline(always)]
    fn best_weight<S: Simd>(self, simd: S, residual: &[T], weight: T) -> T {
        let (zero, width) = (Pack::<T, S>::zero(simd), Pack::<T, S>::WIDTH);
        let (mut product, mut length) = (zero, zero);
        let atoms = self.old.chunks_exact(width).zip(self.new.chunks_exact(width));
        for (residual, (old, new)) in residual.chunks_exact(width).zip(atoms) {
            let ([residual], [old], [new]) =
                (Pack::read(simd, residual), Pack::read(simd, old), Pack::read(simd, new));
            let mut target = old.mul_add(zero.splat(weight), residual);
            if self.masked {
                target = residual.if_observed(target);
                length = residual.if_observed(new).mul_add(new, length);
            }
            product = target.mul_add(new, product);
        }
        if !self.masked {
            return product.total();
        }
        let length = length.total();
        if length.widen() > T::EPS { product.total() / length } else { T::zero() }
    }
}

/// Asks for the residual of a user some places after the one at `index`. They lie far apart, where the
/// processor cannot foresee them.
#[inline(always)]
fn fetch_ahead<T: Real>(users: Users<'_>, index: usize, residuals: &Padded<T>) {
    if let Some(&(row, _)) = users.get(index + 4) {
        let residual = &residuals[row as usize];
        simd::prefetch(&residual[..residual.len().min(8 * Padded::<T>::LINE)]);
    }
}

/// Users whose weights are found together, so that their reads from memory overlap.
const GROUP: usize = 16;

struct Gather<'a, T> {
    fit: RankOne<'a, T>,
    users: Users<'a>,
    residuals: &'a Padded<T>,
    weights: &'a [T],
    sums: &'a mut [T],
}

impl<T: Real> WithSimd for Gather<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (zero, stride) = (Pack::<T, S>::zero(simd), self.fit.old.len());
        let (products, energies) = self.sums.split_at_mut(stride);
        for (first, users) in (0..).step_by(GROUP).zip(self.users.chunks(GROUP)) {
            let mut group = [(self.fit.old, T::zero(), T::zero()); GROUP];
            for (index, (member, &(row, place))) in (first..).zip(group.iter_mut().zip(users)) {
                fetch_ahead(self.users, index, self.residuals);
                let (residual, weight) =
                    (&self.residuals[row as usize], self.weights[place as usize]);
                *member = (residual, weight, self.fit.best_weight(simd, residual, weight));
            }
            for at in (0..stride).step_by(Pack::<T, S>::WIDTH) {
                let ([old], mut product, mut energy) =
                    (Pack::read(simd, &self.fit.old[at..]), zero, zero);
                for &(residual, weight, best) in &group[..users.len()] {
                    let ([residual], mut best) =
                        (Pack::read(simd, &residual[at..]), zero.splat(best));
                    let mut target = old.mul_add(zero.splat(weight), residual);
                    if self.fit.masked {
                        (target, best) = (residual.if_observed(target), residual.if_observed(best));
                    }
                    (product, energy) = (target.mul_add(best, product), best.mul_add(best, energy));
                }
                for (sums, term) in [(&mut products[at..], product), (&mut energies[at..], energy)]
                {
                    let [sum] = Pack::read(simd, sums);
                    Pack::write([sum + term], sums);
                }
            }
        }
    }
}

struct Apply<'a, T> {
    fit: RankOne<'a, T>,
    users: Users<'a>,
    residuals: &'a mut Padded<T>,
    weights: &'a mut [T],
}

impl<T: Real> WithSimd for Apply<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (zero, width) = (Pack::<T, S>::zero(simd), Pack::<T, S>::WIDTH);
        for &(row, place) in self.users {
            let (residual, weight) =
                (&mut self.residuals[row as usize], &mut self.weights[place as usize]);
            let best = self.fit.best_weight(simd, residual, *weight);
            let atoms = self.fit.old.chunks_exact(width).zip(self.fit.new.chunks_exact(width));
            for (values, (old, new)) in residual.chunks_exact_mut(width).zip(atoms) {
                let ([residual], [old], [new]) =
                    (Pack::read(simd, values), Pack::read(simd, old), Pack::read(simd, new));
                let target = old.mul_add(zero.splat(*weight), residual);
                Pack::write([new.mul_add(zero.splat(-best), target)], values);
            }
            *weight = best;
        }
    }
}
