//! Plots as SVG text. The viewer supplies the font.

use anyhow::Result;
use matrix_io::{MatRef, Real};
use plotters::prelude::*;

const SIZE: (u32, u32) = (640, 480);
const FONT: (&str, u32) = ("sans-serif", 16);
const MOST_POINTS: usize = 4000;
/// More names than this would hide each other.
const MOST_NAMES: usize = 60;

#[derive(Clone, Default)]
struct Point {
    at: [f64; 2],
    /// Each has a colour.
    label: usize,
    name: String,
}

/// Each value against its place, from 1.
pub(crate) fn scree(name: &str, values: &[f64]) -> Result<String> {
    let point =
        |(at, &value): (usize, &f64)| Point { at: [(at + 1) as f64, value], ..Point::default() };
    scatter(
        ["component", name],
        &Vec::from_iter(values.iter().enumerate().map(point).take(MOST_POINTS)),
        true,
    )
}

/// Each feature by its weights in the first two `components`.
pub(crate) fn features(components: MatRef<'_, f64>, names: &[String]) -> Result<String> {
    let mut points = Points::default();
    points.add(components.transpose(), &[], names);
    points.plot("feature", "component")
}

/// Evenly spaced rows of a matrix that comes in blocks: the first two columns, or the only one
/// against the row's number.
#[derive(Default)]
pub(crate) struct Points {
    kept: Vec<Point>,
    seen: usize,
    /// How often the points have been thinned to every other one.
    halvings: u32,
    columns: usize,
}

impl Points {
    pub(crate) fn add<T: Real>(
        &mut self,
        block: MatRef<'_, T>,
        labels: &[usize],
        names: &[String],
    ) {
        while (self.seen + block.nrows()) >> self.halvings > MOST_POINTS {
            self.kept = self.kept.iter().step_by(2).cloned().collect();
            self.halvings += 1;
        }
        let step = 1 << self.halvings;
        for i in (self.seen.next_multiple_of(step) - self.seen..block.nrows()).step_by(step) {
            let value = |j: usize| block[(i, j)].widen();
            let at = if block.ncols() == 1 {
                [(self.seen + i) as f64, value(0)]
            } else {
                [value(0), value(1)]
            };
            let name =
                names.get(i).map(|name| name.replace(char::is_control, " ")).unwrap_or_default();
            self.kept.push(Point { at, label: labels.get(i).copied().unwrap_or(0), name });
        }
        (self.seen, self.columns) = (self.seen + block.nrows(), block.ncols());
    }

    /// As scores; `None` if there are none.
    pub(crate) fn to_svg(&self) -> Result<Option<String>> {
        (self.seen > 0).then(|| self.plot("sample", "score")).transpose()
    }

    fn plot(&self, row: &str, column: &str) -> Result<String> {
        let [first, second] = [1, 2].map(|number| format!("{column} {number}"));
        scatter(
            if self.columns == 1 { [row, &first] } else { [&first, &second] },
            &self.kept,
            false,
        )
    }
}

fn scatter(names: [&str; 2], points: &[Point], is_series: bool) -> Result<String> {
    let [x, y] = [0, 1].map(|at| Axis::new(names[at], points.iter().map(|point| point.at[at])));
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
                points.iter().map(|point| place(point.at)),
                colour(0),
            ))?;
        }
        chart.draw_series(
            points.iter().map(|point| {
                Circle::new(place(point.at), 3, colour(point.label).mix(0.7).filled())
            }),
        )?;
        let named =
            points.iter().filter(|point| points.len() <= MOST_NAMES && !point.name.is_empty());
        chart.draw_series(named.map(|point| {
            EmptyElement::at(place(point.at)) + Text::new(point.name.clone(), (5, -5), (FONT.0, 12))
        }))?;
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
