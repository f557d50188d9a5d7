name: Release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"

      - name: Allow user namespaces for the sandbox
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Build the packages twice, to the same bytes
        run: |
          scripts/package
          scripts/package "$RUNNER_TEMP/again"
          diff target/packages/SHA256SUMS "$RUNNER_TEMP/again/SHA256SUMS"

      - name: Check that the tag is the version in pom.xml
        run: ls "target/packages/sanity-${GITHUB_REF_NAME#v}.jar"

      - name: Run the quick checks
        run: ./check

      - name: Evaluate with the archive
        run: |
          tar -xzf target/packages/*.tar.gz -C "$RUNNER_TEMP"
          cd "$RUNNER_TEMP"
          "sanity-${GITHUB_REF_NAME#v}/sanity" eval --agent reference --language go --min-score 100

      - uses: actions/upload-artifact@v6
        with:
          name: packages
          path: target/packages
          if-no-files-found: error

  # Only this job may write, and it runs none of the project's code.
  publish:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: packages
          path: packages
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes packages/*
