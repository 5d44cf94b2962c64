#!/usr/bin/env bats
# tracerSum on text collections.
load ../common
load helpers

START=('()+0x2724a' '__libc_start_main()+0x85' '_start()+0x21')

collection() {
    stack 1.5 'Mesh::send(int)+out' 'step()+0x10' 'main()+0x40' "${START[@]}"
    stack 2 'Mesh::send(int)+out' 'step()+0x20' 'main()+0x40' "${START[@]}"
    stack 3 'split(int)+leaf' 'split(int)+0x8' 'split(int)+0x8' 'split(int)+0x8' 'main()+0x50' "${START[@]}"
    stack 4 'Mesh::send(int)+out' 'step()+0x10' 'main()+0x40' "${START[@]}"
}

@test "a collection gives the original's DOT, a PDF, PostScript and GEXF" {
    collection >in.txt
    run -0 tracerSum in.txt out
    [[ -z $output ]]
    lines_are "$(cat out.dot)" 'digraph trace {' 'node [shape=box];' \
        '  "()+0x2724a" -> "main()+0x40" [label=3] [penwidth=16] [color=gray];' \
        '  "()+0x2724a" -> "main()+0x50" [label=1] [penwidth=1] [color=gray];' \
        '  "__libc_start_main()+0x85" -> "()+0x2724a" [label=4] [penwidth=21] [color=gray];' \
        '  "_start()+0x21" -> "__libc_start_main()+0x85" [label=4] [penwidth=21] [color=gray];' \
        '  "main()+0x40" -> "step()+0x10" [label=2] [penwidth=11] [color=gray];' \
        '  "main()+0x40" -> "step()+0x20" [label=1] [penwidth=1] [color=gray];' \
        '  "main()+0x50" -> "split(int)+0x8" [label=1] [penwidth=1] [color=gray];' \
        '  "split(int)+0x8" -> "split(int)+0x8" [label=2] [penwidth=11] [color=gray];' \
        '  "split(int)+0x8" -> "split(int)+leaf" [label=1] [penwidth=1] [color=gray];' \
        '  "step()+0x10" -> "Mesh::send(int)+out" [label=2] [penwidth=11] [color=gray];' \
        '  "step()+0x20" -> "Mesh::send(int)+out" [label=1] [penwidth=1] [color=gray];' '}'
    pdftotext out.pdf - | grep -q Mesh::send
    [[ $(head -c 4 out.ps) == '%!PS' ]]
    [[ $(xmllint --xpath 'count(//*[local-name() = "edge"])' out.gexf) == 11 ]]
    [[ $(xmllint --xpath 'string(//*[@label = "step()+0x10"]/@start)' out.gexf) == 1.5 ]]
    [[ $(xmllint --xpath 'string(//*[@label = "step()+0x20"]/@start)' out.gexf) == 2 ]]
}

@test "the picture has short names and no start-up frames" {
    collection >in.txt
    tracerSum -Tsvg in.txt out
    shows out.svg Mesh::send +out main +0x40
    hides out.svg '_start|0x2724a|\(int\)'
    [[ ! -e out.dot ]]
}

@test "--nodes functions drops offsets, and keeps tags and unnamed code" {
    collection >in.txt
    tracerSum -T dot --nodes functions in.txt out
    lines_are "$(edges out.dot)" '()+0x2724a>main() 4' '__libc_start_main()>()+0x2724a 4' \
        '_start()>__libc_start_main() 4' 'main()>split(int) 1' 'main()>step() 3' \
        'split(int)>split(int) 2' 'split(int)>split(int)+leaf 1' 'step()>Mesh::send(int)+out 3'
}

@test "the way a collection was saved makes no difference" {
    collection >in.txt
    tracerSum -T dot in.txt clean
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' in.txt; } >windows.txt
    { echo && sed 's/^/  /; s/$/ \t\n/' in.txt; } >spaced.txt
    head -c -1 in.txt >unended.txt
    sed 's/^stack_trace:/TRACE/' in.txt >marker.txt
    for form in windows spaced unended marker; do
        tracerSum -T dot "$form.txt" "$form"
        cmp clean.dot "$form.dot"
    done
    tracerSum -T dot <(cat in.txt) piped
    cmp clean.dot piped.dot
}

