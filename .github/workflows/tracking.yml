name: Benchmark tracking

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# Runs on main add to one history, so they wait for each other.
concurrency: tracking-${{ github.ref }}

jobs:
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
      - uses: ./.github/actions/setup
      # The checkout is the merge, and its first parent is the target branch.
      - run: cargo xtask bench --against HEAD^ | tee -a "$GITHUB_STEP_SUMMARY"
        shell: bash

  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - uses: actions/cache@v4
        with:
          path: ${{ runner.temp }}/runs
          key: runs-${{ github.run_id }}
          restore-keys: runs-
      - run: cargo xtask bench --runs "$RUNNER_TEMP/runs"
      - uses: actions/upload-artifact@v4
        with:
          name: benchmark-history
          path: ${{ runner.temp }}/runs
