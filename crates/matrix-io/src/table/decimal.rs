//! Numbers such as 12.375, read eight digits at a time.
//!
//! A general parser branches on the number of digits, which varies at random within a table. This
//! one gives the same bits, and leaves to that one whatever it cannot settle.

const EVERY_BYTE: u64 = u64::MAX / 255;
const POWERS: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// For each k, the first 64 bits of 10⁻ᵏ, and the n for which they are 2⁶³⁺ⁿ · 10⁻ᵏ.
const RECIPROCALS: [(u64, u32); 24] = {
    let (mut table, mut k) = ([(0, 0); 24], 1);
    while k < 24 {
        let fives = 5_u128.pow(k);
        let bits = fives.ilog2() + 1;
        table[k as usize] = (((1 << (63 + bits)) / fives) as u64, bits + k);
        k += 1;
    }
    table
};

/// The value and the length of the number without sign or exponent that `text` starts with.
#[inline(always)]
pub(super) fn read(text: &[u8]) -> Option<(f64, usize)> {
    let text = text.first_chunk::<40>()?;
    let eight_at =
        |at: usize| text[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
    let (whole, point) = leading_digits(eight_at(0));
    let (value, end) = if point == 8 {
        return None;
    } else if text[point] != b'.' {
        (whole as i64 as f64, point)
    } else if let (first, count @ ..8) = leading_digits(eight_at(point + 1)) {
        // Both numbers are exact in `f64`, so their quotient is rounded correctly (Clinger 1990).
        let digits = whole * POWERS[count] + first;
        (digits as i64 as f64 / POWERS[count] as i64 as f64, point + 1 + count)
    } else {
        let first = leading_digits(eight_at(point + 1)).0;
        let (second, middle) = leading_digits(eight_at(point + 9));
        let rest = std::hint::select_unpredictable(middle == 8, eight_at(point + 17), 0);
        let (third, last) = leading_digits(rest);
        let digits = (whole * POWERS[8] + first).checked_mul(POWERS[middle] * POWERS[last])?;
        let digits = digits.checked_add(second * POWERS[last] + third)?;
        (quotient(digits, 8 + middle + last)?, point + 9 + middle + last)
    };
    (text[end] | 0x20 != b'e').then_some((value, end))
}

/// The value and the number of the digits that eight bytes of text start with.
#[inline(always)]
fn leading_digits(bytes: u64) -> (u64, usize) {
    let values = bytes ^ (0x30 * EVERY_BYTE);
    let beyond_nine = (values.wrapping_add(0x76 * EVERY_BYTE) | values) & (0x80 * EVERY_BYTE);
    let count = beyond_nine.trailing_zeros() / 8;
    let ones = values.unbounded_shl(64 - 8 * count);
    let pairs = (ones.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(1 + (10_000 << 32)) >> 32, count as usize)
}

/// `digits` / 10^`decimals`, unless it lies too near the middle between two floats to tell.
#[inline(always)]
fn quotient(digits: u64, decimals: usize) -> Option<f64> {
    let (&(reciprocal, scale), shift) = (RECIPROCALS.get(decimals)?, (digits | 1).leading_zeros());
    // The exact product is less than 2 above this.
    let floor = ((u128::from(digits << shift) * u128::from(reciprocal)) >> 66) as i64;
    let unit = f64::from_bits(u64::from(1023 + 3 - shift - scale) << 52);
    (floor as f64 == (floor + 2) as f64).then_some(floor as f64 * unit)
}

#[cfg(test)]
mod tests {
    use core_linalg::random::Random;

    fn read(number: &str) -> Option<f64> {
        let (value, length) = super::read(format!("{number},{:0<40}", 7).as_bytes())?;
        assert_eq!(
            (value.to_bits(), length),
            (number.parse::<f64>().ok()?.to_bits(), number.len())
        );
        Some(value)
    }

    #[test]
    fn every_length_gives_the_bits_of_the_standard_parser() {
        let mut random = Random::new(0);
        for (whole, decimals) in (1..10).flat_map(|whole| (0..28).map(move |more| (whole, more))) {
            let mut settled = 0;
            for zeros in (0..1000).map(|trial| trial % 10 * (trial % 3)) {
                let digit = |at| if at < zeros { 0 } else { (10.0 * random.uniform()) as u8 };
                let digits = (0..whole + decimals).map(digit).map(|d| char::from(b'0' + d));
                let mut number = String::from_iter(digits);
                number.insert(whole, '.');
                settled += usize::from(read(&number).is_some());
            }
            assert!(settled > 700 || whole > 7 || whole + decimals > 19, "{whole}, {decimals}");
        }
    }

    #[test]
    fn exponents_and_near_ties_are_left_alone() {
        assert_eq!(read("12"), Some(12.0));
        assert_eq!(read("0.500000000000"), Some(0.5));
        for number in ["1e5", "1.5E-3", "0.12345678901e2", "1.000000000000000111"] {
            assert_eq!(read(number), None, "{number}");
        }
    }
}
