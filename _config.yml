title: HAID
author: the HAID contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, haidlib, haidbook, tests, notebooks, "**.ipynb_checkpoints"]
execute:
  execute_notebooks: "off"  # `haid run` executes them, with a profile's parameters
  stderr_output: remove
sphinx:
  config:
    nb_render_markdown_format: myst
    myst_heading_anchors: 3
    html_static_path: [book/static]
    html_css_files: [book.css]
    html_js_files: [[book.js, {defer: defer}]]
    smartquotes_action: qe  # without dashes, so that --help keeps its hyphens
    autodoc_member_order: bysource
    autodoc_typehints: description
    autodoc_typehints_description_target: documented
    default_role: literal
    myst_enable_extensions: [colon_fence, dollarmath]
    html_math_renderer: mathml
    html_context: {default_mode: auto}
    extensions:  # in place of Jupyter Book's list, whose sphinx_thebe throws an error in every page
      - haidbook.shared.benchmark_tables
      - haidbook.shared.glossary_links
      - haidbook.shared.mathml
      - haidbook.shared.source_pages
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.intersphinx
      - sphinx.ext.napoleon
      - sphinx.ext.viewcode
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
