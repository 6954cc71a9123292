//! Some rows of a small Gram matrix, summed in registers.

use pulp::{Simd, WithSimd};

use super::{Block, block::LINE, ridge::Regression};

/// The vectors in the widest row, on any processor.
const MOST_VECTORS: usize = 8;

/// The rows `FROM..TO` of the lower triangle of BᵀB, for `WIDTH` unknowns. The last band has Bᵀx too.
pub(super) struct Band<'a, 'r, S: Simd, const WIDTH: usize, const FROM: usize, const TO: usize> {
    pub(super) row: &'a Regression<'r, S>,
    pub(super) gram: &'a mut Block,
    pub(super) image: &'a mut [f64; 2 * LINE],
}

impl<S: Simd, const WIDTH: usize, const FROM: usize, const TO: usize>
    Band<'_, '_, S, WIDTH, FROM, TO>
{
    /// Only in a function of its own do all the sums get a register.
    #[inline(never)]
    pub(super) fn sum(self) {
        self.row.simd.vectorize(self);
    }
}

impl<S: Simd, const WIDTH: usize, const FROM: usize, const TO: usize> WithSimd
    for Band<'_, '_, S, WIDTH, FROM, TO>
{
    type Output = ();

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "loops with constant bounds are unrolled")]
    fn with_simd<Same: Simd>(self, _: Same) {
        let Regression { simd, basis, places, coming, values, .. } = *self.row;
        let (vectors, zero) = (TO.div_ceil(S::F64_LANES), simd.splat_f64s(0.0));
        let (mut sums, mut image) = ([[zero; MOST_VECTORS]; TO], [zero; MOST_VECTORS]);
        let basis = basis.with_stride(WIDTH.next_multiple_of(LINE));
        for ((&place, &value), &coming) in places.iter().zip(values).zip(coming) {
            basis.prefetch(coming as usize, TO);
            let line = basis.get(place as usize);
            let entries: &[f64] = bytemuck::cast_slice(line);
            for k in FROM..TO {
                for at in 0..k / S::F64_LANES + 1 {
                    sums[k][at] =
                        simd.mul_add_e_f64s(simd.splat_f64s(entries[k]), line[at], sums[k][at]);
                }
            }
            for at in 0..if TO == WIDTH { vectors } else { 0 } {
                image[at] = simd.mul_add_e_f64s(simd.splat_f64s(value), line[at], image[at]);
            }
        }
        let (stride, gram) = (self.gram.stride(), self.gram.values_mut());
        for k in FROM..TO {
            if let Some(line) = gram.get_mut(k * stride..(k + 1) * stride) {
                S::as_mut_simd_f64s(line).0[..vectors].copy_from_slice(&sums[k][..vectors]);
            }
        }
        S::as_mut_simd_f64s(self.image).0[..vectors].copy_from_slice(&image[..vectors]);
    }
}
