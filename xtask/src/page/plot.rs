//! Plots as SVG text. The viewer supplies the font.

use std::ops::Range;

use anyhow::{Context, ensure};
use plotters::coord::Shift;
use plotters::prelude::*;

const CHART_WIDTH: u32 = 600;
const HEIGHT: u32 = 420;
const MARGIN: i32 = 16;
const FONT: (&str, u32) = ("sans-serif", 17);
/// Generous, since the viewer's font is not known.
const LETTER_WIDTH: u32 = 9;
const LEGEND_INDENT: u32 = 28;
const LEGEND_LINE_HEIGHT: i32 = 24;
const GRID: RGBColor = RGBColor(225, 225, 225);

/// Okabe and Ito's colours, which stay distinct under colour blindness. The faintest come last.
const PALETTE: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(240, 228, 66),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub(crate) struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

impl Series {
    fn finite_points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().copied().filter(|(x, y)| x.is_finite() && y.is_finite())
    }

    fn positive_points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.finite_points().filter(|&(_, y)| y > 0.0)
    }
}

/// A line for each series, on a logarithmic y axis. Points that have no place on it are left out.
pub(crate) fn log_lines(x_label: &str, y_label: &str, series: &[Series]) -> anyhow::Result<String> {
    draw_lines((x_label, y_label), series, true)
}

/// The same on a linear axis that is at least 2 long, as suits percentages.
pub(crate) fn lines(x_label: &str, y_label: &str, series: &[Series]) -> anyhow::Result<String> {
    draw_lines((x_label, y_label), series, false)
}

fn draw_lines(
    (x_label, y_label): (&str, &str),
    series: &[Series],
    is_log: bool,
) -> anyhow::Result<String> {
    // Exponents on a linear axis put every tick on a power of ten, however many decades there are.
    let lines: Vec<Vec<_>> = series
        .iter()
        .map(|series| {
            series.positive_points().map(|(x, y)| (x, if is_log { y.log10() } else { y })).collect()
        })
        .collect();
    let nothing = || format!("no finite, positive value of {y_label} to plot");
    let xs = span(lines.iter().flatten().map(|point| point.0)).with_context(nothing)?;
    let ys = span(lines.iter().flatten().map(|point| point.1)).with_context(nothing)?;
    let ys = if is_log { ys.start.floor()..ys.end.ceil() } else { ys.start - 1.0..ys.end + 1.0 };
    let ticks = if is_log { ((ys.end - ys.start) as usize + 1).min(10) } else { 8 };
    let y_tick = |y: &f64| if is_log { format!("1e{}", y.round() as i32) } else { tick_label(y) };

    with_legend(series, |area| {
        let mut chart = frame(area).build_cartesian_2d(xs, ys)?;
        chart
            .configure_mesh()
            .x_desc(x_label)
            .y_desc(y_label)
            .label_style(FONT)
            .x_label_formatter(&tick_label)
            .y_labels(ticks)
            .y_label_formatter(&y_tick)
            .max_light_lines(0)
            .bold_line_style(GRID)
            .draw()?;
        for (line, colour) in lines.into_iter().zip(colours()) {
            if let [only_point] = line[..] {
                chart.draw_series([Circle::new(only_point, 4, colour.filled())])?;
            }
            chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
        }
        Ok(())
    })
}

/// A grid of `cells`, each (centre x, centre y, share of successes), from black at 0 to white at 1.
/// The `marks` are dots on top of it, and the axes grow to hold them.
pub(crate) fn phase_diagram(
    x_label: &str,
    y_label: &str,
    cells: &[(f64, f64, f64)],
    cell_size: (f64, f64),
    marks: &[Series],
) -> anyhow::Result<String> {
    let (dx, dy) = (cell_size.0 / 2.0, cell_size.1 / 2.0);
    let is_length = |length: f64| length.is_finite() && length > 0.0;
    ensure!(is_length(dx) && is_length(dy), "cell size {cell_size:?} must be finite and positive");
    for cell @ (x, y, share) in cells {
        let valid = x.is_finite() && y.is_finite() && (0.0..=1.0).contains(share);
        ensure!(valid, "cell {cell:?} must have a finite centre and a share from 0 to 1");
    }
    let corners = |&(x, y, _): &(f64, f64, f64)| [(x - dx, y + dy), (x + dx, y - dy)];
    let points =
        || cells.iter().flat_map(corners).chain(marks.iter().flat_map(Series::finite_points));
    let xs = span(points().map(|point| point.0)).context("no cells to plot")?;
    let ys = span(points().map(|point| point.1)).context("no cells to plot")?;
    let outline = Rectangle::new([(xs.start, ys.end), (xs.end, ys.start)], BLACK);

    with_legend(marks, |area| {
        let mut chart = frame(area).build_cartesian_2d(xs, ys)?;
        chart
            .configure_mesh()
            .x_desc(x_label)
            .y_desc(y_label)
            .label_style(FONT)
            .x_label_formatter(&tick_label)
            .y_label_formatter(&tick_label)
            .disable_mesh()
            .draw()?;
        // Each cell is also outlined in its own grey, or seams would show between neighbours.
        chart.draw_series(cells.iter().flat_map(|cell| {
            let grey = grey(cell.2);
            [grey.filled(), grey.into()].map(|style| Rectangle::new(corners(cell), style))
        }))?;
        chart.draw_series([outline])?;
        for (series, colour) in marks.iter().zip(colours()) {
            // The white rim keeps a dot visible on every grey.
            chart.draw_series(series.finite_points().flat_map(|point| {
                [Circle::new(point, 6, WHITE.filled()), Circle::new(point, 5, colour.filled())]
            }))?;
        }
        Ok(())
    })
}

