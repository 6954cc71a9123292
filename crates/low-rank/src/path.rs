//! A sweep over λ.

use std::{fmt, vec};

use core_linalg::{Result, check};

/// The fits for a list of λ, in its order. Each starts from the last, and runs when it is asked for.
///
/// Neighbours in the list should be near: within a factor of two or so.
#[must_use = "a path fits nothing until it is iterated"]
pub struct Path<'a, R> {
    lambdas: vec::IntoIter<f64>,
    fit: Box<dyn FnMut(f64) -> Result<R> + Send + 'a>,
}

impl<'a, R> Path<'a, R> {
    pub(crate) fn new(
        lambdas: &[f64],
        fit: impl FnMut(f64) -> Result<R> + Send + 'a,
    ) -> Result<Self> {
        let checked = lambdas.iter().map(|&lambda| check::positive("lambda", lambda));
        Ok(Self { lambdas: checked.collect::<Result<Vec<_>>>()?.into_iter(), fit: Box::new(fit) })
    }
}

impl<R> Iterator for Path<'_, R> {
    type Item = Result<R>;

    fn next(&mut self) -> Option<Result<R>> {
        self.lambdas.next().map(&mut self.fit)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.lambdas.size_hint()
    }
}

impl<R> ExactSizeIterator for Path<'_, R> {}

impl<R> fmt::Debug for Path<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Path").field("lambdas", &self.lambdas.as_slice()).finish_non_exhaustive()
    }
}
