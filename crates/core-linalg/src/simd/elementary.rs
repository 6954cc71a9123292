//! The elementary functions that pulp lacks.

use std::f64::consts::LOG2_E;

use super::{Pack, Simd};
use crate::Real;

/// 1 / k!
const TAYLOR: [f64; 14] = {
    let (mut terms, mut k) = ([1.0; 14], 1);
    while k < terms.len() {
        terms[k] = terms[k - 1] / k as f64;
        k += 1;
    }
    terms
};
/// ln 2 in two parts. The first has so few bits that its multiples are exact.
const LN_2: (f64, f64) = (355.0 / 512.0, -2.121_944_400_546_905_7e-4);

impl<T: Real, S: Simd> Pack<T, S> {
    /// eˣ within two units in the last place. It is 0 below e⁻⁷⁰⁸ and stops rising at e⁷⁰⁸; in `f32`
    /// the exponents are ∓87.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let (limit, bias, degree) =
            if size_of::<T>() == 4 { (87.0, 127.0, 7) } else { (708.0, 1023.0, 13) };
        let (limit, x) = (self.splat(T::of(-limit)), self.clip(self.splat(T::of(limit))));
        // Adding this rounds x / ln 2 to a whole k, and leaves k + bias in the lowest bits.
        let rounder = self.splat(T::of(1.5 / T::EPS + bias));
        let rounded = x.mul_add(self.splat(T::of(LOG2_E)), rounder);
        let k = rounded - rounder;
        let rest = k.mul_add(self.splat(T::of(-LN_2.1)), k.mul_add(self.splat(T::of(-LN_2.0)), x));
        let mut sum = self.splat(T::of(TAYLOR[degree]));
        for &term in TAYLOR[..degree].iter().rev() {
            sum = sum.mul_add(rest, self.splat(T::of(term)));
        }
        self.select_at_most(limit, self.splat(T::zero()), sum * rounded.low_bits_as_exponent())
    }

    /// tanh x, within two units in the last place of 1.
    #[inline(always)]
    pub fn tanh(self) -> Self {
        let one = self.splat(T::one());
        // Past this it is ±1, and the quotient stays a normal number.
        let x = self.clip(self.splat(T::of(20.0)));
        one - (one + one) / ((x + x).exp() + one)
    }
}
