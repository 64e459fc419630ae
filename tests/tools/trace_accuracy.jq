# Turns trace_accuracy.sh's figures, an object for each program, into Markdown tables.
def fixed($digits):
  (fabs * pow(10; $digits) | round | tostring) as $text
  | (("0" * ($digits + 1 - ($text | length))) // "") + $text
  | .[:-$digits] + "." + .[-$digits:];
def change($digits): (if . < 0 then "-" else "+" end) + (. * 100 | fixed($digits)) + "%";
def mib: . / 1048576 | fixed(1);
def millions: (. / 1e6 | fixed(1)) + " M";
def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;

def row($title; cell): "| " + ([$title, (.[] | cell)] | join(" | ")) + " |";
def heading($title): "", row($title; "`\(.name)`"), "|---|" + ("---:|" * length);
def arm_rows(cell):
  .[0].live.arms[].name as $arm | row($arm; .live.arms[] | select(.name == $arm) | .prediction | cell);

def seconds($kind; time): [.times[] | select(.kind == $kind) | time];
def slowdown($kind; time):
  ([seconds($kind; time), seconds("plain"; time)] | transpose | map(.[0] / .[1]) | median | fixed(2)) + "x";
def block_events: .summary.events | .allocations + .resizes + .frees;
def large_gaps: [.live.ordering.gaps[] | select(.verdict != "too close to call")];

heading("Peak heap growth, MiB: real (error)"),
arm_rows(.peak_rss_bytes | "\(.real | mib) (\(.error | change(1)))"),

heading("Heap growth at exit, MiB: real range (error)"),
arm_rows(.after_free_rss_bytes | "\(.real_min | mib)-\(.real_max | mib) (\(.error | change(1)))"),

heading("CPU time against pymalloc: real (predicted)"),
(arm_rows(.cpu_ratio | "\(.real - 1 | change(1)) (\(.predicted - 1 | change(1)))")
 | select(startswith("| pymalloc ") | not)),
row("Gaps over 5% ordered correctly";
  large_gaps | "\(map(select(.verdict != "wrong" and (.real - 1) * (.predicted - 1) > 0)) | length) of \(length)"),
row("Of those gaps, the ones beyond noise"; .live.ordering | "\(.correct) of \(.pairs)"),

heading("Coverage and cost"),
row("Share of peak RSS explained"; (.live.explained_share * 100 | fixed(1)) + "%"),
row("Error in allocator calls"; .live.arms[0].prediction.allocator_calls.error | change(2)),
row("Hashes and comparisons, all matched"; .summary.events | .hashes - .opaque_hashes + .comparisons | millions),
row("Allocation events"; block_events | millions),
row("Bytes an event, `--no-values`"; .blocks_bytes / block_events | fixed(2)),
row("Bytes an event, with values"; .summary | .file_bytes / .events.all | fixed(2)),
row("Run time unrecorded, s"; seconds("plain"; .wall) | median | fixed(1)),
row("Recording, `--no-values`: wall (CPU)"; "\(slowdown("blocks"; .wall)) (\(slowdown("blocks"; .user + .system)))"),
row("Recording, with values: wall (CPU)"; "\(slowdown("values"; .wall)) (\(slowdown("values"; .user + .system)))"),
row("Replay loop alone, ns an event"; .loop_ns | fixed(1))
