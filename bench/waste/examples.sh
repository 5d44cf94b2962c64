#!/usr/bin/env bash
# What is found in each wasteful example, and what its fix gains in CPU time. Settings: PAIRS.
# shellcheck source-path=SCRIPTDIR source=common.bash
source "$(dirname "$0")/common.bash"

need_watchpoints
for name in dead_stores silent_stores silent_loads; do
    "$MPICC" -g -O2 -o wasteful "$SOURCE_DIR/examples/$name.c" -lm
    "$MPICC" -g -O2 -DFIXED -o fixed "$SOURCE_DIR/examples/$name.c" -lm
    for ((pair = 0; pair < ${PAIRS:-3}; pair++)); do
        echo "$(cpu_seconds wasteful.txt ./wasteful) $(cpu_seconds fixed.txt ./fixed)"
    done >pairs
    cmp wasteful.txt fixed.txt
    # shellcheck disable=SC2016 # It is for awk.
    read -r mean low high < <(interval '$1 / $2')
    echo "$name: the fix makes it $mean times as fast (95% interval $low to $high)"
    for program in wasteful fixed; do
        watched "${name/_/-}" 1 "./$program" >/dev/null
        "$SHOW_WASTE" "$name" out | awk -v program="$program" '
            $2 == "*" { printf "  %-9s %s%% wasted, from %d samples", program ":", $3, $5 }
            $1 == "pair" && !shown++ { printf "; %s%% of it from %s to %s", $4, $2, $3 }
            END { print "" }'
        # The fix does what the first line's advice says.
        [[ $program == fixed ]] || oddrank report out | awk '/^    [A-Z].*\.$/ && !shown++'
    done
done
