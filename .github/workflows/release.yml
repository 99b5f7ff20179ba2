name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag names this version
        run: |
          version=$(cargo pkgid | sed 's/.*[#@]//')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $version"
            exit 1
          fi
      - name: Make the archives
        run: deploy/release/archives
      - name: Count with the one that runs here
        run: |
          tar -xzf target/archives/*-x86_64-unknown-linux-gnu.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          [[ $("$RUNNER_TEMP/bin/queens" count 12 --workers 2) == 14200 ]]
      - name: Publish them
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes target/archives/*
        env:
          GH_TOKEN: ${{ github.token }}
