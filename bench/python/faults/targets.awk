# Follows the C campaign's table.awk, with the fields that score.sh adds.
$1 == "hit" || $1 == "miss" {
    grades[$5]++
    confident += $5 ~ /^wrong/ && $6 == "proven"
    subject_failures[$7]++
    subject_hits[$7] += $1 == "hit"
}

END {
    fflush()
    for (subject in subject_failures)
        printf "%-24s%8s\n", subject, subject_hits[subject] "/" subject_failures[subject] | "sort"
    close("sort")
    printf "misses: %d with no suspect, %d of another rank, %d with no line, %d at another line, " \
        "%d whose reason lacks the line, %d whose right line is unknown\n", grades["no-suspect"],
        grades["wrong-rank"], grades["no-line"], grades["wrong-line"], grades["line-not-in-reason"],
        grades["unjudged"]
    printf "confidently wrong: %d\n", confident
    printf "hits by the rank alone, since it had left its script: %d\n", grades["right-rank"]
    target(failures >= 100 && share >= 98, sprintf("the rank and the line are right in %.1f%% of %d " \
        "failures (98%% of at least 100)", share, failures))
    target(healthy && !count["alarm"], sprintf("%d alarms in %d healthy runs (none)", count["alarm"],
        healthy))
}
