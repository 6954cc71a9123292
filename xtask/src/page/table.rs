//! A table of text, as Markdown for the terminal and as HTML for the page.

use std::{fmt, iter};

use maud::{Html, html};

/// Some Markdown readers want three dashes under each heading.
const NARROWEST_COLUMN: usize = 3;

pub(crate) struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(header: &[&str]) -> Self {
        Self { header: header.iter().map(|&name| name.to_owned()).collect(), rows: Vec::new() }
    }

    /// A short row is shown with empty cells at its end.
    pub(crate) fn push(&mut self, row: Vec<String>) {
        self.rows.push(row);
    }

    pub(super) fn to_html(&self) -> Html {
        html! {
            div.table {
                table {
                    thead { tr { @for name in self.padded(&self.header) { th { (name) } } } }
                    tbody {
                        @for row in &self.rows {
                            tr {
                                @for cell in self.padded(row) {
                                    td class=[verdict_class(cell)] { (cell) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    fn columns(&self) -> usize {
        self.rows.iter().map(Vec::len).fold(self.header.len(), usize::max)
    }

    fn padded<'a>(&self, row: &'a [String]) -> impl Iterator<Item = &'a str> {
        row.iter().map(String::as_str).chain(iter::repeat("")).take(self.columns())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines: Vec<Vec<String>> = iter::once(&self.header)
            .chain(&self.rows)
            .map(|row| self.padded(row).map(markdown_cell).collect())
            .collect();
        let widths: Vec<usize> = (0..self.columns())
            .map(|column| lines.iter().map(move |line| line[column].chars().count()))
            .map(|lengths| lengths.fold(NARROWEST_COLUMN, usize::max))
            .collect();
        lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());

        for line in &lines {
            for (cell, &width) in line.iter().zip(&widths) {
                write!(f, "| {cell:width$} ")?;
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

fn markdown_cell(text: &str) -> String {
    text.replace('|', r"\|").replace('\n', " ")
}

fn verdict_class(cell: &str) -> Option<&'static str> {
    match cell {
        "pass" => Some("pass"),
        "MISS" => Some("miss"),
        "no data" => Some("no-data"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_is_aligned_whatever_the_cells_hold() {
        let mut table = Table::new(&["λ", "norm"]);
        table.push(vec!["1 ± 2".into(), "|x|".into()]);
        table.push(vec!["a\nb".into()]);
        let expected = "| λ     | norm  |\n\
                        | ----- | ----- |\n\
                        | 1 ± 2 | \\|x\\| |\n\
                        | a b   |       |\n";
        assert_eq!(table.to_string(), expected);
    }

    #[test]
    fn only_verdicts_are_coloured() {
        let mut table = Table::new(&[]);
        table.push(["pass", "MISS", "no data", "passes"].map(String::from).into());
        let html = table.to_html().into_string();
        for cell in [r#""pass">pass"#, r#""miss">MISS"#, r#""no-data">no data"#, "<td>passes"] {
            assert!(html.contains(cell), "{html}");
        }
    }
}
