# shellcheck shell=bash
# Starting ranks on this machine. Source this file.

# The physical cores that this process may use.
core_count() {
    local threads cores
    threads=$(env -u OMP_NUM_THREADS nproc)
    cores=$(lscpu --parse=core,socket | grep -v '^#' | sort -u | wc -l)
    echo $((cores > 0 && cores < threads ? cores : threads))
}

# on_ranks N COMMAND...: also as root, and with more ranks than cores.
on_ranks() {
    local ranks=$1 settings=(OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
    shift
    if ((EUID == 0)); then
        settings+=(OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
    fi
    if ((ranks == 1)); then
        "$@"
    else
        env "${settings[@]}" mpirun -n "$ranks" "$@" </dev/null
    fi
}
