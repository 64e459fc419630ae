#!/bin/bash
# make_vectors.sh PYTHON BUILD_DIR OUT_DIR: writes the transcripts that are committed in vectors/.
set -euo pipefail
python=$1 out=$3
here=$(dirname "$0")
export PYTHONPATH="$2/tests/oracle"

PYTHONHASHSEED=0 "$python" -B "$here/oracle.py" edges >"$out/edges.txt"
PYTHONHASHSEED=42 "$python" -B "$here/oracle.py" sample >"$out/sample.txt"
