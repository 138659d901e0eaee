title: HAID
author: the HAID contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, haidlib, tests, notebooks, "**.ipynb_checkpoints"]
execute:
  execute_notebooks: "off"  # `haid run` executes them, with a profile's parameters
  stderr_output: remove
sphinx:
  config:
    nb_render_markdown_format: myst
    myst_heading_anchors: 3
    html_static_path: [book/static]
    html_css_files: [book.css]
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: literal
    myst_enable_extensions: [colon_fence]  # no mathematics, for which MathJax would come from the network
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon]
