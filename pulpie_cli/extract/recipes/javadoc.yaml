generator: javadoc
content: main
drop: [.table-tabs]
