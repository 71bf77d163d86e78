name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  # Apart from the job that may publish, so that no dependency runs with that right.
  pack:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v6
        with: { node-version: 24, package-manager-cache: false }
      - name: Check the tag against the version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: |
          mkdir release
          npm pack --pack-destination release
          npm run demo -- --build site
          tar -czf release/demo.tar.gz -C site .
      - uses: actions/upload-artifact@v4
        with: { name: release, path: release }

  publish:
    needs: [test, pack]
    runs-on: ubuntu-latest
    environment: npm
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/setup-node@v6
        with: { node-version: 24, package-manager-cache: false }
      - uses: actions/download-artifact@v5
        with: { name: release }
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          IS_EARLY: ${{ contains(github.ref_name, '-') }}
        run: |
          npm publish ./inferloom-*.tgz --provenance --access public --tag "$($IS_EARLY && echo next || echo latest)"
          gh release create "$GITHUB_REF_NAME" ./*.tgz demo.tar.gz --repo "$GITHUB_REPOSITORY" --generate-notes --prerelease="$IS_EARLY"
