# shellcheck shell=bash
# A Slurm cluster inside the sandbox of common.sh. Jobs in `urgent` preempt and requeue others.
# As on many sites, the default partition is hidden and arrays are limited.

start_slurm() {
  local home=$PWD/slurm node
  hostname head
  echo "127.0.0.1 head" >>hosts
  # Slurm's address lookups give nothing on a host that has only 127.0.0.1.
  ip address add 127.0.1.1/8 dev lo
  mkdir -p "$home" /run/munge
  export SLURM_CONF=$home/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=queens
SlurmctldHost=head
SlurmUser=root
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool-%n
SlurmdPidFile=/run/slurmd-%n.pid
SlurmctldLogFile=$home/controller.log
SlurmdLogFile=$home/%n.txt
MailProg=/bin/true
MaxArraySize=4

# No cgroups, and more CPUs than there are.
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory

# A requeued job waits for its credential to expire.
AuthInfo=cred_expire=5
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE

NodeName=node[1-4] NodeHostname=head Port=[7001-7004] CPUs=8 RealMemory=8000
PartitionName=batch Nodes=ALL PriorityTier=1 Default=YES Hidden=YES
PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
END
  mungekey --keyfile "$home/munge.key"
  munged --force --key-file "$home/munge.key" --log-file "$home/munge.txt" --seed-file "$home/munge.seed"
  slurmctld
  for node in node{1..4}; do slurmd -N "$node"; done
  await all_nodes_idle
}

# Slurm hides nothing from root, so jobs are submitted as this user.
add_user() {
  { cat /etc/passwd; echo "user:x:23456:65534::$PWD:/bin/bash"; } >passwd
  mount --bind passwd /etc/passwd
  chown user .
}

as_user() { setpriv --reuid=user --regid=65534 --clear-groups "$@"; }

all_nodes_idle() { [[ $(sinfo --noheader --partition=batch --format='%D %T') == "4 idle" ]]; }
