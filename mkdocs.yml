site_name: endebias
site_dir: build/site
strict: true
hooks: [docs/site.py]
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options: {docstring_style: numpy, docstring_options: {warnings: false}, show_source: false,
            show_root_heading: true, heading_level: 3, merge_init_into_class: true, filters: ["!^_"]}
markdown_extensions: [tables, pymdownx.superfences]
validation:
  links: {anchors: warn, unrecognized_links: warn}
  nav: {omitted_files: warn}
not_in_nav: metrics/

nav:
  - README.md
  - Tutorials: [docs/tutorials/review.md, docs/tutorials/papers.md]
  - Your own data:
      - docs/own-data.md
      - docs/review-page.md
      - docs/audit.md
      - docs/evaluate.md
      - docs/shipping.md
      - docs/python.md
      - docs/quantities.md
      - docs/measurements.md
  - Experiments: [docs/pipeline.md, docs/extending.md, docs/scale.md]
  - Why it works:
      - docs/robust.md
      - docs/benchmark.md
      - docs/results.md
      - docs/departures.md
      - docs/leaderboard.md
      - docs/input-noise.md
  - Reference:
      - docs/reference.md
      - docs/files.md
      - docs/decisions.md
      - docs/model-format.md
      - docs/params.md
      - docs/data.md
      - docs/glossary.md
      - docs/development.md
      - CHANGELOG.md
