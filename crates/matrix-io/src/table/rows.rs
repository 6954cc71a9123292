//! A table's rows, as many at a time as are asked for.

use std::collections::VecDeque;
use std::fs::File;
use std::path::Path;

use core_linalg::panel::try_zeros;
use rayon::prelude::*;

use super::cell::Notation;
use super::layout::{Layout, no_rows};
use super::piece::{Piece, Rules, Tally, parse};
use super::records::Records;
use super::roles::{Columns, Role, some_of};
use super::text::Text;
use super::{Remedy, dialect, shown};
use crate::data::{Order, counted};
use crate::element::check_range;
use crate::{Data, ErrorKind, Names, Reader, Real};

/// The text that is read while the one before it is parsed.
const ROUND_BYTES: usize = 1 << 22;
/// A last row under such a name is no sample.
const TOTALS: [&str; 13] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "mean",
    "average",
    "median",
    "sd",
    "std",
    "stdev",
    "min",
    "max",
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Samples,
    /// One column as text, if one stands out.
    Labels,
}

pub(crate) struct TableRows {
    text: Text,
    rules: Rules,
    /// The number of the text's first line.
    line: usize,
    /// Parsed, and not yet asked for but for the first piece's first `taken` rows.
    pieces: VecDeque<Piece>,
    taken: usize,
    tally: Tally,
    has_rows: bool,
    /// The name and the line of the last row so far.
    last: Option<(String, usize)>,
    /// Those of the columns.
    names: Names,
    how: String,
    /// Those of the rows so far.
    pub(crate) labels: Vec<String>,
    pub(crate) columns: usize,
    /// From the file's length and that of the first rows.
    pub(crate) estimated_rows: usize,
}

impl TableRows {
    pub(crate) fn open(path: &Path, reader: &Reader, wanted: Wanted) -> Result<Self, ErrorKind> {
        let (file, table) = (File::open(path)?, &reader.table);
        let (length, mut text) = (file.metadata()?.len(), Text::new(file)?);
        text.skip_lines(table.skip_lines)?;
        let declared = dialect::declared_separator(text.lines());
        text.skip_lines(declared.iter().count())?;
        let first_line = table.skip_lines.saturating_add(1 + declared.iter().count());

        let given = table.separator.or(declared);
        let found = given.or_else(|| {
            dialect::separator(
                text.lines(),
                table.decimal_comma,
                wanted == Wanted::Labels && reader.variable.is_none(),
            )
        });
        let separator = found.unwrap_or(b'\t');
        let head =
            Vec::from_iter(Records::new(text.lines(), separator).rows(first_line, usize::MAX));
        if separator == b',' && given.is_none() && table.decimal_comma.is_none() {
            dialect::check_pairs(&head)?;
        }
        let notation = match table.decimal_comma {
            Some(true) => Notation::Comma,
            Some(false) => Notation::Point,
            None => dialect::notation(&head, separator)?,
        };
        let layout = Layout::of(&head, notation, table.header, wanted)?;
        let (names, chosen) = (layout.names(), reader.variable.as_deref());
        let columns = Columns { layout: &layout, names: &names, notation };
        let labels = if wanted == Wanted::Labels { columns.of_labels(chosen)? } else { None };
        let roles =
            labels.map_or_else(|| columns.of_samples(chosen, table.drop_columns.as_deref()), Ok)?;

        let rules = Rules { separator, notation, roles, has_remarks: layout.has_remarks };
        let of_role = |wanted| {
            names
                .iter()
                .zip(&rules.roles)
                .filter(move |pair| *pair.1 == wanted)
                .map(|pair| pair.0.clone())
        };
        let estimated_rows =
            (length as f64 / text.lines().len() as f64 * head.len() as f64) as usize;
        let line = layout.body[0].line;
        text.skip_lines(line - first_line)?;
        Ok(Self {
            text,
            line,
            pieces: VecDeque::new(),
            taken: 0,
            labels: Vec::new(),
            tally: Tally::default(),
            has_rows: false,
            last: None,
            how: describe(&layout, &names, &rules),
            columns: rules.roles.iter().filter(|&&role| role == Role::Feature).count(),
            estimated_rows,
            names: Names {
                rows: Vec::new(),
                columns: of_role(Role::Feature).collect(),
                corner: of_role(Role::Name).collect(),
            },
            rules,
        })
    }

    /// The next `most` rows, or all that are left.
    pub(crate) fn read<T: Real>(&mut self, most: usize) -> Result<Data<T>, ErrorKind> {
        let (mut names, mut rows) = (self.names.clone(), 0);
        // A wrong estimate costs nothing but address space, or a copy.
        let expected = most.min(self.estimated_rows.saturating_add(self.estimated_rows / 16));
        let mut values = try_zeros(expected.saturating_mul(self.columns)).unwrap_or_default();
        while rows < most && (!self.pieces.is_empty() || self.parse_more()?) {
            rows += self.take(most - rows, (&mut values, rows * self.columns), &mut names.rows)?;
        }
        values.truncate(rows * self.columns);
        Ok(Data {
            names,
            ..Data::new(values, (rows, self.columns), Order::RowMajor, self.description())
        })
    }

