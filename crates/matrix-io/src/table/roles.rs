//! What each column is for.

use std::collections::HashSet;

use super::cell::{Notation, is_dressed_number};
use super::layout::Layout;
use super::{Remedy, shown};
use crate::ErrorKind;

/// Columns under these names are no features, even if they hold numbers.
const OF_SAMPLES: [&str; 3] = ["id", "index", "unnamed: 0"];
const OF_CLASSES: [&str; 4] = ["label", "labels", "class", "target"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Feature,
    /// Its text names the row. At most one column does.
    Name,
    /// Its text is the row's class.
    Label,
    Aside,
    /// It has neither a name nor cells, as after a separator at each line's end.
    Empty,
}

/// The columns of a table's head.
pub(super) struct Columns<'a> {
    pub(super) layout: &'a Layout<'a>,
    pub(super) names: &'a [String],
    pub(super) notation: Notation,
}

impl Columns<'_> {
    /// The roles for reading samples. Each list is as [`Self::listed`] takes it.
    pub(super) fn of_samples(
        &self,
        kept: Option<&str>,
        dropped: Option<&str>,
    ) -> Result<Vec<Role>, ErrorKind> {
        let [kept, dropped] =
            [kept, dropped].map(|list| list.map(|list| self.listed(list)).transpose());
        let (kept, dropped) = (kept?, dropped?);
        let mut roles = Vec::new();
        for column in 0..self.layout.width {
            let is_kept = kept.as_ref().map(|kept| kept[column]);
            roles.push(match is_kept {
                _ if dropped.as_ref().is_some_and(|dropped| dropped[column]) => Role::Aside,
                Some(true) => Role::Feature,
                Some(false) => Role::Aside,
                None => self.role(column)?,
            });
        }
        // A file of nothing but labels is read for them.
        if !roles.contains(&Role::Feature) && dropped.is_none() {
            let numeric =
                (0..roles.len()).rfind(|&j| roles[j] == Role::Aside && !self.holds_text(j));
            numeric.into_iter().for_each(|column| roles[column] = Role::Feature);
        }
        if !roles.contains(&Role::Feature) && dropped.is_some() {
            return Err(ErrorKind::Empty(
                "no column of numbers is left beside those that are dropped".into(),
            ));
        } else if !roles.contains(&Role::Feature) {
            let (row, cause) =
                (self.layout.body[0], "is not a number, and no other column has numbers");
            return Err(Remedy::Separator.at(
                row.line,
                0,
                format!("{} {cause}", shown(row.cell(0))),
            ));
        }
        Ok(self.with_row_names(roles))
    }

    fn with_row_names(&self, mut roles: Vec<Role>) -> Vec<Role> {
        let aside = || (0..roles.len()).filter(|&column| roles[column] == Role::Aside);
        let name = aside()
            .find(|&j| self.holds_text(j))
            .or_else(|| aside().find(|&j| self.numbers_samples(j)));
        name.into_iter().for_each(|column| roles[column] = Role::Name);
        roles
    }

    /// The roles for reading the column of labels as text; `None` if no one column stands out.
    pub(super) fn of_labels(&self, chosen: Option<&str>) -> Result<Option<Vec<Role>>, ErrorKind> {
        let all = || 0..self.layout.width;
        let only = |is: &dyn Fn(usize) -> bool| {
            let mut found = all().filter(|&column| is(column));
            found.next().filter(|_| found.next().is_none())
        };
        let column = match chosen.map(|list| self.listed(list)).transpose()? {
            Some(listed) => only(&|column| listed[column]),
            None => only(&|column| self.is_named(column, &OF_CLASSES))
                .or_else(|| only(&|column| !self.is_empty(column)))
                .or_else(|| only(&|column| !self.is_empty(column) && !self.names_samples(column)))
                .or_else(|| only(&|column| self.holds_text(column) && !self.names_samples(column))),
        };
        let roles =
            |label| all().map(|j| if j == label { Role::Label } else { Role::Aside }).collect();
        Ok(column.map(|label| self.with_row_names(roles(label))))
    }

    fn role(&self, column: usize) -> Result<Role, ErrorKind> {
        if self.is_empty(column) {
            return Ok(Role::Empty);
        } else if self.numbers_samples(column) || self.is_named(column, &OF_CLASSES) {
            return Ok(Role::Aside);
        } else if !self.holds_text(column) {
            return Ok(Role::Feature);
        }
        let mut text =
            self.layout.body.iter().filter(|row| self.notation.is_text(row.cell(column)));
        match (text.clone().all(|row| is_dressed_number(row.cell(column))), text.next()) {
            (true, Some(row)) => Err(not_a_number(row.line, column, row.cell(column))),
            _ => Ok(Role::Aside),
        }
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.layout.body.iter().map(move |row| row.cell(column))
    }

    fn holds_text(&self, column: usize) -> bool {
        self.cells(column).any(|cell| self.notation.is_text(cell))
            && !self.cells(column).any(|cell| self.notation.is_number(cell))
    }

    fn is_empty(&self, column: usize) -> bool {
        self.names.get(column).is_none_or(String::is_empty) && self.cells(column).all(str::is_empty)
    }

    fn is_named(&self, column: usize, names: &[&str]) -> bool {
        self.names
            .get(column)
            .is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
    }

    /// pandas and R save the row names first, under no name.
    fn numbers_samples(&self, column: usize) -> bool {
        self.is_named(column, &OF_SAMPLES) || column == 0 && self.is_named(0, &[""])
    }

    /// Classes recur, and the names of samples do not.
    fn names_samples(&self, column: usize) -> bool {
        let distinct = || HashSet::<&str>::from_iter(self.cells(column)).len();
        self.numbers_samples(column)
            || self.holds_text(column) && distinct() == self.layout.body.len()
    }

    /// Whether each column is in a list, between commas, of names, numbers from 1 and ranges `2-5`.
    fn listed(&self, list: &str) -> Result<Vec<bool>, ErrorKind> {
        let mut listed = vec![false; self.layout.width];
        let named = |name: &str| {
            let exact = self.names.iter().position(|own| own == name);
            exact.or_else(|| (0..self.names.len()).find(|&column| self.is_named(column, &[name])))
        };
        let numbered = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let (first, last) = (first.parse::<usize>().ok()?.checked_sub(1)?, last.parse().ok()?);
            (first < last && last <= self.layout.width).then_some(first..last)
        };
        let items = if named(list).is_some() {
            vec![list]
        } else {
            list.split(',').map(str::trim).collect()
        };
        for item in items {
            // A number is a place, even where the names are numbers too.
            let columns = numbered(item).or_else(|| named(item).map(|column| column..column + 1));
            listed[columns.ok_or_else(|| self.absent(item))?].fill(true);
        }
        Ok(listed)
    }

    fn absent(&self, name: &str) -> ErrorKind {
        let names = if self.names.is_empty() {
            String::new()
        } else {
            format!(": {}", some_of(self.names))
        };
        let (name, width) = (shown(name), self.layout.width);
        ErrorKind::Unsupported(format!(
            "there is no column {name}; the table has 1 to {width}{names}"
        ))
    }
}

/// The first few `names`, as messages show them.
pub(super) fn some_of(names: &[String]) -> String {
    const MOST: usize = 12;
    let first = Vec::from_iter(names.iter().take(MOST).map(|name| shown(name))).join(", ");
    if names.len() > MOST { format!("{first} and {} more", names.len() - MOST) } else { first }
}

pub(super) fn not_a_number(line: usize, column: usize, cell: &str) -> ErrorKind {
    let has_other_marks = Notation::Point.is_number(cell) || Notation::Comma.is_number(cell);
    let remedy = if has_other_marks { Remedy::Decimal } else { Remedy::Columns };
    remedy.at(line, column, format!("{} is not a number", shown(cell)))
}
