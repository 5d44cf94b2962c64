#!/usr/bin/env bats
# Command lines, manuals and outputs of the four tools.
load ../common
load helpers

TOOLS=(tracerSum graphDiff graphMerge graphMergeMultiple)

@test "each tool has --version, --help and a manual with every option" {
    for tool in "${TOOLS[@]}"; do
        [[ $("$tool" --version) == "$tool (oddrank) $VERSION" ]]
        local options manual
        options=$("$tool" --help | grep -oE -- ' --[a-z-]+')
        [[ $options == *--max-edges* ]]
        manual=$(groff -man -ww -Tascii -P-cbou -rHY=0 "$BUILD_DIR/tools/$tool.1" 2>warnings)
        [[ ! -s warnings ]]
        for option in $options; do
            [[ $manual == *"$option"* ]]
        done
        refuses "usage: $tool" "$tool" one
    done
}

@test "bad options are refused" {
    graph a.dot 'a -> b [label=1]'
    refuses 'Unknown option --colour; see graphMerge --help' graphMerge --colour a.dot a.dot out
    refuses 'no format "bmp"' graphMerge -T dot,bmp a.dot a.dot out
    refuses '-T needs a list' graphMerge -T '' a.dot a.dot out
    refuses '--nodes takes functions or sites' graphMerge --nodes lines a.dot a.dot out
    refuses 'not a list of ranks' graphMerge --ranks 3-1 a.dot a.dot out
    refuses '--max-edges must be at least 1' graphMerge --max-edges 0 a.dot a.dot out
    refuses 'names no file' graphMerge a.dot a.dot ./
}

@test "an output that cannot be written leaves the others as they were" {
    graph a.dot 'a -> b [label=1]'
    graphMergeMultiple out a.dot
    refuses 'nowhere/out.dot: cannot write: No such file' graphMerge a.dot a.dot nowhere/out
    rm out.ps
    mkdir out.ps
    refuses 'out.ps: cannot write: Is a directory' graphMerge a.dot a.dot out
    rmdir out.ps
    ln -s /dev/full out.ps
    refuses 'out.ps: cannot write: No space left' graphMerge a.dot a.dot out
}

@test "file names are only names, in any locale" {
    local name=$'-é $(touch oops) <&>\e[1m'
    graph "./$name.dot" 'a -> b [label=1]'
    LC_ALL=C graphDiff -T dot,svg -- "$name.dot" "$name.dot" "$name.out"
    xmllint --noout "./$name.out.svg"
    [[ ! -e oops ]]
    refuses '\x1b[1m.none: cannot read' graphDiff -- "$name.none" "$name.dot" out
}
