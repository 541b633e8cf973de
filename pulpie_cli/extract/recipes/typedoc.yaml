detect: .tsd-page-toolbar
content: .col-content
drop: [.tsd-breadcrumb, .tsd-index-group]
