# Usage: awk -v kernel=NAME -f score.awk TRUTH MEASURED
# Prints a line for each fraction: site|whole KERNEL FUNCTION TRUE MEASURED ERROR SAMPLES,
# and then: pair KERNEL right|wrong, and: margin KERNEL holds|misses MARGIN.

function show(what, name, truth, measured, samples) {
    printf "%-5s %-16s %-22s %5.1f %5.1f %5.1f %5d\n", what, kernel, name, truth, measured,
        (measured > truth ? measured - truth : truth - measured), samples
}

NR == FNR && $1 == "site" { sites[++count] = $0; bytes += $5; wasted += $3 * $5 }
NR == FNR && $1 == "pair" { true_pair = $2 " " $3 }
NR == FNR { next }

$1 == "whole" { whole = $2; margin = $3 }
$1 == "site" { sub(/\..*/, "", $2); exact[$2] = $3; approximate[$2] = $4; samples[$2] = $5 }
$1 == "pair" && !first_pair { sub(/\..*/, "", $2); sub(/\..*/, "", $3); first_pair = $2 " " $3 }

END {
    for (i = 1; i <= count; i++) {
        split(sites[i], truth)
        name = truth[2]
        # A site that was never judged is as wrong as can be.
        show("site", name, truth[3], (name in exact) ? exact[name] : truth[3] + 100, samples[name])
        if (truth[4])
            show("site", name "~", truth[4], approximate[name], samples[name])
    }
    show("whole", (count > 1 ? "several-sites" : "one-site"), wasted / bytes, whole, samples["*"])
    printf "%-5s %-16s %s\n", "pair", kernel, (first_pair == true_pair ? "right" : "wrong: " first_pair)
    printf "%-5s %-15s %s %.1f\n", "margin", kernel, ((whole - wasted / bytes) ^ 2 <= margin ^ 2 ? "holds" : "misses"), margin
}
