# Follows table.awk.
END {
    target(failures >= 200 && share >= 98, sprintf("the first suspect is right in %.1f%% of %d " \
        "failures (98%% of at least 200)", share, failures))
    target(healthy >= 50 && !count["alarm"], sprintf("%d alarms in %d healthy runs (none in at " \
        "least 50)", count["alarm"], healthy))
}
