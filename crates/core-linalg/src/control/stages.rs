//! One [`Control`] over several solvers.

use std::{
    any::Any,
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    thread::{self, ThreadId},
    time::Instant,
};

use super::{Control, Progress};
use crate::{Error, Report, Result, Stop};

/// Shares the caller's time limit, cancellation flag and observer among the stages of a pipeline.
///
/// A stage that does not converge hands on its last iterate, so that the error holds a whole result.
#[derive(Debug)]
pub struct Stages<'a> {
    control: &'a Control<'a>,
    started: Instant,
    caller: ThreadId,
    /// The bits of the highest completion shown, which order as the numbers do.
    completion: AtomicU64,
    failure: OnceLock<(&'static str, Report)>,
}

impl<'a> Stages<'a> {
    /// Starts the clock.
    pub fn start(control: &'a Control<'a>) -> Self {
        let (completion, failure) = Default::default();
        Self {
            control,
            started: Instant::now(),
            caller: thread::current().id(),
            completion,
            failure,
        }
    }

    /// Runs a `stage` that takes this `share` of the work, under what is left of the budget.
    ///
    /// # Errors
    ///
    /// Those of the stage, except that [`Error::NotConverged`] waits for [`finish`](Self::finish).
    pub fn run<R: Any>(
        &self,
        share: Range<f64>,
        stage: impl FnOnce(&Control<'_>) -> Result<R>,
    ) -> Result<R> {
        let show = move |step: &Progress| {
            let completion = share.start + (share.end - share.start) * step.completion;
            self.show(Progress { completion, ..*step });
        };
        let time_limit =
            self.control.time_limit.map(|limit| limit.saturating_sub(self.started.elapsed()));
        let control = Control {
            observer: Some(Box::new(show)),
            cancelled: self.control.cancelled,
            time_limit,
        };
        stage(&control).or_else(|error| {
            if let Error::NotConverged { method, report, .. } = &error {
                self.failure.get_or_init(|| (method, Report::clone(report)));
            }
            error.into_last_iterate()
        })
    }

    /// Only stages on the caller's thread are shown, as [`Control::on_progress`] promises.
    fn show(&self, step: Progress) {
        if let Some(observer) = &self.control.observer
            && thread::current().id() == self.caller
        {
            let before = self.completion.fetch_max(step.completion.to_bits(), Ordering::Relaxed);
            observer(&Progress { completion: step.completion.max(f64::from_bits(before)), ..step });
        }
    }

    /// The reason to stop, if the caller has cancelled or the time has run out.
    pub fn stop(&self) -> Option<Stop> {
        self.control.stop(self.started)
    }

    /// Hands the caller the `result` for the main stage's `report`, or for that of a failed one.
    ///
    /// # Errors
    ///
    /// [`Error::NotConverged`], holding the result, if a stage did not converge.
    pub fn finish<R: Any + Send + Sync>(
        &self,
        report: Report,
        result: impl FnOnce(Report) -> R,
    ) -> Result<R> {
        match (self.stop(), self.failure.get().cloned()) {
            (None, Some((method, report))) => {
                Err(Error::not_converged(method, report.clone(), result(report)))
            }
            (stop, _) => Ok(result(Report { stop: stop.unwrap_or(report.stop), ..report })),
        }
    }
}
