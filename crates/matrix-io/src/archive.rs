//! Choosing one array from a file that holds several by name.

use std::fmt::{self, Display};

use crate::ErrorKind;
use crate::error::list;

pub(crate) const CELL: &str = "cell array";
pub(crate) const STRUCT: &str = "struct";

/// One named array of a `.mat` or `.npz` file. It displays as `X (20800 x 200)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArrayInfo {
    /// The name to give to [`Reader::variable`](crate::Reader::variable).
    pub name: String,
    /// The length along each axis.
    pub shape: Vec<usize>,
    /// Whether only some of its entries are stored.
    pub sparse: bool,
    /// What it is, such as `"cell array"`, if it is not a real array.
    pub unsupported: Option<&'static str>,
}

impl ArrayInfo {
    /// The number of axes longer than one: 0 for a scalar or an empty array, 1 for a vector.
    fn long_axes(&self) -> usize {
        if self.shape.contains(&0) { 0 } else { self.shape.iter().filter(|&&n| n > 1).count() }
    }
}

impl Display for ArrayInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, shape) = (&self.name, shape_text(&self.shape));
        match self.unsupported {
            Some(kind) if self.shape.is_empty() => write!(f, "{name} ({kind})"),
            Some(kind) => write!(f, "{name} ({shape} {kind})"),
            None if self.sparse => write!(f, "{name} ({shape} sparse matrix)"),
            None => write!(f, "{name} ({shape})"),
        }
    }
}

/// The number of values. It saturates, and no file holds that many.
pub(crate) fn count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, &length| count.saturating_mul(length))
}

pub(crate) fn shape_text(shape: &[usize]) -> String {
    if shape.is_empty() {
        return "scalar".into();
    }
    shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" x ")
}

/// The index of the array called `name` or, without a name, of the only one that can be meant.
pub(crate) fn choose(arrays: &[ArrayInfo], name: Option<&str>) -> Result<usize, ErrorKind> {
    let index = find(arrays, name)?;
    check_real(&arrays[index]).map(|()| index)
}

/// Like [`choose`], whatever the array holds.
pub(crate) fn find(arrays: &[ArrayInfo], name: Option<&str>) -> Result<usize, ErrorKind> {
    match name {
        // A variable that was appended again replaces the earlier one.
        Some(name) => arrays.iter().rposition(|array| array.name == name).ok_or_else(|| {
            ErrorKind::NoSuchVariable { name: name.into(), arrays: arrays.to_vec() }
        }),
        None => only_candidate(arrays),
    }
}

pub(crate) fn check_real(array: &ArrayInfo) -> Result<(), ErrorKind> {
    array.unsupported.map_or(Ok(()), |_| Err(not_real(std::slice::from_ref(array))))
}

fn only_candidate(arrays: &[ArrayInfo]) -> Result<usize, ErrorKind> {
    let real: Vec<_> = (0..arrays.len()).filter(|&i| arrays[i].unsupported.is_none()).collect();
    let mut candidates = real.iter().copied().filter(|&i| arrays[i].long_axes() > 0);
    // A lone vector beside a struct or a cell array is likely its labels, not the data.
    let is_the_data = |i: usize| arrays[i].long_axes() > 1 || real.len() == arrays.len();
    match (arrays.len(), candidates.next(), candidates.next()) {
        (0, ..) => Err(ErrorKind::Empty("the file holds no arrays".into())),
        (1, ..) => Ok(0),
        (_, Some(only), None) if is_the_data(only) => Ok(only),
        _ if real.is_empty() => Err(not_real(arrays)),
        _ => Err(ErrorKind::SeveralArrays { arrays: arrays.to_vec() }),
    }
}

fn not_real(arrays: &[ArrayInfo]) -> ErrorKind {
    let nests = arrays.iter().any(|array| matches!(array.unsupported, Some(CELL | STRUCT)));
    let hint = if nests { "; name one inside, as in NAME{1} or NAME.FIELD" } else { "" };
    ErrorKind::Unsupported(format!(
        "cannot read {}: only real arrays are supported{hint}",
        list(arrays)
    ))
}
