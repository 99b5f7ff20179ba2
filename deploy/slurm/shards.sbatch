#!/usr/bin/env bash
# Counts in K shards, which need no network. This job merges the shards that are there, and submits
# the missing ones as an array, and itself to follow them.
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

fail() {
  echo "error: $*" >&2
  exit 2
}

count_shard() {
  local index=$SLURM_ARRAY_TASK_ID
  task=${SLURM_ARRAY_JOB_ID}_$index
  trap on_signal TERM USR1
  # It may be the merge job's. Without it, queens takes the CPUs that this job has on the node.
  unset SLURM_CPUS_PER_TASK
  # The number of shards is not the size of the array, which may hold only the missing ones.
  "$queens" count "$@" --shard "$index/$shards" --out "$dir/shard-$index.ledger" &
  wait $!
}

# The time limit requeues nothing by itself. A task that is no longer running is in Slurm's hands.
on_signal() {
  trap '' TERM USR1
  kill $! 2>/dev/null || true
  wait
  [[ $(squeue --noheader --jobs="$task" --format=%T) == RUNNING ]] || exit 3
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

round() {
  local name queue array
  name=queens-$(cksum <<<"$dir" | cut -d' ' -f1)
  check_arguments "$@"
  # This job may have been requeued, or submitted twice, after some of its work was done.
  queue=$(squeue --noheader --user="$UID" --name="$name" --states=PENDING,RUNNING,SUSPENDED --format='%F %K')
  if grep -v "^$SLURM_JOB_ID " <<<"$queue" | grep -q N/A; then
    echo "Another merge job for $dir is in the queue, and takes over."
    exit
  fi
  array=$(awk '$2 != "N/A" { id = $1 } END { print id }' <<<"$queue")
  if [[ -z $array ]]; then
    merge
    check_progress
    echo "Submitting shards $missing of $shards. To stop them: scancel --name=$name"
    array=$(submit --array="$missing" --output="$dir/logs/shard-%a.log" "${shard_options[@]}" \
      <(without_memory_line) "$dir" "$shards" "$@")
  fi
  # Not afterok, which a cancelled task never satisfies.
  submit --dependency="afterany:$array" --output="$dir/logs/merge.log" "$0" "$dir" "$shards" "$@" >/dev/null
  echo "The next merge writes to $dir/logs/merge.log."
}

[[ -n ${SLURM_JOB_ID:-} && $# -ge 3 && $2 =~ ^[1-9][0-9]*$ ]] ||
  fail "usage: sbatch shards.sbatch DIR K N [FLAGS OF queens count]"
mkdir -p "$1/logs"
dir=$(cd "$1" && pwd) shards=$2
shift 2
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then count_shard "$@"; else round "$@"; fi
