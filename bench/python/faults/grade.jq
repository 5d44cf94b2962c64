# Compares a report, if there is one, with the plan of its fault. Prints "GRADE CERTAINTY".
$plans[0] as $plan |

# The innermost frame of a stack that is in the subject, as FILE:LINE.
def place: map(select(.file | IN($plan.files[])) | "\(.file):\(.line)") | last // empty;

def says($place): [scan("[\\w.-]+:[0-9]+")] | index([$place]);

.[0] | .suspects[0] as $suspect |
[$suspect | .stack, .exception.stack | values | place] as $places |
(if $suspect == null then "no-suspect"
elif $suspect.rank != $plan.rank then "wrong-rank"
elif $plan.place == null then "right-rank"
elif $plan.place == "unknown" then "unjudged"
elif $places == [] then "no-line"
elif $places | index([$plan.place]) | not then "wrong-line"
elif $suspect.reason | says($plan.place) | not then "line-not-in-reason"
else "right" end) + " " + (.findings[0].certainty // "none")
