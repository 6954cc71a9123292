//! Allocation of matrices the size of the input, and hints to the memory system.

use faer::Mat;

/// A buffer of zeros for a large matrix.
pub fn zeros<T: bytemuck::Zeroable>(length: usize) -> Vec<T> {
    let values: Vec<T> = bytemuck::zeroed_vec(length);
    prefer_huge_pages(values.as_ptr().cast(), length * size_of::<T>());
    values
}

/// Like [`zeros`]; `None` if there is not the memory.
pub fn try_zeros<T: bytemuck::Zeroable>(length: usize) -> Option<Vec<T>> {
    let values: Vec<T> = bytemuck::try_zeroed_vec(length).ok()?;
    prefer_huge_pages(values.as_ptr().cast(), length * size_of::<T>());
    Some(values)
}

/// An empty vector with room for `length` values, on huge pages as for [`zeros`].
pub fn room_for<T>(length: usize) -> Vec<T> {
    let values = Vec::<T>::with_capacity(length);
    prefer_huge_pages(values.as_ptr().cast(), length * size_of::<T>());
    values
}

pub(crate) fn zero_matrix(rows: usize, columns: usize) -> Mat<f64> {
    let mut matrix = Mat::<f64>::with_capacity(rows, columns);
    prefer_huge_pages(matrix.as_ptr().cast(), rows * columns * size_of::<f64>());
    matrix.resize_with(rows, columns, |_, _| 0.0);
    matrix
}

/// Hands freed memory back to the system. glibc otherwise keeps the buffers of one precision
/// beside those of the next, which raises the peak by a quarter of the input.
pub(crate) fn return_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "malloc_trim has no safe wrapper")]
    // SAFETY: it takes no pointer, may be called from any thread, and touches only free memory.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Touching fresh memory in small pages takes a tenth of a fast fit.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "madvise has no safe wrapper")]
fn prefer_huge_pages(start: *const u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let length = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: this advice changes no contents and no permissions, whatever the range. If the
        // kernel declines it, the memory works as before.
        unsafe {
            libc::madvise(
                start.wrapping_add(skipped).cast_mut().cast(),
                length,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages(_: *const u8, _: usize) {}

/// Asks for the cache line at `place`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch(place: *const f64) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "prefetching has no safe wrapper")]
    // SAFETY: every x86-64 processor has this instruction, and it cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch(place.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = place;
}
