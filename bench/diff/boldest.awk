# Reads the SVG of a graphDiff, and prints the boxes on its boldest green path: it starts at the widest
# green edge that no such edge leads to, and goes on along the widest at each box.
function inner(line) { gsub(/<[^>]*>/, "", line); return line }
/class="(node|edge)"/ { is_node = /class="node"/ }
/^<title>/ { title = inner($0); split(title, ends, /&#45;&gt;/) }
is_node && /^<text/ { names[title] = names[title] " " inner($0) }
!is_node && /^<path.*stroke="#1a7f37"/ {
    width = match($0, /stroke-width="[0-9.]+/) ? substr($0, RSTART + 14, RLENGTH - 14) + 0 : 1
    if (ends[1] != ends[2] && width > widest[ends[1]]) {
        widest[ends[1]] = width
        callee[ends[1]] = ends[2]
    }
    if (ends[1] != ends[2]) is_called[ends[2]] = 1
}
END {
    for (box in callee)
        if (!(box in is_called) && widest[box] > most) {
            most = widest[box]
            at = box
        }
    for (; at != "" && !seen[at]++; at = callee[at]) printf "%s |", names[at]
    print ""
}
