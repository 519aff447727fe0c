site_name: castline
site_dir: build/manual
strict: true
theme:
  name: readthedocs
  highlightjs: false  # It would be loaded from the internet.
hooks:
  - scripts/manual_home.py
markdown_extensions:
  - toc:
      toc_depth: 3
validation:
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            docstring_section_style: list
            filters: ["!^_"]
