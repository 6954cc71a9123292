//! What every command does around its library call: read, watch the fit, write and sum up.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::Path,
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use low_rank::{Control, Real, Report, Stop};
use matrix_io::{Data, Names, Raster, Reader, Stored};
use serde::Serialize;
use serde_json::json;
use sparse_coding::Image;

use crate::{
    matching::{Fitted, check_order},
    options::Common,
    output::{self, Output},
};

const INTERRUPTED: u8 = 130;
/// The published solvers can stop with a wider gap than this, mostly on data far from unit size.
const WIDE_GAP: f64 = 0.25;
const BAR_STEPS: u64 = 100;

/// Whether Ctrl-C has work to save, and whether it has been pressed.
static FITTING: AtomicBool = AtomicBool::new(false);
static CANCELLED: AtomicBool = AtomicBool::new(false);

pub(crate) struct Job<'a> {
    pub(crate) options: &'a Common,
    pub(crate) output: Output,
    /// What `report.json` will hold.
    record: serde_json::Value,
    /// Why the fit did not converge.
    failure: Option<String>,
    /// The input's column that holds the labels.
    pub(crate) label_column: Option<String>,
    /// For `apply`.
    pub(crate) fitted: Fitted,
    /// The number of the first sample of the block at hand.
    pub(crate) first_sample: usize,
    /// Sums over the blocks so far, each with its count.
    means: BTreeMap<&'static str, (f64, usize)>,
    /// Samples of the blocks so far.
    lists: BTreeMap<&'static str, Vec<usize>>,
}

