# Reads sorted numbers, one a line, and prints their median and the ends of its 95% confidence
# interval, which holds whatever their distribution.
{ values[NR] = $1 }

END {
    # The most that may be left out at each end: as many heads as fair coins seldom stay within.
    chance = 0.5 ^ NR
    for (outside = -1; (tail += chance) <= 0.025; chance *= (NR - outside) / (outside + 1))
        outside++
    if (outside < 0) {
        print "a median's confidence interval needs at least six pairs of runs" >"/dev/stderr"
        exit 1
    }
    median = (values[int((NR + 1) / 2)] + values[int(NR / 2) + 1]) / 2
    printf "%.2f %.2f %.2f\n", median, values[1 + outside], values[NR - outside]
}
