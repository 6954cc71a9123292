//! The result of every method.

use core_linalg::{Error, Mat, MatRef, Matrix, Real, Report, Result, Stages};

use crate::{Choice, ClusterModel, Flat, Graph, Node, samples::groups};

/// Labels of rows or vertices, numbered by first appearance.
#[derive(Clone, Debug)]
pub(crate) struct Partition {
    pub(crate) labels: Vec<usize>,
    /// The number that each label had before.
    pub(crate) former: Vec<usize>,
    pub(crate) report: Report,
    pub(crate) eigenvalues: Vec<f64>,
}

impl Partition {
    pub(crate) fn new(mut labels: Vec<usize>, report: Report) -> Self {
        let mut numbers = vec![None; labels.iter().max().map_or(0, |highest| highest + 1)];
        let mut former = Vec::new();
        for label in &mut labels {
            *label = *numbers[*label].get_or_insert_with(|| {
                former.push(*label);
                former.len() - 1
            });
        }
        Self { labels, former, report, eigenvalues: Vec::new() }
    }
}

/// A label for each sample, and the evidence.
#[derive(Clone, Debug)]
pub struct Clustering {
    pub(crate) labels: Vec<usize>,
    pub(crate) report: Report,
    pub(crate) eigenvalues: Vec<f64>,
    /// With the label of each vertex.
    pub(crate) graph: Option<(Graph, Vec<usize>)>,
    pub(crate) model: Option<ClusterModel>,
    pub(crate) outliers: Vec<usize>,
    pub(crate) tree: Vec<Node>,
    pub(crate) choice: Option<Choice>,
}

impl From<Partition> for Clustering {
    fn from(Partition { labels, report, eigenvalues, .. }: Partition) -> Self {
        let (graph, model, outliers, tree, choice) = Default::default();
        Self { labels, report, eigenvalues, graph, model, outliers, tree, choice }
    }
}

impl Clustering {
    /// The cluster of each sample, numbered from 0 in order of first appearance. Equal samples
    /// share a label.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The number of clusters. It is less than was asked for if the samples do not differ enough.
    pub fn count(&self) -> usize {
        self.labels.iter().max().map_or(0, |highest| highest + 1)
    }

    /// The samples in each cluster.
    pub fn members(&self) -> Vec<Vec<usize>> {
        groups(&self.labels)
    }

    /// How the main solver ended: that of the self-expression if there is one, or else the
    /// eigensolver. The objective of a cut is its NCut.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// After a spectral cut, the smallest eigenvalues of the normalised Laplacian, rising. Each
    /// connected part of the graph adds a zero.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// After [`KMeans`](crate::KMeans), the centres: clusters x features.
    pub fn centers(&self) -> Option<MatRef<'_, f64>> {
        self.model.as_ref().and_then(ClusterModel::centers)
    }

    /// After a method that fits subspaces, that of each cluster.
    pub fn subspaces(&self) -> &[Flat] {
        self.model.as_ref().map_or(&[], ClusterModel::subspaces)
    }

    /// The samples that were left out of the cut, as outliers or for lack of links. They have the
    /// labels that [`predict`](Self::predict) gives.
    pub fn outliers(&self) -> &[usize] {
        &self.outliers
    }

    /// After [`NCut`](crate::NCut)'s recursive cuts, their tree. The root comes first.
    pub fn tree(&self) -> &[Node] {
        &self.tree
    }

    /// What [`AutoCluster`](crate::AutoCluster) chose.
    pub fn choice(&self) -> Option<Choice> {
        self.choice
    }

    /// The model that labels new samples, and that is saved.
    ///
    /// # Errors
    ///
    /// A graph was given in place of samples.
    pub fn model(&self) -> Result<&ClusterModel> {
        self.model.as_ref().ok_or_else(|| {
            Error::parameter("the input", format_args!("a graph"), "samples, to label new ones")
        })
    }

    /// The cluster of each of the new `samples`.
    ///
    /// # Errors
    ///
    /// As for [`model`](Self::model) and [`ClusterModel::predict`].
    pub fn predict<T: Real>(&self, samples: impl Matrix<T>) -> Result<Vec<usize>> {
        self.model()?.predict(samples)
    }

    /// If a graph was cut, its weights with the vertices sorted by cluster, summed into at most
    /// `side` x `side` cells and divided by the largest sum.
    pub fn sorted_affinity(&self, side: usize) -> Option<Mat<f64>> {
        let (graph, labels) = self.graph.as_ref()?;
        let (side, mut cells) = (side.clamp(1, labels.len()), vec![0; labels.len()]);
        for (place, vertex) in groups(labels).into_iter().flatten().enumerate() {
            cells[vertex] = place * side / labels.len();
        }
        let mut sums = Mat::<f64>::zeros(side, side);
        graph.weights().triplets().for_each(|(i, j, weight)| sums[(cells[j], cells[i])] += weight);
        let largest = sums.norm_max().max(f64::MIN_POSITIVE);
        Some(Mat::from_fn(side, side, |i, j| sums[(i, j)] / largest))
    }

    /// The result of cutting `graph`.
    pub(crate) fn of_graph(partition: Partition, graph: Graph) -> Self {
        Self { graph: Some((graph, partition.labels.clone())), ..partition.into() }
    }

    /// Takes the labels as those of the `kept` rows of `total`. The `others` are labelled by `label`.
    pub(crate) fn extended(
        mut self,
        kept: &[usize],
        total: usize,
        label: impl FnOnce(&ClusterModel, &[usize]) -> Vec<usize>,
    ) -> Self {
        let Some(model) = self.model.as_mut().filter(|_| kept.len() < total) else { return self };
        self.outliers = (0..total).filter(|row| kept.binary_search(row).is_err()).collect();
        let mut labels = vec![0; total];
        let of_outliers = self.outliers.iter().zip(label(model, &self.outliers));
        kept.iter().zip(self.labels).chain(of_outliers).for_each(|(&row, new)| labels[row] = new);
        let Partition { labels, former, report, .. } = Partition::new(labels, self.report);
        model.reorder(&former);
        Self { labels, report, ..self }
    }

    /// Takes the labels as those of distinct rows, and gives each sample that of its place.
    pub(crate) fn spread(self, places: &[usize]) -> Self {
        let is_outlier = |&sample: &usize| self.outliers.binary_search(&places[sample]).is_ok();
        let outliers = (0..places.len()).filter(is_outlier).collect();
        Self { labels: places.iter().map(|&place| self.labels[place]).collect(), outliers, ..self }
    }

    pub(crate) fn finish(self, stages: &Stages<'_>) -> Result<Self> {
        stages.finish(self.report.clone(), |report| Self { report, ..self })
    }
}
