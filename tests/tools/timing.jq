# Paired estimates from results.json, worked out apart from objbench's own code.
def mean: add / length;
def quantile(q): sort | .[(length - 1) * q | round];
def median: quantile(0.5);
def percent: "\(. * 1000 | round / 10)%";
def t95: [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262][. - 1] // (1.96 + 2.6 / .);

def estimate:
  mean as $mean
  | {log: $mean,
     half: ((length - 1 | t95) * ((map(pow(. - $mean; 2)) | add) / (length - 1) / length | sqrt))};

# One for each workload and arm, against pymalloc. pymalloc's own is its identical twin.
def cells:
  (.rows | map(select(.arm == "pymalloc") | {(.workload): .metrics.ns_per_op}) | add) as $reference
  | [.rows[]
     | (.metrics[if .arm == "pymalloc" then "control_ns_per_op" else "ns_per_op" end] // empty) as $own
     | ([$own, $reference[.workload]] | transpose | map(.[0] / .[1] | log)) as $logs
     | {workload, arm, logs: $logs} + ($logs | estimate)];

def by_cell: INDEX("\(.workload) on \(.arm)");

# The mean over a group's workloads, in the rounds that all of them have.
def group_means:
  group_by([(.workload | split("/")[0]), .arm])
  | map(map(.logs) | transpose | map(select(all(. != null)) | mean) | estimate);

def widths: map(.half | exp - 1) | if . == [] then "none" else "median ±\(median | percent), nine in ten under ±\(quantile(0.9) | percent) (\(length))" end;
