//! The files of `save -v7.3`: HDF5, with each array's axes reversed and its class in an attribute.

use std::collections::HashMap;
use std::path::Path;

use hdf5_pure::{AttrValue, DType, Dataset, File, Group, Object};

use super::nested::{Step, split, step};
use super::read::check_axes;
use crate::archive::{CELL, STRUCT, check_real, count, find};
use crate::data::Order;
use crate::element::check_range;
use crate::entries::{Entries, expand, indices};
use crate::layout::Axes;
use crate::limits::{check_expansion, check_not_empty};
use crate::loaded::Loaded;
use crate::{Array, ArrayInfo, ErrorKind, Reader, Real};

const NUMERIC: [&str; 11] = [
    "double", "single", "logical", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64",
    "uint64",
];
const DESCRIPTION: &str = "MATLAB v7.3";
/// All the members of a cell or struct array are opened to reach one.
const MOST_MEMBERS: usize = 1 << 20;

#[doc(hidden)]
impl From<hdf5_pure::Error> for ErrorKind {
    fn from(error: hdf5_pure::Error) -> Self {
        Self::damaged(error)
    }
}

pub(super) fn read<T: Real>(
    path: &Path,
    settings: &Reader,
    axes: Axes,
) -> Result<Loaded<T>, ErrorKind> {
    let (file, limit) = (File::open_streaming(path)?, settings.expansion_limit);
    let Variable { object, array } = Variable::chosen(&file.root(), settings.variable.as_deref())?;
    check_real(&array)?;
    check_axes(&array, axes)?;
    check_not_empty(&array.shape)?;
    let loaded = match (object, &array.shape[..]) {
        (Object::Group(group), &[rows, columns]) => {
            // A matrix of zeros has neither rows nor values.
            let present = group.datasets()?;
            let part = |name: &str| {
                present.iter().any(|own| own == name).then(|| group.dataset(name)).transpose()
            };
            let list =
                |name| part(name)?.map_or(Ok(Vec::new()), |list| indices(numbers(&list, limit)?));
            let values = part("data")?.map_or(Ok(Vec::new()), |values| numbers(&values, limit))?;
            let shape = (rows, columns);
            let triplets = expand(shape, Order::ColumnMajor, &list("jc")?, &list("ir")?, &values)?;
            Loaded::Entries(Entries {
                shape,
                triplets,
                counting_from: 1,
                description: DESCRIPTION.into(),
            })
        }
        (Object::Dataset(dataset), shape) => Loaded::Array(Array {
            values: numbers(&dataset, limit)?,
            shape: shape.into(),
            order: Order::ColumnMajor,
            description: DESCRIPTION.into(),
        }),
        _ => return Err(ErrorKind::damaged("a variable is of no known form")),
    };
    Ok(loaded.named(&array.name))
}

fn numbers<T: Real>(dataset: &Dataset, limit: u64) -> Result<Vec<T>, ErrorKind> {
    let count = count(&shape(dataset)?);
    check_expansion::<f64>(count, limit)?;
    let values = if count == 0 { Vec::new() } else { dataset.read_f64()? };
    if values.len() != count {
        return Err(ErrorKind::damaged("the size of an array does not match its values"));
    }
    check_range::<T>(values.iter().copied())?;
    Ok(values.into_iter().map(T::of).collect())
}

fn shape(dataset: &Dataset) -> Result<Vec<usize>, ErrorKind> {
    Ok(dataset
        .shape()?
        .iter()
        .rev()
        .map(|&length| length.try_into().unwrap_or(usize::MAX))
        .collect())
}

fn class(attributes: &HashMap<String, AttrValue>) -> Option<&str> {
    attributes.get("MATLAB_class").and_then(AttrValue::as_str)
}

/// The names in a group, less those of MATLAB's own stores.
fn names(group: &Group) -> Result<Vec<String>, ErrorKind> {
    let mut names = [group.datasets()?, group.groups()?].concat();
    names.retain(|name| !name.starts_with('#'));
    names.sort();
    Ok(names)
}

