"""Lints two modules of the standard library."""

import csv
import textwrap

from pylint.lint import Run
from pylint.reporters import CollectingReporter

reporter = CollectingReporter()
options = ["--persistent=n", "--rcfile=/dev/null"]
Run([*options, textwrap.__file__, csv.__file__], reporter=reporter, exit=False)
print(len(reporter.messages))
