generator: javadoc
content: main
drop: [.table-tabs, .inherited-list]
