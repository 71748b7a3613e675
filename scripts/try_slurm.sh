#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs the quick study through it and without it, compares
# the tables, and stops it. Run as root, with skewbench[slurm] on PATH and Debian's packages
# slurmctld, slurmd, slurm-client and munge. It keeps everything in a temporary folder.
set -euo pipefail

study=$(realpath "$(dirname "$0")/../config/quick.yaml")
work=$(mktemp -d)
chmod 755 "$work"
mkdir "$work"/{bin,state,spool,local,cluster}
daemons=()
stop() {
  kill "${daemons[@]}" 2>/dev/null || true
  wait
}
trap stop EXIT

node=$(hostname -s)
cat >"$work/slurm.conf" <<EOF
ClusterName=trial
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
MinJobAge=600
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=$node NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=4000
PartitionName=main Nodes=ALL Default=YES State=UP
EOF
export SLURM_CONF=$work/slurm.conf

# The executor strips SLURM_CONF, and without it Slurm's commands would ask DNS for a controller.
for name in sacct sacctmgr sbatch scancel scontrol sinfo squeue srun sshare; do
  printf '#!/bin/sh\nSLURM_CONF="%s" exec "%s" "$@"\n' "$SLURM_CONF" "$(command -v $name)" >"$work/bin/$name"
  chmod +x "$work/bin/$name"
done
export PATH=$work/bin:$PATH

wait_for() {
  for _ in $(seq 60); do
    eval "$1" && return
    sleep 1
  done
  echo "Slurm did not start. Its logs are in $work." >&2
  exit 1
}
mungekey --create --keyfile "$work/munge.key"
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
  --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" &>"$work/munge.log" &
daemons+=($!)
wait_for '[[ -S $work/munge.socket ]]'
slurmctld -D &>"$work/slurmctld.log" &
daemons+=($!)
slurmd -D &>"$work/slurmd.log" &
daemons+=($!)
wait_for '[[ $(sinfo --noheader --format %T) == idle ]]'

cd "$work/cluster"
skewbench run "$study" tables --profile slurm --slurm-status-command squeue --slurm-no-account \
  --slurm-init-seconds-before-status-checks 5
jobs=$(squeue --noheader --states COMPLETED | wc -l)
cd "$work/local"
skewbench run "$study" tables --quiet all

diff -r "$work"/{cluster,local}/reports/quick/tables
((jobs > 0))
echo "The tables from $jobs Slurm jobs are identical to those of a local run."
stop
rm -r "$work"
