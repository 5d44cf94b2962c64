#!/usr/bin/env bash
# Fails on an include that goes against the layers of HACKING.md, or closes a cycle of folders.
#
#     tests/layers.sh [SOURCE_FOLDER]
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

# Lowest first. A folder belongs to the longest of these that it starts with.
in_process='plugin/support plugin/record plugin/python plugin/stack plugin/runtime plugin/timeline plugin/sample
    plugin/values plugin/watch plugin/output plugin/exceptions plugin/exact plugin/classic plugin pmpi'
offline='plugin/support plugin/record graphs/base graphs/symbols graphs/model graphs/io graphs/cstg
    graphs/render graphs/analysis graphs/report graphs/compare graphs/html graphs/export'

# A line "FILE FOLDER INCLUDED_FOLDER" for each include that leaves its folder.
includes=$(grep -rE --include='*.[ch]' '^#include "(graphs|plugin|pmpi|tools)/' graphs plugin pmpi tools |
    sed -E 's,^((.*)/[^/:]*):#include "(.*)/[^/]*".*,\1 \2 \3,' | awk '$2 != $3' | sort -u)

status=0
awk -v in_process="${in_process//$'\n'/}" -v offline="${offline//$'\n'/}" '
    function layer(folder, list,    names, count, i, best) {
        count = split(list, names)
        for (i = 1; i <= count; i++)
            if (index(folder "/", names[i] "/") == 1 && length(names[i]) > length(names[best]))
                best = i
        return best
    }
    $2 !~ /^tools/ {
        list = $2 ~ /^graphs/ ? offline : in_process
        if (!layer($3, list) || layer($3, list) > layer($2, list)) {
            print $1 ": " $2 " may not include " $3
            failed = 1
        }
    }
    END { exit failed }' <<<"$includes" || status=1
cut -d' ' -f2,3 <<<"$includes" | tsort 2>&1 >/dev/null | sed -E 's/.*contains a loop:/These include each other:/; s/^tsort:/   /' || status=1
exit $status
