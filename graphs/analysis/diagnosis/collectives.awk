# Usage: awk -f collectives.awk functions.txt
# Prints collective_flow_of(), from the traits that start with flow_.

BEGIN {
    print "/* Generated from functions.txt. */"
    print "#include \"graphs/analysis/diagnosis/collectives.h\"\n"
    print "enum collective_flow collective_flow_of(const char *function)\n{"
}

/^[A-Z]/ && match($2, /flow_[a-z_]+/) {
    print "    if (g_str_equal(function, \"MPI_" $1 "\"))"
    print "        return " toupper(substr($2, RSTART, RLENGTH)) ";"
}

END { print "    return FLOW_UNKNOWN;\n}" }
