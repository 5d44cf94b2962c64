# Follows ../campaign/table.awk.
$1 ~ /^(false-finding|wrong-cause|wrong-function)$/ {
    sub(/ /, ": ")
    print
}

$1 == "factor" {
    least = count["factor"] == 1 || $2 < least ? $2 : least
    most = $2 > most ? $2 : most
    slight += $2 < 1.5
}

$1 == "onset-error" { onset_errors += $2 }

END {
    if (count["factor"])
        printf "the work took %.2f to %.2f times as long; under 1.5 in %d of %d slowdowns\n",
            least, most, slight, count["factor"]
    if (count["onset-error"])
        printf "the onset is off by %.1f%% of the run on average\n", onset_errors / count["onset-error"]
    printf "%d name a wrong rank, and there are %d false findings of another kind\n",
        count["wrong-rank"], count["false-finding"]
    printf "the cause is right in %d of %d slowdowns found, and the function in %d of %d leaks\n",
        count["right-cause"], count["right-cause"] + count["wrong-cause"],
        count["right-function"], count["right-function"] + count["wrong-function"]
    target(failures >= 100 && share >= 95, sprintf("the rank, the onset and the computing function " \
        "are right in %d of %d faults (95%% of at least 100)", count["hit"], failures))
    target(healthy >= 50 && !count["alarm"], sprintf("%d alarms in %d healthy runs (none in at " \
        "least 50)", count["alarm"], healthy))
}
