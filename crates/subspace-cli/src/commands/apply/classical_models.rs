//! Applying the models of the classical methods, which take either precision.

use anyhow::{Result, bail, ensure};
use classical::{
    CcaModel, FactorModel, IcaModel, KernelCcaModel, KernelLdaModel, KernelPcaModel, LdaModel, Mat,
    PcaModel, Real, model_file::Model,
};

use super::Apply;
use crate::{
    job::Job,
    results::{self, Map, SCORES, SOUNDS},
    samples::{Opened, Samples, Streams, View},
};

pub(super) const KINDS: [&str; 8] = [
    PcaModel::KIND,
    KernelPcaModel::KIND,
    FactorModel::KIND,
    IcaModel::KIND,
    CcaModel::KIND,
    KernelCcaModel::KIND,
    LdaModel::KIND,
    KernelLdaModel::KIND,
];

impl Apply {
    pub(super) fn apply_classical<T: Real>(&self, kind: &str, job: &mut Job<'_>) -> Result<()> {
        let path = &self.model;
        match kind {
            PcaModel::KIND => self.project::<T>(job, &PcaModel::load(path)?),
            KernelPcaModel::KIND => {
                let model = KernelPcaModel::load(path)?;
                self.score::<T>(job, &|data| model.transform(data))
            }
            FactorModel::KIND => {
                let model = FactorModel::load(path)?;
                self.score::<T>(job, &|data| model.transform(data))
            }
            LdaModel::KIND => {
                let model = LdaModel::load(path)?;
                self.classify::<T>(
                    job,
                    model.classes(),
                    (&|x| model.transform(x), &|x| model.predict(x)),
                )
            }
            KernelLdaModel::KIND => {
                let model = KernelLdaModel::load(path)?;
                self.classify::<T>(
                    job,
                    model.classes(),
                    (&|x| model.transform(x), &|x| model.predict(x)),
                )
            }
            CcaModel::KIND => {
                let model = CcaModel::load(path)?;
                self.score_views::<T>(job, [&|x| model.transform_x(x), &|y| model.transform_y(y)])
            }
            KernelCcaModel::KIND => {
                let model = KernelCcaModel::load(path)?;
                self.score_views::<T>(job, [&|x| model.transform_x(x), &|y| model.transform_y(y)])
            }
            IcaModel::KIND => self.unmix::<T>(job, &IcaModel::load(path)?),
            _ => {
                bail!("{}: this release cannot apply a model of the kind {kind:?}", path.display())
            }
        }
    }

    fn project<T: Real>(&self, job: &mut Job<'_>, model: &PcaModel) -> Result<()> {
        let opened = Samples::<T>::or_sparse(job, &self.input, Streams::Rows)?;
        job.output.reserve(&["scores"], &[SCORES], &[])?;
        match opened {
            Opened::Dense(samples) => {
                results::score(job, &samples, &|block| model.transform(block))
            }
            Opened::Sparse(data) => {
                let scores = job.time(|| model.transform_sparse(data.matrix()))?;
                results::write_scores(job, "scores", &scores, &[])
            }
        }
    }

    fn score<T: Real>(&self, job: &mut Job<'_>, transform: Map<'_, T, Mat<T>>) -> Result<()> {
        let samples = self.samples(job)?;
        job.output.reserve(&["scores"], &[SCORES], &[])?;
        results::score(job, &samples, transform)
    }

    fn classify<T: Real>(
        &self,
        job: &mut Job<'_>,
        classes: &[usize],
        maps: (Map<'_, T, Mat<T>>, Map<'_, T, Vec<usize>>),
    ) -> Result<()> {
        let truth = self.truth.read(job, &self.input)?;
        ensure!(
            truth.as_ref().is_none_or(|truth| truth.names.is_empty())
                || job.fitted.classes.len() == classes.len(),
            "--truth has names, but no report.json beside the model names its classes; give their numbers"
        );
        let truth = truth.map(|truth| truth.renumbered(&job.fitted.classes));
        let samples = self.samples(job)?;
        job.output.reserve(&["scores", "labels"], &[SCORES], &[])?;
        results::classify(job, &samples, maps, truth.as_ref())
    }

    fn score_views<T: Real>(&self, job: &mut Job<'_>, maps: [Map<'_, T, Mat<T>>; 2]) -> Result<()> {
        let mut views = vec![View::first(job, &self.input)];
        views.extend(self.more.iter().map(|path| View::second(job, path, &self.y_var)));
        let (names, samples) = (
            &["x_scores", "y_scores"][..views.len()],
            Samples::of_views(job, views, Streams::Rows)?,
        );
        job.output.reserve(names, &[], &[])?;
        results::score_views(job, &samples, maps)
    }

    fn unmix<T: Real>(&self, job: &mut Job<'_>, model: &IcaModel) -> Result<()> {
        if let Some(samples) =
            Samples::<T>::streamed(job, &self.input, Streams::Rows.only_if(self.more.is_empty()))?
        {
            job.output.reserve(&["sources"], &[SCORES], &[])?;
            let blocks = samples.each(job, &mut |job, views| {
                let sources = job.time(|| model.transform(views[0].matrix()))?;
                results::write_sources(job, &sources, None)
            });
            return blocks.map(drop);
        }
        let paths = [std::slice::from_ref(&self.input), &self.more].concat();
        let (data, rate) = results::read_channels::<T>(job, &paths)?;
        job.output.reserve(&["sources"], &[SCORES], &[SOUNDS])?;
        let sources = job.time(|| model.transform(&data))?;
        results::write_sources(job, &sources, rate)
    }
}
