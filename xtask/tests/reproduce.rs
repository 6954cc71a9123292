//! The README's first command.

use std::process::Command;

#[test]
fn the_experiments_that_need_no_download_pass() {
    let output = Command::new(env!("CARGO_BIN_EXE_xtask")).arg("reproduce").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
