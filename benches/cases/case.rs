//! A case has three steps, of which only the second is measured: make the input, fit, judge the answer.

use std::rc::Rc;

use anyhow::Result;
use core_linalg::{MatRef, Real, Report};

/// One method on one input.
pub struct Case {
    /// `crate/method/precision/size`.
    pub name: String,
    /// Whether it is small enough to have its instructions counted.
    pub is_counted: bool,
    /// Makes the input.
    pub prepare: Box<dyn Fn() -> Result<Job>>,
}

/// Fits.
pub type Job = Box<dyn Fn() -> Result<Answer>>;

/// Judges what was fitted.
pub type Answer = Box<dyn FnOnce() -> Result<Evidence>>;

/// How good an answer is, and how hard it was to find.
pub struct Evidence {
    /// An error or an objective, never negative. Lower is better.
    pub loss: f64,
    /// Those of the method's report, if it has one.
    pub iterations: Option<usize>,
}

impl Evidence {
    pub(crate) fn direct(loss: f64) -> Result<Self> {
        Ok(Self { loss, iterations: None })
    }

    pub(crate) fn iterated(loss: f64, report: &Report) -> Result<Self> {
        Ok(Self { loss, iterations: Some(report.iterations) })
    }

    /// The report's objective, or else its residual.
    pub(crate) fn reported(report: &Report) -> Result<Self> {
        Self::iterated(report.objective.unwrap_or(report.residual), report)
    }
}

pub(crate) fn relative_error<T: Real>(found: MatRef<'_, T>, truth: MatRef<'_, T>) -> f64 {
    ((found - truth).norm_l2() / truth.norm_l2()).widen()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Size {
    /// Where fixed costs show.
    Tiny,
    /// About a millisecond, which is a second under Valgrind.
    Small,
    /// Where threads and caches show.
    Large,
}

/// Collects the cases of one crate, precision and size.
pub(crate) struct Suite<'a> {
    pub(crate) cases: &'a mut Vec<Case>,
    pub(crate) family: &'static str,
    pub(crate) precision: &'static str,
    pub(crate) size: Size,
}

impl Suite<'_> {
    /// The one of a tiny, a small and a large choice that suits this suite.
    pub(crate) fn pick<V: Copy>(&self, choices: [V; 3]) -> V {
        choices[self.size as usize]
    }

    pub(crate) fn add<I: 'static, O: 'static, E: Into<anyhow::Error>>(
        &mut self,
        method: &str,
        input: impl Fn() -> Result<I> + 'static,
        fit: impl Fn(&I) -> Result<O, E> + Clone + 'static,
        judge: impl Fn(&I, O) -> Result<Evidence> + Copy + 'static,
    ) {
        let prepare = move || -> Result<Job> {
            let (input, fit) = (Rc::new(input()?), fit.clone());
            Ok(Box::new(move || -> Result<Answer> {
                let (fitted, input) = (fit(&input).map_err(Into::into)?, Rc::clone(&input));
                Ok(Box::new(move || judge(&input, fitted)))
            }))
        };
        let Self { family, precision, size, .. } = *self;
        self.cases.push(Case {
            name: format!("{family}/{method}/{precision}/{size:?}").to_lowercase(),
            is_counted: size == Size::Small,
            prepare: Box::new(prepare),
        });
    }
}
