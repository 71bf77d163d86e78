#!/usr/bin/env bash
# Fetches DL4J for 64-bit Linux, and writes each version's class path to .cache/dl4j.
set -euo pipefail
cd "$(dirname "$0")"
cache=$(cd ../../../.. && pwd)/.cache/dl4j
for version in current beta7 0.9.1; do
  mvn --batch-mode --quiet --activate-profiles "$version" -Djavacpp.platform=linux-x86_64 \
    -Dmdep.outputFile="$cache/$version.classpath" org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath
done
