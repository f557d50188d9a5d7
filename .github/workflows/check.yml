name: Check
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"
          cache: maven

      - name: Allow user namespaces for the sandbox
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      # .ci/run installs the distribution's docker.io, which conflicts with the runner's own Docker packages.
      - name: Remove the preinstalled Docker
        run: sudo apt-get remove --yes --quiet docker-ce docker-ce-cli containerd.io

      - name: Run all checks
        run: .ci/run

      - name: Upload the test reports
        if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: test-reports
          path: "**/target/surefire-reports"
