//! Plots as SVG text. The viewer supplies the font.

use anyhow::Result;
use matrix_io::{MatRef, Real};
use plotters::prelude::*;

const SIZE: (u32, u32) = (640, 480);
const FONT: (&str, u32) = ("sans-serif", 16);
const MOST_POINTS: usize = 4000;

/// Each value against its place, from 1.
pub(crate) fn scree(name: &str, values: &[f64]) -> Result<String> {
    let points = values.iter().enumerate().map(|(at, &value)| ([(at + 1) as f64, value], 0));
    scatter(["component", name], points.take(MOST_POINTS).collect(), true)
}

/// The first two columns against each other, or the only one against the sample's number. Each
/// label has a colour.
pub(crate) fn scores<T: Real>(scores: MatRef<'_, T>, labels: &[usize]) -> Result<String> {
    let point = |i: usize| match scores.ncols() {
        1 => [i as f64, scores[(i, 0)].widen()],
        _ => [scores[(i, 0)].widen(), scores[(i, 1)].widen()],
    };
    let shown = (0..scores.nrows()).step_by(scores.nrows().div_ceil(MOST_POINTS));
    let names = if scores.ncols() == 1 { ["sample", "score 1"] } else { ["score 1", "score 2"] };
    scatter(names, shown.map(|i| (point(i), labels.get(i).copied().unwrap_or(0))).collect(), false)
}

fn scatter(names: [&str; 2], points: Vec<([f64; 2], usize)>, is_series: bool) -> Result<String> {
    let [x, y] = [0, 1].map(|at| Axis::new(names[at], points.iter().map(|point| point.0[at])));
    let (mut svg, place) = (String::new(), |at: [f64; 2]| (at[0] / x.unit, at[1] / y.unit));
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        area.fill(&WHITE)?;
        let mut builder = ChartBuilder::on(&area);
        let builder = builder.margin(16).x_label_area_size(48).y_label_area_size(80);
        let mut chart = builder.build_cartesian_2d(x.range.clone(), y.range.clone())?;
        chart
            .configure_mesh()
            .x_desc(&x.name)
            .y_desc(&y.name)
            .label_style(FONT)
            .max_light_lines(0)
            .draw()?;
        let colour = |label: usize| Palette99::pick(label.wrapping_add(3));
        if is_series {
            chart.draw_series(LineSeries::new(
                points.iter().map(|point| place(point.0)),
                colour(0),
            ))?;
        }
        chart.draw_series(
            points
                .iter()
                .map(|&(at, label)| Circle::new(place(at), 3, colour(label).mix(0.7).filled())),
        )?;
        area.present()?;
    }
    Ok(svg)
}

/// It holds zero, and counts in a power of ten if its numbers would be long.
struct Axis {
    name: String,
    unit: f64,
    range: std::ops::Range<f64>,
}

impl Axis {
    fn new(name: &str, values: impl Iterator<Item = f64>) -> Self {
        let (low, high) =
            values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
        let size = f64::max(high, -low).clamp(1e-300, 1e300);
        let power = if (1e-2..1e5).contains(&size) || low == high {
            0
        } else {
            size.log10().floor() as i32
        };
        let (unit, name) = (
            10_f64.powi(power),
            if power == 0 { name.into() } else { format!("{name} / 1e{power}") },
        );
        let (low, high) = (low.max(-size) / unit, high.min(size) / unit);
        let margin = if low == high { 1.0 } else { (0.04 * (high - low)).max(1e-4) };
        Self { name, unit, range: low - margin..high + margin }
    }
}
