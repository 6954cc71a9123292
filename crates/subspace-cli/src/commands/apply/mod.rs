//! `subspace apply`.

mod classical_models;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, bail, ensure};
use classical::{CcaModel, IcaModel, KernelCcaModel, KernelLdaModel, LdaModel};
use cluster::ClusterModel;
use low_rank::{
    CompletionModel, IrpcaModel, LrrModel, Missing, OutlierModel, Real, Report, Subspace,
    model_file::{self, Model},
};
use matrix_io::{Data, Stored};
use serde_json::json;
use sparse_coding::{Dictionary, Encoder};

use super::complete::Places;
use crate::{
    job::Job,
    matching::Fitted,
    options::Common,
    results,
    samples::{Samples, Streams},
};

pub(super) const ABOUT: &str = "Apply a saved model to new samples";
pub(super) const EXAMPLES: &str = "\
Writes what the model's own command writes, but no model. Low-rank and sparse models compute in their own precision.

Example:
  subspace apply results/model.subspace unseen.npy --out cleaned";

#[derive(clap::Args)]
pub(crate) struct Apply {
    /// A model.subspace file that another command wrote
    model: PathBuf,

    /// The new samples: an array, a table, a video or a folder of images
    input: PathBuf,

    /// For cca, the second view; for ica, more channels
    more: Vec<PathBuf>,

    /// The array to take from the second view's file
    #[arg(long, value_name = "NAME", requires = "more")]
    y_var: Option<String>,

    #[command(flatten)]
    places: Places,

    #[command(flatten)]
    truth: results::Truth,
}

impl super::Command for Apply {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let kind = model_file::header(&self.model)?.kind;
        job.note_file("model", &self.model)?;
        job.fitted = Fitted::beside(&self.model);
        ensure!(
            self.places.at.is_none() || kind == CompletionModel::<T>::KIND,
            "--at needs a model that `complete` wrote"
        );
        ensure!(
            self.truth.truth.is_none()
                || [ClusterModel::KIND, LdaModel::KIND, KernelLdaModel::KIND].contains(&&*kind),
            "--truth needs a model that `cluster` or `lda` wrote"
        );
        let most = match &*kind {
            IcaModel::KIND => usize::MAX,
            CcaModel::KIND | KernelCcaModel::KIND => 2,
            _ => 1,
        };
        ensure!(self.more.len() < most, "this model takes no more than {most} input");
        let report = match &*kind {
            Subspace::<f64>::KIND => self.split_robustly::<T>(&mut job)?,
            IrpcaModel::<f64>::KIND => self.clean::<T>(&mut job)?,
            LrrModel::<f64>::KIND => self.represent::<T>(&mut job)?,
            OutlierModel::<f64>::KIND => self.screen::<T>(&mut job)?,
            CompletionModel::<f64>::KIND => self.complete::<T>(&mut job)?,
            Encoder::<f64>::KIND => self.encode::<T>(&mut job)?,
            ClusterModel::KIND => self.label::<T>(&mut job)?,
            Dictionary::<f64>::KIND => bail!(
                "this model has atoms but no coder; pass it to `subspace encode --dictionary`"
            ),
            _ => self.apply_classical::<T>(&kind, &mut job).map(|()| None)?,
        };
        job.finish("apply", &json!({ "kind": kind, "scalar": T::NAME }), report.as_ref())
    }

    fn runs_in_f32(&self, common: &Common) -> Result<bool> {
        let header = model_file::header(&self.model)?;
        if header.kind == ClusterModel::KIND || classical_models::KINDS.contains(&&*header.kind) {
            return Ok(common.f32);
        }
        let is_f32 = header.scalar == f32::NAME;
        ensure!(
            is_f32 || !common.f32,
            "{} was fitted in f64; leave out --f32",
            self.model.display()
        );
        Ok(is_f32)
    }

    fn takes_missing(&self) -> bool {
        model_file::header(&self.model).is_ok_and(|header| {
            [Subspace::<f64>::KIND, Encoder::<f64>::KIND].contains(&&*header.kind)
        })
    }
}

/// Each returns its report, if it has iterated.
impl Apply {
    fn samples<T: Real>(&self, job: &mut Job<'_>) -> Result<Samples<T>> {
        Samples::open(job, &self.input, Streams::Rows)
    }

    fn each_block<T: Real>(
        &self,
        job: &mut Job<'_>,
        mut work: impl FnMut(&mut Job<'_>, &Data<T>) -> Result<()>,
    ) -> Result<Option<Report>> {
        self.samples(job)?.each(job, &mut |job, views| work(job, &views[0])).map(|_| None)
    }

    fn split_robustly<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let (mut model, mut total) = (Subspace::<T>::load(&self.model)?, None);
        if job.options.missing() == Missing::Nan {
            model = model.missing(Missing::Nan);
        }
        self.each_block(job, |job, data| {
            results::reserve_split(job, data, &[])?;
            let (low_rank, sparse, report) = job.time(|| model.split(data.matrix()))?;
            results::add_report(&mut total, report);
            results::write_split(job, data, low_rank.as_ref(), sparse.as_ref())
        })?;
        Ok(total)
    }

    fn clean<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let model = IrpcaModel::<T>::load(&self.model)?;
        self.each_block(job, |job, data| {
            results::reserve_split(job, data, &[])?;
            let (low_rank, sparse) = job.time(|| model.split(data.matrix()))?;
            results::write_split(job, data, low_rank.as_ref(), sparse.as_ref())
        })
    }

    fn represent<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let model = LrrModel::<T>::load(&self.model)?;
        self.each_block(job, |job, data| {
            results::reserve_representation(job, data, &[])?;
            let found = job.time(|| model.transform(data.matrix()))?;
            let (left, right) = model.factors(&found)?;
            results::write_representation(job, data, &found, (left.as_ref(), right))
        })
    }

    fn complete<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let model = CompletionModel::<T>::load(&self.model)?;
        let complete = |job: &mut Job<'_>, data: Stored<T>| {
            let places = self.places.read(job, data.shape())?;
            results::reserve_completion(job, &data, places.is_some(), &[])?;
            let completed = job.time(|| match &data {
                Stored::Dense(data) => model.transform(data.matrix()),
                Stored::Sparse(data) => model.transform_sparse(data.matrix()),
            })?;
            results::write_completion(job, &data, places.as_deref(), &completed)
        };
        match Samples::streamed(job, &self.input, Streams::Rows.only_if(self.places.at.is_none()))?
        {
            Some(samples) => {
                samples
                    .each(job, &mut |job, views| complete(job, Stored::Dense(views[0].clone())))?;
            }
            None => job.read_stored(&self.input).and_then(|data| complete(job, data))?,
        }
        Ok(None)
    }

    fn encode<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let (model, samples) = (Encoder::<T>::load(&self.model)?, self.samples(job)?);
        let coder = match job.options.missing() {
            Missing::Nan => model.coder().missing(Missing::Nan),
            Missing::Reject => model.coder(),
        };
        results::reserve_codes(job, &[], &[])?;
        results::encode(job, &samples, model.dictionary(), coder)
    }

    fn label<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let (model, truth) = (ClusterModel::load(&self.model)?, self.truth.read(job, &self.input)?);
        let mut scored = Vec::new();
        self.each_block::<T>(job, |job, data| {
            job.output.reserve(&["labels"], &[], &[])?;
            let labels = job.time(|| model.predict(data.matrix()))?;
            truth.iter().try_for_each(|truth| truth.check_block(job, labels.len()))?;
            scored.extend(labels.iter().filter(|_| truth.is_some()));
            job.output.labels(&labels, (labels.len(), 1), &[])
        })?;
        truth.iter().try_for_each(|truth| results::score_labels(job, &scored, truth))?;
        Ok(None)
    }

    fn screen<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let model = OutlierModel::<T>::load(&self.model)?;
        self.each_block(job, |job, data| {
            results::reserve_screening(job, data, &[])?;
            let found = job.time(|| model.transform(data.matrix()))?;
            results::write_screening(job, data, &found)
        })
    }
}
