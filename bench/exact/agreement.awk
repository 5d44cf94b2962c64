# Sums up what compare.awk printed: a row for each run, and the targets for each set of programs.

# Keeps the list sorted.
function add(list, value,    i) {
    for (i = ++count[list]; i > 1 && values[list, i - 1] > value; i--)
        values[list, i] = values[list, i - 1]
    values[list, i] = value
}

function median(list) {
    return (values[list, int((count[list] + 1) / 2)] + values[list, int(count[list] / 2) + 1]) / 2
}

function worst(list) {
    return values[list, count[list]] + 0
}

function target(is_met, text) {
    print (is_met ? "met:   " : "missed:"), set ":", text
}

function errors(what,    list) {
    list = set SUBSEP what
    target(count[list] && median(list) <= 2 && worst(list) <= 8,
        sprintf("%d %s are off by %.1f at the median and %.1f at worst (2 and 8)", count[list], what,
            median(list), worst(list)))
}

BEGIN {
    row = "%-8s %-8s %-14s %6s %8s %7s %6s %7s %6s %9s\n"
    printf row, "", "program", "kind", "exact", "sampled", "margin", "lines", "median", "worst", "top line"
}

{ run = $3 SUBSEP $4 }

$1 == "site" {
    add(run, $5 + 0)
    add($2 SUBSEP "lines", $5 + 0)
}

$1 == "whole" {
    error = $6 == "-" ? 100 : sqrt(($6 - $5) ^ 2)
    add($2 SUBSEP "whole programs", error)
    add($2 SUBSEP "margins", $7 + 0)
    runs[$2]++
    held[$2] += error <= $7 + 0
    found[$2] += $8 ~ /^[123]$/
    printf row, $2, $3, $4, $5, $6, $7, count[run] + 0, count[run] ? sprintf("%.1f", median(run)) : "-",
        count[run] ? sprintf("%.1f", worst(run)) : "-", $8
}

END {
    split("tuned untuned", sets)
    for (i = 1; i <= 2; i++) {
        if (!runs[set = sets[i]])
            continue
        errors("lines")
        errors("whole programs")
        target(found[set] == runs[set],
            "the exact top line is among the top three in " found[set] " of " runs[set] " runs (all)")
        target(held[set] >= int(0.95 * runs[set]),
            sprintf("the margin, %.1f at the median, holds in %d of %d runs (95%%)",
                median(set SUBSEP "margins"), held[set], runs[set]))
    }
}
