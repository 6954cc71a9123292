//! The number types found in files, and their conversion to `f32` or `f64`.

use half::f16;

use crate::{ErrorKind, Real};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    pub(crate) const NATIVE: Self =
        if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

#[derive(Clone, Copy)]
pub(crate) enum Element {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Element {
    pub(crate) fn description(self) -> String {
        format!("stored as {}", self.name())
    }

    /// NumPy's name for the type.
    fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I8 => "int8",
            Self::U8 => "uint8",
            Self::I16 => "int16",
            Self::U16 => "uint16",
            Self::I32 => "int32",
            Self::U32 => "uint32",
            Self::I64 => "int64",
            Self::U64 => "uint64",
            Self::F16 => "float16",
            Self::F32 => "float32",
            Self::F64 => "float64",
        }
    }

    /// The size of one value in bytes.
    pub(crate) fn width(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether a value's bytes are those of a `T`.
    pub(crate) fn is<T: Real>(self, order: ByteOrder) -> bool {
        matches!(self, Self::F32 | Self::F64)
            && self.width() == size_of::<T>()
            && order == ByteOrder::NATIVE
    }

    /// Appends the values in `bytes` to `out`, leaving `bytes` in native order.
    pub(crate) fn decode<T: Real>(
        self,
        bytes: &mut [u8],
        order: ByteOrder,
        out: &mut Vec<T>,
    ) -> Result<(), ErrorKind> {
        if order != ByteOrder::NATIVE {
            bytes.chunks_exact_mut(self.width()).for_each(<[u8]>::reverse);
        }
        match self {
            Self::Bool => append(bytes, out, |[byte]| u8::from(byte != 0).into()),
            Self::I8 => append(bytes, out, |b| i8::from_ne_bytes(b).into()),
            Self::U8 => append(bytes, out, |b| u8::from_ne_bytes(b).into()),
            Self::I16 => append(bytes, out, |b| i16::from_ne_bytes(b).into()),
            Self::U16 => append(bytes, out, |b| u16::from_ne_bytes(b).into()),
            Self::I32 => append(bytes, out, |b| i32::from_ne_bytes(b).into()),
            Self::U32 => append(bytes, out, |b| u32::from_ne_bytes(b).into()),
            Self::I64 => append(bytes, out, |b| i64::from_ne_bytes(b) as f64),
            Self::U64 => append(bytes, out, |b| u64::from_ne_bytes(b) as f64),
            Self::F16 => append(bytes, out, |b| f16::from_ne_bytes(b).into()),
            Self::F32 => append(bytes, out, |b| f32::from_ne_bytes(b).into()),
            Self::F64 => {
                check_range::<T>(bytes.as_chunks().0.iter().map(|&b| f64::from_ne_bytes(b)))?;
                append(bytes, out, f64::from_ne_bytes);
            }
        }
        Ok(())
    }
}

fn append<T: Real, const N: usize>(bytes: &[u8], out: &mut Vec<T>, value: impl Fn([u8; N]) -> f64) {
    out.extend(bytes.as_chunks().0.iter().map(|&chunk| T::of(value(chunk))));
}

/// Checks that `T` can hold the largest of the finite `values`. Beside it, tiny ones may vanish.
pub(crate) fn check_range<T: Real>(values: impl Iterator<Item = f64>) -> Result<(), ErrorKind> {
    if size_of::<T>() == size_of::<f64>() {
        return Ok(());
    }
    match values.filter(|value| value.is_finite()).max_by_key(|value| value.abs().to_bits()) {
        Some(value) if value != 0.0 && !T::of(value).is_normal() => {
            Err(ErrorKind::OutOfRange { value, scalar: T::NAME })
        }
        _ => Ok(()),
    }
}

/// `value` as an index, if it is a whole number from 0 that `f64` holds without rounding.
pub(crate) fn as_index(value: f64) -> Option<usize> {
    const FIRST_INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let index = value as usize;
    (value < FIRST_INEXACT && index as f64 == value).then_some(index)
}
