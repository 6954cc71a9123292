//! One step of a pursuit, in one pass over the atoms: orthogonalise the new Gram row, update the
//! correlations and find the best atom.

use core_linalg::{
    Real,
    simd::{self, Pack, Simd, WithSimd},
};

/// How far ahead a long Gram row is fetched. Such a matrix is not in a near cache, and the work
/// between two reads of it keeps the processor from looking ahead by itself.
const AHEAD: usize = 192;

/// The atom with the highest score above zero, and of those the first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Best {
    pub(crate) atom: usize,
    pub(crate) score: f64,
}

/// How atoms are ranked, from their correlations and one more number each, the guide.
pub(crate) trait Score<T: Real>: Copy {
    /// Whether the guide falls by the square of each new row.
    const DEFLATES: bool;

    fn of<S: Simd>(self, correlation: Pack<T, S>, guide: Pack<T, S>) -> Pack<T, S>;

    /// Corrects a `best` atom that [`of`](Self::of) has rated too highly.
    #[inline(always)]
    fn confirm(self, best: Best, _correlations: &[T], _guide: &mut [T]) -> Best {
        best
    }
}

/// The correlation's size, times the guide.
#[derive(Clone, Copy)]
pub(crate) struct Weighted {
    pub(crate) positive_only: bool,
}

impl<T: Real> Score<T> for Weighted {
    const DEFLATES: bool = false;

    #[inline(always)]
    fn of<S: Simd>(self, correlation: Pack<T, S>, guide: Pack<T, S>) -> Pack<T, S> {
        (if self.positive_only { correlation } else { correlation.abs() }) * guide
    }
}

/// The drop in the squared residual. The guide is the atom's squared distance from the span, and
/// an atom no further than `floor` gains nothing.
#[derive(Clone, Copy)]
pub(crate) struct Gain<T> {
    pub(crate) floor: T,
}

impl<T: Real> Score<T> for Gain<T> {
    const DEFLATES: bool = true;

    #[inline(always)]
    fn of<S: Simd>(self, correlation: Pack<T, S>, guide: Pack<T, S>) -> Pack<T, S> {
        correlation.squared() / guide.max(guide.splat(self.floor))
    }

    /// Atoms at the floor seldom win, so they are ruled out only when one does.
    #[inline]
    fn confirm(self, best: Best, correlations: &[T], guide: &mut [T]) -> Best {
        if guide[best.atom] > self.floor {
            return best;
        }
        for distance in guide.iter_mut() {
            *distance = if *distance > self.floor { *distance } else { T::infinity() };
        }
        scan(self, correlations, guide)
    }
}

/// The new row is (`gram_row` − Σ `overlaps` · `earlier`) · `inverse_length`, and the correlations
/// fall by `step` times it.
pub(crate) struct Extension<'a, T> {
    pub(crate) gram_row: &'a [T],
    /// Rows as long as `new_row`.
    pub(crate) earlier: &'a [T],
    pub(crate) overlaps: &'a [T],
    pub(crate) inverse_length: T,
    pub(crate) step: T,
    pub(crate) new_row: &'a mut [T],
}

impl<T: Real> Extension<'_, T> {
    #[inline]
    pub(crate) fn sweep(
        self,
        score: impl Score<T>,
        correlations: &mut [T],
        guide: &mut [T],
    ) -> Best {
        let best = simd::dispatch(Sweep { extension: self, score, correlations, guide });
        score.confirm(best, correlations, guide)
    }
}

struct Sweep<'a, 'b, T, R> {
    extension: Extension<'a, T>,
    score: R,
    correlations: &'b mut [T],
    guide: &'b mut [T],
}