    /// Moves up to `most` parsed rows to the `values` from `start` on. Returns their number.
    fn take<T: Real>(
        &mut self,
        most: usize,
        (values, start): (&mut Vec<T>, usize),
        names: &mut Vec<String>,
    ) -> Result<usize, ErrorKind> {
        let rows = most.min(self.pieces.iter().map(|piece| piece.rows).sum::<usize>() - self.taken);
        let end = values.len().max(start + rows * self.columns);
        values.try_reserve(end - values.len()).map_err(|_| ErrorKind::out_of_memory())?;
        values.resize(end, T::of(0.0));
        let (mut room, mut moves, mut left) = (&mut values[start..], Vec::new(), rows);
        for piece in &mut self.pieces {
            let own = if moves.is_empty() { self.taken } else { 0 };
            let own = own..piece.rows.min(own + left);
            left -= own.len();
            if own.start == 0 && own.end > 0 {
                check_range::<T>(piece.values.iter().copied())?;
            }
            names.extend(piece.names.iter_mut().take(own.end).skip(own.start).map(std::mem::take));
            let (place, rest) = room.split_at_mut(own.len() * self.columns);
            moves.push((place, &piece.values[own.start * self.columns..]));
            room = rest;
        }
        // Touching fresh memory takes as long as parsing does, so threads share that too.
        moves.into_par_iter().for_each(|(place, parsed)| {
            place.iter_mut().zip(parsed).for_each(|(to, &from)| *to = T::of(from))
        });
        self.taken += rows;
        while let Some(spent) = self.pieces.pop_front_if(|piece| piece.rows <= self.taken) {
            self.taken -= spent.rows;
        }
        Ok(rows)
    }

    /// Returns whether there was any text left.
    fn parse_more(&mut self) -> Result<bool, ErrorKind> {
        let has_ended = self.text.has_ended();
        if has_ended && self.text.lines().is_empty() {
            return self.check_last_row().map(|()| false);
        }
        let (used, pieces) =
            self.text.advance(ROUND_BYTES, |lines| parse(lines, self.line, &self.rules))?;
        for piece in pieces {
            let mut piece = piece?;
            self.line += piece.lines;
            self.has_rows |= piece.rows > 0;
            self.labels.append(&mut piece.labels);
            self.tally.add(piece.tally);
            self.last =
                piece.names.last().map(|name| (name.clone(), piece.last_line)).or(self.last.take());
            self.pieces.push_back(piece);
        }
        if used == 0 && has_ended {
            return Err(Remedy::Separator.at(self.line, 0, "a quote in this row is never closed"));
        } else if used == 0 {
            self.text.grow()?;
        }
        Ok(true)
    }

    fn check_last_row(&self) -> Result<(), ErrorKind> {
        let is_total = |name: &str| {
            TOTALS.iter().any(|total| name.trim_end_matches(':').eq_ignore_ascii_case(total))
        };
        match &self.last {
            _ if !self.has_rows => Err(no_rows()),
            Some((name, line)) if self.columns > 0 && is_total(name) => {
                Err(ErrorKind::Unsupported(format!(
                    "line {line}: the last row, {}, seems to sum up the others; remove or rename it",
                    shown(name)
                )))
            }
            _ => Ok(()),
        }
    }

    /// How the rows so far were read.
    pub(crate) fn description(&self) -> String {
        let (Tally { empty_rows, remarks, missing, first_missing }, mut how) =
            (self.tally, self.how.clone());
        for (count, one, many) in
            [(empty_rows, "empty row", "empty rows"), (remarks, "comment", "comments")]
        {
            if count > 0 {
                how += &format!(", {} skipped", counted(count, one, many));
            }
        }
        if let Some((line, column)) = first_missing {
            let cells = counted(missing, "missing cell", "missing cells");
            how += &format!(", {cells} from line {line}, column {}", column + 1);
        }
        how
    }
}

fn describe(layout: &Layout<'_>, names: &[String], rules: &Rules) -> String {
    let mut parts = vec![match rules.separator {
        _ if layout.width == 1 => "one column of text".into(),
        b',' => "comma-separated".into(),
        b';' => "semicolon-separated".into(),
        b'\t' => "tab-separated".into(),
        b' ' => "space-separated".into(),
        other => format!("separated by {:?}", char::from(other)),
    }];
    parts.extend((rules.notation == Notation::Comma).then(|| "decimal commas".into()));
    parts.push(
        layout.header.map_or("no header".into(), |row| format!("header on line {}", row.line)),
    );
    if let Some(last) = layout.titles.last() {
        let (rows, text) =
            (counted(layout.titles.len(), "row", "rows"), shown(last.cells.join(" ").trim()));
        parts.push(format!("{rows} above the values skipped, up to {text}"));
    }
    let name = |column: usize| {
        names
            .get(column)
            .filter(|name| !name.is_empty())
            .cloned()
            .unwrap_or_else(|| (column + 1).to_string())
    };
    for (role, what) in [
        (Role::Label, "labels from column"),
        (Role::Name, "row names from column"),
        (Role::Aside, "columns left out:"),
        (Role::Empty, "empty columns left out:"),
    ] {
        let columns = Vec::from_iter(
            (0..layout.width).filter(|&column| rules.roles[column] == role).map(name),
        );
        parts.extend((!columns.is_empty()).then(|| format!("{what} {}", some_of(&columns))));
    }
    parts.join(", ")
}