/// Puts the legend beside the chart, where it hides no data.
fn with_legend(
    series: &[Series],
    draw_chart: impl FnOnce(&Area) -> anyhow::Result<()>,
) -> anyhow::Result<String> {
    let entry_width =
        |series: &Series| LEGEND_INDENT + LETTER_WIDTH * series.name.chars().count() as u32;
    let width = CHART_WIDTH + series.iter().map(entry_width).max().unwrap_or(0);
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, (width, HEIGHT)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let (chart, legend) = canvas.split_horizontally(CHART_WIDTH);
        draw_chart(&chart)?;
        for (line, (series, colour)) in (0..).zip(series.iter().zip(colours())) {
            let top = MARGIN + line * LEGEND_LINE_HEIGHT;
            legend.draw(&Circle::new((14, top + 5), 5, colour.filled()))?;
            legend.draw(&Text::new(series.name.as_str(), (LEGEND_INDENT as i32, top), FONT))?;
        }
        canvas.present()?;
    }
    Ok(svg)
}

fn frame<'a, 'b>(area: &'a Area<'b>) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(MARGIN).x_label_area_size(48).y_label_area_size(72);
    builder
}

fn colours() -> impl Iterator<Item = RGBColor> {
    PALETTE.into_iter().cycle()
}

fn grey(share: f64) -> RGBColor {
    let level = (share * 255.0).round() as u8;
    RGBColor(level, level, level)
}

/// Single precision drops the rounding error of a computed tick, as in 0.30000000000000004.
fn tick_label(value: &f64) -> String {
    (*value as f32).to_string()
}

/// The range of `values`, widened if they are all equal.
fn span(values: impl Iterator<Item = f64>) -> Option<Range<f64>> {
    let (low, high) =
        values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    Some(if low < high { low..high } else { low - 0.5..high + 0.5 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_series(name: &str, points: &[(f64, f64)]) -> [Series; 1] {
        [Series { name: name.into(), points: points.into() }]
    }

    #[test]
    fn labels_are_escaped() {
        let series = one_series("<name>", &[(0.0, 1.0), (1.0, 0.1)]);
        let lines = log_lines("<x>", "<y>", &series);
        let phases = phase_diagram("<x>", "<y>", &[(0.5, 0.5, 1.0)], (1.0, 1.0), &series);
        for svg in [lines.unwrap(), phases.unwrap()] {
            assert!(
                ["&lt;x&gt;", "&lt;y&gt;", "&lt;name&gt;"].iter().all(|text| svg.contains(text))
            );
        }
    }

    #[test]
    fn points_off_the_logarithmic_axis_are_left_out() {
        let plot = |points| log_lines("x", "y", &one_series("gap", points));
        let points = [(1.0, 1e-3), (2.0, 0.0), (3.0, -1.0), (4.0, f64::NAN), (f64::INFINITY, 1.0)];
        assert_eq!(plot(&points).unwrap(), plot(&points[..1]).unwrap());
        assert!(plot(&points[1..]).is_err());
    }

    #[test]
    fn a_phase_diagram_refuses_what_it_cannot_show() {
        let plot = |cells, size| phase_diagram("x", "y", cells, size, &[]);
        assert!(plot(&[(0.0, 0.0, 0.5)], (1.0, 1.0)).unwrap().contains("#808080"));
        assert!(plot(&[(0.0, 0.0, 1.5)], (1.0, 1.0)).is_err());
        assert!(plot(&[(0.0, 0.0, 0.5)], (0.0, 1.0)).is_err());
        assert!(plot(&[], (1.0, 1.0)).is_err());
    }
}
