"""Renders Markdown with tables and highlighted code for a terminal, in Rich."""

import io

from rich.console import Console
from rich.markdown import Markdown

SECTION = """
## Release {0}

Some *emphasis*, `code` and a [link](notes/{0}), in a sentence that is long enough to be wrapped.

| Option | Default |
|---|---|
| `size` | {0} |

```python
def step_{0}(value):
    return [value * {0} for _ in range(3)]
```
"""
screen = io.StringIO()
console = Console(file=screen, width=60, force_terminal=True)
console.print(Markdown("".join(SECTION.format(n) for n in range(250)), hyperlinks=False))
print(screen.getvalue().count("\n"))
