# Gates each pull request against its base, and measures the whole suite in shards on main.
name: benchmarks

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  baseline:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - name: Check exact counts
        run: make gate OBJBENCH_PYTHON=none

  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          # HEAD is the pull request merged into its base, and the first parent is that base.
          fetch-depth: 2
      - name: Build
        run: |
          make OBJBENCH_PYTHON=none
          sudo apt-get install -y --no-install-recommends valgrind
      - name: Measure both sides on this machine
        # The baseline job guards the counts, where a change that is meant can be committed.
        run: >-
          build/bin/objbench gate HEAD^1 build --out results/gate
          --threshold counts=off --threshold checksum=off
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: results/gate

  # Uses the action as another project would, on a command of ours.
  action:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/gate
        with:
          build: make OBJBENCH_PYTHON=none PACKAGES=skip
          command: build/bin/objbench keys tests/keys/every_form.keys --json
          options: --threshold instructions=5 --threshold time=off --threshold rss=off

  shard:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - name: Measure one shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: make bench ARGS="--shard $SHARD/$SHARDS --out results/shard"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: results/shard/results.json

  report:
    needs: shard
    # Also after a failed shard: the report names it.
    if: ${{ !cancelled() && needs.shard.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: results/shards
      - name: Merge the shards
        run: |
          make OBJBENCH_PYTHON=none
          find results/shards -name results.json \
            -exec build/bin/objbench report --out results/merged {} +
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: results/merged
