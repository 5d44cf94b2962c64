#!/usr/bin/env bash
# Writes the pages of several jobs, and has browse.js try them in Chromium and Firefox. Prints TAP.
#
#     BUILD_DIR=$PWD/build tests/html/browse.sh [PART OF A CASE'S NAME]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
if ! command -v node >/dev/null; then
    echo '1..0 # SKIP node is not installed'
    exit 0
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$here/pages.sh"
timeout --kill-after=5 600 node "$here/browse.js" "$@"
