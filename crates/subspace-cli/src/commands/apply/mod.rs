//! `subspace apply`.

mod classical_models;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, bail, ensure};
use classical::{CcaModel, IcaModel, KernelCcaModel, KernelLdaModel, LdaModel};
use cluster::ClusterModel;
use low_rank::{
    CompletionModel, LrrModel, Missing, OutlierModel, Projection, Real, Report, Subspace,
    model_file::{self, Model},
};
use matrix_io::Stored;
use serde_json::json;
use sparse_coding::{Dictionary, Encoder};

use super::complete::Places;
use crate::{job::Job, options::Common, results};

pub(super) const ABOUT: &str = "Apply a saved model to new samples";
pub(super) const EXAMPLES: &str = "\
Writes what the model's own command writes, but no model. Low-rank and sparse models compute in their own precision.

Example:
  subspace apply results/model.subspace unseen.npy --out cleaned";

#[derive(clap::Args)]
pub(crate) struct Apply {
    /// A model.subspace file that another command wrote
    model: PathBuf,

    /// The new samples: a .npy, .npz, .mat or .mtx file, or a folder of images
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
            Projection::<f64>::KIND => self.clean::<T>(&mut job)?,
            LrrModel::<f64>::KIND => self.represent::<T>(&mut job)?,
            OutlierModel::<f64>::KIND => self.screen::<T>(&mut job)?,
            CompletionModel::<f64>::KIND => self.fold_in::<T>(&mut job)?,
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
    fn split_robustly<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let mut model = Subspace::<T>::load(&self.model)?;
        if job.options.missing() == Missing::Nan {
            model = model.missing(Missing::Nan);
        }
        let data = job.read::<T>(&self.input)?;
        results::reserve_split(job, &data, &[])?;
        let (low_rank, sparse, report) = job.time(|| model.split(data.matrix()))?;
        results::write_split(job, &data, low_rank.as_ref(), sparse.as_ref())?;
        Ok(Some(report))
    }

    fn clean<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let (model, data) = (Projection::<T>::load(&self.model)?, job.read::<T>(&self.input)?);
        results::reserve_split(job, &data, &[])?;
        let (low_rank, sparse) = job.time(|| model.split(data.matrix()))?;
        results::write_split(job, &data, low_rank.as_ref(), sparse.as_ref())?;
        Ok(None)
    }

    fn represent<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let (model, data) = (LrrModel::<T>::load(&self.model)?, job.read::<T>(&self.input)?);
        results::reserve_representation(job, &data, &[])?;
        let found = job.time(|| model.transform(data.matrix()))?;
        results::write_representation(job, &data, &found)?;
        Ok(None)
    }

    fn fold_in<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let (model, data) =
            (CompletionModel::<T>::load(&self.model)?, job.read_stored::<T>(&self.input)?);
        let places = self.places.read(job, data.shape())?;
        results::reserve_completion(job, &data, places.is_some(), &[])?;
        let completed = job.time(|| match &data {
            Stored::Dense(data) => model.fold_in(data.matrix()),
            Stored::Sparse(data) => model.fold_in_sparse(data.matrix()),
        })?;
        results::write_completion(job, &data, places.as_deref(), &completed)?;
        Ok(None)
    }

    fn encode<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let (model, data) = (Encoder::<T>::load(&self.model)?, job.read::<T>(&self.input)?);
        let coder = match job.options.missing() {
            Missing::Nan => model.coder().missing(Missing::Nan),
            Missing::Reject => model.coder(),
        };
        results::reserve_codes(job, &[], &[])?;
        let codes =
            job.fit(|control| model.dictionary().encode_with(data.matrix(), coder, control))?;
        results::write_codes(job, &codes)?;
        Ok(Some(codes.report().clone()))
    }

    fn label<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let (model, data) = (ClusterModel::load(&self.model)?, job.read::<T>(&self.input)?);
        let truth = self.truth.read(job, data.matrix().nrows())?;
        job.output.reserve(&["labels"], &[], &[])?;
        let labels = job.time(|| model.predict(data.matrix()))?;
        results::write_labels(job, &labels, truth.as_deref())?;
        Ok(None)
    }

    fn screen<T: Real>(&self, job: &mut Job<'_>) -> Result<Option<Report>> {
        let (model, data) = (OutlierModel::<T>::load(&self.model)?, job.read::<T>(&self.input)?);
        results::reserve_screening(job, &data, &[])?;
        let found = job.time(|| model.transform(data.matrix()))?;
        results::write_screening(job, &data, &found)?;
        Ok(None)
    }
}
