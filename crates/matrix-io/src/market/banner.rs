//! The first line, such as `%%MatrixMarket matrix coordinate real general`.

use crate::ErrorKind;

pub(super) struct Banner {
    pub(super) layout: Layout,
    pub(super) symmetry: Symmetry,
    pub(super) description: String,
}

/// What the line of an entry holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// A value. They run column by column.
    Array,
    /// A place and its value.
    Coordinate,
    /// A place, whose value is 1.
    Pattern,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symmetry {
    General,
    Symmetric,
    Skew,
}

impl Banner {
    pub(super) fn parse(line: &str) -> Result<Self, ErrorKind> {
        let line = line.to_ascii_lowercase();
        let words: Vec<_> = line.split_whitespace().collect();
        let ["%%matrixmarket" | "%matrixmarket", object, format, field, symmetry] = words[..]
        else {
            return Err(ErrorKind::Malformed(
                "this is not a Matrix Market file: its first line must be like \
                 \"%%MatrixMarket matrix coordinate real general\""
                    .into(),
            ));
        };
        let unsupported = |found: &str, supported| {
            Err(ErrorKind::Unsupported(format!(
                "Matrix Market {found:?} files are not supported, only {supported}"
            )))
        };
        if object != "matrix" {
            return unsupported(object, "matrix");
        }
        if !["real", "double", "integer", "unsigned-integer", "pattern"].contains(&field) {
            return unsupported(field, "real, integer and pattern");
        }
        let description = format!("Matrix Market {format} {field} {symmetry}");
        let layout = match (format, field) {
            ("coordinate", "pattern") => Layout::Pattern,
            ("coordinate", _) => Layout::Coordinate,
            ("array", "pattern") => return unsupported("array pattern", "coordinate pattern"),
            ("array", _) => Layout::Array,
            _ => return unsupported(format, "coordinate and array"),
        };
        let symmetry = match symmetry {
            "general" => Symmetry::General,
            "symmetric" | "hermitian" => Symmetry::Symmetric,
            "skew-symmetric" => Symmetry::Skew,
            _ => return unsupported(symmetry, "general, symmetric and skew-symmetric"),
        };
        Ok(Self { layout, symmetry, description })
    }
}

impl Symmetry {
    /// The value that `value` implies across the diagonal.
    pub(super) fn mirror(self, value: f64) -> Option<f64> {
        match self {
            Self::General => None,
            Self::Symmetric => Some(value),
            Self::Skew => Some(-value),
        }
    }

    /// Where an array's `column` starts: what symmetry implies is left out.
    pub(super) fn first_listed_row(self, column: usize) -> usize {
        match self {
            Self::General => 0,
            Self::Symmetric => column,
            Self::Skew => column + 1,
        }
    }

    pub(super) fn check_shape(self, rows: usize, columns: usize) -> Result<(), ErrorKind> {
        if self != Self::General && rows != columns {
            return Err(ErrorKind::Malformed(format!(
                "the first line claims a symmetry, but the matrix is {rows} x {columns}"
            )));
        }
        Ok(())
    }
}
