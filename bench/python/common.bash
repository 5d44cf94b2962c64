# shellcheck shell=bash
# Sourced by the benchmarks of Python's frames. Setting: PYTHON.
# shellcheck source-path=SCRIPTDIR source=../common.bash
source "$(dirname "${BASH_SOURCE[0]}")/../common.bash"
PYTHON=${PYTHON:-/usr/bin/python3}
"$PYTHON" -VV
