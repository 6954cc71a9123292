//! The low end of the normalised Laplacian's spectrum, part by connected part.

use core_linalg::{
    PartialEigen, Report, Result, Stages, Stop,
    gather::{self, Block},
};

use super::{Graph, entries, sparse_rows};
use crate::samples::Rows;

/// An eigenvalue of D^-½ W D^-½ from which one more product costs its vector no accuracy.
const POLISHED_FROM: f64 = 0.5;

#[derive(Clone, Copy)]
pub(crate) struct Request {
    /// The eigenvalues of the whole graph that are needed.
    pub(crate) count: usize,
    /// See [`PartialEigen::angle`].
    pub(crate) angle: f64,
    pub(crate) seed: u64,
}

/// A connected part and its smallest eigenpairs.
pub(crate) struct Piece {
    pub(crate) vertices: Vec<usize>,
    /// The square roots of their degrees, at unit length: the first eigenvector.
    pub(crate) roots: Vec<f64>,
    pub(crate) values: Vec<f64>,
    /// A vertex a row.
    pub(crate) vectors: Rows,
}

pub(crate) struct Spectrum {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) report: Report,
}

impl Spectrum {
    /// `parts` are the graph's components. Each has one zero, so the solver never meets them together.
    pub(crate) fn of(
        graph: &Graph,
        parts: Vec<Vec<usize>>,
        request: Request,
        stages: &Stages<'_>,
    ) -> Result<Self> {
        let (degrees, each) = (graph.degrees(), request.count.saturating_sub(parts.len()) + 1);
        let mut report = Report { stop: Stop::Converged, ..Report::completed(0) };
        let mut pieces = Vec::new();
        for vertices in parts {
            let mut piece = Piece::trivial(vertices, &degrees);
            let count = each.min(piece.vertices.len());
            if count > 1 {
                let own = piece.solve(
                    &graph.among(&piece.vertices)?,
                    Request { count, ..request },
                    stages,
                )?;
                report.iterations = report.iterations.max(own.iterations);
                report.residual = report.residual.max(own.residual);
            }
            pieces.push(piece);
        }
        Ok(Self { pieces, report })
    }

    /// Up to `count` eigenvalues, rising, each with its piece and its place there.
    pub(crate) fn smallest(&self, count: usize) -> Vec<(f64, usize, usize)> {
        let of_piece = |(at, piece): (usize, &Piece)| {
            Vec::from_iter(piece.values.iter().enumerate().map(|(pair, &value)| (value, at, pair)))
        };
        let mut all: Vec<_> = self.pieces.iter().enumerate().flat_map(of_piece).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2)));
        all.truncate(count);
        all
    }

    pub(crate) fn values(&self, count: usize) -> Vec<f64> {
        self.smallest(count).iter().map(|pair| pair.0).collect()
    }
}

impl Piece {
    fn trivial(vertices: Vec<usize>, degrees: &[f64]) -> Self {
        let volume: f64 = vertices.iter().map(|&vertex| degrees[vertex]).sum();
        let root =
            |&vertex: &usize| if volume > 0.0 { (degrees[vertex] / volume).sqrt() } else { 1.0 };
        let roots: Vec<f64> = vertices.iter().map(root).collect();
        let vectors = Rows::from_rows(roots.len(), 1, |at, row| row[0] = roots[at]);
        Self { vertices, roots, values: vec![0.0], vectors }
    }

    fn solve(&mut self, graph: &Graph, request: Request, stages: &Stages<'_>) -> Result<Report> {
        let scales: Vec<f64> = graph.degrees().iter().map(|degree| degree.sqrt().recip()).collect();
        let normalized = sparse_rows(graph.vertices(), |i, row| {
            let edges = entries(graph.weights(), i);
            row.extend(edges.map(|(j, weight)| (j, weight * (scales[i] * scales[j as usize]))));
        })?;
        let solver = PartialEigen::largest(request.count).bounds(-1.0, 1.0);
        let solver = solver.angle(request.angle).seed(request.seed);
        let (eigen, report) =
            stages.run(0.3..0.9, |control| solver.solve_with(&normalized, control))?;

        // At a vertex of tiny degree a vector is all rounding, until it is taken from the neighbours.
        let polished = gather::multiply(&normalized, &Block::copy_of(eigen.vectors.as_ref()));
        self.vectors = Rows::from_rows(graph.vertices(), request.count, |i, row| {
            for (j, (out, &value)) in row.iter_mut().zip(&eigen.values).enumerate() {
                let is_safe = value >= POLISHED_FROM;
                *out = if is_safe { polished.row(i)[j] / value } else { eigen.vectors[(i, j)] };
            }
        });
        self.values.extend(eigen.values[1..].iter().map(|value| (1.0 - value).max(0.0)));
        Ok(report)
    }
}
