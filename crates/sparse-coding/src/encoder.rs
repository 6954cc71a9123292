//! A dictionary together with its coder.

use core_linalg::{Control, Matrix, Real, Result, model_file::Model, model_methods};
use serde::{Deserialize, Serialize};

use crate::{Coder, Codes, Dictionary};

/// A model that codes later samples as its own were coded.
///
/// ```
/// use sparse_coding::{Dictionary, Encoder, Lasso, Mat, view};
///
/// let encoder = Encoder::new(Dictionary::new(Mat::<f64>::identity(3, 3))?, Lasso::new(0.5))?;
/// let codes = encoder.transform(view::row_major(&[3.0, 0.25, -1.0], 1, 3)?)?;
/// assert_eq!(codes.matrix().row(0), (&[0, 2][..], &[2.5, -0.5][..]));
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Real")]
pub struct Encoder<T: Real> {
    dictionary: Dictionary<T>,
    coder: Coder,
}

impl<T: Real> Encoder<T> {
    /// Pairs the two.
    ///
    /// # Errors
    ///
    /// A setting of the coder is out of range.
    pub fn new(dictionary: Dictionary<T>, coder: impl Into<Coder>) -> Result<Self> {
        let coder = coder.into();
        coder.check().map(|()| Self { dictionary, coder })
    }

    /// The atoms.
    pub fn dictionary(&self) -> &Dictionary<T> {
        &self.dictionary
    }

    /// The coder.
    pub fn coder(&self) -> Coder {
        self.coder
    }

    /// Codes `signals` (signals x features). [`Dictionary::decode`] is the inverse.
    ///
    /// # Errors
    ///
    /// As for [`Dictionary::encode`].
    pub fn transform(&self, signals: impl Matrix<T>) -> Result<Codes<T>> {
        self.transform_with(signals, Control::idle())
    }

    /// [`transform`](Self::transform), under a [`Control`].
    ///
    /// # Errors
    ///
    /// As for `transform`.
    pub fn transform_with(
        &self,
        signals: impl Matrix<T>,
        control: &Control<'_>,
    ) -> Result<Codes<T>> {
        self.dictionary.encode_with(signals, self.coder, control)
    }

    model_methods!();
}

impl<T: Real> Model for Encoder<T> {
    const KIND: &'static str = "encoder";
    type Scalar = T;

    fn validate(&self) -> Result<()> {
        self.dictionary.validate().and(self.coder.check())
    }
}
