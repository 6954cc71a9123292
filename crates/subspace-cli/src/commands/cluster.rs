//! `subspace cluster`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use cluster::{
    Affinity, AutoCluster, Clustering, ElasticNet, Expression, Gpca, Graph, KMeans, KSubspaces,
    LeastSquares, Linking, Lrr, MatRef, NCut, Omp, Ransac, Real, Shape, Spectral, Ssc,
    SubspaceClustering,
};
use matrix_io::Stored;
use serde_json::{Value, json};

use super::given;
use crate::{job::Job, results};

/// The atoms of each code of ssc-omp, without `--dimension`.
const SPARSITY: usize = 5;

pub(super) const ABOUT: &str = "Group the samples: blobs, curved shapes or subspaces";
pub(super) const EXAMPLES: &str = "\
Writes labels (from 0), model.subspace and report.json. Methods that cut a graph add affinity.png, kmeans
adds centres, and subspace methods add origins and bases (the rows of each cluster in turn).

Examples:
  subspace cluster samples.npy --out groups
  subspace cluster faces.npz --var fea --clusters 40 --truth faces.npz --truth-var gnd --out groups
  subspace cluster tracks.npy --clusters 2 --method ssc --affine --published --lambda 800 --out motions
  subspace cluster graph.mtx --precomputed --method ncut --out parts";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Cluster {
    /// An array, a table, a video or a folder of images
    input: PathBuf,

    /// The number of clusters [default: estimated]
    #[arg(long, value_name = "K")]
    clusters: Option<usize>,

    /// The method [default: auto, or spectral with --precomputed]
    #[arg(long, value_enum, ignore_case = true)]
    method: Option<Method>,

    /// The links of each sample [default: 10 for spectral and ncut; the paper's for subspace methods]
    #[arg(long, alias = "neighbours", value_name = "N")]
    neighbors: Option<usize>,

    /// λ of lrr, ensc and lsr, or α of ssc [default: from the data; 0.9 for ensc, 20 for ssc]
    #[arg(long)]
    lambda: Option<f64>,

    /// For spectral and ncut, link all pairs by exp(−γ·distance²); for ensc, the weight of the fit
    #[arg(long)]
    gamma: Option<f64>,

    /// The dimension of the subspaces, at most; for shape, ssc-omp [default: 5], ksubspaces, ransac and gpca
    #[arg(long, value_name = "N")]
    dimension: Option<usize>,

    /// For ssc: the subspaces need not pass through zero
    #[arg(long)]
    affine: bool,

    /// For ssc: some entries are outliers, as the shadows on faces are
    #[arg(long)]
    outlier_entries: bool,

    /// For ssc: the paper's solver, which stops short of the optimum and does better on tracks of points
    #[arg(long, conflicts_with = "outlier_entries")]
    published: bool,

    /// For spectral and ncut: the input is a square affinity, dense or sparse
    #[arg(long, conflicts_with_all = ["neighbors", "gamma", "max_samples"])]
    precomputed: bool,

    /// For ncut: make every cut whose NCut is at most this
    #[arg(long, value_name = "NCUT")]
    threshold: Option<f64>,

    /// For kmeans, lrr and ssc: the residual or gap to reach
    #[arg(long)]
    tolerance: Option<f64>,

    /// For kmeans, lrr, and ssc with --outlier-entries or --published: stop after this many iterations
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,

    /// The most samples for a method whose cost is quadratic [default: 8192; 131072 for sparse codes]
    #[arg(long, value_name = "N")]
    max_samples: Option<usize>,

    #[command(flatten)]
    truth: results::Truth,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Tries graphs for blobs, shapes and subspaces, and cuts the best
    Auto,
    /// Compact groups; needs --clusters
    Kmeans,
    /// Spectral clustering
    Spectral,
    /// Recursive normalised cuts, with their tree
    Ncut,
    /// Low-rank representation, which sets outliers aside
    Lrr,
    /// The shape interaction matrix; its robust form with --dimension
    Shape,
    /// Sparse subspace clustering
    Ssc,
    /// The same by greedy codes
    SscOmp,
    /// Elastic-net subspace clustering
    Ensc,
    /// Least squares regression
    Lsr,
    /// The l½ penalty with a graph penalty
    HalfNorm,
    /// K-subspaces; needs --clusters and --dimension, as the next two do
    Ksubspaces,
    /// A baseline for small problems
    Ransac,
    /// A baseline for small, clean problems
    Gpca,
}

enum Input<'a, T> {
    Samples(MatRef<'a, T>),
    Graph(Graph),
}

impl super::Command for Cluster {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let method = self.method.unwrap_or(match self.precomputed {
            true => Method::Spectral,
            false => Method::Auto,
        });
        self.check_options(method)?;
        let truth = self.truth.read(&mut job, &self.input)?;
        let data;
        let (input, samples) = if self.precomputed {
            let graph = match job.read_stored::<T>(&self.input)? {
                Stored::Dense(data) => Graph::from_dense(data.matrix())?,
                Stored::Sparse(data) => Graph::from_sparse(data.matrix())?,
            };
            (Input::Graph(graph.clone()), graph.vertices())
        } else {
            data = job.read::<T>(&self.input)?;
            (Input::Samples(data.matrix()), data.matrix().nrows())
        };
        truth.iter().try_for_each(|truth| truth.check_block(&job, samples))?;
        results::reserve_clustering(&job)?;
        let (found, mut settings) = self.fit(method, &input, &mut job)?;

        if self.clusters.is_some_and(|asked| found.count() < asked) {
            job.say(&format!("the samples fall into only {} clusters", found.count()));
        }
        results::write_clustering(&mut job, &found)?;
        truth
            .iter()
            .try_for_each(|truth| results::score_labels(&mut job, found.labels(), truth))?;
        job.output.labels(found.labels(), (samples, 1), &[])?;
        settings["method"] = json!(name(method));
        job.finish("cluster", &settings, Some(found.report()))
    }
}

fn name(method: Method) -> String {
    method.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

impl Cluster {
    /// Refuses an option that `method` would ignore.
    fn check_options(&self, method: Method) -> Result<()> {
        use Method::*;

        let on_graphs = [Spectral, Ncut, Lrr, Shape, Ssc, SscOmp, Ensc, Lsr, HalfNorm];
        let options: [(_, _, &[Method]); _] = [
            ("neighbors", self.neighbors.is_some(), &on_graphs),
            ("max-samples", self.max_samples.is_some(), &on_graphs),
            ("lambda", self.lambda.is_some(), &[Lrr, Ssc, Ensc, Lsr]),
            ("gamma", self.gamma.is_some(), &[Spectral, Ncut, Ensc]),
            ("dimension", self.dimension.is_some(), &[Shape, SscOmp, Ksubspaces, Ransac, Gpca]),
            ("affine", self.affine, &[Ssc]),
            ("outlier-entries", self.outlier_entries, &[Ssc]),
            ("published", self.published, &[Ssc]),
            ("precomputed", self.precomputed, &[Spectral, Ncut]),
            ("threshold", self.threshold.is_some(), &[Ncut]),
            ("tolerance", self.tolerance.is_some(), &[Kmeans, Lrr, Ssc]),
            ("max-iterations", self.max_iterations.is_some(), &[Kmeans, Lrr, Ssc]),
        ];
        for (option, is_given, methods) in options {
            let names = Vec::from_iter(methods.iter().copied().map(name)).join(", ");
            ensure!(
                !is_given || methods.contains(&method),
                "--method {} takes no --{option}, which is for {names}",
                name(method)
            );
        }
        Ok(())
    }

    /// Returns the settings too.
    fn fit<T: Real>(
        &self,
        method: Method,
        input: &Input<'_, T>,
        job: &mut Job<'_>,
    ) -> Result<(Clustering, Value)> {
        let needs = |option: &str| format!("--method {} needs --{option}", name(method));
        let clusters = || self.clusters.with_context(|| needs("clusters"));
        let dimension = || self.dimension.with_context(|| needs("dimension"));
        let seed = job.options.seed;
        macro_rules! fit {
            ($settings:expr $(, $on_graph:ident)?) => {{
                let settings = $settings;
                let found = match input {
                    Input::Samples(data) => job.fit(|control| settings.fit_with(*data, control))?,
                    $(Input::Graph(graph) => job.fit(|control| settings.$on_graph(graph, control))?,)?
                    #[allow(unreachable_patterns)]
                    Input::Graph(_) => bail!("--method {} needs samples", name(method)),
                };
                Ok((found, json!(settings)))
            }};
        }
        match method {
            Method::Auto => fit!(given!(AutoCluster::new().seed(seed), self, clusters)),
            Method::Kmeans => {
                fit!(given!(KMeans::new(clusters()?).seed(seed), self, tolerance, max_iterations))
            }
            Method::Spectral => {
                let spectral = Spectral::new().seed(seed).affinity(self.affinity()?);
                fit!(given!(spectral, self, clusters, max_samples), fit_graph_with)
            }
            Method::Ncut => {
                let ncut = NCut::new().seed(seed).affinity(self.affinity()?);
                fit!(given!(ncut, self, clusters, threshold, max_samples), fit_graph_with)
            }
            Method::Ksubspaces => fit!(KSubspaces::new(clusters()?, dimension()?).seed(seed)),
            Method::Ransac => fit!(Ransac::new(clusters()?, dimension()?).seed(seed)),
            Method::Gpca => fit!(Gpca::new(clusters()?, dimension()?)),
            _ => {
                let pipeline = SubspaceClustering::new(self.expression(method)).seed(seed);
                let links = self.neighbors.map(Linking::Neighbors);
                let pipeline = links.into_iter().fold(pipeline, SubspaceClustering::linking);
                fit!(given!(pipeline, self, clusters, max_samples))
            }
        }
    }

    fn affinity(&self) -> Result<Affinity> {
        Ok(match (self.neighbors, self.gamma) {
            (Some(_), Some(_)) => bail!("--gamma links all pairs, so it takes no --neighbors"),
            (None, Some(gamma)) => Affinity::Rbf(Some(gamma)),
            (count, None) => count.map(Affinity::SelfTuning).unwrap_or_default(),
        })
    }

    fn expression(&self, method: Method) -> Expression {
        match method {
            Method::Shape => self.dimension.map_or(Shape::Clean, Shape::Robust).into(),
            Method::Ssc => {
                let ssc = Ssc::new().affine(self.affine).outlier_entries(self.outlier_entries);
                let ssc = self.lambda.into_iter().fold(ssc.published(self.published), Ssc::alpha);
                given!(ssc, self, tolerance, max_iterations).into()
            }
            Method::SscOmp => Omp::new().sparsity(self.dimension.unwrap_or(SPARSITY)).into(),
            Method::Ensc => given!(ElasticNet::new(), self, lambda, gamma).into(),
            Method::HalfNorm => cluster::HalfNorm::new().into(),
            Method::Lsr => given!(LeastSquares::new(), self, lambda).into(),
            _ => given!(Lrr::new(), self, lambda, tolerance, max_iterations).into(),
        }
    }
}
