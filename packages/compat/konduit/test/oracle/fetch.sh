#!/usr/bin/env bash
# Fetches Konduit's Python client and its Java library into .cache/konduit.
set -euo pipefail
cd "$(dirname "$0")"
cache=$(cd ../../../../.. && pwd)/.cache
# Its own pins are too old to install, and its client module works with today's versions.
"$cache/python/bin/pip" install --quiet --disable-pip-version-check --no-deps --upgrade \
  --target "$cache/konduit/python" konduit==0.1.11
mvn --batch-mode --quiet -Dmdep.outputFile="$cache/konduit/classpath" \
  org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath
