#!/usr/bin/env bash
# Whether sampling ever harms a threaded C++ program. Setting: RUNS.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

"$MPICXX" -O2 -pthread -o churn "$SOURCE_DIR/tests/sample/programs/churn.cpp" -ldl
./churn >expected
runs=${RUNS:-200} hangs=0 crashes=0 changes=0 samples=0
for ((run = 0; run < runs; run++)); do
    status=0
    ODDRANK_SAMPLE=2000 recorded_alone ./churn >actual 2>&1 || status=$?
    case $status in
    0) cmp -s expected actual || changes=$((changes + 1)) ;;
    124 | 137) hangs=$((hangs + 1)) ;;
    *) crashes=$((crashes + 1)) ;;
    esac
    tracerSum -T dot --metric samples out graph >/dev/null
    samples=$((samples + $(gvpr 'BEGIN { int sum } E [$.tail.indegree == 0] { sum += (int)$.label }
        END { print(sum) }' graph.dot)))
done
((samples > runs)) || ! echo "only $samples samples were taken" >&2
target "$runs runs at 2 kHz, $samples samples: $hangs hangs, $crashes crashes, $changes changed outputs (none)" \
    "$hangs + $crashes + $changes == 0"