@test "random stacks, over many reads, weigh what awk counts" {
    awk 'BEGIN { srand(1); for (s = 0; s < 20000; s++) { print "stack_trace: " s
        for (d = int(rand() * 9); d >= 0; d--) print substr("function_with_a_long_name", 1, 1 + rand() * 25) } }' >in.txt
    tracerSum -T dot in.txt out
    lines_are "$(edges out.dot)" "$(awk '/^stack_trace:/ { callee = ""; next }
        callee != "" { weight[$0 ">" callee]++ } { callee = $0 }
        END { for (edge in weight) print edge, weight[edge] }' in.txt | LC_ALL=C sort)"
}

@test "any name stays text, and survives a merge" {
    local long
    long=$(printf 'T\\<é%.0s' {1..9000})
    stack 0 'quote"s' "ends in \\" '\N\"' '%percent' '<b>&amp;</b>' $'\e[31m\xff' '函数' "$long" node >in.txt
    tracerSum -T dot,gexf,svg,ps in.txt out
    graphMergeMultiple -T dot again out.dot
    cmp out.dot again.dot
    [[ $(edges out.dot | wc -l) == 8 ]]
    [[ $(xmllint --xpath "count(//*[@label = 'quote\"s' or @label = 'ends in \\' or @label = '$long'])" out.gexf) == 3 ]]
    shows out.svg "ends in \\" '\N\"' %percent '&lt;b&gt;&amp;amp;&lt;/b&gt;' '\x1b[31m\xff'
}

@test "a stack of one frame is a node" {
    stack 0 alone >in.txt
    tracerSum -T dot,svg in.txt out
    shows out.svg alone
    graphMergeMultiple -T dot again out.dot
    grep -qx '  "alone"' again.dot
}

@test "a collection that was cut short is refused" {
    collection >in.txt
    tracerSum -T dot in.txt out
    head -c -5 in.txt >in-a-line.txt
    head -n -3 in.txt >between-lines.txt
    { cat in.txt && echo 'stack_trace: 5'; } >after-a-header.txt
    { cat in.txt && printf stack_tr; } >in-a-header.txt
    for cut in in-a-line between-lines after-a-header in-a-header; do
        refuses "$cut.txt: cut short in its last stack" tracerSum "$cut.txt" out
    done
}

@test "a last stack from another thread is not taken for a cut" {
    { collection && stack 5 'work()+out' '()+0x891f5' '()+0x1098dc'; } >in.txt
    tracerSum -T dot in.txt out
    edges out.dot | grep -qxF '()+0x891f5>work()+out 1'
}

@test "what is no collection is refused" {
    : >empty.txt
    graph graph.dot 'a -> b [label=1]'
    { stack 0 a b && printf 'c\0\0\n'; } >zeros.txt
    { stack 0 a b && stack soon a b; } >time.txt
    { stack 0 a && head -c 2000000 /dev/zero | tr '\0' x; } >long.txt
    refuses 'missing.txt: cannot read: No such file' tracerSum missing.txt out
    refuses 'empty.txt: is empty' tracerSum empty.txt out
    refuses 'graph.dot: neither a record nor a text collection' tracerSum graph.dot out
    refuses 'neither a record nor a text collection' tracerSum "$BASH" out
    refuses 'zeros.txt: line 4: holds a NUL byte' tracerSum zeros.txt out
    refuses "time.txt: line 4: a stack's first line must end in its time" tracerSum time.txt out
    refuses 'long.txt: line 3: longer than the limit' tracerSum long.txt out
}

@test "options that need records say so" {
    collection >in.txt
    refuses '--per-rank needs records' tracerSum --per-rank in.txt out
    refuses '--metric needs records' tracerSum --metric bytes in.txt out
    refuses 'in.txt: does not tell ranks apart' tracerSum --ranks 0 in.txt out
}
