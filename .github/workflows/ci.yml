name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Ubuntu's Chromium and Firefox are snaps, which the drivers cannot start.
    container: node:20-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: { go-version: stable, cache: false }
      # .ci/run installs Postgres and pgvector with it.
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: |
          git config --global --add safe.directory "$PWD"
          apt-get update -qq && apt-get install -y -qq default-jdk-headless maven
      - run: .ci/run
