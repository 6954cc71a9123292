//! WAV: an instant a row, and a channel a column.

use std::io::{Cursor, Read, Write};
use std::path::Path;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

use crate::data::Order;
use crate::writer::write_atomically;
use crate::{Data, Error, ErrorKind, MatRef, Real};

fn fault(error: hound::Error) -> ErrorKind {
    ErrorKind::Malformed(format!("not a sound WAV file: {error}"))
}

/// Whole numbers are scaled to lie from −1 to 1.
pub(crate) fn read<T: Real>(source: impl Read) -> Result<Data<T>, ErrorKind> {
    let reader = WavReader::new(source).map_err(fault)?;
    let WavSpec { channels, sample_rate, bits_per_sample: bits, sample_format } = reader.spec();
    let step = 0.5_f64.powi(i32::from(bits) - 1);
    let values: Result<Vec<T>, _> = match sample_format {
        SampleFormat::Float => reader.into_samples::<f32>().map(|x| Ok(T::of(x?.into()))).collect(),
        SampleFormat::Int => {
            reader.into_samples::<i32>().map(|x| Ok(T::of(step * f64::from(x?)))).collect()
        }
    };
    let (values, columns) = (values.map_err(fault)?, usize::from(channels));
    if values.is_empty() {
        return Err(ErrorKind::Empty("the recording has no samples".into()));
    }
    let (rows, description) =
        (values.len() / columns, format!("{bits}-bit sound at {sample_rate} Hz"));
    let data = Data::new(values, (rows, columns), Order::RowMajor, description);
    Ok(Data { sample_rate: Some(sample_rate), ..data })
}

/// Writes `sound` (instants x channels) as 16-bit WAV, scaled so that its peak is just below full.
///
/// # Errors
///
/// The file cannot be written, or a WAV file cannot hold so much.
pub fn write_sound<T: Real>(
    path: impl AsRef<Path>,
    sound: MatRef<'_, T>,
    sample_rate: u32,
) -> Result<(), Error> {
    write_atomically(path.as_ref(), |out| {
        let bytes =
            2 * sound.ncols() as u64 * u64::max(sound.nrows() as u64 + 64, sample_rate.into());
        if !(1..1 << 15).contains(&sound.ncols()) || sample_rate == 0 || bytes > u32::MAX.into() {
            return Err(ErrorKind::Unsupported(
                "a WAV file cannot hold this shape at this rate".into(),
            ));
        }
        let (channels, sample_format) = (sound.ncols() as u16, SampleFormat::Int);
        let (spec, mut file) = (
            WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format },
            Cursor::new(Vec::new()),
        );
        let (mut writer, peak) =
            (WavWriter::new(&mut file, spec).map_err(fault)?, sound.norm_max().widen());
        for value in sound.row_iter().flat_map(|instant| instant.iter()) {
            writer.write_sample((32_000.0 * value.widen() / peak).round() as i16).map_err(fault)?;
        }
        writer.finalize().map_err(fault)?;
        Ok(out.write_all(file.get_ref())?)
    })
}
