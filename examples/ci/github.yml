# Save as .github/workflows/release-gate.yml. It expects what docs/how-to/gate-a-merge.md lists.
name: release gate
on:
  pull_request:
  schedule:
    - cron: "0 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
env:
  HF_TOKEN: ${{ secrets.HF_TOKEN }}
  GATE_CACHE: .gate-cache
  GATE_BASELINE: baseline.json

jobs:
  merge:
    if: github.event_name == 'pull_request'
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - run: pip install -r requirements.txt
      - uses: actions/cache/restore@v4
        with:
          path: .gate-cache
          key: gate-merge-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: gate-merge-
      - run: pytest suites -m sweep -x --junitxml=junit.xml
      # Saved after a failure too, so that the next attempt resumes.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: .gate-cache
          key: gate-merge-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gate-merge
          overwrite: true
          path: |
            gate-out
            junit.xml

  nightly:
    if: github.event_name != 'pull_request'
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        suite: [sweep, ruler, nolima, logittrace]
    env:
      SUITE: ${{ matrix.suite }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - run: pip install -r requirements.txt
      - uses: actions/cache/restore@v4
        with:
          path: .gate-cache
          key: gate-${{ matrix.suite }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: gate-${{ matrix.suite }}-
      - run: pytest suites -m "$SUITE" -n auto --gate-out="parts/$SUITE" --junitxml="parts/$SUITE/junit.xml"
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: .gate-cache
          key: gate-${{ matrix.suite }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: part-${{ matrix.suite }}
          overwrite: true
          path: parts/${{ matrix.suite }}

  report:
    if: always() && github.event_name != 'pull_request'
    needs: nightly
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - run: pip install -r requirements.txt
      - uses: actions/download-artifact@v5
        with:
          pattern: part-*
          path: parts
      - run: releasegate report parts/* --check
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gate-report
          overwrite: true
          path: gate-report
