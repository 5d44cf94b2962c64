#!/usr/bin/env bats
# The manual's links, and the man pages against the commands.
load ../common

# links PAGE: the targets of its relative links.
links() {
    # shellcheck disable=SC2016 # Those are Markdown's backticks.
    sed '/^```/,/^```/d' "$1" | grep -oE '\]\([^)]+\)' | sed 's/^](//; s/)$//; /:/d'
}

# anchors PAGE: those that GitHub gives its headings.
anchors() {
    # shellcheck disable=SC2016
    sed -nE '/^```/,/^```/d; /^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}' "$1"
}

# broken_links PAGE...
broken_links() {
    local page link file
    for page; do
        while read -r link; do
            file=$(dirname "$page")/${link%%#*}
            [[ $link != \#* ]] || file=$page
            if [[ ! -e $file ]] || { [[ $link == *\#* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$file"); }; then
                echo "$page: $link"
            fi
        done < <(links "$page")
    done
}

# man_text PAGE: fails if groff warns of anything.
man_text() {
    groff -man -ww -Tascii -P-cbou -rHY=0 "$SOURCE_DIR/tools/man/$1.1" 2>warnings && [[ ! -s warnings ]]
}

@test "every relative link leads to a file and a heading that exist" {
    printf '%s\n' "# The page's title" '[a](#the-pages-title) [b](a.md#gone) [c](gone.md) [d](a.md)' >a.md
    [[ $(broken_links a.md) == $'a.md: a.md#gone\na.md: gone.md' ]]

    run -0 broken_links "$SOURCE_DIR"/*.md "$SOURCE_DIR"/docs/*.md
    [[ -z $output ]]
}

@test "the README lists every page, and every page that the sources name exists" {
    cd "$SOURCE_DIR"
    diff <(printf '%s\n' docs/*.md | sort) <(links README.md | grep -oE 'docs/[a-z-]+\.md' | sort -u)
    local named page
    named=$(grep -rIohE 'docs/[a-z-]+\.md' bench examples graphs plugin pmpi tools)
    for page in $named; do
        ls "$page" >/dev/null
    done
}

@test "each command's man page has all its options" {
    local command manual options option
    for command in run report diff exact merge export partition doctor; do
        manual=$(man_text "oddrank-$command")
        options=$(oddrank "$command" --help | grep -oE -- ' --[a-z-]+' | grep -vx ' --help')
        for option in $options; do
            grep -qE -- "$option([^a-z-]|$)" <<<"$manual"
        done
    done
}

@test "oddrank(1) has every variable that the code reads" {
    local manual variables variable
    manual=$(man_text oddrank)
    variables=$(cd "$SOURCE_DIR" && grep -rIohE '"ODDRANK_[A-Z_]*[A-Z]"' graphs plugin pmpi tools | sort -u)
    [[ $variables == *ODDRANK_DIR* ]]
    for variable in ${variables//\"/}; do
        grep -qw "$variable" <<<"$manual"
    done
}
