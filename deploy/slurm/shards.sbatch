#!/usr/bin/env bash
# Counts in K shards, which need no network. This job merges the shards that are there, and submits
# the missing ones as arrays, and itself to follow them.
#
#   sbatch shards.sbatch DIR K N [FLAGS OF queens count]
#
# DIR is on a file system that every node sees, and gets DIR/count and DIR/result.ledger.
# The same command resumes. The settings below also come from the environment.
#
#SBATCH --job-name=queens-merge
#SBATCH --output=queens-%j.log
#SBATCH --nodes=1
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=2000M
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
set -euo pipefail
shopt -s nullglob

queens=${QUEENS:-queens}
read -ra shard_options <<<"${QUEENS_WORKER_OPTIONS:---cpus-per-task=4 --mem-per-cpu=100M}"
most_idle_rounds=${QUEENS_IDLE_ROUNDS:-3}

# A user's defaults for these commands would hide jobs from this script.
unset "${!SQUEUE_@}" "${!SCANCEL_@}"

# Without --all, an ordinary user sees no job in a hidden partition.
queued() { squeue --all --noheader --user="$UID" "$@"; }

fail() {
  echo "error: $*" >&2
  exit 2
}

count_shard() {
  local index=$((${QUEENS_FIRST_SHARD:-0} + SLURM_ARRAY_TASK_ID))
  task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  trap on_signal TERM USR1
  # They may be another job's. Without them, queens takes the CPUs that this job has on the node.
  unset SLURM_CPUS_PER_TASK SLURM_STEP_TASKS_PER_NODE
  # The number of shards is not the size of the array, which may hold only the missing ones.
  "$queens" count "$@" --shard "$index/$shards" --out "$dir/shard-$index.ledger" &
  wait $!
}

# The time limit requeues nothing by itself. A task that is no longer running is in Slurm's hands.
on_signal() {
  trap '' TERM USR1
  kill $! 2>/dev/null || true
  wait
  [[ $(queued --jobs="$task" --format=%T) == RUNNING ]] || exit 3
  echo "Out of time: requeueing job $task."
  scontrol requeue "$task"
  exit
}

# Finished shards of another problem would merge into that problem's count.
check_arguments() {
  local given="$shards $*" complaint
  if [[ ! -s $dir/arguments ]]; then
    complaint=$("$queens" count "$@" --timeout 0 2>&1) || (($? == 3)) || fail "${complaint#error: }"
    echo "$given" >"$dir/arguments"
  fi
  [[ $(<"$dir/arguments") == "$given" ]] ||
    fail "$dir holds the shards of '$(<"$dir/arguments")': give those arguments, or another directory"
}

# Exits if there is a count. Otherwise sets `missing` and `units_done`.
merge() {
  local ledgers=("$dir"/shard-*.ledger) report='' code=3
  if ((${#ledgers[@]})); then
    report=$("$queens" merge --json --force --out "$dir/result.ledger" "${ledgers[@]}") && code=0 || code=$?
  fi
  if ((code == 0)); then
    "$queens" merge "$dir/result.ledger" 2>/dev/null | tee "$dir/count"
    exit
  fi
  ((code == 3)) || exit "$code"
  missing=$(sed -nE 's/.*"missing_shards":\[([0-9,]+)\].*/\1/p' <<<"$report")
  units_done=$(sed -nE 's/.*"units_done":([0-9]+).*/\1/p' <<<"$report")
  : "${missing:=0-$((shards - 1))}" "${units_done:=0}"
}

# Shards that always fail must not be submitted for ever. Each round tells the next by these variables.
check_progress() {
  export QUEENS_ROUNDS_IDLED=$((units_done == ${QUEENS_UNITS_BEFORE:--1} ? ${QUEENS_ROUNDS_IDLED:-0} + 1 : 0))
  export QUEENS_UNITS_BEFORE=$units_done
  ((QUEENS_ROUNDS_IDLED < most_idle_rounds)) ||
    fail "$most_idle_rounds rounds of shards finished no unit: see $dir/logs"
}

# sbatch refuses --mem beside this script's --mem-per-cpu, so the options alone set the memory.
without_memory_line() { grep -v '^#SBATCH --mem' "$0"; }

submit() {
  sbatch --parsable --job-name="$name" --export=ALL --partition="$SLURM_JOB_PARTITION" \
    ${SLURM_JOB_ACCOUNT:+--account="$SLURM_JOB_ACCOUNT"} "$@" | cut -d';' -f1
}

# The most tasks in one array here. A list of more than 10,000 could be too long for an argument.
array_limit() {
  scontrol show config | grep -oE '(^MaxArraySize *= |max_array_tasks=)[0-9]+' |
    awk -F= -v most=10000 '$2 + 0 < most { most = $2 + 0 } END { print (most < 2 ? 2 : most) }'
}

# Prints the first shard of each array that `missing` needs, and its tasks, which count from there.
cut_into_arrays() {
  if [[ $missing == *-* ]]; then seq "${missing%-*}" "${missing#*-}"; else tr , '\n' <<<"$missing"; fi |
    awk -v limit="$1" '{ task = $1 % limit; tasks[$1 - task] = tasks[$1 - task] "," task }
      END { for (first in tasks) print first, substr(tasks[first], 2) }' | sort -n
}

# Sets `arrays`. If a limit on jobs refuses some, the next round submits those.
submit_missing() {
  local limit first tasks id
  limit=$(array_limit)
  while read -r first tasks; do
    id=$(QUEENS_FIRST_SHARD=$first submit --array="$tasks" \
      --output="$dir/logs/shard-$( ((first == 0)) || echo "$first+")%a.log" "${shard_options[@]}" \
      <(without_memory_line) "$dir" "$shards" "$@") || break
    arrays+=:$id
  done < <(cut_into_arrays "$limit")
  [[ $arrays ]]
}

tell_of_lost_settings() {
  [[ ${SLURM_EXPORT_ENV:-} != NONE ]] ||
    echo "This job has none of your environment, so the default settings hold. sbatch --export=ALL passes yours."
}

round() {
  local name queue arrays
  tell_of_lost_settings
  name=queens-$(cksum <<<"$dir" | cut -d' ' -f1)
  check_arguments "$@"
  # This job may have been requeued, or submitted twice, after some of its work was done.
  queue=$(queued --name="$name" --states=PENDING,RUNNING,SUSPENDED --format='%F %K')
  if grep -v "^$SLURM_JOB_ID " <<<"$queue" | grep -q N/A; then
    echo "Another merge job for $dir is in the queue, and takes over."
    exit
  fi
  arrays=$(awk 'NF && $2 != "N/A" && !seen[$1]++ { printf ":%s", $1 }' <<<"$queue")
  if [[ -z $arrays ]]; then
    merge
    check_progress
    echo "Submitting shards $missing of $shards. To stop them: scancel --name=$name"
    submit_missing "$@"
  fi
  # Not afterok, which a cancelled task never satisfies.
  submit --dependency="afterany$arrays" --output="$dir/logs/merge.log" "$0" "$dir" "$shards" "$@" >/dev/null
  echo "The next merge writes to $dir/logs/merge.log."
}

[[ -n ${SLURM_JOB_ID:-} && $# -ge 3 && $2 =~ ^[1-9][0-9]*$ ]] ||
  fail "usage: sbatch shards.sbatch DIR K N [FLAGS OF queens count]"
mkdir -p "$1/logs"
dir=$(cd "$1" && pwd) shards=$2
shift 2
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then count_shard "$@"; else round "$@"; fi
