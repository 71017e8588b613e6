# Reads reports' pooled.csv, then claims.txt. A claim that has no result is left out.
function rounded(value) {
    return value == "" ? "" : sprintf(value > -0.005 && value < 0.005 ? "%.2g" : "%.2f", value)
}

function print_results(experiment, measure,    i) {
    for (i = 1; i <= found[experiment, measure]; i++) {
        print "| " claim " | " experiment " | " measure " | " result[experiment, measure, i] " |"
        claim = "|"
    }
}

BEGIN {
    print "| paper | claim | experiment | measure | ours | reference | recipe | steps | seeds |"
    print "| --- | --- | --- | --- | --- | --- | --- | --- | --- |"
}

# Four quoted texts (name, setting, measure, recipe), then steps, seeds, mean, two std and reference.
/^"/ {
    split($0, text, "\"")
    split(text[9], number, ",")
    ours = rounded(number[4]) (number[5] == "" ? "" : " ± " rounded(number[5]))
    result[text[2], text[6], ++found[text[2], text[6]]] = \
        ours " | " rounded(number[6]) " | " text[8] " | " number[2] " | " number[3]
    next
}

!/^#/ {
    split($0, part, / \| /)
    claim = part[1] " | " part[2]
    experiment_count = split(part[3], experiments, /; /)
    measure_count = split(part[4], measures, /; /)
    for (e = 1; e <= experiment_count; e++)
        for (m = 1; m <= measure_count; m++)
            print_results(experiments[e], measures[m])
}
