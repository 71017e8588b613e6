# One table of the runs of a plan, from their summary.json. With scaling=1, a run named SERIES-RANKS is compared with
# the first of its series. Exits with 1 if some run has not finished.
BEGIN { FS = "\t" }

function put(column, text) {
    if (!(column in width)) {
        order[++columns] = column
        width[column] = length(column)
    }
    cell[NR, column] = text
    if (length(text) > width[column]) width[column] = length(text)
}

# pigan writes one key a line, indented by two spaces for each level.
function read_summary(path,    line, parts, level, key, value, keys) {
    split("", summary)
    errors = 0
    while ((getline line < path) > 0) {
        if (split(line, parts, "\"") < 3) continue
        level = length(parts[1]) / 2
        key = keys[level] = (level > 1 ? keys[level - 1] "." : "") parts[2]
        value = substr(line, length(parts[1] parts[2]) + 5)
        gsub(/^"|"?,?$/, "", value)
        summary[key] = value
        if (level == 3 && keys[1] == "errors" && value != "null") error_keys[++errors] = key
    }
    close(path)
}

function put_scaling(name,    series, seconds, work) {
    series = name
    sub(/-[0-9]+$/, "", series)
    seconds = summary["seconds_per_step"]
    work = series ~ /weak$/ ? summary["ranks"] : 1
    if (!(series in base)) base[series] = seconds * summary["ranks"] / work
    put("efficiency", sprintf("%.0f%%", 100 * base[series] * work / (seconds * summary["ranks"])))
    put("communication", sprintf("%.0f%%", 100 * summary["phase_seconds.communication"] / (seconds * summary["timed_steps"])))
}

function put_outcome(    i) {
    put("verdict", summary["verdict"])
    for (i = 1; i <= errors; i++) put(substr(error_keys[i], 8), sprintf("%.2f%%", 100 * summary[error_keys[i]]))
}

{
    name = $1
    sub(/.*\//, "", name)
    put("run", name)
    mark = ENVIRON["LOGS"] "/" NR ".done"
    if ((getline unused < mark) < 0) {
        put("unfinished", "see logs/" NR ".log")
        failed = 1
        next
    }
    close(mark)
    read_summary($1 "/summary.json")
    put("ranks", summary["ranks"])
    put("steps", summary["steps"])
    put("s/step", sprintf("%.4g", summary["seconds_per_step"]))
    if (scaling) put_scaling(name)
    else put_outcome()
}

END {
    for (row = 0; row <= NR; row++)
        for (i = 1; i <= columns; i++)
            printf (i == 1 ? "%-" : "  %") width[order[i]] "s" (i == columns ? "\n" : ""), \
                row == 0 ? order[i] : (row, order[i]) in cell ? cell[row, order[i]] : "-"
    exit failed
}