impl<'a> Job<'a> {
    pub(crate) fn start(options: &'a Common) -> Result<Self> {
        if let Some(threads) = options.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
        }
        if options.verbose {
            let log = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG);
            log.with_writer(io::stderr).with_target(false).init();
        }
        ctrlc::set_handler(|| {
            if !FITTING.load(Ordering::Relaxed) || CANCELLED.swap(true, Ordering::Relaxed) {
                output::abandon(INTERRUPTED);
            }
        })?;
        let output = Output::new(&options.out, options.format(), options.overwrite)?;
        Ok(Self {
            options,
            output,
            record: json!({ "input": options.input_settings() }),
            failure: None,
            label_column: None,
            fitted: Fitted::default(),
            first_sample: 0,
            means: BTreeMap::new(),
            lists: BTreeMap::new(),
        })
    }

    /// For the first input.
    pub(crate) fn reader(&self) -> Reader {
        self.options.reading.reader(self.label_column.as_deref())
    }

    fn whole_reader(&self) -> Result<Reader> {
        ensure!(
            self.options.block_rows.is_none(),
            "--block-rows was given, but with these options the command needs all samples at once"
        );
        Ok(self.reader())
    }

    pub(crate) fn start_block(&mut self, first_sample: usize, names: &Names) -> Result<()> {
        self.first_sample = first_sample;
        self.output.names = names.clone();
        if first_sample == 0 && !names.columns.is_empty() {
            self.record["features"] = json!(names.columns);
            check_order(
                "feature",
                0,
                [("the fit", &self.fitted.features), ("the input", &names.columns)],
            )?;
        }
        Ok(())
    }

    pub(crate) fn knows_input(&self) -> bool {
        self.record.get("shape").is_some()
    }

    pub(crate) fn read<T: Real>(&mut self, path: &Path) -> Result<Data<T>> {
        let data = self.whole_reader()?.read::<T>(path)?;
        self.start_block(0, data.names())?;
        self.note_input(path, data.matrix().shape(), data.description())?;
        Ok(data)
    }

    /// Leaves a sparse matrix sparse.
    pub(crate) fn read_stored<T: Real>(&mut self, path: &Path) -> Result<Stored<T>> {
        let data = self.whole_reader()?.read_stored::<T>(path)?;
        if let Stored::Dense(data) = &data {
            self.start_block(0, data.names())?;
        }
        self.note_input(path, data.shape(), data.description())?;
        Ok(data)
    }

    pub(crate) fn note_input(
        &mut self,
        path: &Path,
        (samples, features): (usize, usize),
        how: &str,
    ) -> Result<()> {
        self.announce(path, (samples, features), how);
        self.record_input(path, &[samples, features], how)
    }

    /// Says how an input was read.
    pub(crate) fn announce(&self, path: &Path, (samples, features): (usize, usize), how: &str) {
        self.say(&format!("{}: {samples} samples x {features} features ({how})", path.display()));
    }

    /// Returns the image, and its white level if it has one.
    pub(crate) fn read_image<T: Real>(&mut self, path: &Path) -> Result<(Image<T>, Option<f64>)> {
        let Raster { values, shape, white, description } = self.whole_reader()?.read_image(path)?;
        let (height, width, channels) = shape;
        self.say(&format!("{}: {height} x {width} x {channels} ({description})", path.display()));
        self.record_input(
            path,
            &[height, width, channels][..if channels == 1 { 2 } else { 3 }],
            &description,
        )?;
        Ok((Image::new(values, shape)?, white))
    }

    fn record_input(&mut self, path: &Path, shape: &[usize], how: &str) -> Result<()> {
        self.record["shape"] = json!(shape);
        self.record["input"]["path"] = json!(path.display().to_string());
        self.record["input"]["read_as"] = json!(how);
        self.output.protect(path)
    }

    /// Records a further input file under `name`, and keeps the results from replacing it.
    pub(crate) fn note_file(&mut self, name: &str, path: &Path) -> Result<()> {
        self.record["input"][name] = json!(path.display().to_string());
        self.output.protect(path)
    }

    /// Records and says a figure that the fit has found.
    pub(crate) fn figure(&mut self, name: &str, value: f64) {
        self.record[name] = json!(value);
        self.say(&format!("{name}: {:?}", value as f32));
    }

    /// Adds a block's `sum` over so many samples to a figure that is their mean.
    pub(crate) fn mean(&mut self, name: &'static str, sum: f64, samples: usize) {
        let (total, count) = self.means.entry(name).or_default();
        (*total, *count) = (*total + sum, *count + samples);
    }

    /// Adds the samples of a block that are `what` to a list.
    pub(crate) fn list_samples(&mut self, what: &'static str, samples: &[usize]) {
        self.lists
            .entry(what)
            .or_default()
            .extend(samples.iter().map(|sample| self.first_sample + sample));
    }

    /// Records which rows or columns are `what`, and says how many there are.
    pub(crate) fn list(&mut self, what: &str, indices: &[usize]) {
        self.record[what.replace(' ', "_")] = json!(indices);
        if !indices.is_empty() {
            self.say(&format!("{what} ({}), counting from 0: {}", indices.len(), first(indices)));
        }
    }

    /// Records and says a number for each cluster.
    pub(crate) fn counts(&mut self, what: &str, counts: &[usize]) {
        self.record[what] = json!(counts);
        self.say(&format!("{what} ({}): {}", counts.len(), first(counts)));
    }

    pub(crate) fn record(&mut self, name: &str, value: serde_json::Value) {
        self.record[name] = value;
    }

    /// Times work that cannot stop half way, so Ctrl-C ends it at once.
    pub(crate) fn time<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let started = Instant::now();
        let result = work();
        let before = self.record["seconds"].as_f64().unwrap_or_default();
        self.record["seconds"] = json!(before + started.elapsed().as_secs_f64());
        result
    }

    /// Runs a model on samples. That is timed only if the model was not fitted here.
    pub(crate) fn apply<R>(&mut self, work: impl FnOnce() -> R) -> R {
        if self.record["input"].get("model").is_some() { self.time(work) } else { work() }
    }

    /// Times `fit` under a progress bar. A fit that does not converge still gives its last iterate.
    pub(crate) fn fit<R: 'static>(
        &mut self,
        fit: impl FnOnce(&Control<'_>) -> low_rank::Result<R>,
    ) -> Result<R> {
        let hidden = self.options.quiet || self.options.verbose;
        let bar = if hidden { ProgressBar::hidden() } else { ProgressBar::new(BAR_STEPS) };
        let style = ProgressStyle::with_template("{bar:30} {elapsed} {wide_msg}")?;
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        let control = Control::new().cancel_on(&CANCELLED).on_progress(|step| {
            let rank = step.rank.map(|rank| format!(", rank {rank}")).unwrap_or_default();
            bar.set_position((step.completion * BAR_STEPS as f64) as u64);
            bar.set_message(format!(
                "iteration {}, residual {:.1e}{rank}",
                step.iteration, step.residual
            ));
        });

        // The last iterate of one block would be a part of the results.
        FITTING.store(!self.output.streams(), Ordering::Relaxed);
        let result = self.time(|| fit(&control));
        self.failure = self.failure.take().or(result.as_ref().err().map(ToString::to_string));
        Ok(result.or_else(low_rank::Error::into_last_iterate)?)
    }

    /// Writes `report.json`, puts the results in place and gives the exit status.
    pub(crate) fn finish(
        mut self,
        method: &str,
        settings: &impl Serialize,
        report: Option<&Report>,
    ) -> Result<ExitCode> {
        for (name, (sum, count)) in std::mem::take(&mut self.means) {
            self.figure(name, sum / count as f64);
        }
        for (what, samples) in std::mem::take(&mut self.lists) {
            self.list(what, &samples);
            if what == "outliers" && samples.is_empty() {
                self.say("no outliers are flagged; outlier_scores ranks the samples");
            }
        }
        self.record["method"] = json!(method);
        self.record["settings"] = serde_json::to_value(settings)?;
        let evidence = serde_json::to_value(report)?;
        for (name, value) in
            evidence.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
        {
            self.record[name] = value.clone();
        }
        let folder = self.options.out.display();
        let written = self
            .output
            .commit(&mut self.record)
            .with_context(|| format!("cannot write to {folder}"))?;

        let seconds = self.record["seconds"].as_f64().unwrap_or_default();
        let ending = report.map_or("done".into(), ToString::to_string);
        self.say(&format!(
            "{method}: {ending}, {seconds:.2} s\nwrote to {folder}: {}",
            written.join(", ")
        ));
        if let Some(failure) = &self.failure {
            anyhow::bail!("{failure}; {folder} holds its last iterate");
        }
        if report.is_some_and(|report| report.converged() && report.gap > Some(WIDE_GAP)) {
            eprintln!(
                "warning: the solver met its own stopping rule, but by its gap may be far from the optimum"
            );
        }
        if report.is_some_and(|report| report.stop == Stop::Cancelled) {
            eprintln!("interrupted: {folder} holds the last iterate, not the answer");
            return Ok(INTERRUPTED.into());
        }
        Ok(ExitCode::SUCCESS)
    }

    pub(crate) fn say(&self, line: &str) {
        if !self.options.quiet {
            // A reader that has gone away, as `head` does, is no reason to lose the results.
            writeln!(io::stdout(), "{line}").ok();
        }
    }
}

fn first(numbers: &[usize]) -> String {
    const SHOWN: usize = 10;
    let shown: Vec<String> = numbers.iter().take(SHOWN).map(usize::to_string).collect();
    shown.join(", ") + if numbers.len() > SHOWN { ", ...; report.json has all" } else { "" }
}
