#!/usr/bin/env bash
# The cost that is given, beside what padding gains, as the shared accesses get rarer.
# Settings: LOADS (private ones, between two updates).
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

# step_ns KIND LOADS DISTANCE: 0 if the two threads never ran at once for long enough.
step_ns() {
    local ns
    for _ in 1 2 3; do
        ns=$(./gain "$@")
        is_true "$ns == 0" || break
    done
    echo "$ns"
}

need_watchpoints
"$MPICC" -g -O2 -pthread -o gain "$SOURCE_DIR/bench/sharing/gain.c"
for kind in plain atomic; do
    for loads in ${LOADS:-0 16 64 256 1024}; do
        watched sharing 1 ./gain "$kind" "$loads" 1 >/dev/null
        read -r volume cost < <(sharing_of '[(.volume_ns, .loops_ns // 0) * 100 / .judged_ns | round] | join(" ")')
        shared=$(step_ns "$kind" "$loads" 1)
        padded=$(step_ns "$kind" "$loads" 16)
        what="$kind, $loads loads: $volume% of accesses, cost $cost%"
        if is_true "$shared * $padded == 0"; then
            echo "        $what; the gain is not measured, for want of two cores"
        else
            gain=$(calculate "100 * (1 - $padded / $shared)" 0)
            target "$what; padding gains $gain% (half to twice the cost)" \
                "$gain >= $cost / 2 && $gain <= 2 * $cost"
        fi
    done
done
