#!/usr/bin/env bats
# What --html does outside a browser.
load ../common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    "$BUILD_DIR/tests/html/fabricate" hang 8 job
}

# data PAGE: the JSON within it.
data() {
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' "$1"
}

# source_in_page: line 13 of heat.c and the doubt about it, as a new page has them.
source_in_page() {
    oddrank report --html page.html job >/dev/null || (($? == 1))
    data page.html | jq -c '.sources[0] | [.lines["13"], .doubt]'
}

@test "a page changes neither the text nor the exit status" {
    run -1 oddrank report job
    local plain=$output
    run -1 oddrank report --html page.html job
    [[ $output == "$plain" ]]
    holds '.runs[0].report.suspects[0].rank == 5' <(data page.html)
    run -1 oddrank diff --html diff.html job job
    holds '(.runs | length) == 2 and .diff.differs' <(data diff.html)
}

@test "source reads the same with CRLF and a BOM, and a doubt goes with a new or missing file" {
    [[ $(source_in_page) == '[null,"cannot be read"]' ]]
    seq -f 'line %g' 20 >heat.c
    [[ $(source_in_page) == '["line 13","has changed since the run"]' ]]
    touch -d 2020-01-01 heat.c
    [[ $(source_in_page) == '["line 13",null]' ]]
    local clean
    clean=$(data page.html)
    { printf '\357\273\277' && seq -f $'line %g \r' 20; } >heat.c
    touch -d 2020-01-01 heat.c
    source_in_page
    [[ $(data page.html) == "$clean" ]]
    rm heat.c
    mkfifo heat.c
    [[ $(source_in_page) == '[null,"cannot be read"]' ]]
}

@test "--no-source leaves every line out" {
    seq -f 'secret %g' 20 >heat.c
    for command in 'report job' 'diff job job'; do
        read -ra words <<<"$command"
        run -1 oddrank "${words[@]}" --html page.html
        grep -q secret page.html
        run -1 oddrank "${words[@]}" --html page.html --no-source
        run -1 grep -c secret page.html
    done
}

@test "--ranks leaves the other ranks' values out" {
    run -1 oddrank report --ranks 1,5 --html page.html job
    holds '.runs[0] | .shown == "1,5" and
        (.metrics[] | select(.name == "calls") | .columns | index("0 10 0*3 9"))' <(data page.html)
    "$BUILD_DIR/tests/html/fabricate" threaded 2 small
    run -1 oddrank diff --ranks 5 --html page.html small job
    holds '[.runs[].shown] == ["5", "0-1"]' <(data page.html)
}

@test "a page that cannot be written whole leaves the old one" {
    mkdir pages
    echo old >pages/page.html
    run -2 bash -c 'trap "" XFSZ; ulimit -f 8; oddrank report --html pages/page.html job'
    [[ $output == *'pages/page.html: cannot write'* ]]
    [[ $(<pages/page.html) == old && $(ls -A pages) == page.html ]]
    run -2 oddrank diff --html nowhere/page.html job job
    [[ $output == *'nowhere/page.html: cannot '* ]]
}

@test "options that make no sense are refused" {
    run -2 oddrank report --no-source job
    [[ $output == 'oddrank: --no-source needs --html FILE' ]]
    run -2 oddrank diff --html '' job job
    [[ $output == 'oddrank: --html needs the name of a file' ]]
    run -2 oddrank report --html page.html --function main job
    [[ $output == *'--html does not go with --function'* && ! -e page.html ]]
}
