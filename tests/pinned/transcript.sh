#!/usr/bin/env bash
# transcript.sh VIEW...: what the tools say of the job named `job` in the current folder.
# The views that compare take `good` as the other run.
set -uo pipefail
export LC_ALL=C TZ=UTC
unset "${!ODDRANK_@}" COLUMNS

# show COMMAND...: what it prints, its status, and the files that it writes into written/.
show() {
    echo "\$ $*"
    mkdir written
    "$@" 2>&1 || echo "[status $?]"
    local file
    for file in written/* written/*/*; do
        [[ -f $file ]] || continue
        echo "[$file]"
        case $file in
        *.html) page_data "$file" ;;
        *) cat "$file" ;;
        esac
    done
    rm -r written
}

# The page's data, with a line for each key of its first two levels.
page_data() {
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' "$1" |
        jq -r 'to_entries[] | .key as $key | .value |
            if type == "object" then to_entries[] | "\($key).\(.key): \(.value | tojson)"
            else "\($key): \(tojson)" end'
}

view_report() {
    show oddrank report job
    show oddrank report --json job
}

view_full() {
    show oddrank report --full job
}

view_rank() {
    show oddrank report --ranks 1 job
}

view_pictures() {
    show quietly oddrank report --draw written/job -T dot job
}

view_page() {
    show quietly oddrank report --html written/job.html --no-source job
}

view_source() {
    show quietly oddrank report --html written/job.html job
}

view_exports() {
    local format
    for format in folded callgrind gexf graphml csv; do
        show oddrank export --format $format -o written/$format job
    done
}

view_matrix() {
    show oddrank export --format matrix -o written/matrix job
}

view_mica() {
    show oddrank export --format mica -o written/mica job
}

view_functions() {
    show oddrank report --function clear job
    show oddrank partition --budget 16KiB job
    show oddrank partition --budget 64KiB --json job
    show oddrank export --format callgraph -o written/callgraph job
    show oddrank export --format cfg --function clear -o written/cfg job
}

view_sum() {
    show tracerSum -T dot job written/calls
    show tracerSum -T dot --metric bytes --nodes sites --ranks 1-2 job written/bytes
}

view_diff() {
    show oddrank diff good job
    show oddrank diff --json good job
}

view_diff_full() {
    show oddrank diff --full good job
}

view_diff_page() {
    show quietly oddrank diff --html written/diff.html --no-source good job
}

quietly() {
    "$@" >/dev/null
}

# A snapshot's age depends on the date, and the page names the release.
for view; do
    "view_$view" || exit
done | sed -E 's/^(  Snapshots of .*, )[0-9.]+ h old/\1AGE h old/; s/(_age_ns": )[0-9]{17,}/\1AGE/
    s/^version: "[0-9][^"]*"$/version: VERSION/'
