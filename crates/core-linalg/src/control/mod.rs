//! Watching and stopping a fit: [`Control`] is the caller's side, [`Monitor`] the solver's.

mod stages;

use std::{
    any::Any,
    fmt,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use tracing::span::EnteredSpan;

use crate::{Error, Report, Result, Stop};
pub use stages::Stages;

/// The state of a solver after one iteration.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The iteration just finished, from 1.
    pub iteration: usize,
    /// The quantity that the solver is driving towards its target.
    pub residual: f64,
    /// The rank of the iterate, where it has one.
    pub rank: Option<usize>,
    /// The share of the work done, or of the needed digits gained, from 0 to 1. It never falls.
    pub completion: f64,
}

type Observer<'a> = Box<dyn Fn(&Progress) + Send + Sync + 'a>;

/// Progress, cancellation and a time limit for one fit.
///
/// They are looked at after each iteration. A fit that they stop returns its last iterate, and its
/// report says why.
///
/// ```
/// use std::{sync::atomic::AtomicBool, time::Duration};
///
/// let flag = AtomicBool::new(false);
/// let control = core_linalg::Control::new()
///     .on_progress(|step| println!("{:.0}%", 100.0 * step.completion))
///     .cancel_on(&flag)
///     .time_limit(Duration::from_secs(60));
/// ```
#[derive(Default)]
pub struct Control<'a> {
    observer: Option<Observer<'a>>,
    cancelled: Option<&'a AtomicBool>,
    time_limit: Option<Duration>,
}

impl<'a> Control<'a> {
    /// No observer and no limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same, borrowed for as long as is needed.
    pub fn idle() -> &'static Control<'static> {
        static IDLE: Control<'_> = Control { observer: None, cancelled: None, time_limit: None };
        &IDLE
    }

    /// Calls `observer` after each iteration, on the thread that called `fit_with`.
    #[must_use]
    pub fn on_progress(self, observer: impl Fn(&Progress) + Send + Sync + 'a) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }

    /// Stops once `flag` is true.
    #[must_use]
    pub fn cancel_on(self, flag: &'a AtomicBool) -> Self {
        Self { cancelled: Some(flag), ..self }
    }

    /// Stops once the fit has run for `limit`.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Why a fit that has `started` must stop, if it must.
    fn stop(&self, started: Instant) -> Option<Stop> {
        if self.cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Some(Stop::Cancelled);
        }
        self.time_limit.filter(|&limit| started.elapsed() >= limit).map(|_| Stop::TimeLimit)
    }
}

impl fmt::Debug for Control<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control")
            .field("cancelled", &self.cancelled)
            .field("time_limit", &self.time_limit)
            .finish_non_exhaustive()
    }
}

/// Counts a solver's iterations inside a tracing span and tells it when to stop.
#[derive(Debug)]
pub struct Monitor<'a> {
    method: &'static str,
    control: &'a Control<'a>,
    limit: usize,
    limit_is_callers: bool,
    started: Instant,
    iterations: usize,
    completion: f64,
    _span: EnteredSpan,
}

impl<'a> Monitor<'a> {
    /// Starts the clock for `method`, which may run `max_iterations` or else `default_limit`.
    ///
    /// # Errors
    ///
    /// `max_iterations` is 0.
    pub fn start(
        method: &'static str,
        control: &'a Control<'a>,
        max_iterations: Option<usize>,
        default_limit: usize,
    ) -> Result<Self> {
        if max_iterations == Some(0) {
            return Err(Error::parameter("max_iterations", 0, "at least 1"));
        }
        Ok(Self {
            method,
            control,
            limit: max_iterations.unwrap_or(default_limit),
            limit_is_callers: max_iterations.is_some(),
            started: Instant::now(),
            iterations: 0,
            completion: 0.0,
            _span: tracing::info_span!("fit", method).entered(),
        })
    }

    /// Records an iteration that left `residual` on its way from 1 to `target`.
    ///
    /// Returns the reason to stop, if a budget has run out.
    pub fn step(&mut self, residual: f64, target: f64, rank: Option<usize>) -> Option<Stop> {
        self.record(residual.ln() / target.ln(), residual, rank)
    }

    /// Records a step of a job of known length, of which `share` is now done.
    ///
    /// Returns the reason to stop, if the job is done or a budget has run out.
    pub fn advance(&mut self, share: f64, residual: f64) -> Option<Stop> {
        let exhausted = self.record(share, residual, None);
        if share >= 1.0 { Some(Stop::Completed) } else { exhausted }
    }

    fn record(&mut self, completion: f64, residual: f64, rank: Option<usize>) -> Option<Stop> {
        self.iterations += 1;
        self.completion = self.completion.max(completion.clamp(0.0, 1.0));
        tracing::debug!(iteration = self.iterations, residual, rank);
        if let Some(observer) = &self.control.observer {
            let (iteration, completion) = (self.iterations, self.completion);
            observer(&Progress { iteration, residual, rank, completion });
        }
        self.exhausted()
    }

    /// The iterations so far.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// The reason to stop, if a budget has run out.
    pub fn exhausted(&self) -> Option<Stop> {
        let at_limit = (self.iterations >= self.limit).then_some(Stop::IterationLimit);
        self.control.stop(self.started).or(at_limit)
    }

    /// A report of the iterations so far, with no rank, objective or gap.
    pub fn report(&self, stop: Stop, residual: f64) -> Report {
        let iterations = self.iterations;
        Report { stop, iterations, residual, rank: None, objective: None, gap: None }
    }

    /// Hands `result` to the caller.
    ///
    /// # Errors
    ///
    /// [`Error::NotConverged`], holding `result`, if the solver stalled or ran into its default
    /// limit: nobody asked for such an answer.
    pub fn finish<R: Any + Send + Sync>(self, report: Report, result: R) -> Result<R> {
        tracing::info!(%report);
        let unasked = report.stop == Stop::Stalled
            || (report.stop == Stop::IterationLimit && !self.limit_is_callers);
        if unasked { Err(Error::not_converged(self.method, report, result)) } else { Ok(result) }
    }
}
