detect: "#module-header"
content: "#content:has(> #module-header)"
drop: ["#table-of-contents", "#synopsis", table.info, a.link, a.selflink]
