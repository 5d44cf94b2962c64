#!/usr/bin/env bats
# Programs written for Stacktracer.h and -lstacktracer.
load ../common

setup_file() {
    local library=$BUILD_DIR/plugin/classic/.libs
    local flags=(-DOMPI_SKIP_MPICXX -I"$SOURCE_DIR/plugin/classic" -L"$library" "-Wl,-rpath,$library"
        -lstacktracer -pthread)
    local strict=(-std=c++98 -pedantic -Wall -Wextra -Werror)
    compile collect.cpp -O2 "${strict[@]}" "${flags[@]}"
    mv "$BATS_FILE_TMPDIR"/{collect,optimised}
    compile collect.cpp -O0 -no-pie -rdynamic "${strict[@]}" "${flags[@]}"
    mv "$BATS_FILE_TMPDIR"/{collect,exported}
    compile collect.cpp -O0 "${strict[@]}" "${flags[@]}"
    compile solver.cpp -O0 "${strict[@]}" "${flags[@]}"
    compile graph.cpp -O0 -std=c++17 "${flags[@]}"
    compile crowd.cpp "${flags[@]}"
    export PATH=$BATS_FILE_TMPDIR:$PATH
}

# functions FILE: the functions of a collection, from each innermost frame up to main.
functions() {
    awk '/^stack_trace:/ { inside = 1; next }
         inside { sub(/\(.*/, ""); printf "%s%s", $0, $0 == "main" ? "\n" : " " }
         $0 == "main" { inside = 0 }' "$1"
}

# weight FILE TAG: the sum of the edges into a tagged frame, as Graphviz reads them.
weight() {
    # shellcheck disable=SC2016 # This is gvpr's language.
    gvpr -a "$2" 'BEGIN { int sum; } E [match($.head.name, "+" + ARGV[0]) >= 0] { sum += (int)$.label; }
                  END { print(sum); }' "$1"
}

# edges FILE: the edges below main, without arguments and offsets.
edges() {
    # shellcheck disable=SC2016 # This is gvpr's language.
    gvpr 'E { printf("%s %s %s\n", $.tail.name, $.head.name, $.label); }' "$1" |
        sed -E 's/\([^)]*\)|\+0x[0-9a-f]+//g' | grep -E '^(main|refine) ' | LC_ALL=C sort
}

@test "a stack is a time and then demangled frames, innermost first, with the tag on the first" {
    collect once stacks.txt put
    mapfile -t line <stacks.txt
    [[ ${line[0]} =~ ^stack_trace:\ [0-9]+\.[0-9]{6}$ ]]
    [ "${line[1]}" = "Store::put(std::set<int, std::less<int>, std::allocator<int> > const&, char const*, int)+put" ]
    [[ ${line[2]} =~ ^halo\(char\ const\*,\ int\)\+0x[0-9a-f]+$ ]]
    [[ ${line[3]} =~ ^main\(\)\+0x[0-9a-f]+$ ]]
    [[ ${line[-1]} == '_start()+0x'* ]]
}

@test "skip counts from printStacktrace itself, however the program was built" {
    for program in collect optimised exported; do
        "$program" skips "$program.txt"
        "$program" pointer "$program.txt"
        diff - <(functions "$program.txt") <<'END'
printStacktrace Store::put halo main
Store::put halo main
halo main
call_through_pointer main
END
    done
}

@test "frames have the same names in every run, stripped or not" {
    strip -o stripped "$BATS_FILE_TMPDIR/collect"
    for program in collect ./stripped; do
        "$program" once first.txt
        "$program" once second.txt
    done
    diff <(grep -v ^stack_trace: first.txt) <(grep -v ^stack_trace: second.txt)
    [ "$(grep -c '^()+tag$' first.txt)" = 1 ]
}

@test "a deep stack is kept whole" {
    collect deep stacks.txt
    [ "$(grep -c '^descend(int)+' stacks.txt)" = 3000 ]
    grep -q '^main()' stacks.txt
}

@test "each switch stands alone, and is off until it is set" {
    run -0 collect switches stacks.txt
    [ "$output" = "1000 -7 2.5" ]
    [ "$(grep -v -e ^stack_trace: -e +0x stacks.txt)" = "use_switches()+on" ]
}

@test "a tag cannot start a line of its own" {
    collect once stacks.txt $'a\nstack_trace: 0\r'
    [ "$(grep -c ^stack_trace: stacks.txt)" = 1 ]
    grep -qF ')+a stack_trace: 0' stacks.txt
}

@test "ranks and threads share a collection and a graph without mixing or losing stacks" {
    launch 3 "$BATS_FILE_TMPDIR/crowd"
    # Each distinct stack, on one line.
    awk '/^stack_trace: [0-9.]+$/ { if (NR > 1) print ""; next } { printf "%s;", $0 }' stacks.txt |
        sort | uniq -c >distinct
    [ "$(awk '{ print $1 }' distinct)" = 3000 ]
    [ "$(weight graph.dot own)" = 3000 ]
    [ "$(weight graph.dot shared)" = 3000 ]
    [ -z "$(find . -name '.stacktracer*')" ]
}

@test "an unwritable collection is reported once, and the program goes on with its errno" {
    run -0 collect many missing/stacks.txt
    [ "$output" = "stacktracer: missing/stacks.txt: not extended: No such file or directory" ]
}

@test "a file size limit leaves whole stacks and a living program" {
    collect once one.txt
    run -0 bash -c 'ulimit -f 1 && exec collect many stacks.txt'
    [ "$output" = "stacktracer: stacks.txt: not extended: File too large" ]
    [ "$(wc -c <stacks.txt)" = $((1024 / $(wc -c <one.txt) * $(wc -c <one.txt))) ]
}

@test "null names and too large a skip are reported" {
    run -0 collect misuse stacks.txt
    [ "${#lines[@]}" = 2 ]
    [[ ${lines[0]} == *"null pointer" && ${lines[1]} == *"skip is larger than the stack is deep" ]]
    [ "$(functions stacks.txt)" = "Store::put halo main" ]
}

@test "an edge counts each pass from one call site to the next, recursion too" {
    solver
    diff - <(edges solver.dot) <<'END'
main refine 3
main store+coarse 3
refine refine 3
refine refine 6
refine store+fine 3
END
}

@test "write replaces a file, and a copy of a graph is its own" {
    graph add old write graph.dot
    graph add a add a add b write graph.dot write-copy copy.dot
    [ "$(weight graph.dot a) $(weight graph.dot b) $(weight graph.dot old)" = "2 1 0" ]
    cmp graph.dot copy.dot
}

@test "append adds weights, whatever the tags hold" {
    local tags=(add 'say "hi"' add "back\\" add '\"] -> x; }' add 'größe' add "$(printf '%020000d' 1)")
    graph "${tags[@]}" append sum.dot
    graph "${tags[@]}" append sum.dot
    graph "${tags[@]}" "${tags[@]}" write twice.dot
    cmp sum.dot twice.dot
    [ "$(weight sum.dot 'say "hi"')" = 2 ]
    [ "$(gvpr 'N [outdegree == 0] { print("leaf") }' sum.dot | wc -l)" = 5 ]
}

@test "append reads the original's form, with 64-bit weights, however an editor saved it" {
    printf '%s\n' 'digraph trace {' 'node [shape=box];' \
        '  "a()+0x1" -> "b()+t" [label=5000000000] [penwidth=21] [color=gray];' '}' >clean.dot
    { printf '\xef\xbb\xbf' && sed 's/=/ = /g; s/^ */\t/; s/$/\r\n\r/' clean.dot; } >edited.dot
    graph add new append clean.dot append edited.dot
    grep -qF '"a()+0x1" -> "b()+t" [label=5000000000]' clean.dot
    [ "$(weight clean.dot new)" = 1 ]
    cmp clean.dot edited.dot
}

@test "append leaves alone a file that it cannot carry over" {
    graph add a write whole.dot
    head -c -9 whole.dot >truncated.dot
    sed '$d' whole.dot >unclosed.dot
    cat whole.dot whole.dot >two.dot
    sed 's/label=1/label=9223372036854775808/' whole.dot >huge.dot
    sed 's/label=1/label=9223372036854775807/' whole.dot >full.dot
    echo 'digraph { a -> b [label=1, ranks="0-3"] }' >foreign.dot
    for file in truncated.dot unclosed.dot two.dot huge.dot full.dot foreign.dot; do
        cp "$file" before
        run -0 graph add a append "$file"
        [[ $output == "stacktracer: $file: not extended: "* ]]
        cmp before "$file"
    done
}

@test "generatePDF draws a graph, and no shell sees its name" {
    local name='-a b; touch ran.dot'
    run -0 graph add marker write "$name" draw "$name"
    [ -z "$output" ]
    pdftotext "./$name.pdf" - | grep -F +marker
    [ -z "$(find . -name 'ran*')" ]
}

@test "a failed drawing is reported, and keeps the earlier picture" {
    echo 'digraph {' >graph.dot
    echo earlier >graph.dot.pdf
    run -0 graph draw graph.dot
    [[ $output == "stacktracer: graph.dot: not drawn: dot failed"* ]]
    run -0 env PATH=/nowhere "$BATS_FILE_TMPDIR/graph" draw graph.dot
    [[ $output == *"install Graphviz" ]]
    [ "$(cat graph.dot.pdf)" = earlier ]
}

@test "the library needs only the C library, and exports only its own names" {
    local library=$BUILD_DIR/plugin/classic/.libs/libstacktracer.so
    objdump -p "$library" | awk '$1 == "NEEDED" { print $2 }' >needed
    nm -D --defined-only "$library" >exports
    grep '^libc\.so' needed
    grep ' stacktracer_' exports
    run -1 grep -vE '^(libc|libdl|libpthread|ld-linux.*)\.so' needed
    run -1 grep -v ' stacktracer_' exports
}