fn child(group: &Group, name: &str) -> Result<Object, ErrorKind> {
    let dataset = group.dataset(name).map(|dataset| Object::Dataset(dataset.into()));
    Ok(dataset.or_else(|_| group.group(name).map(Object::Group))?)
}

/// The field as a reference for each element, if its struct is an array.
fn references(field: &Object) -> Option<&Dataset> {
    let Object::Dataset(dataset) = field else { return None };
    dataset.attrs().is_ok_and(|attributes| class(&attributes).is_none()).then_some(dataset)
}

fn member(references: &Dataset, index: usize) -> Result<Object, ErrorKind> {
    if count(&shape(references)?) > MOST_MEMBERS {
        return Err(ErrorKind::Unsupported(format!(
            "a cell or struct array has more than the limit of {MOST_MEMBERS} members"
        )));
    }
    references
        .dereference()?
        .into_iter()
        .nth(index)
        .ok_or_else(|| ErrorKind::damaged("a cell or field holds no array"))
}

struct Variable {
    object: Object,
    array: ArrayInfo,
}

impl Variable {
    fn chosen(root: &Group, path: Option<&str>) -> Result<Self, ErrorKind> {
        let open = |name: String| Self::new(child(root, &name)?, name);
        let mut all = names(root)?.into_iter().map(open).collect::<Result<Vec<_>, _>>()?;
        let (name, steps) = path.map(split).unzip();
        let arrays = Vec::from_iter(all.iter().map(|variable| variable.array.clone()));
        let (mut at, mut steps) =
            (all.swap_remove(find(&arrays, name)?), steps.unwrap_or_default());
        let path = format!("{}{steps}", at.array.name);
        loop {
            let fields = match &at.object {
                Object::Group(group) if !at.array.sparse => names(group)?,
                _ => Vec::new(),
            };
            let object = match (step(&at.array, &fields, &mut steps, &path)?, &at.object) {
                (None, _) => return Ok(at),
                (Some(Step { element, field: Some(field) }), Object::Group(group)) => {
                    let field = child(group, &fields[field])?;
                    references(&field).map(|list| member(list, element)).unwrap_or(Ok(field))?
                }
                (Some(Step { element, .. }), Object::Dataset(cells)) => member(cells, element)?,
                _ => return Err(ErrorKind::damaged("a cell array is of no known form")),
            };
            at = Self::new(object, path[..path.len() - steps.len()].into())?;
        }
    }

    fn new(object: Object, name: String) -> Result<Self, ErrorKind> {
        let (attributes, values, shape) = match &object {
            Object::Dataset(dataset) => {
                let attributes = dataset.attrs()?;
                let shape = if attributes.contains_key("MATLAB_empty") {
                    vec![0, 0]
                } else {
                    shape(dataset)?
                };
                (attributes, Some(dataset.dtype()?), shape)
            }
            Object::Group(group) => {
                let attributes = group.attrs()?;
                let shape = match attributes.get("MATLAB_sparse").and_then(AttrValue::as_u64) {
                    Some(rows) => {
                        vec![rows as usize, count(&shape(&group.dataset("jc")?)?).saturating_sub(1)]
                    }
                    None => {
                        let first =
                            names(group)?.first().map(|field| child(group, field)).transpose()?;
                        first.as_ref().and_then(references).map_or(Ok(vec![1, 1]), shape)?
                    }
                };
                (attributes, group.dataset("data").and_then(|values| values.dtype()).ok(), shape)
            }
            _ => return Err(ErrorKind::damaged("a variable is of no known form")),
        };
        let unsupported = match class(&attributes).unwrap_or_default() {
            "cell" => Some(CELL),
            "struct" => Some(STRUCT),
            "char" => Some("text"),
            "function_handle" => Some("function handle"),
            class if NUMERIC.contains(&class) => {
                matches!(values, Some(DType::Compound(_))).then_some("complex array")
            }
            _ => Some("object"),
        };
        let sparse = attributes.contains_key("MATLAB_sparse");
        Ok(Self { object, array: ArrayInfo { name, shape, sparse, unsupported } })
    }
}
