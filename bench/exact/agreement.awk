# Usage: awk -f agreement.awk EXACT SAMPLED, both from show_waste.
# Prints "whole EXACT SAMPLED", and "site ERROR FUNCTION" for each function with enough samples.
$1 == "whole" && NR != FNR { whole = $2 }
$1 != "site" { next }
{
    name = $2
    for (i = 3; i <= NF - 4; i++)
        name = name " " $i
    wasted = $(NF - 3)
}
NR == FNR { exact[name] = wasted; next }
name == "*" { print "whole", exact[name], (whole == "" ? wasted : whole); next }
name in exact && $(NF - 1) >= 100 {
    error = wasted - exact[name]
    print "site", (error < 0 ? -error : error), name
}
