#!/usr/bin/env bash
# Runs a command beside a one-node Slurm of its own: on loopback, in a temporary folder, with its own
# key and ports. Jobs in the partition "urgent" pre-empt those in "normal", which Slurm requeues,
# and those in "scavenge", which it cancels.
#
# usage: tools/slurm.sh COMMAND [ARGUMENT...]
set -euo pipefail

fail() {
  printf 'slurm: %s\n' "$*" >&2
  exit 1
}

PATH=$PATH:/usr/sbin
for program in munged mungekey slurmctld slurmd sbatch; do
  command -v "$program" >/dev/null ||
    fail "no $program: apt-get install --no-install-recommends slurmctld slurmd slurm-client munge"
done

# The daemons can listen only on every address, or on that of the host's name.
host=$(hostname -s)
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
[[ $address == 127.* ]] || fail "$(hostname) resolves to $address, not to loopback: name it in /etc/hosts"
port=${DDRO_SLURM_PORT:-16817}

dir=$(mktemp -d /tmp/ddro-slurm.XXXXXX)
chmod 755 "$dir"
export SLURM_CONF=$dir/slurm.conf
daemons=()

stop() {
  local status=$?
  scancel --me 2>/dev/null || true
  for _ in {1..30}; do
    [ -n "$(squeue --noheader 2>/dev/null)" ] || break
    sleep 1
  done
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  if [ "$status" = 0 ]; then rm -rf "$dir"; else echo "slurm: the daemons' logs are in $dir" >&2; fi
}
trap stop EXIT

cat >"$SLURM_CONF" <<CONF
ClusterName=ddro
SlurmctldHost=$host($address)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$dir/munge.socket,cred_expire=5
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=2,batch_sched_delay=0
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName=$host NodeAddr=$address CPUs=2 Gres=gpu:2
PartitionName=normal Nodes=ALL PriorityTier=1 Default=YES
PartitionName=scavenge Nodes=ALL PriorityTier=1 PreemptMode=CANCEL
PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
CONF

# Slurm hands out these two files as GPUs, so that a job can ask for a task on each.
touch "$dir"/gpu{0,1}
echo "Name=gpu File=$dir/gpu[0-1]" >"$dir/gres.conf"

start() {
  "$@" >"$dir/$1.log" 2>&1 &
  daemons+=($!)
}
await() {
  for _ in {1..100}; do
    if "$@"; then return; fi
    sleep 0.2
  done
  fail "Slurm did not start"
}
idle() { [ "$(sinfo --noheader --partition=normal --format=%T 2>/dev/null)" = idle ]; }

mkdir "$dir/state" "$dir/spool"
mungekey --create --keyfile "$dir/munge.key"
start munged --foreground --key-file "$dir/munge.key" --socket "$dir/munge.socket" \
  --pid-file "$dir/munge.pid" --seed-file "$dir/munge.seed"
await test -S "$dir/munge.socket"
start slurmctld -D
start slurmd -D
await idle

DDRO_TEST_SLURM=1 "$@"
