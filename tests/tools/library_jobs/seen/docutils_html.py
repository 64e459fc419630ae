"""Turns a long reStructuredText manual into HTML, with highlighted code."""

from docutils.core import publish_string

SECTION = """
Section {0}
===========

Some *emphasis*, ``code`` and a link to `Section 0`_, with a footnote [#]_.

- One item, which goes on for a while so that it has some text
- Another, with **bold** words

.. code:: python

   def step_{0}(value):
       return [value * {0} for _ in range(3)]

.. [#] A note on section {0}.
"""
manual = "".join(SECTION.format(number) for number in range(400))
print(len(publish_string(manual, writer="html5")))
