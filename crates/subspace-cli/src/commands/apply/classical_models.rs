//! Applying the models of the classical methods, which take either precision.

use anyhow::{Result, bail};
use classical::{
    CcaModel, FactorModel, IcaModel, KernelCcaModel, KernelLdaModel, KernelPcaModel, LdaModel, Mat,
    MatRef, PcaModel, Real, model_file::Model,
};

use super::Apply;
use crate::{
    commands::pca,
    job::Job,
    results::{self, SCORES, SOUNDS},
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

type Map<'a, T, R> = &'a dyn Fn(MatRef<'_, T>) -> classical::Result<R>;

impl Apply {
    pub(super) fn apply_classical<T: Real>(&self, kind: &str, job: &mut Job<'_>) -> Result<()> {
        let path = &self.model;
        match kind {
            PcaModel::KIND => {
                let (model, data) = (PcaModel::load(path)?, job.read_stored::<T>(&self.input)?);
                job.output.reserve(&["scores"], &[SCORES], &[])?;
                let scores = job.time(|| pca::scores(&model, &data))?;
                results::write_scores(job, &scores, &[])
            }
            KernelPcaModel::KIND => {
                let model = KernelPcaModel::load(path)?;
                self.score::<T>(job, &|data| model.transform(data), None)
            }
            FactorModel::KIND => {
                let model = FactorModel::load(path)?;
                self.score::<T>(job, &|data| model.transform(data), None)
            }
            LdaModel::KIND => {
                let model = LdaModel::load(path)?;
                self.score::<T>(
                    job,
                    &|data| model.transform(data),
                    Some(&|data| model.predict(data)),
                )
            }
            KernelLdaModel::KIND => {
                let model = KernelLdaModel::load(path)?;
                self.score::<T>(
                    job,
                    &|data| model.transform(data),
                    Some(&|data| model.predict(data)),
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
            IcaModel::KIND => {
                let (model, paths) = (
                    IcaModel::load(path)?,
                    [std::slice::from_ref(&self.input), &self.more].concat(),
                );
                let (data, rate) = results::read_channels::<T>(job, &paths)?;
                job.output.reserve(&["sources"], &[SCORES], &[SOUNDS])?;
                let sources = job.time(|| model.transform(&data))?;
                results::write_sources(job, &sources, rate)
            }
            _ => {
                bail!("{}: this release cannot apply a model of the kind {kind:?}", path.display())
            }
        }
    }

    fn score<T: Real>(
        &self,
        job: &mut Job<'_>,
        transform: Map<'_, T, Mat<T>>,
        predict: Option<Map<'_, T, Vec<usize>>>,
    ) -> Result<()> {
        let data = job.read::<T>(&self.input)?;
        let truth = self.truth.read(job, data.matrix().nrows())?;
        job.output.reserve(
            &["scores", "labels"][..1 + usize::from(predict.is_some())],
            &[SCORES],
            &[],
        )?;
        let scores = job.time(|| transform(data.matrix()))?;
        let labels = predict.map(|predict| predict(data.matrix())).transpose()?;
        labels
            .iter()
            .try_for_each(|labels| results::write_predictions(job, labels, truth.as_deref()))?;
        results::write_scores(job, &scores, &labels.unwrap_or_default())
    }

    fn score_views<T: Real>(&self, job: &mut Job<'_>, maps: [Map<'_, T, Mat<T>>; 2]) -> Result<()> {
        let mut views = vec![job.read::<T>(&self.input)?];
        for path in &self.more {
            views.push(results::read_second_view(job, path, &self.y_var)?);
        }
        let names = &["x_scores", "y_scores"][..views.len()];
        job.output.reserve(names, &[], &[])?;
        let scores = job.time(|| {
            views
                .iter()
                .zip(maps)
                .map(|(view, map)| map(view.matrix()))
                .collect::<Result<Vec<_>, _>>()
        })?;
        names
            .iter()
            .zip(scores)
            .try_for_each(|(name, scores)| job.output.array(name, scores.as_ref()))
    }
}
