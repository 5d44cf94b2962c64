# Turns a report into a line for ../campaign/table.awk, and lines of one word for targets.awk.

def kind_of:
  {await_licence: "blocking", write_trace: "io", flush_journal: "io",
   keep_history: "leak", cache_message: "leak"}[.] // "computing";

def of_time: [.findings[] | select(.rule | IN("slowdown", "stragglers", "memory-leak", "endless-loop"))];
def names($function): any(.summary, (.stack, .stacks | .. | strings); contains($function));
def seconds: . / 1e7 | round / 100;
def logged($word): first(capture("\($word) (?<number>[0-9.]+)").number | tonumber) // null;

def faulty($folder; $status; $plan; $log; $lifetimes):
  ($plan | rtrimstr("\n") | split(" ")) as [$program, $ranks, $function, $rank, $onset, $amount]
  | ($function | kind_of) as $kind
  | (if $kind == "leak" then "memory-leak" else "slowdown" end) as $rule
  | ($lifetimes | map(.[0]) | min) as $start
  | (($lifetimes | map(.[1]) | max) - $start) as $length
  | ($log | logged("reached")) as $reached
  | (($log | logged("struck") // $start) - $start) as $truth
  | of_time as $all
  | ($all | map(select(.rule == $rule))[0]) as $found
  | ($found | .since_ns // .values.since_ns) as $since
  | (if $status != 0 then "the job ended with status \($status)"
     elif $reached == null then "the fault never struck"
     elif $found == null then "no finding"
     elif $found.ranks != $rank then "ranks \($found.ranks)"
     elif $since == null then "no onset"
     elif ($since - $truth | fabs) > 0.05 * $length then "onset at \($since | seconds) s"
     elif $kind == "computing" and ($found | names($function) | not) then "function not named"
     else null end) as $miss
  | ("\($folder): \($function) x \($reached) (planned \($amount)) in \($program), rank \($rank) of"
     + " \($ranks), from \($truth | seconds) s of \($length | seconds)") as $case
  | "\(if $miss then "miss" else "hit" end) \($program) \($kind) \($found.rule // "none") \($case):"
    + " \($miss)\(if $found then "; " + $found.summary else "" end)",
    if $kind != "leak" and $reached then "factor \($reached)" else empty end,
    ($all[] | select(.rule != $rule) | "false-finding \($case): \(.rule): \(.summary)"),
    ($found // empty
     | if (.ranks // "") | IN($rank, "", "0-\($ranks | tonumber - 1)") then empty else "wrong-rank" end,
       if $since then "onset-error \(($since - $truth | fabs) / $length * 100)" else empty end,
       if $kind == "leak" then
         if names($function) then "right-function" else "wrong-function \($case): \(.summary)" end
       elif .values.cause == $kind then "right-cause"
       else "wrong-cause \($case): \(.values.cause)" end);

def healthy($folder; $status):
  of_time[0] as $found
  | if $status != 0 then "alarm - - none \($folder): the job ended with status \($status)"
    elif $found then "alarm - - \($found.rule) \($folder): \($found.rule): \($found.summary)"
    else "quiet" end;
