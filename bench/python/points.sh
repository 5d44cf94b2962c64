#!/usr/bin/env bash
# Whether the recorded Python stacks are those of the traceback module: see points.py.
# Settings: PYTHON, POINTS.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

points=$SOURCE_DIR/bench/python/points.py
ODDRANK_SAMPLE=1000 recorded_alone "$PYTHON" "$points" run "${POINTS:-1000}"
for metric in calls samples; do
    oddrank export --format csv --nodes sites --metric "$metric" -o "$metric.csv" out >/dev/null
    "$PYTHON" "$points" compare "$metric.csv" >result
    read -r count right <result
    target "$right of $count $metric at random points have the stack of the traceback module (all)" \
        "$count > 0 && $right == $count"
done
