#!/usr/bin/env bash
# Runs the scripts of slurm/ under a real one-node SLURM of its own, on loopback. Takes about three minutes, as root.
# PARTS="sweep scaling time_limit" chooses among its parts.
# shellcheck source=tests/support/training.sh
source "$(dirname "$0")/../support/training.sh"

((EUID == 0)) || fail "SLURM's daemons need root: sudo $0"
# shellcheck source=scripts/setup.sh
source "$project/scripts/setup.sh"
install_packages slurmctld slurmd slurm-client munge libpmix-dev "${TEST_PACKAGES[@]}"

host=$(hostname -s) port=$((3000 + RANDOM % 10000))
chmod 755 .
mkdir munge state spool
export SLURM_CONF=$PWD/slurm.conf PIGAN=$pigan
echo CgroupPlugin=cgroup/v1 >cgroup.conf
cat >slurm.conf <<EOF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
SlurmUser=root
AuthInfo=socket=$PWD/munge/socket,cred_expire=10
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=2,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
NodeName=$host NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=ALL Default=YES State=UP
EOF

daemons=()
stop_cluster() {
    timeout 10 scancel --partition=test || true
    kill "${daemons[@]}" || true
    wait
    rm -rf "$scratch"
}
trap stop_cluster EXIT

mungekey --create --keyfile=munge/key
munged --foreground --force --key-file="$PWD/munge/key" --socket="$PWD/munge/socket" --pid-file="$PWD/munge/pid" \
    --seed-file="$PWD/munge/seed" 2>munged.log &
daemons+=($!)
wait_for test -S munge/socket
slurmctld -D 2>slurmctld.log &
daemons+=($!)
slurmd -D -N "$host" 2>slurmd.log &
daemons+=($!)

drain_queue() {
    local deadline=$((SECONDS + 600))
    while [[ $(squeue --noheader) ]]; do
        ((SECONDS < deadline)) || fail "jobs are still queued: $(squeue)"
        sleep 1
    done
}

node_is_idle() {
    [[ $(sinfo --noheader --format=%T) == idle ]]
}
wait_for node_is_idle

test_sweep() {
    echo "A 2 x 2 sweep, in which one run is stopped by USR1"
    expect 0 "$project/slurm/sweep" one.yaml sweep --ranks 2 --seeds 0,1 --noise-dims 4,6 --set train.steps=300 \
        --set train.checkpoint_every=0
    wait_for test -e sweep/runs/one-noise4-seed0/checkpoint.h5
    scancel --signal=USR1 "$(squeue --noheader --states=running --format=%i)"
    drain_queue
    cat sweep/table.txt
    says sweep/logs/1.log '^requeueing job'
    [[ $(grep -Ec '^one-noise[46]-seed[01] +2 +300 ' sweep/table.txt) == 4 ]] || fail "$(tail sweep/logs/*.log)"
    [[ -s sweep/report/report.html ]] || fail "the sweep has no report"
}

test_scaling() {
    echo "Strong and weak scaling"
    expect 0 "$project/slurm/scaling" scaling --ranks 2 --steps 2 --batch 64 --set train.width=16
    drain_queue
    cat scaling/table.txt
    [[ $(grep -c '%$' scaling/table.txt) == 8 ]] || fail "$(tail scaling/logs/*.log)"
}

# One minute is SLURM's shortest limit. The run must outlast it on any machine, so it has endless steps.
test_time_limit() {
    echo "A single job that meets its time limit"
    expect 0 "$project/slurm/train" one.yaml single --ranks 2 --time 1 --set train.steps=1e9
    sleep 30
    wait_for grep -qs '^requeueing job' single/slurm.log
    says single/slurm.log '^pigan: stopped before the time limit'
    stopped_at=$(jq .steps single/summary.json)
    wait_for grep -qs "^going on from the checkpoint after step $stopped_at$" single/slurm.log
    scancel --partition=test
    drain_queue
    cat single/slurm.log
    holds single/summary.json ".ranks == 2 and .steps > $stopped_at"
}

for part in ${PARTS:-sweep scaling time_limit}; do
    "test_$part"
done
echo "All passed."
