#!/usr/bin/env bash
# Counts through a coordinator, which is this job, and arrays of workers, which it submits.
#
#   sbatch cluster.sbatch DIR N [FLAGS OF queens submit]
#
# DIR is on a file system that every node sees, and gets DIR/count and DIR/result.ledger.
# The same command resumes. The settings below also come from the environment.
#
#SBATCH --job-name=queens-coordinator
#SBATCH --output=queens-%j.log
#SBATCH --nodes=1
#SBATCH --cpus-per-task=2
#SBATCH --mem-per-cpu=1000M
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
set -euo pipefail

queens=${QUEENS:-queens}
workers=${QUEENS_WORKERS:-8}
# A thread of the stars method needs more memory than one of the others.
if [[ $* == *stars* || $* == *--rim* ]]; then memory=500M; else memory=100M; fi
read -ra worker_options <<<"${QUEENS_WORKER_OPTIONS:---cpus-per-task=4 --mem-per-cpu=$memory}"
port=${QUEENS_PORT:-0}
idle_exit=${QUEENS_IDLE_EXIT:-10m}
top_up_every=${QUEENS_TOP_UP_EVERY:-10m}

job=queens

# A user's defaults for these commands would hide jobs from this script.
unset "${!SQUEUE_@}" "${!SCANCEL_@}"

# Without --all, an ordinary user sees no job in a hidden partition.
queued() { squeue --all --noheader --array --user="$UID" "$@"; }

# A trap has to wait for a command in the foreground, but not for `wait`.
interruptibly() {
  "$@" &
  wait $!
}

stop_children() {
  trap '' TERM USR1
  jobs -p | xargs -r kill 2>/dev/null || true
  wait
}

# False once Slurm itself has cancelled or requeued this job.
is_running() {
  [[ $(queued --jobs="$1" --format=%T) != COMPLETING ]]
}

# Neither the time limit nor the warning of a preemption requeues a job by itself.
requeue_and_exit() {
  trap - EXIT
  stop_children
  if is_running "$1"; then
    echo "Out of time: requeueing job $1." >&2
    scontrol requeue "$1"
  fi
  exit
}

# Otherwise each waiting worker of a cancelled coordinator would start, and idle in its turn.
disband_if_orphaned() {
  local ids
  ids=$(queued --format=%F) || return 0
  grep -qx "$1" <<<"$ids" || scancel --user="$UID" --name="queens-$1"
}

work() {
  local dir=$1 coordinator=$2 task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  # shellcheck disable=SC2064 # The id is known now.
  trap "requeue_and_exit $task" TERM USR1
  # They may be another job's. Without them, queens takes the CPUs that this job has on the node.
  unset SLURM_CPUS_PER_TASK SLURM_STEP_TASKS_PER_NODE
  disband_if_orphaned "$coordinator"
  interruptibly "$queens" worker --access "$dir/worker.access" --name "$task" --idle-exit "$idle_exit"
  disband_if_orphaned "$coordinator"
}

# sbatch refuses --mem beside this script's --mem-per-cpu, so the options alone set the memory.
without_memory_line() { grep -v '^#SBATCH --mem' "$0"; }

# The most tasks in one array here. A list of more than 10,000 could be too long for an argument.
array_limit() {
  scontrol show config | grep -oE '(^MaxArraySize *= |max_array_tasks=)[0-9]+' |
    awk -F= -v most=10000 '$2 + 0 < most { most = $2 + 0 } END { print (most < 2 ? 2 : most) }'
}

workers_present() { queued --name="queens-$SLURM_JOB_ID" | wc -l; }

# Replaces the workers that idled out, or that preemption cancelled.
top_up_workers() {
  local present limit size
  present=$(workers_present) && limit=$(array_limit) || return
  while ((present < workers)); do
    # Tasks are numbered from 1, and the highest number must be below the limit.
    size=$((workers - present < limit ? workers - present : limit - 1))
    sbatch --job-name="queens-$SLURM_JOB_ID" --array="1-$size" --export=ALL \
      --output="$dir/logs/worker-%A_%a.log" --partition="$SLURM_JOB_PARTITION" \
      ${SLURM_JOB_ACCOUNT:+--account="$SLURM_JOB_ACCOUNT"} "${worker_options[@]}" \
      <(without_memory_line) --work "$dir" "$SLURM_JOB_ID" || return
    ((present += size))
  done
}

disband() { scancel --user="$UID" --name="queens-$SLURM_JOB_ID"; }

leave() {
  stop_children
  # Workers outlast a requeue, and keep their place in the queue.
  if is_running "$SLURM_JOB_ID"; then disband; fi
}

admin() { "$queens" "$@" --access "$dir/admin.access"; }

start_coordinator() {
  "$queens" coordinator --state "$dir" --listen "[::]:$port" &
  coordinator_pid=$!
  until admin status &>/dev/null; do
    kill -0 "$coordinator_pid" 2>/dev/null || exit 2
    sleep 1
  done
}

is_over() { [[ $(admin status $job --json) =~ \"state\":\"(finished|cancelled)\" ]]; }

# A question that fails ends nothing, as long as the coordinator lives.
follow() {
  until is_over; do
    kill -0 "$coordinator_pid" 2>/dev/null || exit 2
    top_up_workers || echo "Could not submit workers: trying again in $top_up_every."
    interruptibly "$queens" wait $job --timeout "$top_up_every" --access "$dir/admin.access" >/dev/null ||
      sleep 5
  done
}

tell_of_lost_settings() {
  [[ ${SLURM_EXPORT_ENV:-} != NONE ]] ||
    echo "This job has none of your environment, so the default settings hold. sbatch --export=ALL passes yours."
}

coordinate() {
  tell_of_lost_settings
  mkdir -p "$1/logs"
  dir=$(cd "$1" && pwd)
  shift
  trap 'requeue_and_exit "$SLURM_JOB_ID"' TERM USR1
  trap leave EXIT
  start_coordinator
  admin submit --name $job "$@" >/dev/null
  admin resume $job
  # Wrong options for sbatch end the run now. Once it has taken some workers, a refusal is more
  # likely a limit on jobs, or a passing one.
  is_over || top_up_workers || (($(workers_present) > 0))
  follow
  disband
  interruptibly "$queens" export $job --force --out "$dir/result.ledger" --access "$dir/admin.access"
  count=$(admin wait $job)
  # The sum of a range of shards must not be taken for the count.
  if [[ $(admin status $job --json) == *'"shard":'* ]]; then
    echo "The shards are done. queens merge adds $dir/result.ledger to the others."
  else
    echo "$count" | tee "$dir/count"
  fi
}

if [[ -z ${SLURM_JOB_ID:-} ]] || (($# < 2)); then
  echo "usage: sbatch cluster.sbatch DIR N [FLAGS OF queens submit]" >&2
  exit 2
elif [[ $1 == --work ]]; then
  work "$2" "$3"
else
  coordinate "$@"
fi
