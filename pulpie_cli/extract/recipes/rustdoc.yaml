generator: rustdoc
content: "#main-content"
drop: [rustdoc-toolbar, .rustdoc-breadcrumbs, a.src, a.tooltip, a.test-arrow,
  "#synthetic-implementations", "#synthetic-implementations-list",
  "#blanket-implementations", "#blanket-implementations-list"]
