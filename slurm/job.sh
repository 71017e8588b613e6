#!/usr/bin/env bash
# The batch script that train, sweep and scaling submit: job.sh single LINE | array OUT | end_sweep OUT | end_scaling OUT
set -eo pipefail
# shellcheck source=slurm/common.sh
source "$PIGAN_SLURM/common.sh"
((${#MODULES[@]} == 0)) || module load "${MODULES[@]}"

with_srun() {
    srun --ntasks="$1" ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} "${@:2}"
}

# Without a default for the cluster, srun would start separate one-rank programs.
choose_mpi() {
    if [[ -z $SLURM_MPI_TYPE && $(scontrol show config) =~ MpiDefault\ *=\ (none|\(null\)) ]]; then
        if [[ $(srun --mpi=list 2>&1) == *pmix* ]]; then SLURM_MPI_TYPE=pmix; else SLURM_MPI_TYPE=pmi2; fi
        export SLURM_MPI_TYPE
    fi
}

# pigan stops with a checkpoint before this time. SLURM sets it only from version 23.02.
export_end_time() {
    local end
    end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --format=%e)
    if [[ $end =~ ^[0-9]+$ ]]; then export SLURM_JOB_END_TIME=$end; fi
}

train_and_requeue() {
    local job=$SLURM_JOB_ID status=0
    [[ -z $SLURM_ARRAY_JOB_ID ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
    choose_mpi
    export_end_time
    "$@" || status=$?
    ((status == 75)) || return "$status"
    echo "requeueing job $job" >&2
    scontrol requeue "$job"
}

case $1 in
single) train_and_requeue train_line with_srun "$2" ;;
array) train_and_requeue train_numbered with_srun "$2" "$SLURM_ARRAY_TASK_ID" ;;
end_sweep | end_scaling) "$1" "$2" ;;
esac
