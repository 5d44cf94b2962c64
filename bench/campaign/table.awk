# Turns the lines of score.sh into tables of hits by fault, program and rule, and lists the misses.
# It leaves `failures`, `share` and `healthy` for the campaign's targets.awk.
{ count[$1]++ }

$1 == "hit" || $1 == "miss" {
    tally($3, $2)
    tally($3, "all")
    tally("all", $2)
    tally("all", "all")
    decided[$4]++
    right[$4] += $1 == "hit"
}

$1 == "miss" || $1 == "alarm" {
    details = $0
    sub(/^[^ ]+ [^ ]+ [^ ]+ [^ ]+ /, "", details)
    print $1 ": " details
}

function tally(fault, program) {
    failed[fault, program]++
    hits[fault, program] += $1 == "hit"
}

# In the order of the rules' table, where an id may have several rows.
function print_rules(    rules, total, r, seen, idle) {
    printf "%-24s%8s%8s\n", "rule", "decided", "right"
    total = split(rule_list " none", rules)
    for (r = 1; r <= total; r++) {
        if (seen[rules[r]]++)
            continue
        if (rules[r] in decided)
            printf "%-24s%8d%8d\n", rules[r], decided[rules[r]], right[rules[r]]
        else if (rules[r] != "none")
            idle = idle " " rules[r]
    }
    if (idle)
        print "decided no case:" idle
}

function target(is_met, text) {
    print (is_met ? "met:    " : "missed: ") text
}

END {
    rows = split(fault_list " all", faults)
    columns = split(program_list " all", programs)
    printf "%-16s", "hits/failures"
    for (p = 1; p <= columns; p++)
        printf "%11s", programs[p]
    print ""
    for (f = 1; f <= rows; f++) {
        printf "%-16s", faults[f]
        for (p = 1; p <= columns; p++) {
            cell = faults[f] SUBSEP programs[p]
            printf "%11s", (cell in failed ? hits[cell] "/" failed[cell] : "-")
        }
        print ""
    }
    print_rules()
    if (count["harmless"] + count["unreached"])
        printf "not counted: %d faults that the job survived, %d that were never reached\n",
            count["harmless"], count["unreached"]
    failures = count["hit"] + count["miss"]
    healthy = count["quiet"] + count["alarm"]
    share = failures ? 100 * count["hit"] / failures : 0
}