impl<T: Real, R: Score<T>> Sweep<'_, '_, T, R> {
    #[inline(always)]
    fn run<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        mut at: usize,
        leader: &mut Leader<T, S>,
    ) -> usize {
        let Extension { gram_row, earlier, overlaps, inverse_length, step, ref mut new_row } =
            self.extension;
        let (zero, length) = (Pack::<T, S>::zero(simd), N * Pack::<T, S>::WIDTH);
        let (stride, is_long) = (new_row.len(), N == 8 && gram_row.len() > 2 * AHEAD);
        if is_long {
            simd::prefetch(&gram_row[..AHEAD]);
        }
        while at + length <= self.correlations.len() {
            if is_long && let Some(coming) = gram_row.get(at + AHEAD..at + AHEAD + length) {
                simd::prefetch(coming);
            }
            let mut row = Pack::read::<N>(simd, &gram_row[at..]);
            for (index, &overlap) in overlaps.iter().enumerate() {
                let other = Pack::read::<N>(simd, &earlier[index * stride + at..]);
                for (value, other) in row.iter_mut().zip(&other) {
                    *value = other.mul_add(zero.splat(-overlap), *value);
                }
            }
            let (correlations, guide) =
                (&mut self.correlations[at..at + length], &mut self.guide[at..at + length]);
            let new_row = &mut new_row[at..at + length];
            for (index, value) in row.iter().enumerate() {
                let (at, value) = (index * Pack::<T, S>::WIDTH, *value * inverse_length);
                let ([old], [mut weight]) =
                    (Pack::read(simd, &correlations[at..]), Pack::read(simd, &guide[at..]));
                let correlation = value.mul_add(zero.splat(-step), old);
                Pack::write([value], &mut new_row[at..]);
                Pack::write([correlation], &mut correlations[at..]);
                if R::DEFLATES {
                    weight = value.mul_add(value * -T::one(), weight);
                    Pack::write([weight], &mut guide[at..]);
                }
                leader.offer(self.score.of(correlation, weight));
            }
            at += length;
        }
        at
    }
}

impl<T: Real, R: Score<T>> WithSimd for Sweep<'_, '_, T, R> {
    type Output = Best;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Best {
        let mut leader = Leader::new(simd);
        let at = self.run::<S, 8>(simd, 0, &mut leader);
        let at = self.run::<S, 4>(simd, at, &mut leader);
        self.run::<S, 2>(simd, at, &mut leader);
        leader.best()
    }
}

/// The best atom as things stand, yet to be [confirmed](Score::confirm).
#[inline]
pub(crate) fn scan<T: Real>(score: impl Score<T>, correlations: &[T], guide: &[T]) -> Best {
    simd::dispatch(Scan { score, correlations, guide })
}

struct Scan<'a, T, R> {
    score: R,
    correlations: &'a [T],
    guide: &'a [T],
}

impl<T: Real, R: Score<T>> WithSimd for Scan<'_, T, R> {
    type Output = Best;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Best {
        let (mut leader, width) = (Leader::new(simd), Pack::<T, S>::WIDTH);
        for (correlation, guide) in
            self.correlations.chunks_exact(width).zip(self.guide.chunks_exact(width))
        {
            let ([correlation], [guide]) = (Pack::read(simd, correlation), Pack::read(simd, guide));
            leader.offer(self.score.of(correlation, guide));
        }
        leader.best()
    }
}

/// The best score of each lane and its place. Places are negated, so that the first is the largest.
struct Leader<T: Real, S: Simd> {
    scores: Pack<T, S>,
    places: Pack<T, S>,
    next: Pack<T, S>,
}

impl<T: Real, S: Simd> Leader<T, S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let mut lanes = [T::zero(); 16];
        for (lane, place) in lanes.iter_mut().enumerate() {
            *place = T::of(-(lane as f64));
        }
        let [next] = Pack::read(simd, &lanes);
        Self { scores: Pack::zero(simd), places: Pack::zero(simd), next }
    }

    #[inline(always)]
    fn offer(&mut self, scores: Pack<T, S>) {
        self.places = scores.select_at_most(self.scores, self.places, self.next);
        self.scores = self.scores.max(scores);
        self.next = self.next - T::of(Pack::<T, S>::WIDTH as f64);
    }

    #[inline(always)]
    fn best(&self) -> Best {
        let score = self.scores.largest();
        let (top, nowhere) = (self.scores.splat(score), self.scores.splat(T::neg_infinity()));
        let place = top.select_at_most(self.scores, self.places, nowhere).largest();
        Best { atom: -place.widen() as usize, score: score.widen() }
    }
}
