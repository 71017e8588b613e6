# shellcheck shell=bash
# What the scripts in this folder share. They set PIGAN_SLURM to the folder, and source this file.
#
# A plan is a file with one run a line, in fields separated by tabs: folder, ranks, run file, then each KEY=VALUE.

# shellcheck source=slurm/site.sh
source "$PIGAN_SLURM/site.sh"
# shellcheck source=scripts/ranks.sh
source "$PIGAN_SLURM/../scripts/ranks.sh"
export PIGAN_SLURM

COMMON_HELP="  --ranks N         ranks of each run
  --time LIMIT      SLURM's time limit for each job, which requeues itself until it is done (default: 1:00:00)
  --set KEY=VALUE   override a run-file key in every run; may be repeated
  --local           run on this machine, without SLURM
  -- OPTION...      further options for sbatch

The program is \$PIGAN, or else build/pigan of this checkout, or else pigan on the PATH."

refuse() {
    echo "${0##*/}: $*" >&2
    exit 2
}

require_count() {
    [[ $2 =~ ^[1-9][0-9]*$ ]] || refuse "$1 takes a positive whole number, not '$2'"
}

# parse_options USAGE OWN_OPTIONS ARGUMENT...: OWN_OPTIONS names the script's own options, as getopt takes them.
# Fills `option` (by name), `operands`, `settings` and `sbatch_options`.
parse_options() {
    local usage=$1 own=$2 words=() parsed
    shift 2
    while (($#)) && [[ $1 != -- ]]; do
        words+=("$1")
        shift
    done
    sbatch_options=("${@:2}") settings=()
    declare -gA option=([time]=1:00:00)
    parsed=$(getopt --name "${0##*/}" --options h --long "help,local,ranks:,time:,set:,$own" -- "${words[@]}") || exit 2
    eval "set -- $parsed"
    while [[ $1 != -- ]]; do
        case $1 in
        -h | --help) printf '%s\n%s\n' "$usage" "$COMMON_HELP" && exit ;;
        --local) option[local]=yes ;;
        --set) settings+=("$2") && shift ;;
        *) option[${1#--}]=$2 && shift ;;
        esac
        shift
    done
    # shellcheck disable=SC2034 # read by the caller
    operands=("${@:2}")
    [[ ${option[local]-} ]] || command -v sbatch >/dev/null || refuse "there is no sbatch here; --local runs without SLURM"
    PIGAN=$(command -v "${PIGAN:-$PIGAN_SLURM/../build/pigan}" || command -v "${PIGAN:-pigan}") ||
        refuse "cannot find the program; build it, or set PIGAN to its path"
    PIGAN=$(realpath "$PIGAN")
    export PIGAN
}

# plan_line FOLDER RANKS RUN_FILE [KEY=VALUE...]: the settings of the command line come last, and so win.
plan_line() {
    local fields=("$(realpath -m -- "$1")" "$2" "$(realpath -m -- "$3")" "${@:4}" "${settings[@]}") IFS=$'\t'
    require_count ranks "$2"
    [[ -f $3 ]] || refuse "$3: no such run file"
    printf '%s\n' "${fields[*]}"
}

# train_line LAUNCHER LINE: LAUNCHER takes the number of ranks and a command.
train_line() {
    local fields
    IFS=$'\t' read -ra fields <<<"$2"
    local overrides=("${fields[@]:3}")
    "$1" "${fields[1]}" "$PIGAN" train "${fields[2]}" --out "${fields[0]}" "${overrides[@]/#/--set=}"
}

# train_numbered LAUNCHER OUT NUMBER: a run of OUT's plan. The mark tells its result from one of an earlier plan.
train_numbered() {
    train_line "$1" "$(sed -n "$3p" "$2/plan.tsv")" && touch "$2/logs/$3.done"
}

# submit NAME LOG SBATCH_OPTION... SCRIPT ARGUMENT...: prints the job's number.
submit() {
    sbatch --parsable --job-name="$1" --output="$2" --open-mode=append --requeue --export=ALL --time="${option[time]}" \
        ${ACCOUNT:+"--account=$ACCOUNT"} ${PARTITION:+"--partition=$PARTITION"} "${sbatch_options[@]}" "${@:3}" |
        cut -d';' -f1
}

# run_plan_here OUT: at most option[jobs] runs at a time. A run that fails shows in the table, and the rest go on.
run_plan_here() {
    local folder number=0 total jobs=${option[jobs]-1}
    total=$(wc -l <"$1/plan.tsv")
    ((jobs == 1)) || export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
    # Background jobs ignore Ctrl-C, so they get the signal that makes them write a checkpoint.
    trap 'trap "" TERM; pkill -TERM -P "$(jobs -p | paste -sd,)"; wait; exit 75' INT TERM
    while IFS=$'\t' read -r folder _; do
        ((number++ < jobs)) || wait -n || true
        echo "run $number of $total: $folder" >&2
        train_numbered on_ranks "$1" "$number" >>"$1/logs/$number.log" 2>&1 &
    done <"$1/plan.tsv"
    wait
    trap - INT TERM
}

# submit_plan OUT ENDING: one array for each number of ranks, and a last job that waits for them all.
submit_plan() {
    local logs=${1//%/%%}/logs counts ranks lines job arrays=
    counts=$(cut -f2 "$1/plan.tsv" | sort -nu)
    for ranks in $counts; do
        lines=$(awk -F'\t' -v ranks="$ranks" '$2 == ranks {print NR}' "$1/plan.tsv" | paste -sd,)
        job=$(submit pigan "$logs/%a.log" --array="$lines" --ntasks="$ranks" "$PIGAN_SLURM/job.sh" array "$1")
        arrays+=:$job
    done
    job=$(submit pigan-table "$logs/table.log" --ntasks=1 --dependency="afterany$arrays" "$PIGAN_SLURM/job.sh" "$2" "$1")
    echo "Submitted arrays${arrays//:/ }; job $job then writes $1/table.txt"
}

# run_plan OUT PLAN_TEXT ENDING: ENDING is a function of OUT that runs after the last run.
run_plan() {
    local out repeated
    out=$(realpath -m -- "$1")
    [[ $2 ]] || refuse "there are no runs to do"
    repeated=$(cut -f1 <<<"$2" | sort | uniq -d)
    [[ -z $repeated ]] || refuse "two runs have the name ${repeated##*/}; give each its own"
    mkdir -p "$out/logs"
    rm -f "$out"/logs/*.done
    printf '%s\n' "$2" >"$out/plan.tsv"
    if [[ ${option[local]-} ]]; then
        run_plan_here "$out"
        "$3" "$out"
    else
        submit_plan "$out" "$3"
    fi
}

# write_table OUT [AWK_OPTION...]: fails if some run has not finished.
write_table() {
    LC_ALL=C LOGS=$1/logs awk "${@:2}" -f "$PIGAN_SLURM/table.awk" "$1/plan.tsv" | tee "$1/table.txt"
}

end_sweep() {
    local folder number=0 finished=() status=0
    while IFS=$'\t' read -r folder _; do
        if [[ -e $1/logs/$((++number)).done ]]; then finished+=("$folder"); fi
    done <"$1/plan.tsv"
    ((${#finished[@]} == 0)) || "$PIGAN" report "${finished[@]}" --out "$1/report" >&2 || status=$?
    write_table "$1" || status=$?
    return "$status"
}

end_scaling() {
    write_table "$1" -v scaling=1
}
