# Usage: cpp mpi.h | awk -v frequent='Send Recv' [-v only=Send] -f wrappers.awk - functions.txt
# Prints a description and two wrappers, MPI_X and PMPI_X, for each function that both inputs name.
# A frequent function is printed only on its own. The compiler then takes its roles for constants.

function count_parameters(text,    i, c, depth, commas) {
    if (text ~ /^[ \t]*(void)?[ \t]*\)/)
        return 0
    for (i = 1; depth >= 0 && i <= length(text); i++) {
        c = substr(text, i, 1)
        depth += (c == "(") - (c == ")")
        commas += (c == "," && depth == 0)
    }
    return commas + 1
}

function read_declaration(text,    name) {
    if (!match(text, /int[ \t]+PMPI_[A-Za-z_]+[ \t]*\(/))
        return
    name = substr(text, RSTART, RLENGTH)
    text = substr(text, RSTART + RLENGTH)
    gsub(/^int[ \t]+PMPI_|[ \t]*\($/, "", name)
    declared[name] = count_parameters(text)
}

# repeat(2, "a%d", "none") is "a1, a2".
function repeat(count, format, if_none,    i, text) {
    for (i = 1; i <= count; i++)
        text = text (i > 1 ? ", " : "") sprintf(format, i)
    return count ? text : if_none
}

# The call of the function behind the wrapper. `argument` is a format, as for repeat().
function forward(count, argument) {
    return "((int (*)(" repeat(count, "word a%d", "void") "))next)(" repeat(count, argument, "") ")"
}

# These two print the shortest ways of a frequent function: see shortcuts.h.
function print_shortcut(symbol, count) {
    print "    const word args[] = {0, " repeat(count, "a%d", "") "};"
    print "    struct entrance entrance = {&" symbol ", CALLER_REGISTERS(), args, " count ", &call.witness};"
    print "    struct call *kept = LIKELY(next) ? shortcut_begin(&entrance) : NULL;"
    print "    if (LIKELY(kept))"
    print "        return shortcut_end(kept, " forward(count, "kept->args[%d]") ");"
}

function print_quiet_poll(symbol, count) {
    print "    if (LIKELY(next) && LIKELY(quiet_poll_begin(&call, &" symbol ", CALLER_REGISTERS())))"
    print "        return quiet_poll_end(&call, " forward(count, "call.args[%d]") ");"
}

function print_wrapper(symbol, entry, count, polls,    name, parameters, i, steps) {
    name = entry "_" symbol
    parameters = repeat(count, "word a%d", "void")
    steps = only ? "frequent" : "call"
    print "EXPORTED int " name "_wrapper(" parameters ") __asm__(\"" name "\");"
    print (only ? "__attribute__((flatten)) " : "") "int " name "_wrapper(" parameters ")\n{"
    print "    struct call call;"
    print "    void *next" (only ? " = LOAD(" symbol ".target.next[ENTRY_" entry "]);" : ";")
    if (only && !polls)
        print_shortcut(symbol, count)
    for (i = 1; i <= count; i++)
        print "    call.args[" i "] = a" i ";"
    if (only && polls)
        print_quiet_poll(symbol, count)
    print "    call.caller = CALLER_REGISTERS();"
    print "    next = " steps "_begin(&call, &" symbol ", ENTRY_" entry ");"
    print "    return " steps "_end(&call, " forward(count, "call.args[%d]") ");\n}"
}

function print_function(name, symbol, kind, roles,    words, count, i, class, traits, places, bits, shape) {
    if (!(symbol in declared) || (only ? symbol != only : index(" " frequent " ", " " symbol " ")))
        return
    count = split(toupper(kind), words, ",")
    class = "RECORD_CALL_" words[1]
    traits = "0"
    for (i = 2; i <= count; i++) {
        if (words[i] ~ /^(POLLS|NONBLOCKING|PERSISTENT|NEIGHBOURS)$/)
            class = class " | RECORD_CALL_" words[i]
        else if (words[i] ~ /^STEP_/)
            places = ", .step = " words[i]
        else if (words[i] !~ /^(FAMILY|FLOW_.*)$/)
            traits = traits " | TRAIT_" words[i]
    }
    count = split(toupper(roles), words)
    if (count != declared[symbol]) {
        print "MPI_" symbol " takes " declared[symbol] " arguments in mpi.h, not " count > "/dev/stderr"
        exit 1
    }
    for (i = 1; i <= count; i++)
        if (words[i] != "-") {
            places = places ", .places[ROLE_" words[i] "] = " i
            bits = bits " | ROLE_BIT(ROLE_" words[i] ")"
        }
    shape = "{.callee = {\"MPI_" name "\", " class ", 0}, .target = {.symbol = \"PMPI_" symbol "\"}"
    shape = shape ", .roles = 0" bits ", .traits = " traits places "}"
    if (only)
        print "#define ONLY_SHAPE " shape "\n#include \"pmpi/shortcuts.h\""
    print "\n_Static_assert(" count " <= MOST_ARGUMENTS, \"a call has room for its arguments\");"
    print "static " (only ? "HOT " : "") "struct function " symbol " = " shape ";"
    print_wrapper(symbol, "MPI", count, kind ~ /,polls/)
    print_wrapper(symbol, "PMPI", count, kind ~ /,polls/)
    printed++
}

function print_both_sizes(name, kind, roles) {
    print_function(name, name, kind, roles)
    print_function(name, name "_c", kind ",large", roles)
}

BEGIN { print "/* Generated from functions.txt. */" (only ? "" : "\n#include \"pmpi/call.h\"") }

NR == FNR {
    pending = pending " " $0
    while ((end = index(pending, ";")) > 0) {
        read_declaration(substr(pending, 1, end))
        pending = substr(pending, end + 1)
    }
    next
}

/^[A-Z]/ {
    name = $1
    kind = $2
    $1 = $2 = ""
    print_both_sizes(name, kind, $0)
    if (kind ~ /,family/) {
        print_both_sizes("I" tolower(name), kind ",nonblocking", $0 " new_request")
        print_both_sizes(name "_init", kind ",persistent,step_prepare", $0 " - new_request")
    }
}

END {
    if (!printed) {
        print "mpi.h declares no PMPI function" > "/dev/stderr"
        exit 1
    }
}
