//! The known class of each sample.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use matrix_io::{Reader, is_table, read_labels};
use serde_json::json;

use crate::{hints, job::Job, matching::check_order};

/// The option that scores labels.
#[derive(clap::Args)]
pub(crate) struct Truth {
    /// Score the labels against these, a whole number or a name for each sample; they do not affect the fit
    #[arg(long, value_name = "FILE")]
    pub(crate) truth: Option<PathBuf>,

    /// The array or column to take from that file
    #[arg(long, value_name = "NAME", requires = "truth")]
    truth_var: Option<String>,
}

impl Truth {
    pub(crate) fn read(&self, job: &mut Job<'_>, input: &Path) -> Result<Option<Classes>> {
        let read = |path| Classes::read(job, (path, &self.truth_var), "truth", input);
        self.truth.as_deref().map(read).transpose()
    }
}

pub(crate) struct Classes {
    /// The libraries take `usize`, so a negative label wraps around, and comes back when it is written.
    pub(crate) labels: Vec<usize>,
    /// What each label stands for, if the file has names.
    pub(crate) names: Vec<String>,
    samples: Vec<String>,
    path: PathBuf,
}

impl Classes {
    /// From what `--{role}-var` names. It comes before the `input`, so as to take its column out of that.
    pub(crate) fn read(
        job: &mut Job<'_>,
        (path, variable): (&Path, &Option<String>),
        role: &str,
        input: &Path,
    ) -> Result<Self> {
        let mut reader = variable.iter().fold(Reader::new(), Reader::variable);
        if is_table(path) && path.canonicalize().ok() == input.canonicalize().ok() {
            reader = job.options.reading.alike(path, variable);
            job.label_column = variable.clone();
        }
        let found =
            read_labels(&reader, path).map_err(|error| hints::of_further_file(error, role))?;
        job.say(&format!(
            "{}: {} labels ({})",
            path.display(),
            found.values.len(),
            found.description
        ));
        job.note_file(role, path)?;
        if !found.classes.is_empty() {
            job.record("classes", json!(found.classes));
        }
        let labels = found.values.into_iter().map(|label| label as usize).collect();
        Ok(Self { labels, names: found.classes, samples: found.samples, path: path.into() })
    }

    /// Numbers named classes as a fit did that saw these `names`; others come after them.
    pub(crate) fn renumbered(mut self, names: &[String]) -> Self {
        let own = std::mem::replace(&mut self.names, names.into());
        self.names.extend(own.iter().filter(|name| !names.contains(name)).cloned());
        let numbers = Vec::from_iter(
            own.iter().filter_map(|name| self.names.iter().position(|known| known == name)),
        );
        self.labels
            .iter_mut()
            .for_each(|label| *label = numbers.get(*label).copied().unwrap_or(*label));
        self
    }

    pub(crate) fn check(&self, samples: usize) -> Result<()> {
        let (file, count) = (self.path.display(), self.labels.len());
        ensure!(count == samples, "{file} has {count} labels, but there are {samples} samples");
        Ok(())
    }

    /// Refuses labels that do not match the samples at hand, before work is spent on them.
    pub(crate) fn check_block(&self, job: &Job<'_>, samples: usize) -> Result<()> {
        self.of_block(job, samples).map(drop)
    }

    pub(crate) fn of_block(&self, job: &Job<'_>, samples: usize) -> Result<&[usize]> {
        if !job.output.streams() {
            self.check(samples)?;
        }
        let named = self.samples.get(job.first_sample..).unwrap_or_default();
        let named = &named[..samples.min(named.len())];
        check_order(
            "sample",
            job.first_sample,
            [("the input", &job.output.names.rows), ("the labels", named)],
        )?;
        let block = self.labels.get(job.first_sample..job.first_sample + samples);
        block.with_context(|| {
            format!(
                "{} has {} labels, but there are more samples",
                self.path.display(),
                self.labels.len()
            )
        })
    }
}
