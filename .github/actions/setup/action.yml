name: Set up
description: Rust, Python, Valgrind and the build cache

runs:
  using: composite
  steps:
    - uses: dtolnay/rust-toolchain@master
      with:
        toolchain: "1.100"
        components: clippy, rustfmt
    - uses: actions/setup-python@v6
      with:
        python-version: "3.11"
    - uses: Swatinem/rust-cache@v2
    - run: sudo apt-get update && sudo apt-get install --yes valgrind
      shell: bash
