# `mkdocs serve` shows the manual. tests/tools/site_hooks.py gathers its pages.
site_name: polyformula
site_dir: build/site
strict: true
hooks: [tests/tools/site_hooks.py]
watch: [README.md, vignettes]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
theme:
  name: readthedocs
  highlightjs: false  # it would load from another site
  navigation_depth: 2
extra_css: [docs/site.css]
plugins:
  - search:
      separator: '[\s\-.,:()\[\]"]+'
markdown_extensions:
  - attr_list
  - def_list
  - toc: {permalink: true}
