- id: ngram-ls
  name: ngram-ls
  description: Find errors of spelling, grammar and punctuation in prose
  entry: ngram-ls check --no-personal --force-exclude
  language: python
  files: (?i)\.(txt|text|md|markdown|mdown|mkd|mkdn|mdwn|mdx|qmd|rmd|tex|ltx|latex|rst|rest|typ|adoc|asciidoc|asc|org|rnw|snw|ipynb)$
  require_serial: true
