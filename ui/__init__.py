"""The chat page, the reader and the widget: static files with no build step.

`templates/` has the two pages and the widget's script, which are filled from `[ui]`. `static/` has
plain ES modules and style sheets, the translations (`js/words/`), and the libraries with their
versions and licences (`vendor/`). They use `light-dark()`, relative colours and `URL.parse`, so
they need a browser from late 2024 or newer.
"""
