# Usage: awk -v run='SET PROGRAM KIND' -f compare.awk EXACT SAMPLED, both from `show_waste ... lines`.
# Prints "site RUN ERROR" for each line with enough samples, and then
# "whole RUN EXACT SAMPLED MARGIN PLACE", with the place of the exact top line among the sampled ones.

# Chance alone then stays within 7 points, for 19 lines of 20.
BEGIN { FEWEST_SAMPLES = 200; whole = margin = place = "-" }

function words(first, last,    text) {
    for (text = $first; first++ < last;)
        text = text " " $first
    return text
}

NR == FNR && $1 == "whole" { exact_whole = $2 }
NR == FNR && $1 == "site" { exact[words(2, NF - 4)] = $(NF - 3) }
NR == FNR && $1 == "top" && top == "" { top = words(3, NF) }
NR == FNR { next }

$1 == "whole" { whole = $2; margin = $3 }
$1 == "top" && ++tops && words(3, NF) == top { place = tops }
$1 == "site" && $2 != "*" && $(NF - 1) >= FEWEST_SAMPLES {
    # A line that the exact engine does not know is as wrong as can be.
    name = words(2, NF - 4)
    print "site", run, (name in exact ? sqrt(($(NF - 3) - exact[name]) ^ 2) : 100)
}

END { print "whole", run, exact_whole, whole, margin, place }
