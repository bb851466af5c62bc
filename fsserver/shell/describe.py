"""What a model is told about the shell."""

DESCRIPTION = """\
Run a bash command on the documentation, a read-only tree of Markdown pages. Each call starts \
afresh in /. Pipes, loops, globs and the usual tools work as in GNU: ls, tree, find, grep, rg, \
cat, head, tail, sed, awk, jq, wc, sort, uniq, cut, xargs. Made for docs:
  search "question" [PATH]   ranked passages, with their line ranges
  map [PATH]                 folders and page titles
  toc PAGE                   headings, with line ranges and anchors
  cat PAGE#anchor            one section
  links PAGE, backlinks PAGE
Output is cut at 30,000 characters, so read long pages in parts (sed -n '120,180p' PAGE)."""
